"""Grades one submission, from its files to its record."""

import gc
import math
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property

from ..errors import Rejected, StaffError
from ..files import ENGINE, Files, fingerprint
from ..kit.kit import VISIBILITIES, Kit
from ..run.callbacks import Callbacks
from ..run.loading import Loader
from ..sandbox.deadline import deadline_in
from ..sandbox.distributions import find_libraries
from ..sandbox.launcher import Launcher
from ..sandbox.proof import prove_confinement
from ..sandbox.watchdog import bounded_memory
from ..submission.program import Program
from ..text import add_up, printable
from . import flags, stamp
from .marking import Marker
from .public import notes_for_student, run_public
from .record import Result, Status, Versions
from .reliance import variables_by_place
from .unfinished import OUT_OF_TIME, preview_not_run, question_not_run
from .work import Work, work_of


@cache
def grader_version() -> str:
    """Covers the code that decides a result, and not the code that presents one."""
    folders = "authoring", "diagnose", "grade", "kit", "run", "sandbox", "submission"
    paths = [path for folder in folders for path in (ENGINE / folder).rglob("*.py")]
    return fingerprint({path.relative_to(ENGINE).as_posix(): path.read_bytes() for path in paths})


@dataclass(frozen=True)
class Task:
    name: str
    files: Files
    versions: Versions = field(default_factory=Versions)
    only: list[str] | None = None
    """The questions to grade, where not all are wanted."""
    libraries: Files | None = None
    explains: bool = True
    """Without shrinking and diagnosis, the scores are the same and come sooner."""
    seconds: float = math.inf
    """By the wall clock. Questions that are not graded by then are held."""


@dataclass(frozen=True)
class Graded:
    result: Result
    work: Work


def failed(kit: Kit, task: Task, message: str, status: Status = "error") -> Graded:
    result = Result(
        submission=task.name,
        status=status,
        score=None,
        max_score=kit.config.automatic_points,
        message=printable(message),
        versions=task.versions,
    )
    return Graded(result, Work())


class Grader(AbstractContextManager["Grader"]):
    """Grades any number of submissions, one at a time."""

    def __init__(self, kit: Kit, *, confined: bool = True) -> None:
        if not __debug__:
            raise StaffError("Python's -O option removes the checks' assertions. Run without it.")
        kit.config.refuse_older_python()
        find_libraries(*kit.config.allowed_imports)  # On a cluster, this is another machine.
        self.kit, self.is_confined, self._is_ready = kit, confined, False
        self._cleanup = ExitStack()

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def _launcher(self) -> Launcher:
        return self._cleanup.enter_context(
            Launcher(self.kit.config.allowed_imports, confined=self.is_confined)
        )

    def get_ready(self) -> None:
        """Starts the workers' server, and proves that it confines them."""
        if not self._is_ready:
            launcher = self._launcher
            self._warm_up()  # This overlaps with the server's start.
            launcher.wait_until_ready()
            if self.is_confined:
                prove_confinement(launcher, self.kit)
            self._is_ready = True

    def branch(self) -> None:
        """In a process that was forked with this grader, before it grades."""
        self._launcher.branch()
        self._is_ready = False

    @cached_property
    def _reference(self) -> Loader:
        program = Program(self.kit.reference_files, self.kit)
        kept = variables_by_place(program, self.kit.questions_of("variable"))
        return Loader(program, self._launcher, self.kit.config.limits).changed(variables_kept=kept)

    @contextmanager
    def _at_work(self) -> Iterator[None]:
        """For one submission. The checks are imported before its limit of memory begins."""
        if Callbacks.has_run:
            self.kit.forget_modules()
            Callbacks.has_run = False
        self._warm_up()
        most = self.kit.config.limits.memory_megabytes * 2**20 + 2 * self.kit.size
        with self.kit.at_work(), bounded_memory(most):
            yield

    def _warm_up(self) -> None:
        """Loads now what every job would otherwise load for itself."""
        for visibility in VISIBILITIES:
            for question in self.kit.config.questions:
                for check in self.kit.checks(visibility, question):
                    self.kit.test_function(check)
                    self.kit.plan(check)

    def grade(self, task: Task) -> Graded:
        """Always gives a result, unless this machine cannot grade at all."""
        self.get_ready()
        try:
            program = Program(task.files, self.kit, task.libraries)
            loader = Loader(program, self._launcher, self.kit.config.limits)
            with deadline_in(task.seconds), self._at_work():
                result = self._grade(task, loader)
            work = work_of(self.kit, task.files, program)
        except Rejected as cause:
            return failed(self.kit, task, str(cause), "rejected")
        except Exception:
            return failed(self.kit, task, f"The grader failed.\n{traceback.format_exc()}")
        if not all(question.is_right for question in result.questions):
            gc.collect(1)  # Shrinking leaves cycles, and the arrays in them would pile up.
        return Graded(result, work)

    def _grade(self, task: Task, loader: Loader) -> Result:
        kit, config, program = self.kit, self.kit.config, loader.program
        # All that a student sees early is settled, and its workers are gone, before any hidden
        # input reaches a worker.
        public = list(run_public(kit, loader, task.only, explains=task.explains).values())
        notes = [*stamp.notes_on(kit, task.files), *notes_for_student(loader, public)]
        marker = Marker(kit, loader, self._reference, explains=task.explains)
        with closing(marker), closing(self._reference):
            questions = marker.mark(public)
        found = [*flags.about_files(program, public), *marker.flags]
        names = config.among(task.only)
        previews = [each.preview for each in public]
        previews += [preview_not_run(config, name) for name in names[len(public) :]]
        not_run = [question_not_run(config, name) for name in names[len(questions) :]]
        return Result(
            submission=task.name,
            status="graded",
            score=add_up(question.score for question in questions),
            max_score=config.automatic_points,
            questions=questions + not_run,
            preview=previews,
            notes=notes,
            versions=task.versions,
            has_hidden_checks=kit.has_hidden_checks,
            confinement=self._launcher.method,
            flags=[*found, *flags.too_good(config.leaderboard, questions)]
            + [OUT_OF_TIME] * bool(not_run),
        )
