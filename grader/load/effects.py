"""Which names a top-level statement may change, through methods, helpers and aliases."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from .budget import KEPT, Budget
from .facts import ANY_NAME, Call, Facts, Function
from .source import Source

OTHER_MODULE = "<another module>"

_CHANGING_METHODS = frozenset(
    "add append appendleft clear difference_update discard extend fill insert intersection_update "
    "move_to_end pop popitem popleft put register remove resize reverse setdefault sort subtract "
    "update read readline readlines".split()
)
_CHANGING_FUNCTIONS = frozenset(
    "at copyto delattr fill_diagonal heapify heappop heappush insort next place put putmask "
    "setattr shuffle".split()
)


@dataclass
class _Summary:
    names: set[str] = field(default_factory=set)
    changes_arguments: bool = False


class Effects:
    """Functions are known by their bare names, across all of a submission's modules."""

    def __init__(self, sources: Iterable[Source], graded: Collection[str], budget: Budget) -> None:
        self.budget = budget
        # What an experiment leaves in a graded function's cache or log is never needed.
        self._graded = graded
        self._functions: dict[str, list[tuple[Source, Function]]] = defaultdict(list)
        self._summaries: dict[tuple[Source, str], _Summary] = {}
        for source in sources:
            for statement in source.statements:
                for function in statement.facts.functions + statement.facts.renamed:
                    self._functions[function.name].append((source, function))

    def changed_by(self, facts: Facts, source: Source, libraries: Collection[str]) -> set[str]:
        """`libraries` are names bound by importing one: `np.add(a, b)` does not change `np`."""
        changed = set(facts.changes)
        for call in facts.calls:
            changed |= self._changed_by_call(call, source, libraries)
        return changed

    def _changed_by_call(self, call: Call, source: Source, libraries: Collection[str]) -> set[str]:
        receiver = {call.receiver} if call.receiver and call.receiver not in libraries else set()
        if call.name in self._graded:
            return set()
        if call.name == "exec":
            return {ANY_NAME}
        changed = set()
        if call.name in _CHANGING_FUNCTIONS:
            changed |= call.arguments
        is_known = call.name in self._functions and call.receiver not in libraries
        if call.name in _CHANGING_METHODS or (call.is_discarded and not is_known):
            changed |= receiver
        if is_known:
            summary = self._summary(call.name, source, libraries)
            self.budget.spend(KEPT * len(summary.names))
            changed |= summary.names
            changed |= (call.arguments | receiver) if summary.changes_arguments else set()
        return changed

    def _summary(self, name: str, caller: Source, libraries: Collection[str]) -> _Summary:
        if (caller, name) in self._summaries:
            return self._summaries[caller, name]
        summary = self._summaries[caller, name] = _Summary()  # Set first, for recursive functions.
        for home, function in self._functions[name]:
            body, aliases = function.body, Aliases(self.budget)
            aliases.add(body)
            changed = aliases.widen(self.changed_by(body, home, libraries))
            names = (changed - function.local_names) | (body.binds & body.declared_global)
            summary.names |= names if home is caller or not names else {OTHER_MODULE}
            summary.changes_arguments |= bool(changed & function.parameters)
        return summary


class Aliases:
    """Which names may refer to the object of another name, or to a part of it."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._targets: dict[str, set[str]] = {}
        self._holders: dict[str, set[str]] = defaultdict(set)

    def add(self, facts: Facts) -> None:
        widened = [(name, self.widen(sources - {name})) for name, sources in facts.aliases]
        for name in facts.surely_binds:
            for target in self._targets.pop(name, ()):
                self._holders[target].remove(name)
        for name, sources in widened:
            self._budget.spend(KEPT * len(sources))
            self._targets.setdefault(name, set()).update(sources)
            for source in sources:
                self._holders[source].add(name)

    def widen(self, names: set[str]) -> set[str]:
        """These names, and those that change when they do."""
        found, waiting = set(names), list(names)
        while waiting:
            targets = self._targets.get(waiting.pop(), set())
            self._budget.spend(KEPT + len(targets))
            fresh = targets - found
            found |= fresh
            waiting += fresh
        return found

    def holders(self, names: set[str]) -> set[str]:
        """The names that refer to one of these."""
        groups = [self._holders[name] for name in names]
        self._budget.spend(sum(map(len, groups)))
        return set[str]().union(*groups)
