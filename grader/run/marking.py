"""The hidden checks, the second try with earlier mistakes taken out, and the marks."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from msgspec.structs import replace

from ..kit.kit import Kit
from ..score.record import CheckResult, Flag, QuestionResult
from ..score.rule import score_question
from . import flags
from .attempt import Attempt, make_attempt
from .explain import explain
from .public import first_try, note_skipped
from .session import WorkerSession, Workshop
from .stand_ins import StandIns
from .subject import ProgramSubject, earlier


class Marker:
    """Marks one submission's questions, which must come in handout order."""

    def __init__(
        self,
        kit: Kit,
        subject: ProgramSubject,
        reference: Callable[[], Workshop],
        *,
        explains: bool,
    ) -> None:
        self._kit, self._subject, self._reference = kit, subject, reference
        self._explains = explains
        self._faulty: set[str] = set()
        self.flags: list[Flag] = []

    def mark(self, public: Attempt, *, is_explained: bool) -> QuestionResult:
        kit, name = self._kit, public.question
        with ExitStack() as stack:
            timed_out = frozenset(public.timed_out)
            hidden, session = stack.enter_context(
                first_try(kit, self._subject, name, "hidden", timed_out, likely_right=public.passed)
            )
            counted = public, hidden
            result = self._score(counted, [])
            self.flags += flags.stalls(counted)
            replaced = self._to_replace(name) if result.score < result.max_score else []
            if replaced and (second := self._second_try(name, replaced, stack)):
                *attempts, second_session = second
                if self._score(attempts, replaced).score >= result.score:
                    counted, session = (attempts[0], attempts[1]), second_session
                    is_explained = False
                    note_skipped(counted[0])
                else:
                    replaced = []
                self.flags += flags.unserved(attempts)
            else:
                replaced = []
            if session and self._explains:
                # The hidden probes are the wider test, so the public ones serve only on their own.
                if not counted[1].passed:
                    explain(kit, counted[1], session)
                elif not is_explained:
                    explain(kit, counted[0], session)
        note_skipped(counted[1])
        result = self._score(counted, replaced)
        if result.score < result.max_score:
            self._faulty.add(name)
            self.flags += flags.needs_more(counted[1])
        return result

    def _to_replace(self, name: str) -> list[str]:
        program = self._subject.workshop.program
        if program.absence(name):
            return []
        return [
            other
            for other in earlier(self._kit, name)
            if program.reaches(name, other)
            and (other in self._faulty or program.reaches_stub(name, other))
        ]

    def _second_try(
        self, name: str, replaced: list[str], stack: ExitStack
    ) -> tuple[Attempt, Attempt, WorkerSession] | None:
        stand_ins = stack.enter_context(closing(StandIns(self._kit, self._reference(), replaced)))
        session = WorkerSession(self._subject.workshop, [name], replaced, stand_ins.answer)
        stack.enter_context(closing(session))
        if session.load():
            return None
        public = make_attempt(self._kit, name, "public", session)
        timed_out = frozenset(public.timed_out)
        return (
            public,
            make_attempt(self._kit, name, "hidden", session, timed_out=timed_out),
            session,
        )

    def _score(self, attempts: Sequence[Attempt], replaced: list[str]) -> QuestionResult:
        public, hidden = attempts
        diagnoses = {
            result.tier: result.diagnosis for result in hidden.results if not result.passed
        }
        checks: list[CheckResult] = [
            replace(result, diagnosis=diagnoses[result.tier])
            if not result.passed and result.tier in diagnoses
            else result
            for result in public.results
        ]
        name = public.question
        result = score_question(
            name, self._kit.config.questions[name], checks + hidden.results, replaced
        )
        result.behaviour = hidden.behaviour
        return result
