"""Which statements a question may rest on, going by the names that they mention.

This never decides what a name holds: every statement is run. It decides what a student is told,
and whether a statement that could not run is reason to hold a score back. So where the text
leaves room for doubt, it answers "may".
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from ..sandbox.worker import inert
from ..sandbox.worker.imports import stem_of
from ..sandbox.worker.kernel import ANNOTATE
from ..sandbox.worker.libraries import is_standard
from .mentioned import draws, mentions_of, words_in
from .reaching_out import leaves_a_trace, only_computes
from .statements import Source, Statement
from .syntax import DEFINITIONS, changes, does_nothing

# Code that mentions one of these can read or change anything.
_ANYTHING = {"%run", "exec", "eval", "globals", "locals", "vars", "builtins", "__main__"}
RANDOMNESS = "the random generators"


class Mentions:
    """Names are matched across all of a submission's files."""

    def __init__(
        self,
        sources: Iterable[Source],
        supplied: Iterable[str] = (),
        stateless: Collection[Statement] = (),
    ) -> None:
        """The `supplied` modules keep no state, and nor does what the `stateless` ones assign."""
        self._sources, self._stateless = list(sources), stateless
        self._bearing_on: dict[str, set[str]] = {}
        self._own = {part for each in self._sources for part in each.path.split("/")[:-1]}
        self._own |= {"", *(stem_of(each.path) for each in self._sources)}
        self._present = {*self._own, *supplied, *inert.LIBRARIES, "grader"}
        self._statements = [each for source in self._sources for each in source.statements]
        self._from_own_modules = {
            name
            for statement in self._statements
            if any(module.partition(".")[0] in self._own for module in statement.imports)
            for name in statement.binds
        }

    def names_in(self, statement: Statement) -> set[str]:
        """An attribute counts only where it may be taken from one of the submission's modules."""
        found = mentions_of(statement)
        has_module = found.reads & self._from_own_modules or statement.imports
        return found.reads | (found.attributes if has_module or self._passes_modules else set())

    @cached_property
    def _passes_modules(self) -> bool:
        """As in `for model in (bayes, logistic)`, after which any name may hold one."""
        modules = {
            name
            for each in self._statements
            for name in self._from_own_modules.intersection(each.binds)
            if isinstance(each.node, ast.Import)
        }
        for statement in self._statements if modules else ():
            nodes = list(ast.walk(statement.node)) if statement.node else []
            owners = {node.value for node in nodes if isinstance(node, ast.Attribute)}
            if any(isinstance(n, ast.Name) and n.id in modules and n not in owners for n in nodes):
                return True
        return False

    def statements_behind(self, name: str) -> list[Statement]:
        """The definitions that a name ends up with, and those of the names that they mention."""
        reached = {each for n in self.reach(name) for each in self._last_binders(n)}
        return [statement for statement in self._statements if statement in reached]

    def reach(self, name: str) -> set[str]:
        return self._closure(name, self._last_binders)

    def may_reach(self, names: Iterable[str]) -> set[str]:
        """As `reach`, through every statement that writes a name, and not only the last."""
        closures = (self._closure(name, lambda each: self._writers.get(each, [])) for name in names)
        return set[str]().union(*closures)

    def reach_around(self, names: Iterable[str], barriers: Collection[str]) -> set[str]:
        """As `reach`, but not through the barriers. It includes RANDOMNESS where that is used."""

        def behind(name: str) -> Iterable[Statement]:
            return () if name in barriers else self._last_binders(name)

        found = {each for name in names for each in self._closure(name, behind)}
        is_random = any(draws(each) for name in found for each in behind(name))
        return found | ({RANDOMNESS} if is_random else set())

    def _last_binders(self, name: str) -> Iterable[Statement]:
        yield from self._changers.get(name, [])
        for source in self._sources:
            for binder in reversed(source.binders.get(name, [])):
                yield binder
                is_sure = isinstance(binder.node, ast.FunctionDef | ast.ClassDef | ast.Assign)
                if is_sure and name not in mentions_of(binder).reads_at_once:
                    break

    @cached_property
    def _changers(self) -> dict[str, list[Statement]]:
        """The statements that go on to build what a name holds."""
        changers = defaultdict(list)
        for statement in self._statements:
            for name in changes(statement.node):
                changers[name].append(statement)
        return changers

    def _closure(self, name: str, behind: Callable[[str], Iterable[Statement]]) -> set[str]:
        found, waiting, seen = {name}, [name], set[Statement]()
        while waiting:
            for statement in {*behind(waiting.pop())} - seen:
                seen.add(statement)
                waiting += (fresh := self.names_in(statement) - found)
                found |= fresh
        return found

    def bearing_on(self, name: str) -> set[str]:
        """The labels of the statements that could change what this name does.

        Those are the ones that write a name which it rests on, or that share a variable with it,
        through any chain of statements. An experiment that only calls it shares none.
        """
        if name not in self._bearing_on:
            self._bearing_on[name] = self._find_bearing_on(name)
        return self._bearing_on[name]

    def _find_bearing_on(self, name: str) -> set[str]:
        needed = self.may_reach([name])
        linked, waiting = needed & self._variables, list(needed & self._variables)
        found = {writer for each in needed for writer in self._writers.get(each, [])}
        seen: set[Statement] = set()
        while waiting:
            for statement in self._users[waiting.pop()] - seen:
                seen.add(statement)
                waiting += (fresh := (self._all_in(statement) & self._variables) - linked)
                linked |= fresh
        read = {name}.union(*(mentions_of(statement).reads for statement in found))
        has_unknowns = bool(read - self._writers.keys() - vars(builtins).keys() - {ANNOTATE})
        return {
            statement.label
            for statement in self._statements
            if statement in found
            or statement in seen
            or needed & _ANYTHING
            or statement in self._reaching_anything
            or (has_unknowns and "*" in statement.binds)
        }

    def can_do_without(self, name: str, statements: Collection[Statement]) -> set[Statement]:
        """Those that surely have no bearing on it: none at all, unless only names can carry any."""
        labels = self.bearing_on(name)
        involved = {each for each in self._statements if each.label in labels}
        for used in self.may_reach({used for each in involved for used in self.names_in(each)}):
            involved.update(self._writers.get(used, []))
        # One such as `np.seterr(all="ignore")` does the same, whichever others are left out.
        is_plain = all(
            isinstance(each.node, ast.Expr | ast.Assign)
            and each not in statements
            and self._variables.isdisjoint(self._all_in(each))
            and not any(isinstance(node, ast.Lambda) for node in ast.walk(each.node))
            for each in self._leaving_traces
        )
        if is_plain and all(only_computes(s.imports, words_in(s), self._own) for s in involved):
            return {each for each in statements if each.label not in labels}
        return set()

    @cached_property
    def _leaving_traces(self) -> list[Statement]:
        return [s for s in self._statements if s.node and leaves_a_trace(s.node, words_in(s))]

    @cached_property
    def _reaching_anything(self) -> set[Statement]:
        """Those that can change any name, or any call, themselves or through a function."""
        is_strict = any(mentions_of(statement).is_strict for statement in self._statements)
        found = {
            each
            for each in self._statements
            if "setattr" in mentions_of(each).reads or (is_strict and mentions_of(each).is_setting)
        }
        for statement in (waiting := list(found)):
            for name in statement.binds if isinstance(statement.node, DEFINITIONS) else ():
                waiting += self._users[name] - found
                found |= self._users[name]
        return found | {each for each in self._statements if self._all_in(each) & _ANYTHING}

    def _all_in(self, statement: Statement) -> set[str]:
        return self.names_in(statement) | mentions_of(statement).writes

    @cached_property
    def _writers(self) -> dict[str, list[Statement]]:
        writers = defaultdict(list)
        for statement in self._statements:
            for name in mentions_of(statement).writes:
                writers[name].append(statement)
        return writers

    @cached_property
    def _users(self) -> dict[str, set[Statement]]:
        users = defaultdict(set)
        for statement in self._statements:
            for name in self._all_in(statement):
                users[name].add(statement)
        return users

    @cached_property
    def _variables(self) -> set[str]:
        """The names that may hold something changeable, and the functions that use those."""
        found = {name for name in self._users if name.startswith("file ")}
        for name, writers in self._writers.items():
            if not all(self._is_constant(name, each) for each in writers):
                found.add(name)
        waiting, seen = list(found), set[Statement]()
        while waiting:
            for statement in self._users[waiting.pop()] - seen:
                seen.add(statement)
                waiting += (fresh := set(statement.binds) - found)
                found |= fresh
        return found

    def _is_constant(self, name: str, writer: Statement) -> bool:
        if name not in writer.binds:
            return False
        if writer in self._stateless and not self._has_nonlocals:
            return True
        match writer.node:
            case ast.Import() | ast.ImportFrom():
                module = writer.imports[0]
                return is_standard(module) or module.partition(".")[0] in self._present
            case ast.Assign([ast.Name()], value) if not _is_immutable(value):
                return self._is_only_searched(name)
        return writer.node is None or _holds_no_state(writer.node)

    @cached_property
    def _has_nonlocals(self) -> bool:
        """Through one, a function can change what another holds."""
        nodes = (node for each in self._statements if each.node for node in ast.walk(each.node))
        return any(isinstance(node, ast.Nonlocal) for node in nodes)

    def _is_only_searched(self, name: str) -> bool:
        """As a set of pronouns is, with `in`."""
        for user in self._users[name]:
            nodes = list(ast.walk(user.node)) if user.node else []
            searched = {
                right
                for node in nodes
                if isinstance(node, ast.Compare)
                for operator, right in zip(node.ops, node.comparators, strict=True)
                if isinstance(operator, ast.In | ast.NotIn)
            }
            uses = [n for n in nodes if getattr(n, "id", getattr(n, "attr", "")) == name]
            if any(n not in searched and isinstance(getattr(n, "ctx"), ast.Load) for n in uses):  # noqa: B009
                return False
        return True


def _is_immutable(value: ast.AST | None) -> bool:
    """Taken alone. A name may hold a variable, and then makes a variable of whatever it is in."""
    if isinstance(value, ast.Lambda):
        return all(map(_is_immutable, (*value.args.defaults, *value.args.kw_defaults)))
    kinds = ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.Name
    parts = ast.walk(value) if value else ()
    return all(isinstance(part, kinds) for part in parts if isinstance(part, ast.expr))


def _holds_no_state(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        defaults = *node.args.defaults, *node.args.kw_defaults
        return not node.decorator_list and all(map(_is_immutable, defaults))
    if isinstance(node, ast.ClassDef):
        uses_itself = any(getattr(n, "id", "") in ("cls", "type") for n in ast.walk(node))
        return not (node.decorator_list or uses_itself) and all(map(_holds_no_state, node.body))
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return _is_immutable(node.value)
    return does_nothing(node)
