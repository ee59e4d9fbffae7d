"""A submission, ready to be loaded: its files, its statements and where each graded name is."""

import ast
import posixpath
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from ..errors import Rejected
from ..files import Files
from ..kit.config import subject_of
from ..kit.kit import Kit
from ..sandbox.worker import protocol
from ..sandbox.worker.imports import stem_of
from ..text import one_line
from .homes import find_homes
from .layout import find_code, is_handed_back, supplied_source
from .mentioned import draws, mentions_of
from .mentions import RANDOMNESS, Mentions
from .places import Place, place_of
from .portability import newer_names
from .reaching_out import keeps_state
from .statements import Setting, Source, Statement
from .syntax import changes, names_bound_by

MOST_PIECES = 6


@dataclass(frozen=True)
class Absence:
    """Why a question has nothing to call."""

    outcome: Literal["missing", "error"]
    message: str
    location: protocol.Location | None = None
    is_rebound: bool = False


class Program:
    def __init__(
        self, files: Files, kit: Kit, libraries: Files | None = None, *, is_rehearsal: bool = False
    ) -> None:
        """`libraries` can be imported, but are not searched for attempts.

        A rehearsal, on a student's machine, refuses syntax that the server's Python may not read.
        """
        self._kit, self._given = kit, files
        self._supplied = {**kit.supplied, **(libraries or {})}
        self._imported_first = [stem_of(path) for path in libraries or () if "/" not in path]
        setting = Setting(
            tuple(kit.config.inert_modules),
            kit.libraries,
            kit.stubs,
            kit.config.python if is_rehearsal else None,
        )
        layout = find_code(files, self._supplied, setting)
        self.sources, self.unreadable = list(layout.sources.values()), layout.unreadable
        self._subjects = kit.config.subjects
        self._homes = homes = find_homes(self.sources, self._subjects, kit.questions_of("variable"))
        if self.unreadable and not any(map(self.is_written, kit.config.questions)):
            raise Rejected(" ".join(self.unreadable))
        first = homes.to_run[0]
        is_notebook = first.document.is_notebook
        self._folder = posixpath.dirname(first.path) if is_notebook else layout.root
        self.statements = {each.label: each for s in self.sources for each in s.statements}
        self.conflicts = homes.conflicts
        self.notes = homes.notes + [
            f"Skipped {statement.quoted(statement.syntax_error)}"
            for statement in self.statements.values()
            if statement.syntax_error
        ]
        self.notes += [
            f"{source.name} is not as the course now supplies it, and yours is the one that runs."
            for source in self.sources
            if posixpath.basename(source.path) in kit.supplied
        ]
        for each in self.statements.values() if is_rehearsal else ():
            warnings = newer_names(each.node, kit.config.python) if each.node else ()
            self.notes += [f"{each.location}: {warning}" for warning in warnings]
        self._mentions: dict[frozenset[str], Mentions] = {}

    @cached_property
    def _supplied_here(self) -> dict[str, bytes]:
        """What was handed out, by its path beside the student's work. Their own version wins."""
        own = {f"{stem_of(source.path)}.py" for source in self.sources}
        return {
            posixpath.join(self._folder, name): content
            for name, content in self._supplied.items()
            if name not in own
        }

    @cached_property
    def files(self) -> Files:
        """What a worker's scratch folder holds. Notebooks are left out, as they can be large."""
        notebooks = {each.path for each in self.sources if not each.path.lower().endswith(".py")}
        own = {
            path: content
            for path, content in self._given.items()
            if path not in notebooks
            and not (path.endswith(".py") and is_handed_back(path, content, self._supplied))
        }
        return {posixpath.join(self._folder, ".keep"): b"", **self._supplied_here, **own}

    @cached_property
    def load(self) -> protocol.Load:
        """The request that runs all of it."""
        scripts = [_script(source.path, source) for source in self.sources]
        scripts += [
            _script(path, supplied_source(posixpath.relpath(path, self._folder), content))
            for path, content in self._supplied_here.items()
            if path.endswith(".py")
        ]
        homes = {name: self._homes.sources.get(name) for name in self._subjects}
        return protocol.Load(
            scripts,
            [source.path for source in self._homes.to_run],
            {name: home.path if home else None for name, home in homes.items()},
            self._folder,
            self._kit.template_modules,
            self._kit.config.allowed_imports,
            self._kit.config.barred_imports,
            self._kit.classes,
            imported_first=self._imported_first,
            left_out=frozenset(self._homes.late_stubs),
        )

    def absence(self, question: str, loaded: protocol.Loaded) -> Absence | None:
        name, _, method = question.partition(".")
        origin = self.statements.get(loaded.origins.get(name, ""))
        held, is_variable = loaded.not_callable.get(name), self._kit.kinds[question] == "variable"
        is_blank = held == "ellipsis"
        if held and not (is_blank or is_variable):
            what = "class" if name in self._kit.classes else "function"
            message = (
                f"{name} is rebound to data ({one_line(held, 60)}), so it is no longer a {what}."
            )
            return Absence("missing", message, is_rebound=True)
        is_stub = origin is not None and not is_variable and self._is_stub(origin, method)
        if held != "" and not is_blank and not is_stub:
            return None
        if broken := [binder for binder in self._binders(name) if binder.syntax_error]:
            where = broken[-1].location
            message = f"{broken[-1].syntax_error} ({where}): {broken[-1].text}"
            return Absence("error", message, where)
        if is_stub or (is_blank and not self.is_written(name)):
            return Absence("missing", f"{question} is not written yet.", self.location(question))
        if self._binders(name):
            return Absence("error", f"{name} could not be defined.", self.location(name))
        return Absence("missing", f"{name} is not defined in the submission.")

    def _is_stub(self, statement: Statement, method: str) -> bool:
        if not method:
            return statement.is_stub
        is_set_later = (  # As in `Tagger.fit = fit`.
            {*statement.binds} & mentions_of(each).writes and method in mentions_of(each).attributes
            for each in self.statements.values()
            if not isinstance(each.node, ast.ClassDef)
        )
        return method in statement.stub_methods and not any(is_set_later)

    def definition(self, question: str) -> Statement | None:
        """The last statement that is run and binds the name, as far as the text tells."""
        return next(reversed(self._binders(subject_of(question))), None)

    def location(self, question: str) -> protocol.Location | None:
        if not (statement := self.definition(question)):
            return None
        method = _methods_of(statement).get(question.partition(".")[2])
        return replace(statement.location, line=method.lineno) if method else statement.location

    def function(self, question: str) -> ast.FunctionDef | None:
        """The definition of a function or a method, where it has a plain one."""
        statement, method = self.definition(question), question.partition(".")[2]
        node = statement and (_methods_of(statement).get(method) if method else statement.node)
        return node if isinstance(node, ast.FunctionDef) else None

    def line_at(self, place: protocol.Location) -> str:
        cells = (c for s in self.sources if s.name == place.file for c in s.document.cells)
        text = next((c.text for c in cells if c.is_code and c.number == place.cell), "")
        return "".join(text.split("\n")[place.line - 1 : place.line]).strip()

    def code_of(self, question: str) -> list[tuple[protocol.Location, int]]:
        """Where each piece of the answer starts, and its last line. Helpers come after it."""
        name, _, method = question.partition(".")
        is_variable, home = self._kit.kinds[question] == "variable", self._homes.sources.get(name)
        own = self._binders(name)[0 if is_variable else -1 :][:MOST_PIECES]
        pieces = [(each, _methods_of(each).get(method) or each.node) for each in own]
        nodes = (node for _, top in pieces if top for node in ast.walk(top))
        used = dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name))
        helpers = (home.binders.get(e, [])[-1:] for e in used if home and e not in self._subjects)
        pieces += [
            (each, each.node)
            for found in helpers
            for each in found
            if isinstance(each.node, ast.FunctionDef) and each not in own
        ]
        return [
            (replace(each.location, line=node.lineno), node.end_lineno or node.lineno)
            if node
            else (each.location, each.location.line)
            for each, node in pieces[:MOST_PIECES]
        ]

    def place(self, question: str) -> Place | None:
        """Where the work on it ends. None where nothing binds its name."""
        name = subject_of(question)
        home, later = (
            self._homes.sources.get(name),
            self._subjects[self._subjects.index(name) + 1 :],
        )
        return place_of(home, name, later) if home else None

    def bound_with(self, variable: str) -> list[str]:
        """The other names in an assignment such as `train, test = split(rows)`, but no question."""
        binders = (each for each in self._binders(variable) if isinstance(each.node, ast.Assign))
        return sorted({name for each in binders for name in each.binds} - {*self._subjects})

    def left_behind_by(self, variable: str) -> set[str]:
        """The names that the work on it binds or changes, where that is the student's own work."""
        if not (place := self.place(variable)):
            return set()
        statements = self._homes.sources[variable].statements
        end, earlier = (
            statements.index(place.last),
            self._subjects[: self._subjects.index(variable)],
        )
        # In a module, an earlier variable's last statements may be this one's first.
        is_notebook = self._homes.sources[variable].document.is_notebook
        ends = (
            p.last if p.is_marked or is_notebook else p.first
            for p in filter(None, map(self.place, earlier))
        )
        before = (each for each in ends if each in statements[:end])
        work = statements[max(map(statements.index, before), default=-1) + 1 : end + 1]
        names: set[str] = set()
        for each in (each for each in work if not (each.is_from_template or each.imports)):
            names |= {*each.binds, *changes(each.node), *[RANDOMNESS] * draws(each)}
            match each.node:
                case ast.Assign(value=ast.Name(alias)):
                    names.add(alias)
        return names

    def methods_used(self, owner: str, names: Collection[str], called: set[str]) -> set[str] | None:
        """Those of a class that these names and these calls may lead to. None means any."""
        definition = self.definition(owner)
        if not (definition and isinstance(definition.node, ast.ClassDef)) or definition.node.bases:
            return None
        behind = {each for name in names for each in self.mentions.statements_behind(name)}
        methods = _methods_of(definition)
        found = {name for name in methods if name.startswith("__")} | called
        found = found.union(*(mentions_of(each).attributes for each in behind - {definition}))
        waiting = list(found)
        while waiting:
            nodes = ast.walk(methods[name]) if (name := waiting.pop()) in methods else ()
            waiting += (fresh := {n.attr for n in nodes if isinstance(n, ast.Attribute)} - found)
            found |= fresh
        return found

    @property
    def mentions(self) -> Mentions:
        return self._mentions_given(frozenset())

    def _mentions_given(self, stateless: frozenset[str]) -> Mentions:
        if stateless not in self._mentions:
            # What rests on a question may be of another type once a stand-in has answered it.
            plain = self.mentions if stateless else None
            sure = {
                each
                for each in map(self.statements.get, stateless)
                if plain and each and isinstance(each.node, ast.Assign | ast.AnnAssign)
                if plain.may_reach(plain.names_in(each)).isdisjoint(self._subjects)
            }
            constant = (
                stem_of(path)
                for path, content in self._supplied.items()
                if not (path.endswith(".py") and keeps_state(content))
            )
            modules = [*constant, *self._kit.libraries]
            self._mentions[stateless] = Mentions(self.sources, modules, sure)
        return self._mentions[stateless]

    def reach(self, names: Collection[str]) -> set[str]:
        """The names that their code mentions, directly or through others."""
        return {each for name in names for each in self.mentions.reach(name)}

    def bearing_on(
        self, names: Collection[str], stateless: frozenset[str] = frozenset()
    ) -> set[str]:
        """`stateless` are the statements that a load saw bind something with no state."""
        return {each for name in names for each in self._mentions_given(stateless).bearing_on(name)}

    def can_do_without(
        self, names: Collection[str], labels: Collection[str], stateless: frozenset[str]
    ) -> frozenset[str]:
        statements = {self.statements[label] for label in labels if label in self.statements}
        for name in names if statements else ():
            statements = self._mentions_given(stateless).can_do_without(name, statements)
        return frozenset(each.label for each in statements)

    def has_stub_of(self, name: str) -> bool:
        """It may be written in one file, while another that is run still holds the template's."""
        last = (s.binders[name][-1] for s in self._homes.to_run if name in s.binders)
        return any(each.is_stub and each.label not in self._homes.late_stubs for each in last)

    def _binders(self, name: str) -> list[Statement]:
        home = self._homes.sources.get(name)
        binders = home.binders[name] if home else []
        return [binder for binder in binders if binder.label not in self._homes.late_stubs]

    def is_written(self, question: str) -> bool:
        """As far as the text tells."""
        name, _, method = question.partition(".")
        return any(each.node and not self._is_stub(each, method) for each in self._binders(name))


def _methods_of(statement: Statement) -> dict[str, ast.stmt]:
    members = statement.node.body if isinstance(statement.node, ast.ClassDef) else []
    return {name: member for member in members for name in names_bound_by(member)}


def _script(path: str, source: Source) -> protocol.Script:
    last_in_cell = {each.location.cell: each for each in source.statements}
    return protocol.Script(
        path,
        source.digest,
        source.document.is_notebook,
        source.is_supplied,
        any(module[0] == "." for each in source.statements for module in each.imports),
        [
            protocol.Statement(
                each.label,
                each.code,
                each.binds,
                each.part_of,
                source.document.is_notebook and last_in_cell[each.location.cell] is each,
            )
            for each in source.statements
        ],
    )
