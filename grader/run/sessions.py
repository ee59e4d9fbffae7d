"""A submission that is loaded and ready to be called, and what is known of its load."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from ..sandbox.connection import Allowance, Answerer, Connection
from ..sandbox.worker.protocol import Ask, Calls, Loaded, Location, Raised, Reply
from ..submission.program import Absence, Program
from .callbacks import Callbacks

Labels = frozenset[str]


@dataclass(frozen=True)
class Setback:
    """Something that went wrong outside a question's own checks, and may explain a failure."""

    message: str
    is_graders_doing: bool
    """A kernel might not have had it, so the points that it may have cost are not certain."""
    is_in_a_call: bool = False


class Reference(Protocol):
    """The reference, in a confined worker."""

    def answerer(self, names: Collection[str]) -> Answerer:
        """For one worker, which may ask for these names and no others."""

    def call(self, name: str, ask: Ask) -> Reply:
        """For a function that a check has passed as a callback."""


class Session(Protocol):
    """The student's code, loaded somewhere and ready to be called."""

    is_used: bool
    """Some checks have run in it."""

    @property
    def is_untouched(self) -> bool:
        """They have only read its variables, so it is as good as a fresh one."""

    @property
    def obstacles(self) -> list[str]:
        """What its calls have wanted, and a kernel would have given them."""

    def absence(self, name: str) -> Absence | None: ...

    def setbacks(self, names: Collection[str]) -> list[Setback]: ...

    def allow(self, allowance: Allowance) -> None: ...

    def call(self, request: Calls, callbacks: Callbacks | None = None) -> list[Reply]: ...

    def close(self) -> None: ...


class Sessions(Protocol):
    """Where sessions come from: a `Loader`, or a notebook's own kernel."""

    program: Program

    def shared(self, left_out: Labels) -> Session:
        """The one that serves question after question. It is loaded if there is none."""

    def fresh(self, left_out: Labels) -> Session:
        """A new one, which the caller closes."""

    def experiments_beside(self, names: Collection[str]) -> Labels:
        """The costly statements that seem to have no bearing on these names."""

    def needless_for(self, names: Collection[str], labels: Labels) -> Labels:
        """Those of the statements that surely have none, so that a score may do without them."""

    def location(self, name: str) -> Location | None: ...

    def close(self) -> None:
        """Ends the shared session."""


class WorkerSession:
    def __init__(
        self,
        program: Program,
        worker: Connection,
        loaded: Loaded,
        cut: dict[str, str],
        reference: Reference | None = None,
    ) -> None:
        self._reference, self.is_used = reference, False
        self._program, self.worker, self.loaded, self._cut = program, worker, loaded, cut
        self.obstacles, self.allow, self.close = worker.obstacles, worker.allow, worker.close
        self.failure: str | None = None
        """Why the submission could not be loaded at all."""

    @property
    def is_untouched(self) -> bool:
        return self.worker.is_alive and self.worker.is_untouched

    def absence(self, name: str) -> Absence | None:
        if self.failure:
            return Absence("error", f"The code could not be loaded, as it {self.failure}.")
        return self._program.absence(name, self.loaded)

    def setbacks(self, names: Collection[str]) -> list[Setback]:
        if self.failure:
            return [Setback(f"a load that {self.failure}", True)]
        loaded, statements = self.loaded, self._program.statements
        ours = loaded.obstacles | self._cut
        theirs = {
            label: each.syntax_error
            for label, each in statements.items()
            if each.syntax_error and not {*names} & {*each.binds}
        }
        if not (remarks := theirs | loaded.errors | ours):
            return []
        remarks |= {
            k: f"{ours[k]} ({loaded.errors[k]})" for k in ours.keys() & loaded.errors.keys()
        }
        bearing = self._program.bearing_on(names) & remarks.keys()
        found = [
            Setback(statement.quoted(remarks[label]), label in ours)
            for label, statement in statements.items()
            if label in bearing
        ]
        return sorted(found, key=lambda setback: not setback.is_graders_doing)

    def call(self, request: Calls, callbacks: Callbacks | None = None) -> list[Reply]:
        if not self.worker.is_alive:
            return [Reply(raised=Raised("crash", "could not be called, as its worker had ended"))]
        return self.worker.call(request, partial(self._call_back, callbacks) if callbacks else None)

    def _call_back(self, callbacks: Callbacks, ask: Ask) -> Reply:
        if self._reference and (name := callbacks.name_in_the_reference(ask)):
            return self._reference.call(name, ask)
        return callbacks.answer(ask)
