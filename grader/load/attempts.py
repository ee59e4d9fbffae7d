"""Decides which file each graded name is taken from."""

import ast
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import IntEnum

from ..errors import Rejected
from ..text import listed
from .facts import Facts
from .slicing import Slicer
from .source import Source, Statement


class Effort(IntEnum):
    STUB = 0
    DATA = 1
    BORROWED = 2
    """Imported, or assigned from a call: perhaps an attempt, perhaps an experiment's variable."""
    WRITTEN = 3


@dataclass
class Homes:
    sources: dict[str, Source] = field(default_factory=dict)
    conflicts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def is_stub(node: ast.stmt | None) -> bool:
    if isinstance(node, ast.ClassDef):
        methods = [line for line in node.body if isinstance(line, ast.FunctionDef)]
        return any(map(_gives_up, methods)) and all(map(is_stub, methods))
    if not isinstance(node, ast.FunctionDef):
        return False
    if _gives_up(node):
        return not any(isinstance(part, ast.Return | ast.Yield) for part in ast.walk(node))
    return all(
        isinstance(line, ast.Pass)
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        for line in node.body
    )


def _gives_up(function: ast.FunctionDef) -> bool:
    last = function.body[-1]
    return isinstance(last, ast.Raise) and "NotImplementedError" in ast.unparse(last)


def _effort(statement: Statement) -> Effort:
    node = statement.node
    if is_stub(node):
        return Effort.STUB
    if node is None or statement.facts.functions or isinstance(node, ast.ClassDef):
        return Effort.WRITTEN
    is_data = isinstance(
        getattr(node, "value", None), ast.BinOp | ast.UnaryOp | ast.Constant | ast.List
    )
    return Effort.DATA if is_data else Effort.BORROWED


def find_homes(slicer: Slicer, candidates: list[Source], graded: Collection[str]) -> Homes:
    rivals: dict[str, list[Source]] = {}
    attempted: Counter[Source] = Counter()
    for name in graded:
        efforts = {
            source: max(map(_effort, binders))
            for source in candidates
            if (binders := _own_binders(slicer, source, name))
        }
        best = max(efforts.values(), default=Effort.STUB)
        rivals[name] = [source for source, effort in efforts.items() if effort == best]
        if best == Effort.STUB:
            del rivals[name][1:]
        else:
            attempted.update(rivals[name])
    homes, overruled = Homes(), dict[tuple[Source, Source], list[str]]()
    for name, sources in rivals.items():
        if not sources:
            homes.notes += _seen_in_prose(name, candidates)
            continue
        winner, *others = sorted(sources, key=lambda source: (-attempted[source], source.path))
        homes.sources[name] = winner
        for other in others:
            if _meaning(slicer, name, other) != _meaning(slicer, name, winner):
                overruled.setdefault((winner, other), []).append(name)
        homes.notes += _defined_twice(name, _own_binders(slicer, winner, name), candidates)
    for (winner, other), names in overruled.items():
        both = f"{winner.path} and {other.path} have different attempts at {listed(names)}"
        if attempted[winner] == attempted[other]:
            raise Rejected(f"{both}, and as many functions attempted. Hand in only one of them.")
        homes.conflicts.append(f"{both}. {winner.path} attempts more, so it was graded.")
    return homes


def _own_binders(slicer: Slicer, source: Source, name: str) -> list[Statement]:
    """Leaves out imports of the same name from a sibling, which is then the one to look in."""
    siblings = {key.rpartition(".")[2] for key in slicer.sources} | {""}

    def forwards(facts: Facts) -> bool:
        return not facts.functions and any(
            name in members
            and module.rpartition(".")[2] in siblings
            and module.partition(".")[0] not in ("scipy", "numpy")
            for module, _, members in facts.imports
        )

    return [b for b in slicer.history(source).binders(name) if not forwards(b.facts)]


def _meaning(slicer: Slicer, name: str, source: Source) -> set[str]:
    return {
        ast.dump(statement.node) if statement.node else statement.text
        for statement in slicer.slice({name: source})
        if not isinstance(statement.node, ast.Import | ast.ImportFrom)
    }


def _defined_twice(name: str, binders: list[Statement], candidates: list[Source]) -> list[str]:
    last = binders[-1]
    if all(is_stub(binder.node) for binder in binders):
        return _seen_in_prose(name, candidates)
    if len(binders) > 1 and last.node and name not in last.facts.reads:
        return [f"{name} is defined more than once. The last one counts: {last.location}."]
    return []


def _seen_in_prose(name: str, candidates: list[Source]) -> list[str]:
    definition = re.compile(rf"^[ \t]*(def|class) +{name}\b", re.MULTILINE)
    return [
        f"{name} seems to be written in a Markdown cell, which is not run: {source.path}"
        + (f", cell {cell.number}." if cell.number else ".")
        for source in candidates
        for cell in source.document.cells
        if not cell.is_code and definition.search(cell.text)
    ]
