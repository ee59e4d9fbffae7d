"""work.json: the student's code and written answers, kept beside the result for people to read."""

import posixpath
import re
import textwrap
from pathlib import Path

import msgspec

from ..files import Files, write_atomically
from ..kit.config import Written
from ..kit.kit import Kit
from ..sandbox.worker.protocol import Location
from ..submission.answers import find_answers, find_macros
from ..submission.outputs import Part
from ..submission.program import Program
from ..submission.statements import Source
from ..text import one_line, printable

WORK_FILE = "work.json"
_MAY_HOLD_AN_ANSWER = re.compile(
    r"(?<!requirements)(?<!-notebook)\.(txt|tex|png|jpe?g|heic|webp|svg)$", re.I
)


class Listing(msgspec.Struct):
    """One file, or one cell of a notebook."""

    file: str
    cell: int | None
    text: str


class Excerpt(msgspec.Struct, frozen=True):
    """Some lines of a listing."""

    start: Location
    lines: list[str]


class Work(msgspec.Struct):
    code: list[Listing] = []
    answers: dict[int, list[Part] | str] = {}
    """In format 1, each is one piece of Markdown."""
    macros: list[str] = []
    stray: str = ""
    """Prose that is in no answer. Like `other_files`, it may hold one that seems to be missing."""
    other_files: list[str] = []
    extents: dict[str, list[tuple[Location, int]]] = {}
    """For each question: where each piece of its code starts, and its last line."""

    def answer(self, number: int) -> list[Part]:
        found = self.answers.get(number, [])
        return [Part("markdown", found)] if isinstance(found, str) else found

    def excerpts(self, question: str, failing: Location | None = None) -> list[Excerpt]:
        """The question's code, and the lines around a failure that lies elsewhere."""
        extents = list(self.extents.get(question, ()))
        if failing and not any(failing.is_within(*extent) for extent in extents):
            around = Location(failing.file, max(1, failing.line - 2), failing.cell)
            extents.append((around, failing.line + 2))
        texts = {(each.file, each.cell): each.text for each in self.code}
        return [
            Excerpt(start, text.split("\n")[start.line - 1 : last])
            for start, last in extents
            if (text := texts.get((start.file, start.cell)))
        ]

    def as_script(self) -> str:
        """One plain Python file, with magics turned into comments."""
        parts = [
            f"# {each.file}{f', cell {each.cell}' if each.cell else ''}\n"
            + re.sub(r"(?m)^([ \t]*)(?=[%!]+[A-Za-z])", r"\1pass  # ", each.text).rstrip()
            for each in self.code
        ]
        return "\n\n\n".join(parts) + "\n"


def listings(sources: list[Source]) -> list[Listing]:
    return [
        Listing(source.name, cell.number, cell.text)
        for source in sources
        for cell in source.document.cells
        if cell.is_code and cell.text.strip()
    ]


def work_of(kit: Kit, files: Files, program: Program) -> Work:
    extents = {name: program.code_of(name) for name in kit.config.questions}
    work = Work(listings(program.sources), {}, find_macros(program.sources), extents=extents)
    found, work.stray = find_answers(files, program.sources, kit.handout)
    given = {posixpath.basename(name) for name in kit.supplied}
    names = (posixpath.basename(path) for path in files if _MAY_HOLD_AN_ANSWER.search(path))
    work.other_files = [one_line(name) for name in names if name not in given][:50]
    for number, asked in enumerate(kit.config.written, 1):
        excerpts = (
            e for name in asked.code_of if program.is_written(name) for e in work.excerpts(name)
        )
        code = [Part("code", printable(textwrap.dedent("\n".join(e.lines)))) for e in excerpts]
        if parts := code + found.get(number, []):
            work.answers[number] = parts
    return work


def lacks_plot(asked: Written, answer: list[Part]) -> bool:
    return asked.asks_for == "plot" and not any("data:image/" in part.text for part in answer)


def write_work(folder: Path, work: Work) -> None:
    write_atomically(folder / WORK_FILE, msgspec.json.encode(work))


def readable_work(folder: Path) -> Work | None:
    try:
        return msgspec.json.decode((folder / WORK_FILE).read_bytes(), type=Work)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return None


def read_work(folder: Path) -> Work:
    return readable_work(folder) or Work()
