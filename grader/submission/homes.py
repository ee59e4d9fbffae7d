"""Decides which file each graded name is taken from, and so which files are run."""

import ast
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import IntEnum

from ..errors import Rejected
from ..sandbox.worker.imports import stem_of
from ..text import listed
from .mentioned import mentions_of
from .mentions import Mentions
from .statements import Source, Statement
from .syntax import DEFINITIONS

_RUNS_A_FILE = re.compile(r"""(?m)^[ \t]*(?:%?run|%%writefile|.*run_line_magic\(.run.,) (.*)""")


class Effort(IntEnum):
    STUB = 0
    DATA = 1
    BORROWED = 2
    """Imported, or assigned from a call: perhaps an attempt, perhaps an experiment's variable."""
    WRITTEN = 3


@dataclass
class Homes:
    sources: dict[str, Source] = field(default_factory=dict)
    to_run: list[Source] = field(default_factory=list)
    late_stubs: set[str] = field(default_factory=set)
    """The labels of stubs that come after an attempt in the same file. They are not run."""
    conflicts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_homes(
    candidates: list[Source], graded: Collection[str], variables: Collection[str]
) -> Homes:
    stems = {stem_of(source.path) for source in candidates}
    rivals: dict[str, list[Source]] = {}
    attempted: Counter[Source] = Counter()
    for name in graded:
        efforts = {
            source: max(_effort(each, name in variables) for each in binders)
            for source in candidates
            if (binders := _own_binders(source, name, stems))
        }
        best = max(efforts.values(), default=Effort.STUB)
        rivals[name] = [source for source, effort in efforts.items() if effort == best]
        if best != Effort.STUB:
            rivals[name] = _not_taken_in(rivals[name], name)
            attempted.update(rivals[name])
    homes = Homes()
    overruled: dict[tuple[Source, Source], list[str]] = {}
    for name, sources in rivals.items():
        if not sources:
            homes.notes += _seen_in_prose(name, candidates)
            continue
        winner, *others = sorted(sources, key=lambda source: (-attempted[source], source.path))
        homes.sources[name] = winner
        binders = _own_binders(winner, name, stems)
        if all(binder.is_stub or binder.is_from_template for binder in binders):
            homes.notes += _seen_in_prose(name, candidates)
            continue
        _choose_among(name, binders, homes, is_variable=name in variables)
        for other in others:
            if _meaning(name, other) != _meaning(name, winner):
                overruled.setdefault((winner, other), []).append(name)
    for (winner, other), names in overruled.items():
        both = f"{winner.name} and {other.name} have different attempts at {listed(names)}"
        if attempted[winner] == attempted[other]:
            raise Rejected(f"{both}, and as many functions attempted. Hand in only one of them.")
        homes.conflicts.append(f"{both}. {winner.name} attempts more, so it was graded.")
    losers = {other for _, other in overruled}
    homes.to_run = _to_run(candidates, list(dict.fromkeys(homes.sources.values())), losers)
    return homes


def _to_run(candidates: list[Source], homes: list[Source], losers: set[Source]) -> list[Source]:
    """Notebooks go first, as one may set up the modules that it uses."""
    stems = {stem_of(home.path) for home in homes}
    notebooks = [
        source
        for source in candidates
        if source.document.is_notebook
        and (source in homes or (source not in losers and stems & _modules_used(source)))
    ]
    return list(dict.fromkeys(notebooks + homes)) or candidates


def _modules_used(source: Source) -> set[str]:
    imports = (module for statement in source.statements for module in statement.imports)
    return {module.rpartition(".")[2] for module in imports} | _files_run(source)


def _files_run(source: Source) -> set[str]:
    cells = (cell.text for cell in source.document.cells if cell.is_code)
    lines = " ".join(line for text in cells for line in _RUNS_A_FILE.findall(text))
    return {stem_of(word) for word in re.findall(r"[\w./-]+", lines)}


def _effort(statement: Statement, is_variable: bool) -> Effort:
    node = statement.node
    if statement.is_stub or statement.is_from_template:
        return Effort.STUB
    if is_variable or node is None or _defines_something(node):
        return Effort.WRITTEN
    is_data = isinstance(
        getattr(node, "value", None), ast.BinOp | ast.UnaryOp | ast.Constant | ast.List
    )
    return Effort.DATA if is_data else Effort.BORROWED


def _defines_something(node: ast.stmt) -> bool:
    return any(isinstance(part, (*DEFINITIONS, ast.Lambda)) for part in ast.walk(node))


def _own_binders(source: Source, name: str, stems: set[str]) -> list[Statement]:
    """Leaves out an import of the name from a sibling that defines it: that is the file to use."""
    return [
        binder
        for binder in source.binders.get(name, [])
        if not _imports_from(binder, stems | {""}, name)
    ]


def _imports_from(statement: Statement, stems: set[str], name: str) -> bool:
    return (
        statement.node is not None
        and any(
            module.rpartition(".")[2] in stems and not module.startswith(("scipy.", "numpy."))
            for module in statement.imports
        )
        and not _defines_something(statement.node)
        and any(isinstance(n, ast.alias) and n.name == name for n in ast.walk(statement.node))
    )


def _not_taken_in(rivals: list[Source], name: str) -> list[Source]:
    """Where one file takes the name from another and also defines it, its own order decides."""
    if len(rivals) < 2:
        return rivals

    def takes_in(source: Source, other: Source) -> bool:
        stem = stem_of(other.path)
        return stem in _files_run(source) or any(
            _imports_from(binder, {stem}, bound)
            for bound in (name, "*")
            for binder in source.binders.get(bound, [])
        )

    few = rivals[:20]  # Each is held against every other.
    kept = [s for s in rivals if not any(takes_in(other, s) for other in few if other is not s)]
    return kept or rivals


def _meaning(name: str, source: Source) -> set[str]:
    return {
        ast.dump(statement.node) if statement.node else statement.text
        for statement in Mentions([source]).statements_behind(name)
        if not isinstance(statement.node, ast.Import | ast.ImportFrom)
    }


def _choose_among(name: str, binders: list[Statement], homes: Homes, *, is_variable: bool) -> None:
    """The last definition counts, unless it is a stub that follows an attempt."""
    written = (
        i
        for i, each in enumerate(binders)
        if each.node and _effort(each, is_variable) == Effort.WRITTEN
    )
    stubs = [each for each in binders[next(written, len(binders)) :] if each.is_stub]
    homes.late_stubs.update(stub.label for stub in stubs)
    last = next(each for each in reversed(binders) if each.label not in homes.late_stubs)
    if (
        len(binders) > 1
        and not is_variable
        and last.node
        and name not in mentions_of(last).reads_at_once
    ):
        which = "The last attempt counts" if binders[-1] is not last else "The last one counts"
        homes.notes.append(f"{name} is defined more than once. {which}: {last.location}.")


def _seen_in_prose(name: str, candidates: list[Source]) -> list[str]:
    definition = re.compile(rf"^[ \t]*(def|class) +{name}\b", re.MULTILINE)
    return [
        f"{name} seems to be written in a Markdown cell, which is not run: {source.name}"
        + (f", cell {cell.number}." if cell.number else ".")
        for source in candidates
        for cell in source.document.cells
        if not cell.is_code and definition.search(cell.text)
    ]
