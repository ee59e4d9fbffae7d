"""The hidden checks, the second try with earlier mistakes taken out, and the marks."""

from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from ..kit.kit import Kit
from ..score.record import CheckResult, Flag, QuestionResult
from ..score.rule import score_question
from . import flags
from .attempt import Attempt, make_attempt
from .explain import explain
from .public import first_try, note_skipped
from .session import Session, WorkerSession, Workshop
from .stand_ins import StandIns
from .subject import ProgramSubject, earlier


@dataclass
class _Try:
    public: Attempt
    hidden: Attempt
    session: Session | None
    replaced: list[str]


class Marker:
    """Marks one submission's questions, which must come in handout order."""

    def __init__(
        self,
        kit: Kit,
        subject: ProgramSubject,
        reference: Workshop,
        *,
        explains: bool,
    ) -> None:
        self._kit, self._subject, self._reference = kit, subject, reference
        self._explains = explains
        self._faulty: set[str] = set()
        self.flags: list[Flag] = []

    def mark(self, public: Attempt, *, is_explained: bool) -> QuestionResult:
        with ExitStack() as stack:
            tries = self._tries(public, stack)
            # Of equals the second counts, as it shows this function's own mistake alone.
            best = max(tries, key=lambda each: (self._score(each).score, bool(each.replaced)))
            if best.session and self._explains:
                # The hidden probes are the wider test, so the public ones serve only on their own.
                if not best.hidden.passed:
                    explain(self._kit, best.hidden, best.session)
                elif best.replaced or not is_explained:
                    explain(self._kit, best.public, best.session)
        for attempt in (best.public, best.hidden) if best.replaced else (best.hidden,):
            note_skipped(attempt)
        result = self._score(best)
        if result.score < result.max_score:
            self._faulty.add(result.name)
            attempts = [attempt for each in tries for attempt in (each.public, each.hidden)]
            self.flags += [*flags.stalls(attempts), *flags.unserved(attempts)]
            self.flags += flags.needs_more(best.hidden)
        return result

    def _tries(self, public: Attempt, stack: ExitStack) -> list[_Try]:
        """The likelier one comes first, and full marks make the other needless."""
        name = public.question
        makers = [partial(self._first_try, public, stack), partial(self._second_try, name, stack)]
        is_failing = any(not each.passed and each.tier != "performance" for each in public.results)
        tries = []
        for make in reversed(makers) if is_failing else makers:
            if made := make():
                tries.append(made)
                if self._score(made).score == self._kit.config.questions[name]:
                    break
        return tries

    def _first_try(self, public: Attempt, stack: ExitStack) -> _Try | None:
        name, timed_out = public.question, frozenset(public.timed_out)
        run = first_try(
            self._kit, self._subject, name, "hidden", timed_out, likely_right=public.passed
        )
        return _Try(public, *stack.enter_context(run), replaced=[])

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

    def _second_try(self, name: str, stack: ExitStack) -> _Try | None:
        if not (replaced := self._to_replace(name)):
            return None
        stand_ins = StandIns(self._kit, self._reference, replaced)
        session = WorkerSession(self._subject.workshop, name, replaced, stand_ins.answer)
        if stack.enter_context(closing(session)).load():
            return None
        public = make_attempt(self._kit, name, "public", session)
        timed_out = frozenset(public.timed_out)
        hidden = make_attempt(self._kit, name, "hidden", session, timed_out=timed_out)
        return _Try(public, hidden, session, replaced)

    def _score(self, made: _Try) -> QuestionResult:
        public, hidden, replaced = made.public, made.hidden, made.replaced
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
