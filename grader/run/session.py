"""One question's function, loaded somewhere and ready to be called."""

from collections.abc import Callable, Collection
from typing import Protocol

from ..kit.config import Limits
from ..load.program import Absence, Program
from ..text import one_line
from ..worker.protocol import Ask, Loaded, Raised, Reply
from .launcher import Launcher
from .remote import Allowance, RemoteWorker, Stopped

# A glance gives up after this long without a reply, and the careful run takes over.
GLANCE_SECONDS = 0.25
_STATEMENTS_PER_LOAD = 4


class Session(Protocol):
    def load(self) -> Absence | None:
        """Runs the code afresh. Says why, if that leaves nothing to call."""

    def call(self, calls: list[bytes], allowance: Allowance) -> list[Reply]:
        """A reply to each call, up to the first that raises."""

    def skipped(self) -> list[str]:
        """The statements that the function needs and that could not run."""

    def close(self) -> None: ...


def uncallable(name: str, loaded: Loaded) -> Absence | None:
    if name not in loaded.not_callable:
        return None
    if held := one_line(loaded.not_callable[name], 60):
        message = f"{name} is rebound to data ({held}), so it is no longer a function."
        return Absence("missing", message, is_rebound=True)
    return Absence("error", f"{name} could not be defined.")


def skipped_statements(program: Program, name: str, failures: dict[str, str]) -> list[str]:
    return [
        statement.skipped_because(problem)
        for statement in program.statements(name)
        if (problem := statement.problem or failures.get(statement.label))
    ]


class Workshop:
    """Gives one program workers. What it learns of a statement that hangs is paid for once."""

    def __init__(self, program: Program, launcher: Launcher, limits: Limits) -> None:
        self.program, self.limits, self._launcher = program, limits, launcher
        self.fatal: dict[str, str] = {}
        self._shared: RemoteWorker | None = None

    def new_worker(self) -> RemoteWorker:
        return RemoteWorker(self._launcher.launch(self.program.data))

    def shared_worker(self) -> RemoteWorker:
        if not (self._shared and self._shared.is_alive):
            self._shared = self.new_worker()
        return self._shared

    def close(self) -> None:
        """Ends the shared worker. A later need starts a fresh one."""
        if self._shared:
            self._shared.close()


class WorkerSession:
    """In a worker of its own, which is replaced whenever it dies."""

    def __init__(
        self,
        workshop: Workshop,
        name: str,
        replaced: Collection[str] = (),
        answer: Callable[[Ask], Reply] | None = None,
    ) -> None:
        self._workshop, self._name = workshop, name
        self._replaced, self._answer = replaced, answer
        self._worker: RemoteWorker | None = None
        self._failures: dict[str, str] = {}

    def load(self) -> Absence | None:
        workshop = self._workshop
        seconds = workshop.limits.statement_seconds
        while True:
            if not (self._worker and self._worker.is_alive):
                self._worker = workshop.new_worker()
                self._worker.answer = self._answer or self._worker.answer
            recipe = workshop.program.recipe(
                [self._name], replaced=self._replaced, skipping=workshop.fatal
            )
            labels = {s.label for module in recipe.modules.values() for s in module.statements}
            try:
                loaded = self._worker.load(
                    recipe, Allowance(seconds, _STATEMENTS_PER_LOAD * seconds)
                )
            except Stopped as stop:
                if (culprit := self._worker.current_statement) not in labels:
                    return Absence("error", f"Loading the code {stop.raised.message}.")
                workshop.fatal[str(culprit)] = f"it {stop.raised.message}"
            else:
                self._failures = loaded.skipped | workshop.fatal
                return uncallable(self._name, loaded)

    def call(self, calls: list[bytes], allowance: Allowance) -> list[Reply]:
        if not (self._worker and self._worker.is_alive) and (absence := self.load()):
            return [Reply(raised=Raised("crash", f"could not be loaded again: {absence.message}"))]
        assert self._worker
        return self._worker.call(calls, allowance)

    def skipped(self) -> list[str]:
        return skipped_statements(self._workshop.program, self._name, self._failures)

    def close(self) -> None:
        if self._worker:
            self._worker.close()


class GlanceSession:
    """In the worker that all questions share. It is quick, and can only establish a pass."""

    def __init__(self, workshop: Workshop, name: str) -> None:
        self._workshop, self._name, self._worker = workshop, name, workshop.shared_worker()
        self._failures: dict[str, str] = {}

    def load(self) -> Absence | None:
        workshop = self._workshop
        recipe = workshop.program.recipe([self._name], careful=False, skipping=workshop.fatal)
        try:
            loaded = self._worker.load(recipe, Allowance(GLANCE_SECONDS, GLANCE_SECONDS))
        except Stopped:
            return Absence("error", "")
        self._failures = loaded.skipped | workshop.fatal
        return uncallable(self._name, loaded)

    def call(self, calls: list[bytes], allowance: Allowance) -> list[Reply]:
        if not self._worker.is_alive:
            return [Reply(raised=Raised("crash", ""))]
        each = min(GLANCE_SECONDS, allowance.each / 2)
        return self._worker.call(calls, Allowance(each, min(allowance.total / 2, 8 * each)))

    def skipped(self) -> list[str]:
        return skipped_statements(self._workshop.program, self._name, self._failures)

    def close(self) -> None:
        """The worker goes on to the next question."""
