"""Runs one check on its drawn examples, and says what came of it."""

import inspect
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from ..authoring.assertions import Shortfall
from ..errors import StaffError
from ..kit.kit import Check, Kit
from ..score.record import CheckResult, Outcome
from ..text import printable
from ..worker import codec
from ..worker.protocol import Raised, Reply
from .proxy import CallFailed, Exchange, Student, narrate, take_exchanges
from .remote import Allowance
from .session import Session
from .shortcuts import digest_of, is_the_references, remember

MOST_CALLS_SHOWN = 8
_LARGE_TIERS = "real_data", "performance"
_BULKY_BYTES = 500
_OUTCOMES: dict[str, Outcome] = {"timeout": "timeout", "stall": "timeout", "barred": "failed"}
# These say that the machine or the check is at fault, whatever the student returned.
_FAULTS = (
    StaffError,
    OSError,
    ImportError,
    MemoryError,
    NameError,
    RuntimeError,
    KeyboardInterrupt,
)


@dataclass
class Trial:
    """One example, run through a check."""

    exchanges: list[Exchange]
    error: BaseException | None = None
    measures: dict[str, float] = field(default_factory=dict)

    @property
    def raised(self) -> Raised | None:
        return self.error.exchange.reply.raised if isinstance(self.error, CallFailed) else None


@dataclass
class Verdict:
    check: Check
    result: CheckResult
    failure: Trial | None = None
    example: int = 0
    change: Exchange | None = None
    """The first call that changed an argument."""


def allowance_for(kit: Kit, check: Check) -> Allowance:
    limits = kit.config.limits
    if check.seconds or check.tier in _LARGE_TIERS:
        return Allowance(*[check.seconds or limits.real_data_seconds] * 2)
    return Allowance(limits.call_seconds, limits.check_seconds)


def blank_result(check: Check, outcome: Outcome, message: str = "") -> CheckResult:
    return CheckResult(
        name=check.title,
        visibility=check.visibility,
        outcome=outcome,
        message=message,
        tier=check.tier,
        judges_values=check.judges_values,
    )


@cache
def _body(test: Any) -> tuple[Callable[..., None], bool]:
    body = test.hypothesis.inner_test if hasattr(test, "hypothesis") else test
    return body, "record_property" in inspect.signature(body).parameters


def run_body(test: Callable[..., None], student: Any, example: dict[str, Any], record: Any) -> None:
    """The check's own code on one example, without pytest or Hypothesis around it."""
    body, measures = _body(test)
    body(student=student, **example, **({"record_property": record} if measures else {}))


def try_example(test: Callable[..., None], student: Student, example: dict[str, Any]) -> Trial:
    measures: dict[str, float] = {}
    try:
        run_body(test, student, example, measures.__setitem__)
    except BaseException as error:
        if isinstance(error, _FAULTS) and not isinstance(error, CallFailed | RecursionError):
            raise
        # A traceback would keep all that the check had worked out, and in a cycle.
        error.__traceback__ = error.__context__ = None
        return Trial(take_exchanges(student), error, measures)
    return Trial(take_exchanges(student), None, measures)


class Replay:
    """Sends a check's planned calls all at once, and hands the replies over as it asks for them."""

    def __init__(
        self, kit: Kit, check: Check, session: Session, examples: Sequence[int] | None = None
    ) -> None:
        self._kit, self._check, self._session = kit, check, session
        self._allowance, plan = allowance_for(kit, check), kit.plan(check)
        self._calls, self._starts = plan.calls, plan.starts
        self._examples = range(len(plan.starts) - 1) if examples is None else examples
        if examples is not None:
            self._calls, self._starts = [], [0]
            for index in examples:
                self._calls += plan.calls[plan.starts[index] : plan.starts[index + 1]]
                self._starts.append(len(self._calls))
        self.replies = session.call(self._calls, self._allowance) if self._calls else []
        self.followed_plan = True
        self._next = self._end = 0

    def trials(self) -> Iterator[Trial]:
        test, examples = self._kit.test_function(self._check), self._kit.examples(self._check)
        student = Student(self._check.question, self._send, self._sent_ahead)
        for position, index in enumerate(self._examples):
            self._next, self._end = self._starts[position : position + 2]
            yield try_example(test, student, pickle.loads(examples[index]))

    def exchanges(self) -> Iterator[list[Exchange]]:
        """Each example's. Where that is one planned call, the check itself need not run."""
        plan = self._kit.plan(self._check)
        if plan.outline is None or self._starts != list(range(len(self._starts))):
            yield from (trial.exchanges for trial in self.trials())
        else:
            yield from ([self._planned(position)] for position in range(len(self._calls)))

    def _sent_ahead(self) -> Exchange | None:
        """A planned call rests on no reply, so the check need not spell it out again."""
        if self._next == self._end:
            return None
        exchange = self._planned(self._next)
        # After an exception the check may take another path than the planned one.
        self._next = self._end if exchange.reply.raised else self._next + 1
        return exchange

    def _planned(self, position: int) -> Exchange:
        while len(self.replies) <= position:  # A worker pauses after each call that raises.
            self.followed_plan = False
            self.replies += self._session.call(self._calls[len(self.replies) :], self._allowance)
        return Exchange(self._calls[position], self.replies[position])

    def _send(self, call: bytes) -> Reply:
        self.followed_plan = False
        last = self.replies[-1].raised if self.replies else None
        if last and last.kind in ("timeout", "stall", "crash"):
            return self.replies[-1]
        return self._session.call([call], self._allowance)[0]


def judge(kit: Kit, check: Check, replay: Replay) -> Verdict:
    verdict = Verdict(check, blank_result(check, "passed"))
    verdict.result.printed = printable(next((r.printed for r in replay.replies if r.printed), ""))
    if (digest := digest_of(replay.replies)) in check.passing:
        verdict.result.measures = check.passing[digest]
        return verdict
    with np.errstate(all="ignore"):
        if is_the_references(kit.plan(check), replay.replies):
            return verdict
        for verdict.example, trial in enumerate(replay.trials()):
            for exchange in trial.exchanges:
                if exchange.reply.changed is not None and verdict.change is None:
                    verdict.change = exchange
            verdict.result.measures = verdict.result.measures | trial.measures
            if trial.error:
                verdict.failure, verdict.result = trial, failed_result(check, trial)
                if check.tier in _LARGE_TIERS:
                    _forget_bulk(trial.exchanges[:-MOST_CALLS_SHOWN])
                return verdict
    if replay.followed_plan and not verdict.change:
        remember(check, digest, verdict.result.measures)
    return verdict


def _forget_bulk(exchanges: list[Exchange]) -> None:
    """A verdict outlives its check. A debugger needs these calls, but not what they returned."""
    for exchange in exchanges:
        if len(exchange.reply.value) > _BULKY_BYTES:
            exchange.reply.value = codec.encode(None)


def failed_result(check: Check, trial: Trial) -> CheckResult:
    error, raised, shown = trial.error, trial.raised, trial.exchanges
    if len(shown) > MOST_CALLS_SHOWN:
        shown = shown[-1:] if raised else []
    lines = narrate(shown)
    if not raised:
        # Other errors arise where the check's code meets a value of the wrong form. Their text
        # would tell of the check, not of the mistake.
        is_message = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
        complaint = str(error) if is_message else "that is not the form of result that is asked for"
        indent = "  " if lines else ""
        lines += [indent + line for line in (complaint or "that breaks this check").splitlines()]
    outcome = _OUTCOMES.get(raised.kind, "error") if raised else "failed"
    result = blank_result(check, outcome, printable("\n".join(lines)))
    result.printed = printable("".join(exchange.reply.printed for exchange in shown), 4000)
    result.location = raised.location if raised else None
    result.barred = bool(raised and raised.kind == "barred")
    result.credit = error.credit if isinstance(error, Shortfall) else None
    result.measures = trial.measures
    return result
