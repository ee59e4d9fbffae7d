"""work.json: the student's code and written answers, kept beside the result for people to read."""

import re
from pathlib import Path

import msgspec

from ..files import Files, write_atomically
from ..kit.kit import Kit
from ..submission.answers import find_answers
from ..submission.program import Program
from ..submission.statements import Source

WORK_FILE = "work.json"


class Listing(msgspec.Struct):
    """One file, or one cell of a notebook."""

    file: str
    cell: int | None
    text: str


class Work(msgspec.Struct):
    code: list[Listing] = []
    answers: dict[int, str] = {}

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
    answers = find_answers(files, program.sources, kit.headings)
    asked = range(1, len(kit.config.written) + 1)
    return Work(listings(program.sources), {n: answers[n] for n in asked if n in answers})


def write_work(folder: Path, work: Work) -> None:
    write_atomically(folder / WORK_FILE, msgspec.json.encode(work))


def readable_work(folder: Path) -> Work | None:
    try:
        return msgspec.json.decode((folder / WORK_FILE).read_bytes(), type=Work)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return None


def read_work(folder: Path) -> Work:
    return readable_work(folder) or Work()
