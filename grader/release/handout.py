"""Reads handout.md: prose, with markers where the notebook has cells."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import StaffError
from ..kit.config import Config
from ..kit.kit import HANDOUT
from ..text import counted, points

_PIECE = re.compile(r"^<!-- *(\w+)(?:: *([\w.]+))? *-->$|^```python cell\n(.*?)\n```$", re.M | re.S)
_KINDS = "setup", "rubric", "task", "answer", "summary"


@dataclass(frozen=True)
class Piece:
    kind: str
    text: str


def read_handout(folder: Path, config: Config) -> list[Piece]:
    path = folder / HANDOUT
    if not path.is_file():
        raise StaffError(f"{path} is missing.")
    text, pieces, start = path.read_text("utf-8-sig"), [], 0
    due = [Piece("task", name) for name in config.questions]
    due += [Piece("answer", str(number)) for number in range(1, len(config.written) + 1)]
    due.append(Piece("setup", ""))
    for match in _PIECE.finditer(text):
        piece = Piece(match[1] or "code", match[2] or match[3] or "")
        if piece in due:
            due.remove(piece)
        elif piece.kind not in ("code", "rubric", "summary"):
            line = text.count("\n", 0, match.start()) + 1
            raise StaffError(
                f"{path}:{line}: {match[0]} is repeated, or is not in assignment.toml. "
                f"The markers are {', '.join(_KINDS)}."
            )
        pieces += [Piece("prose", text[start : match.start()].strip()), piece]
        start = match.end()
    if due:
        marker = f"{due[0].kind}: {due[0].text}".rstrip(": ")
        raise StaffError(f"{path}:1: it needs a line <!-- {marker} -->.")
    pieces.append(Piece("prose", text[start:].strip()))
    rubric = Piece("prose", _rubric(config))
    return [rubric if p.kind == "rubric" else p for p in pieces if p != Piece("prose", "")]


def _rubric(config: Config) -> str:
    rows = [
        f"| `{name}` | {points(worth)}{' bonus' * (name in config.bonus)} |"
        for name, worth in config.questions.items()
    ]
    rows += [
        f"| Answer {n}: {w.title} | {points(w.points)} |" for n, w in enumerate(config.written, 1)
    ]
    return "\n".join(["| question | points |", "| --- | --- |", *rows])


def task_heading(name: str, config: Config) -> str:
    worth = counted(config.questions[name], "bonus point" if name in config.bonus else "point")
    return f"**Task: `{name}`** ({worth})"
