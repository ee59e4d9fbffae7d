"""A submission, ready to be loaded: its files, its statements and where each graded name is."""

import posixpath
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ..errors import Rejected
from ..files import Files
from ..kit.kit import Kit
from ..sandbox.worker import protocol
from ..sandbox.worker.imports import stem_of
from ..text import one_line
from .homes import find_homes
from .layout import find_code, is_handed_back, supplied_source
from .mentions import Mentions
from .statements import Source, Statement
from .syntax import is_stub


@dataclass(frozen=True)
class Absence:
    """Why a question has nothing to call."""

    outcome: Literal["missing", "error"]
    message: str
    location: protocol.Location | None = None
    is_rebound: bool = False


class Program:
    def __init__(self, files: Files, kit: Kit, libraries: Files | None = None) -> None:
        """`libraries` can be imported, but are not searched for attempts."""
        self._kit, self._given = kit, files
        self._supplied = {**kit.supplied, **(libraries or {})}
        layout = find_code(files, self._supplied, tuple(kit.config.inert_modules))
        self.sources, self.unreadable = list(layout.sources.values()), layout.unreadable
        self._homes = homes = find_homes(self.sources, kit.config.questions)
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
        self._bearing_on: dict[str, set[str]] = {}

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
        homes = {name: self._homes.sources.get(name) for name in self._kit.config.questions}
        return protocol.Load(
            scripts,
            [source.path for source in self._homes.to_run],
            {name: home.path if home else None for name, home in homes.items()},
            self._folder,
            self._kit.template_modules,
            self._kit.config.barred_imports,
            self._kit.classes,
            left_out=frozenset(self._homes.late_stubs),
        )

    def absence(self, name: str, loaded: protocol.Loaded) -> Absence | None:
        origin = self.statements.get(loaded.origins.get(name, ""))
        held = loaded.not_callable.get(name)
        if held:
            message = (
                f"{name} is rebound to data ({one_line(held, 60)}), so it is no longer a function."
            )
            return Absence("missing", message, is_rebound=True)
        if held is None and not (origin and is_stub(origin.node)):
            return None
        if broken := [binder for binder in self._binders(name) if binder.syntax_error]:
            where = broken[-1].location
            message = f"{broken[-1].syntax_error} ({where}): {broken[-1].text}"
            return Absence("error", message, where)
        if origin:
            return Absence("missing", f"{name} is not written yet.", origin.location)
        if self._binders(name):
            return Absence("error", f"{name} could not be defined.", self.location(name))
        return Absence("missing", f"{name} is not defined in the submission.")

    def definition(self, name: str) -> Statement | None:
        """The last statement that is run and binds the name, as far as the text tells."""
        return next(reversed(self._binders(name)), None)

    def location(self, name: str) -> protocol.Location | None:
        return statement.location if (statement := self.definition(name)) else None

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.sources, map(stem_of, self._supplied))

    def reach(self, name: str) -> set[str]:
        """The names that its code mentions, directly or through others."""
        return self.mentions.reach(name)

    def bearing_on(self, name: str) -> set[str]:
        if name not in self._bearing_on:
            self._bearing_on[name] = self.mentions.bearing_on(name)
        return self._bearing_on[name]

    def has_stub_of(self, name: str) -> bool:
        """It may be written in one file, while another that is run still holds the template's."""
        last = (s.binders[name][-1] for s in self._homes.to_run if name in s.binders)
        return any(is_stub(each.node) and each.label not in self._homes.late_stubs for each in last)

    def _binders(self, name: str) -> list[Statement]:
        home = self._homes.sources.get(name)
        binders = home.binders[name] if home else []
        return [binder for binder in binders if binder.label not in self._homes.late_stubs]

    def is_written(self, name: str) -> bool:
        """As far as the text tells."""
        return any(binder.node and not is_stub(binder.node) for binder in self._binders(name))


def _script(path: str, source: Source) -> protocol.Script:
    return protocol.Script(
        path,
        source.digest,
        source.document.is_notebook,
        source.is_supplied,
        any(module[0] == "." for each in source.statements for module in each.imports),
        [
            protocol.Statement(each.label, each.code, each.binds, each.part_of)
            for each in source.statements
            if each.code
        ],
    )
