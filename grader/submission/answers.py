"""Finds the written answers: each follows a heading "Answer N", in a notebook or a text file."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..files import Files
from ..text import decoded, printable
from .cells import Cell
from .images import by_name, with_images
from .outputs import Part, parts_of
from .statements import Source

ANSWERS_FILE = "answers.md"
PLACEHOLDER = "*Write your answer here.*"
CODE_PLACEHOLDER = "# Write your answer here, and save the notebook with this cell's output."
LONGEST_ANSWER = 20 * 2**20

# The punctuation after the number is dropped, but not the sign of -0.5 or the point of .25.
_ANSWER = re.compile(
    r" {0,3}(?:(#+)[ *_]*|\*\*|__|(?=answer *\d+\W*$))answer *#?(\d{1,4})(?![^\W_])"
    r"[*_]* *(?:[:)]|[.-](?=[\s*_]|$))?(?:\*\*|[*_]+(?=\s|$))?\s*(?:#+$)?(.*)",
    re.IGNORECASE,
)
_FENCE = re.compile(r" {0,3}(```|~~~)[^`]*")
_TASK = re.compile(r"\*\*Task: `.+`\*\*")
_OUR_CALL = re.compile(r"""\s*(check\(["'][\w.]+["']\)|summary\(\))\s*""")
_RUBRIC = re.compile(r"\| (question|---|`[\w.]+`|Answer \d+: .*) \|[^|]*\|")
_AFTER_AN_ANSWER = re.compile(r"<!-- *answer: *\d+ *-->\s+(?!```|<!--)(\S.{15,}\S)")
_HANDED_OUT = "readme.md", "handout.md"
_LONGEST_TEXT_FILE, _LONGEST_STRAY = 200_000, 20_000
_MACRO = re.compile(r"\\((re)?new(command|environment)|def|let|DeclareMathOperator)\b")


@dataclass
class _Section:
    """What lies between two lines that each look like the start of an answer, or end one."""

    number: int | None
    heading: str = ""
    rank: tuple[bool, ...] = ()
    """How sure its heading is: whether it has a #, stands alone, and starts a cell."""
    pieces: list[tuple[Cell, list[str]]] = field(default_factory=list)

    is_written: bool = False

    def add(self, cell: Cell, *lines: str) -> None:
        self.is_written = self.is_written or bool(_own_text([*lines]).strip())
        if not self.pieces or self.pieces[-1][0] is not cell:
            self.pieces.append((cell, []))
        self.pieces[-1][1].extend(lines)

    @property
    def prose(self) -> list[str]:
        return [line for cell, lines in self.pieces if not cell.is_code for line in lines]


def _own_text(lines: list[str]) -> str:
    text = "\n".join(lines).replace(PLACEHOLDER, "").replace(CODE_PLACEHOLDER, "")
    return text.lstrip("\n").rstrip()


class Answers(NamedTuple):
    by_number: dict[int, list[Part]]
    """Where files differ, every version is kept."""
    stray: str
    """The student's prose that is under no answer's heading, or that names an unwritten answer."""


def find_answers(files: Files, sources: list[Source], handout: str) -> Answers:
    documents = [source.document.cells for source in sources] + list(_text_files(files))
    endings = {*re.findall(r"(?m)^#.*\S", handout), *_AFTER_AN_ANSWER.findall(handout)}
    images, room, stray = by_name(files), dict[int, int](), list[tuple[int | None, str]]()
    versions: dict[int, dict[tuple[Part, ...], None]] = {}
    for cells in documents:
        sections = list(_sections(cells, endings))
        stray += [(each.number, line) for each in sections for line in each.prose]
        for section in _answers_among(sections):
            if section.number is not None and room.setdefault(section.number, LONGEST_ANSWER) > 0:
                parts = tuple(_parts(section, images, room[section.number]))
                room[section.number] -= sum(len(part.text) for part in parts)
                versions.setdefault(section.number, {})[parts] = None
    rule, ours = Part("markdown", "---"), {*map(str.strip, handout.splitlines()), PLACEHOLDER, ""}
    lines = (line for number, line in stray if number not in versions and line.strip() not in ours)
    return Answers(
        {
            n: [part for parts in found for part in (rule, *parts)][1:]
            for n, found in versions.items()
        },
        printable("\n".join(line for line in lines if not _RUBRIC.fullmatch(line)), _LONGEST_STRAY),
    )


def _text_files(files: Files) -> Iterator[list[Cell]]:
    """A .txt file is usually data, unless it speaks of answers."""
    for path, content in sorted(files.items()):
        name = posixpath.basename(path).lower()
        is_small_text = name.endswith(".txt") and len(content) < _LONGEST_TEXT_FILE
        if name.endswith((".md", ".markdown", "answers.txt", "answers.md.txt")) or (
            is_small_text and re.search(rb"(?im)^\W*answer *\d", content)
        ):
            text = decoded(content)
            if name not in _HANDED_OUT or any(map(_ANSWER.match, text.splitlines())):
                yield [Cell(text, is_code=False)]


def find_macros(sources: list[Source]) -> list[str]:
    """The Markdown cells that define LaTeX macros, which any answer may then use."""
    cells = (cell for source in sources for cell in source.document.cells if not cell.is_code)
    return [printable(cell.text) for cell in cells if _MACRO.search(cell.text)][:50]


def _sections(cells: list[Cell], endings: Collection[str]) -> Iterator[_Section]:
    section = _Section(None)
    for cell in cells:
        if cell.is_code:
            if not _OUR_CALL.fullmatch(cell.text):
                section.add(cell, cell.text)
            continue
        lines = cell.text.lstrip("\n").splitlines()
        fences = [index for index, line in enumerate(lines) if _FENCE.fullmatch(line)]
        fenced = {i for ends in zip(fences[::2], fences[1::2], strict=False) for i in range(*ends)}
        for index, line in enumerate(lines):
            start = _ANSWER.match(line)
            # Two unclosed fences must not hide the handout's own heading between them.
            if start and (index not in fenced or line.startswith("#### ")):
                yield section
                rank = bool(start[1]), not start[3].strip(), index == 0
                section = _Section(int(start[2]), line, rank)
                section.add(cell, start[3])
            elif line.strip() in endings or _TASK.match(line):
                yield section
                section = _Section(None)
            else:
                section.add(cell, line)
    yield section


def _answers_among(sections: list[_Section]) -> list[_Section]:
    """A line that only mentions another answer stays in the one that it was written in."""
    surest, surest_written = (
        dict[int | None, tuple[bool, ...]](),
        dict[int | None, tuple[bool, ...]](),
    )
    for each in sections:
        for ranks in (surest, surest_written) if each.is_written else (surest,):
            ranks[each.number] = max(each.rank[:2], ranks.get(each.number, ()))
    kept, seen = sections[:1], set[int | None]()
    for each in sections[1:]:
        current = kept[-1]
        if each.number is not None and current.number not in (None, each.number):
            (has_hash, is_alone, starts_cell), rank = each.rank, each.rank[:2]
            is_in_passing = not (has_hash and is_alone) and not starts_cell
            is_weaker, is_back = rank < current.rank[:2], each.number < (current.number or 0)
            is_out_of_place = (is_weaker and (is_back or rank < surest[each.number])) or (
                is_back and each.number in seen
            )
            is_outranked = rank < surest_written.get(each.number, ())
            if current.is_written and (is_outranked or (is_in_passing and is_out_of_place)):
                each.pieces[0][1][0] = each.heading
                for cell, lines in each.pieces:
                    current.add(cell, *lines)
                continue
        kept.append(each)
        seen.add(each.number if each.is_written else None)
    return [each for each in kept if each.is_written]


def _parts(section: _Section, images: Files, room: int) -> Iterator[Part]:
    for part in _unbounded_parts(section, images, room):
        if (room := room - len(part.text)) < 0:
            yield Part("notice", f"The answer passes {LONGEST_ANSWER >> 20} MB, and is cut here.")
            return
        yield Part(part.kind, printable(part.text, LONGEST_ANSWER))


def _unbounded_parts(section: _Section, images: Files, room: int) -> Iterator[Part]:
    for cell, lines in section.pieces:
        if not (text := _own_text(lines)):
            continue
        if cell.is_code:
            yield Part("code", text)
            yield from parts_of(cell.outputs)
            continue
        pieces, size = [], 0
        for piece in with_images(text, cell.attachments, images):
            pieces.append(piece)
            if (size := size + len(piece)) > room:  # One large image may be named many times.
                break
        yield Part("markdown", "".join(pieces))
