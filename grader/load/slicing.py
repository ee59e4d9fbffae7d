"""Finds the statements that a name needs, so that experiments, downloads and plots never run."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from ..worker.lookup import find_module, source_of
from .budget import KEPT, Budget
from .effects import OTHER_MODULE, Aliases, Effects
from .facts import ANY_NAME
from .source import Source, Statement

# Calls that change how later code computes, though they bind nothing.
_SETTINGS = frozenset({"seterr", "setrecursionlimit", "getcontext", "setcontext", "seed"})
_FINDS_NAMES_ITSELF = frozenset({"globals", "eval", "vars"})
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass
class Slice:
    statements: dict[Source, set[Statement]] = field(default_factory=lambda: defaultdict(set))
    mentions: set[str] = field(default_factory=set)
    """The top-level names that its code refers to, defined or not."""

    def __iter__(self) -> Iterator[Statement]:
        for statements in self.statements.values():
            yield from sorted(statements, key=lambda statement: statement.position)


class History:
    """For one module: which statements write each name, in order."""

    def __init__(self, source: Source, effects: Effects, modules: Collection[str]) -> None:
        self.end = len(source.statements)
        self.settings: list[Statement] = []
        self._writers: dict[str, list[Statement]] = defaultdict(list)
        self.written: dict[Statement, set[str]] = {}
        self.carried: dict[Statement, frozenset[str]] = {}
        """What the functions that a statement defines or passes on will read when called."""
        aliases, libraries, borrowed = Aliases(effects.budget), set[str](), set[str]()
        for statement in source.statements:
            facts = statement.facts
            libraries -= facts.binds
            if facts.imports and not facts.functions:
                is_own = any(find_module(modules, source.key, *i[:2]) for i in facts.imports)
                (borrowed if is_own else libraries).update(facts.binds)
            aliases.add(facts)
            changed = aliases.widen(effects.changed_by(facts, source, libraries))
            changed |= aliases.holders(changed) if changed else set()
            changed |= borrowed if OTHER_MODULE in changed else set()
            self.written[statement] = facts.binds | changed
            carried = set(facts.reads_later)
            for name in facts.reads | (self.written[statement] - facts.surely_binds):
                more = self.carried_by(name, statement.position)
                effects.budget.spend(KEPT + len(more))
                carried |= more
            effects.budget.spend(KEPT * (len(carried) + len(changed)))
            self.carried[statement] = frozenset(carried)
            for name in self.written[statement]:
                self._writers[name].append(statement)
            # Whoever keeps the old settings in a name means to put them back.
            is_simple = isinstance(statement.node, ast.Expr) or (
                isinstance(statement.node, ast.Assign) and not facts.binds
            )
            if is_simple and any(call.name in _SETTINGS for call in facts.calls):
                self.settings.append(statement)

    def last_writer(self, name: str, before: int) -> Statement | None:
        writers = self._writers.get(name, [])
        index = bisect_left(writers, before, key=lambda statement: statement.position)
        return writers[index - 1] if index else None

    def carried_by(self, name: str, before: int) -> frozenset[str]:
        writer = self.last_writer(name, before)
        return self.carried[writer] if writer else frozenset()

    def binders(self, name: str) -> list[Statement]:
        return [writer for writer in self._writers.get(name, []) if name in writer.facts.binds]


@lru_cache(64)
def _supplied_history(source: Source, modules: frozenset[str]) -> History:
    """It is the same for every submission."""
    return History(source, Effects([source], (), Budget()), modules)


class Slicer:
    def __init__(self, sources: Mapping[str, Source], graded: Collection[str]) -> None:
        self.sources, self.budget = sources, Budget()
        own = (source for source in sources.values() if not source.is_supplied)
        self._effects = Effects(own, graded, self.budget)
        self._supplied = frozenset(key for key, source in sources.items() if source.is_supplied)
        self._histories: dict[Source, History] = {}

    def history(self, source: Source) -> History:
        if source not in self._histories:
            self._histories[source] = (
                _supplied_history(source, self._supplied)
                if source.is_supplied
                else History(source, self._effects, self.sources)
            )
        return self._histories[source]

    def slice(self, wanted: Mapping[str, Source]) -> Slice:
        return _Search(self).run(wanted)


class _Search:
    def __init__(self, slicer: Slicer) -> None:
        self._slicer, self._found = slicer, Slice()
        self._waiting: list[tuple[Source, str, int, bool]] = []
        self._seen: set[tuple[Source, str, int, bool]] = set()
        self._imported: dict[Source, None] = {}
        self._asked_of_imports: set[str] = set()

    def run(self, wanted: Mapping[str, Source]) -> Slice:
        for name, source in wanted.items():
            self._enter(source)
            self._want_finally(source, name)
        while self._waiting:
            need = self._waiting.pop()
            if need not in self._seen:
                self._seen.add(need)
                before = len(self._waiting)
                self._meet(*need)
                self._slicer.budget.spend(KEPT * (5 + len(self._waiting) - before))
        return self._found

    def _want_finally(self, source: Source, name: str) -> None:
        self._waiting.append((source, name, self._slicer.history(source).end, True))

    def _enter(self, source: Source) -> None:
        if source not in self._found.statements:
            self._found.statements[source] = set()
            for statement in self._slicer.history(source).settings:
                self._include(source, statement)

    def _meet(self, source: Source, name: str, position: int, may_be_called: bool) -> None:
        """Includes what gives a name its value at a position, and what calling it there needs."""
        history = self._slicer.history(source)
        writer = history.last_writer(name, position)
        wildcard = history.last_writer(ANY_NAME, position)
        if wildcard and (writer is None or wildcard.position > writer.position):
            self._include(source, wildcard)
            self._waiting.append((source, name, wildcard.position, False))
        if writer:
            self._include(source, writer)
            if name not in writer.facts.surely_binds:
                self._waiting.append((source, name, writer.position, False))
            if may_be_called:
                self._waiting += [
                    (source, read, position, True) for read in history.carried[writer]
                ]
        elif name in _FINDS_NAMES_ITSELF and not source.is_supplied:
            for statement in source.statements:
                if isinstance(statement.node, _DEFINITIONS) or not statement.facts.calls:
                    self._waiting += [(source, n, position, True) for n in statement.facts.binds]

    def _include(self, source: Source, statement: Statement) -> None:
        if statement in self._found.statements[source]:
            return
        self._found.statements[source].add(statement)
        facts = statement.facts
        self._waiting += [
            (source, name, statement.position, bool(facts.calls)) for name in facts.reads
        ]
        if facts.calls and not isinstance(statement.node, _DEFINITIONS):  # It may call its lambdas.
            self._waiting += [
                (source, name, statement.position, True) for name in facts.reads_later
            ]
        names = facts.reads | facts.reads_later
        for module, level, members in facts.imports:
            names.update(members)
            for target in (module, *(f"{module}.{member}".lstrip(".") for member in members)):
                self._import(find_module(self._slicer.sources, source.key, target, level))
        if not source.is_supplied:
            self._found.mentions |= names
        self._ask_of_imports(names | facts.attributes)

    def _import(self, path: str | None) -> None:
        """A package may reach its modules as attributes, so they all count as imported."""
        sources = self._slicer.sources
        inside = [key for key in sources if path and key.startswith(f"{path}.")]
        for key in filter(None, [path and source_of(sources, path), *inside]):
            if sources[key] not in self._imported:
                self._imported[sources[key]] = None
                self._enter(sources[key])
                self._offer(sources[key], self._asked_of_imports | {"__all__"})

    def _ask_of_imports(self, names: set[str]) -> None:
        fresh = names - self._asked_of_imports
        self._asked_of_imports |= fresh
        for source in self._imported:
            self._offer(source, fresh)

    def _offer(self, source: Source, names: set[str]) -> None:
        history = self._slicer.history(source)
        has_wildcard = history.last_writer(ANY_NAME, history.end)
        for name in names:
            if history.binders(name):
                self._found.mentions.add(name)
            if has_wildcard or history.last_writer(name, history.end):
                self._want_finally(source, name)
