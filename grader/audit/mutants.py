"""Mechanical mutants of the reference, made with Cosmic Ray's operators."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import parso
from cosmic_ray.operators.provider import OperatorProvider

from ..errors import StaffError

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
    provider = OperatorProvider()
    operators = [provider[name]() for name in provider if not provider[name].arguments()]
    lines, seen = source.splitlines(keepends=True), {source}
    for statement in ast.parse(source).body:
        start = min(n.lineno for n in [statement, *getattr(statement, "decorator_list", [])]) - 1
        before, after = "".join(lines[:start]), "".join(lines[statement.end_lineno :])
        text = "".join(lines[start : statement.end_lineno])
        tree = parso.parse(text)  # type: ignore[no-untyped-call]
        for changed in _variants(tree, operators):
            mutated = before + changed + after
            if mutated not in seen and _still_runs(text, changed):
                seen.add(mutated)
                new = [line for line in changed.splitlines() if line not in text.splitlines()]
                pairs = enumerate(zip(lines, mutated.splitlines(True), strict=False), 1)
                line = next((number for number, (a, b) in pairs if a != b), len(lines))
                yield Mutant(mutated, statement.lineno, line, " ".join("".join(new).split()))


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for child in getattr(node, "children", []):
        yield from _nodes(child)


def _variants(tree: Any, operators: list[Any]) -> Iterator[str]:
    for position, node in enumerate(_nodes(tree)):
        for operator in operators:
            for index, _ in enumerate(operator.mutation_positions(node)):
                twin = copy.deepcopy(tree)
                target = list(_nodes(twin))[position]
                siblings = target.parent.children
                place = next(i for i, sibling in enumerate(siblings) if sibling is target)
                siblings[place : place + 1] = filter(None, [operator.mutate(target, index)])
                yield twin.get_code()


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
