"""Mechanical mutants of the reference."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..errors import StaffError
from .operators import variants_of

EQUIVALENTS_FILE = "equivalent_mutants.toml"


@dataclass(frozen=True)
class Mutant:
    source: str
    line: int
    """Where the top-level statement that holds the change begins."""
    changed_line: int
    becomes: str


class Equivalent(msgspec.Struct, forbid_unknown_fields=True):
    """Mutants that are still right. Without `becomes`, any mutant of the question may be."""

    question: str
    reason: str
    becomes: list[str] = []

    def covers(self, mutant: Mutant) -> bool:
        lines = ["".join(line.split()) for line in (mutant.becomes, *self.becomes)]
        return not self.becomes or lines[0] in lines[1:]


class _Listing(msgspec.Struct, forbid_unknown_fields=True):
    equivalent: list[Equivalent] = []


def read_equivalents(assignment: Path) -> list[Equivalent]:
    path = assignment / EQUIVALENTS_FILE
    try:
        return (
            msgspec.toml.decode(path.read_bytes(), type=_Listing).equivalent
            if path.exists()
            else []
        )
    except msgspec.DecodeError as error:
        raise StaffError(f"{path}: {error}") from None


def mutants_of(source: str) -> Iterator[Mutant]:
    lines, seen = source.splitlines(keepends=True), {source}
    for statement in ast.parse(source).body:
        start = min(n.lineno for n in [statement, *getattr(statement, "decorator_list", [])]) - 1
        before, after = "".join(lines[:start]), "".join(lines[statement.end_lineno :])
        text = "".join(lines[start : statement.end_lineno])
        for changed in variants_of(text):
            mutated = before + changed + after
            if mutated not in seen and _still_runs(text, changed):
                seen.add(mutated)
                new = [line for line in changed.splitlines() if line not in text.splitlines()]
                pairs = enumerate(zip(lines, mutated.splitlines(True), strict=False), 1)
                line = next((number for number, (a, b) in pairs if a != b), len(lines))
                yield Mutant(mutated, statement.lineno, line, " ".join("".join(new).split()))


def _still_runs(original: str, changed: str) -> bool:
    """It parses, and differs in more than an annotation."""

    def behaviour(text: str) -> str:
        tree = ast.parse(text)
        for node in ast.walk(tree):
            for part in {"annotation", "returns"} & {*node._fields}:
                setattr(node, part, None)
        return ast.dump(tree)

    try:
        return behaviour(changed) != behaviour(original)
    except SyntaxError:
        return False
