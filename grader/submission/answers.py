"""Finds the written answers: each follows a heading "Answer N", in Markdown cells or a file."""

import base64
import mimetypes
import posixpath
import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from ..files import Files
from ..text import decoded, printable
from .cells import Cell
from .statements import Source

ANSWERS_FILE = "answers.md"
PLACEHOLDER = "*Write your answer here.*"
LONGEST_ANSWER = 20 * 2**20

_ANSWER = re.compile(
    r" {0,3}(?:#+[ *_]*|\*\*|__|(?=answer *\d+\W*$))answer *#?(\d{1,4})\b[\s*_:.)#-]*(.*)", re.I
)
_IMAGE = re.compile(
    r"""!\[([^\]\n]{0,300})\]\(<?([^)\n>]{1,300})>?\)"""
    r"""|<img [^>]{0,300}?src=["']([^"']+)["'][^>]{0,300}>"""
)


def find_answers(files: Files, sources: list[Source], headings: Collection[str]) -> dict[int, str]:
    """Markdown by number, with its images inside. Where files differ, every version is kept."""
    documents = [[c for c in source.document.cells if not c.is_code] for source in sources]
    documents += [
        [Cell(decoded(content), is_code=False)]
        for path, content in sorted(files.items())
        if path.lower().endswith((".md", ".markdown", "answers.txt", "answers.md.txt"))
    ]
    images = {posixpath.basename(path).lower(): content for path, content in files.items()}
    versions: dict[int, dict[str, None]] = {}
    for cells in documents:
        for number, text in _sections(cells, headings, images):
            if text := text.replace(PLACEHOLDER, "").strip():
                versions.setdefault(number, {})[text] = None
    return {
        n: printable("\n\n---\n\n".join(texts), LONGEST_ANSWER) for n, texts in versions.items()
    }


def _sections(
    cells: list[Cell], headings: Collection[str], images: Files
) -> Iterator[tuple[int, str]]:
    """An answer ends at the next one, or where the handout goes on. Its own headings are kept."""
    number, lines, size = None, list[str](), 0
    for cell in cells:
        for line in [*cell.text.splitlines(), ""]:
            start = _ANSWER.match(line)
            if start or line.strip() in headings:
                if number is not None:
                    yield number, "\n".join(lines)
                number, lines = (int(start[1]), [start[2]]) if start else (None, [])
            elif number is not None:
                for index, part in enumerate(_embedding(line, cell, images)):
                    if (size := size + len(part)) > 2 * LONGEST_ANSWER:
                        break
                    lines[-1:] = [lines[-1] + part] if index else [lines[-1], part]
    if number is not None:
        yield number, "\n".join(lines)


def _embedding(line: str, cell: Cell, images: Files) -> Iterator[str]:
    """The line in parts, with each image's name replaced by its data."""
    start = 0
    for match in _IMAGE.finditer(line):
        target = unquote((match[2] or match[3]).split(' "')[0])
        name = posixpath.basename(target.removeprefix("attachment:"))
        attached = cell.attachments.get(name)
        if isinstance(attached, dict) and attached:
            kind, data = next(iter(attached.items()))
            target = f"data:{kind};base64,{''.join(''.join(map(str, data or '')).split())}"
        elif name.lower() in images and not target.startswith("data:"):
            data = base64.b64encode(images[name.lower()]).decode()
            target = f"data:{mimetypes.guess_type(name)[0]};base64,{data}"
        yield f"{line[start : match.start()]}![{match[1] or ''}]({target.replace(' ', '%20')})"
        start = match.end()
    yield line[start:]
