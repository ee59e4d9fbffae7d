"""A submission, understood: where each graded name is, and what must run to get it."""

import ast
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from ..errors import Rejected
from ..files import Files
from ..kit.kit import Kit
from ..worker import protocol
from .attempts import find_homes, is_stub
from .facts import ANY_NAME
from .slicing import Slice, Slicer
from .source import Source, Statement
from .sources import sort_files


@dataclass(frozen=True)
class Absence:
    """Why a question has no function to call."""

    outcome: Literal["missing", "error"]
    message: str
    location: protocol.Location | None = None
    is_rebound: bool = False


class Program:
    def __init__(self, files: Files, kit: Kit, libraries: Files | None = None) -> None:
        """`libraries` can be imported, but are not searched for attempts."""
        self._kit, questions = kit, kit.config.questions
        found = sort_files(files, {**kit.supplied, **(libraries or {})}, kit.template_modules)
        self.data, self.unreadable = found.data, found.unreadable
        self.own_sources = [
            source
            for source in found.sources.values()
            if not source.is_supplied and source.document.cells
        ]
        try:
            self._slicer = Slicer(found.sources, questions)
            homes = find_homes(self._slicer, self.own_sources, questions)
            self._slices = {
                name: self._slicer.slice({name: s}) for name, s in homes.sources.items()
            }
        except RecursionError:
            raise Rejected("The code is nested too deeply to be read.") from None
        self._slicer.budget.left = math.inf  # The reference is sliced again for every student.
        self._homes, self.conflicts = homes.sources, homes.conflicts
        if self.unreadable and all(map(self.absence, questions)):
            raise Rejected(" ".join(self.unreadable))
        self.notes = homes.notes + [
            f"Skipped {statement.skipped_because(statement.problem)}"
            for source in self.own_sources
            for statement in source.statements
            if statement.problem
        ]

    def absence(self, name: str) -> Absence | None:
        binders = self._binders(name)
        working = [binder for binder in binders if binder.node]
        if working and not is_stub(working[-1].node):
            return None
        if broken := [binder for binder in binders if binder.problem]:
            where = broken[-1].location
            return Absence("error", f"{broken[-1].problem} ({where}): {broken[-1].text}", where)
        if working:
            return Absence("missing", f"{name} is not written yet.", working[-1].location)
        return Absence("missing", f"{name} is not defined in the submission.")

    def location(self, name: str) -> protocol.Location | None:
        return self._binders(name)[-1].location if name in self._homes else None

    def statements(self, name: str) -> list[Statement]:
        return list(self._slices.get(name, ()))

    def reaches(self, name: str, other: str) -> bool:
        """Whether the code of one graded name refers to another, under any alias."""
        needed = self._slices[name]
        defining = {statement for statement, _ in self._aliased(other)}
        return other in needed.mentions or any(statement in defining for statement in needed)

    def reaches_stub(self, name: str, other: str) -> bool:
        """It may be written in another file, while this one still holds the template's."""
        return any(other in s.facts.binds and is_stub(s.node) for s in self._slices[name])

    def recipe(
        self,
        names: Collection[str],
        *,
        careful: bool = True,
        replaced: Collection[str] = (),
        skipping: Collection[str] = (),
    ) -> protocol.Load:
        """What a worker needs in order to call these. `skipping` holds statement labels."""
        homes = {name: self._homes[name] for name in names}
        needed = self._slices[next(iter(names))] if len(names) == 1 else self._slicer.slice(homes)
        aliases = {place: name for name in replaced for place in self._aliased(name)}
        modules = {
            key: self._module(source, needed, replaced, aliases, skipping)
            for key, source in self._slicer.sources.items()
        }
        return protocol.Load(
            modules,
            {name: home.key for name, home in homes.items()},
            self._kit.config.barred_imports,
            {name: self._kit.parameters[name] for name in replaced},
            careful,
            self._kit.classes,
        )

    def _module(
        self,
        source: Source,
        needed: Slice,
        replaced: Collection[str],
        aliases: Mapping[tuple[Statement, str], str],
        skipping: Collection[str],
    ) -> protocol.Module:
        statements = []
        for statement in sorted(needed.statements.get(source, ()), key=lambda s: s.position):
            if statement.code and statement.label not in skipping:
                binds = sorted(statement.facts.binds)
                swaps = {name: name for name in replaced if name in binds or ANY_NAME in binds}
                swaps |= {n: aliases[statement, n] for n in binds if (statement, n) in aliases}
                swaps = {} if source.is_supplied else swaps
                statements.append(protocol.Statement(statement.label, statement.code, binds, swaps))
        document = source.document
        return protocol.Module(source.path, document.is_notebook, source.is_supplied, statements)

    def _binders(self, name: str) -> list[Statement]:
        return self._slicer.history(self._homes[name]).binders(name) if name in self._homes else []

    def _aliased(self, name: str) -> list[tuple[Statement, str]]:
        """After `sigmoid = logistic`, the statement that binds `logistic`; and so on back."""
        places = []
        statement = next(reversed(self._binders(name)), None)
        while statement and isinstance(statement.node, ast.Assign | ast.AnnAssign):
            if not isinstance(value := statement.node.value, ast.Name):
                break
            history = self._slicer.history(self._homes[name])
            earlier = [b for b in history.binders(value.id) if b.position < statement.position]
            statement = next(reversed(earlier), None)
            if statement and value.id not in self._kit.config.questions:
                places.append((statement, value.id))
        return places
