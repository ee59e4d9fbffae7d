"""Loads a submission into workers, and cuts off the statements that pass a limit."""

import time
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from ..kit.config import Limits
from ..sandbox.connection import Connection, Stopped, backstop
from ..sandbox.deadline import OutOfTime
from ..sandbox.launcher import Launcher
from ..sandbox.worker.protocol import Load, Loaded, Location, Raised, Step
from ..submission.program import Program
from ..submission.syntax import DEFINITIONS
from .sessions import Labels, Reference, WorkerSession

# What a statement gets once the load's budget is spent, and what an interrupted one gets to stop.
QUICK_SECONDS = 0.25
_SLOW_SECONDS = 0.05
# Past either of these, the submission is not loaded at all.
_MOST_BUDGETS, _MOST_RESTARTS = 6, 40
# Shares of the memory limit: kept spare for calls; and held by a statement that is in the way.
_SPARE, _HEAVY = 1 / 4, 1 / 8


class Loader:
    """Loads one program any number of times. A statement is cut off once, and not run again."""

    def __init__(self, program: Program, launcher: Launcher, limits: Limits) -> None:
        self.program, self._launcher, self._limits = program, launcher, limits
        self._memory = limits.memory_megabytes * 2**20
        self._request: Load = replace(
            program.load, spare_bytes=int(_SPARE * self._memory), is_guarded=launcher.is_guarded
        )
        self.reference: Reference | None = None
        """None until the public checks are done."""
        self._replaced: set[str] = set()
        self._shared: tuple[Labels, WorkerSession] | None = None
        self._hopeless: WorkerSession | None = None
        self.cut: dict[str, str] = {}
        """Why each statement was cut off, by label."""
        self._seconds: dict[str, float] = {}
        self._bytes: dict[str, int] = {}
        self.failed: set[str] = set()
        """The statements that have raised an exception."""
        self._stateless: Labels | None = None

    def changed(self, **request: Any) -> "Loader":
        """One with another request. What it then has to cut off is its own affair."""
        other = Loader(self.program, self._launcher, self._limits)
        other._request = made = replace(self._request, **request)
        other._replaced = {*made.replaced}.union(*made.variables_put.values())
        other.reference, other.cut = self.reference, dict(self.cut)
        other._seconds, other._bytes = dict(self._seconds), dict(self._bytes)
        other._stateless = self._stateless
        return other

    def shared(self, left_out: Labels = frozenset()) -> WorkerSession:
        if not (self._shared and self._shared[0] == left_out and self._shared[1].worker.is_alive):
            self.close()
            self._shared = left_out, self.fresh(left_out)
        return self._shared[1]

    def close(self) -> None:
        if self._shared:
            self._shared[1].close()

    def experiments_beside(self, names: Collection[str]) -> Labels:
        costly = {label for label, seconds in self._seconds.items() if seconds >= _SLOW_SECONDS}
        costly = ((costly | self._heavy()) & self.program.statements.keys()) - self.cut.keys()
        return frozenset(
            costly and costly - self.program.bearing_on(names, self._stateless or frozenset())
        )

    def needless_for(self, names: Collection[str], labels: Labels) -> Labels:
        return self.program.can_do_without(names, labels, self._stateless or frozenset())

    def location(self, name: str) -> Location | None:
        return self.program.location(name)

    def fresh(self, left_out: Labels = frozenset()) -> WorkerSession:
        """After any cut it starts again, so that nothing rests on how far a statement got."""
        spent = 0.0
        for _ in range(_MOST_RESTARTS):
            if self._hopeless:
                return self._hopeless
            process = self._launcher.launch(self.program.files, int((1 + _SPARE) * self._memory))
            worker = Connection(
                process, self.reference.answerer(self._replaced) if self.reference else None
            )
            progress = _Progress(worker, _MOST_BUDGETS * self._limits.load_seconds - spent)
            skipped = self._request.left_out | left_out | self.cut.keys()
            try:
                worker.send(replace(self._request, left_out=frozenset(skipped)))
                loaded = self._follow(worker, progress)
            except OutOfTime:
                worker.close()
                raise
            except Stopped as stop:
                if stop.step:
                    progress.reach(stop.step)
                if progress.is_overdue or progress.label in skipped or not progress.label:
                    return self._give_up(worker, stop.raised.message)
                loaded = Loaded(cut={progress.label: "time"})
                progress.overran[progress.label] = f"it {stop.raised.message}"
            self._learn(progress, loaded)
            if not loaded.cut:
                if self._stateless is None:
                    sure = (label for label, is_so in loaded.is_stateless.items() if is_so)
                    self._stateless = frozenset(sure).difference(loaded.errors, loaded.obstacles)
                return WorkerSession(self.program, worker, loaded, self.cut, self.reference)
            worker.close()
            spent += progress.total
        return self._give_up(worker, f"has more than {_MOST_RESTARTS} statements that stop Python")

    def _give_up(self, worker: Connection, failure: str) -> WorkerSession:
        self._hopeless = WorkerSession(self.program, worker, Loaded(), self.cut)
        self._hopeless.failure = failure
        return self._hopeless

    def _follow(self, worker: Connection, progress: "_Progress") -> Loaded:
        while not isinstance(message := worker.receive(), Loaded):
            if isinstance(message, Step):
                progress.step(message)
            elif message is not None:
                raise worker.garbled()
            elif progress.running > QUICK_SECONDS or progress.waited > backstop(0):
                self._cut_if_overdue(worker, progress)
            if progress.is_overdue:
                seconds = _MOST_BUDGETS * self._limits.load_seconds
                raise worker.stop(Raised("timeout", f"took longer than {seconds:g} s"))
        return message

    def _cut_if_overdue(self, worker: Connection, progress: "_Progress") -> None:
        label, limits = progress.label, self._limits
        limit, why = limits.statement_seconds, f"its limit of {limits.statement_seconds:g} s"
        if label in self._seconds:  # It has finished before, and every load should be alike.
            limit *= 2
        elif self._is_past_budget(progress) and not self._is_exempt(label):
            limit, why = QUICK_SECONDS, f"the limit of {limits.load_seconds:g} s for all statements"
        if progress.running > limit or progress.waited > backstop(limit):
            # An interrupt could land in the middle of a stand-in's exchange.
            if (
                self._replaced
                or progress.running > limit + 2 * QUICK_SECONDS
                or (progress.waited > backstop(limit))
            ):
                raise worker.stop(Raised("timeout", f"was cut off at {why}"))
            if label not in progress.overran:
                progress.overran[label] = f"it was cut off at {why}"
                worker.interrupt()

    def _is_past_budget(self, progress: "_Progress") -> bool:
        earlier = sum(self._seconds.get(label, 0) for label in self.cut)
        return earlier + progress.total - progress.running > self._limits.load_seconds

    def _is_exempt(self, label: str) -> bool:
        """From the budget: definitions, imports, and whatever a question may rest on."""
        statement = self.program.statements.get(label)
        if statement is None or isinstance(statement.node, DEFINITIONS) or statement.imports:
            return True
        return label in self._bearing_on_any

    @cached_property
    def _bearing_on_any(self) -> set[str]:
        return self.program.bearing_on(self._request.homes)

    def _heavy(self) -> set[str]:
        return {label for label, held in self._bytes.items() if held > _HEAVY * self._memory}

    def _learn(self, progress: "_Progress", loaded: Loaded) -> None:
        progress.seconds[progress.label] = progress.running
        self._seconds |= progress.seconds
        self._bytes |= progress.bytes
        self.failed |= loaded.errors.keys()
        before = set(self.cut)
        for label, limit in loaded.cut.items():
            if label in progress.overran:
                self.cut[label] = progress.overran[label]
            elif limit == "memory" and not self._heavy() & (self.cut.keys() - before):
                self.cut |= self._making_room_for(label)

    def _making_room_for(self, label: str) -> dict[str, str]:
        """An experiment that holds much memory goes before a statement that a question needs."""
        limit = f"the limit of {self._limits.memory_megabytes} MB"
        in_the_way = self._heavy() - self.cut.keys() - self._bearing_on_any - {label}
        is_crowded = sum(self._bytes[each] for each in in_the_way) > (1 - _SPARE) * self._memory
        if in_the_way and label not in self._heavy() and (is_crowded or self._is_exempt(label)):
            return dict.fromkeys(in_the_way, f"it was left out, to keep the rest within {limit}")
        return {label: f"it was cut off at {limit}"}


class _Progress:
    """The time and memory that each statement of one load takes, by the worker's own steps."""

    def __init__(self, worker: Connection, most_seconds: float) -> None:
        self._worker, self._most_seconds = worker, most_seconds
        self._started, self._step = worker.seconds, Step("", worker.seconds, 0)
        self._asleep, self._began, self._stepped = 0.0, time.monotonic(), time.monotonic()
        self.seconds: dict[str, float] = Counter()  # type: ignore[assignment]
        self.bytes: dict[str, int] = Counter()
        self.overran: dict[str, str] = {}

    @property
    def label(self) -> str:
        return self._step.label

    @property
    def running(self) -> float:
        """The seconds that the current statement has taken so far."""
        return self._until(self._worker.seconds - self._worker.asleep)

    @property
    def waited(self) -> float:
        return time.monotonic() - self._stepped

    @property
    def total(self) -> float:
        return self._worker.seconds - self._started

    @property
    def is_overdue(self) -> bool:
        waited = time.monotonic() - self._began
        return self.total > self._most_seconds or waited > backstop(self._most_seconds)

    def step(self, step: Step) -> None:
        if len(self.seconds) > 10**6 or len(step.label) > 5000:
            raise self._worker.garbled()
        if self.label:
            self.seconds[self.label] = self._until(step.cpu_seconds)
            self.bytes[self.label] += step.memory_bytes - self._step.memory_bytes
        self._step, self._asleep, self._stepped = step, self._worker.asleep, time.monotonic()

    def reach(self, step: Step) -> None:
        """For a worker that has ended, and whose earlier steps went unread."""
        self._step = step

    def _until(self, cpu_seconds: float) -> float:
        taken = cpu_seconds - self._step.cpu_seconds + self._worker.asleep - self._asleep
        return self.seconds[self.label] + max(taken, 0)
