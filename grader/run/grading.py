"""Grades one submission, from its files to its record."""

import gc
import traceback
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field
from functools import cache, cached_property

from ..errors import Rejected, StaffError
from ..files import ENGINE, Files, fingerprint
from ..kit.kit import VISIBILITIES, Kit
from ..load.program import Program
from ..score.record import Result, Status, Versions
from ..score.work import Work, work_of
from ..text import printable
from . import flags
from .launcher import Launcher
from .marking import Marker
from .probe import prove_confinement
from .public import check_program
from .session import Workshop
from .subject import ProgramSubject


@cache
def grader_version() -> str:
    """Covers the code that decides a result, and not the code that presents one."""
    folders = "authoring", "collect", "kit", "load", "run", "score", "worker"
    paths = [path for folder in folders for path in (ENGINE / folder).glob("*.py")]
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
        self.kit, self.is_confined, self._needs_proof = kit, confined, confined
        self._cleanup = ExitStack()

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def _launcher(self) -> Launcher:
        memory = self.kit.config.limits.memory_megabytes if self.is_confined else None
        return self._cleanup.enter_context(Launcher(memory))

    def prove(self) -> None:
        if self._needs_proof:
            launcher = self._launcher
            self.kit.module("assignment")  # Its imports overlap with the server's start.
            prove_confinement(launcher, self.kit)
            self._needs_proof = False

    @cached_property
    def _reference(self) -> Workshop:
        program = Program(self.kit.reference_files, self.kit)
        return Workshop(program, self._launcher, self.kit.config.limits)

    def warm_up(self) -> None:
        """Loads now what every job would otherwise load for itself."""
        for visibility in VISIBILITIES:
            for question in self.kit.config.questions:
                for check in self.kit.checks(visibility, question):
                    self.kit.test_function(check)
                    self.kit.plan(check)

    def grade(self, task: Task) -> Graded:
        """Always gives a result, unless this machine cannot grade at all."""
        self.prove()
        try:
            program = Program(task.files, self.kit, task.libraries)
            result = self._grade(task, program)
            work = work_of(self.kit, task.files, program)
        except Rejected as cause:
            return failed(self.kit, task, str(cause), "rejected")
        except Exception:
            return failed(self.kit, task, f"The grader failed.\n{traceback.format_exc()}")
        if result.score != result.max_score:
            gc.collect(1)  # Shrinking leaves cycles, and the arrays in them would pile up.
        return Graded(result, work)

    def _grade(self, task: Task, program: Program) -> Result:
        subject = ProgramSubject(program, self.kit, self._launcher)
        marker = Marker(self.kit, subject, self._reference, explains=task.explains)
        # All that a student sees early is settled, and its workers are gone, before any hidden
        # input reaches a worker.
        public, notes = check_program(self.kit, subject, task.only, explains=task.explains)
        with closing(subject), closing(self._reference):
            questions = [
                marker.mark(run.attempt, is_explained=not run.preview.waiting_on)
                for run in public.values()
            ]
        config = self.kit.config
        found = [*flags.about_files(program, questions), *marker.flags]
        return Result(
            submission=task.name,
            status="graded",
            score=round(sum(question.score for question in questions), 4),
            max_score=config.automatic_points,
            questions=questions,
            preview=[run.preview for run in public.values()],
            notes=notes,
            versions=task.versions,
            confinement=self._launcher.method,
            flags=[*found, *flags.too_good(config.leaderboard, questions)],
        )
