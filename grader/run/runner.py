"""Runs a check on its examples: for grading, `check`, the notebook, shrinking and the build."""

import contextlib
import hashlib
import inspect
import pickle
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, NoReturn, Protocol

from msgspec import msgpack

from ..authoring.assertions import Shortfall, mismatch, within
from ..errors import StaffError
from ..kit.kit import Check, Kit, Plan, Tier, Visibility
from ..sandbox.connection import Allowance
from ..sandbox.deadline import OutOfTime
from ..sandbox.worker import codec
from ..sandbox.worker.protocol import Calls, Raised, Reply
from ..sandbox.worker.settings import quiet_defaults, seed_generators, warning_class
from .callbacks import Callbacks
from .conversation import Conversation, Exchange, Sender
from .fixtures import PARAMETERS, UNPICKLED, arguments_for

Outcome = Literal["passed", "failed", "error", "timeout", "missing"]
MOST_CALLS_SHOWN = 8
# A batch gets this share of the time limits. It cannot tell which call hung, so it decides nothing.
_PATIENCE = 0.25
_OUTCOMES: dict[str, Outcome] = {"timeout": "timeout", "stall": "timeout", "barred": "failed"}
# These say that the machine or the assignment is at fault, whatever the student returned.
_FAULTS = StaffError, OSError, ImportError, KeyboardInterrupt
_MOST_REMEMBERED = 20_000

_passed_before: dict[tuple[str, str, bytes], dict[str, float]] = {}
"""By kit, check and digest of replies: what the check measured when it passed those replies."""


class Caller(Protocol):
    """A way to make calls."""

    def allow(self, allowance: Allowance) -> None: ...

    def call(self, request: Calls, callbacks: Callbacks | None = None) -> list[Reply]:
        """A reply to each call, up to the first that raises."""


class Undecided(BaseException):
    """A batch cannot settle this check. It must be run again, afresh, one call at a time."""


@dataclass(frozen=True)
class Run:
    """One example, run through a check."""

    exchanges: list[Exchange]
    error: BaseException | None = None
    raised: Raised | None = None
    """Where the error came from the student's code: how that call ended."""
    measures: dict[str, float] = field(default_factory=dict)

    @property
    def is_discarded(self) -> bool:
        """By Hypothesis's `assume`."""
        return type(self.error).__name__ == "UnsatisfiedAssumption" and not self.raised


@dataclass(frozen=True)
class Failure:
    """What is kept of a run that failed: enough to show it, and to make its calls again."""

    example: int
    calls: list[bytes]
    digest: bytes
    last_exchanges: list[Exchange]
    error: BaseException | None
    raised: Raised | None

    @classmethod
    def of(cls, example: int, run: Run) -> "Failure":
        calls, replies = [e.call for e in run.exchanges], [e.reply for e in run.exchanges]
        last = run.exchanges[-MOST_CALLS_SHOWN:]
        return cls(example, calls, digest_of(replies), last, run.error, run.raised)

    @property
    def outcome(self) -> Outcome:
        return _OUTCOMES.get(self.raised.kind, "error") if self.raised else "failed"


@dataclass(frozen=True)
class Verdict:
    check: Check
    outcome: Outcome
    failure: Failure | None = None
    change: Failure | None = None
    """The calls up to the first that changed an argument."""
    measures: dict[str, float] = field(default_factory=dict)
    printed: str = ""
    overshot_at: int | None = None
    """Where a batch went on past a failure: how many of its calls the check had made by then."""

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def raised(self) -> Raised | None:
        return self.failure.raised if self.failure else None

    @property
    def barred(self) -> bool:
        return self.raised is not None and self.raised.kind == "barred"

    @property
    def credit(self) -> float | None:
        error = self.failure.error if self.failure else None
        return error.credit if isinstance(error, Shortfall) else None

    @property
    def tier(self) -> Tier:
        return self.check.tier

    @property
    def visibility(self) -> Visibility:
        return self.check.visibility

    @property
    def points(self) -> float | None:
        return self.check.points

    @property
    def judges_values(self) -> bool:
        return self.check.judges_values


def allowance_for(kit: Kit, check: Check, share: float = 1) -> Allowance:
    limits = kit.config.limits
    if check.seconds or check.tier in ("real_data", "performance"):
        return Allowance(*[share * (check.seconds or limits.real_data_seconds)] * 2)
    return Allowance(share * limits.call_seconds, share * limits.check_seconds)


def digest_of(replies: list[Reply]) -> bytes:
    digest = hashlib.sha256()
    for start in range(0, len(replies), 500):
        some = replies[start : start + 500]
        digest.update(msgpack.encode([(r.value, r.raised, r.changed, r.is_reused) for r in some]))
    return digest.digest()


def replies_to(caller: Caller, calls: list[bytes]) -> list[Reply]:
    """Goes on past exceptions, for as long as the worker lives."""
    replies: list[Reply] = []
    while len(replies) < len(calls):
        replies += caller.call(Calls(calls[len(replies) :], is_new_example=not replies))
        if replies[-1].raised and replies[-1].raised.ends_worker:
            break
    return replies


def one_at_a_time(caller: Caller) -> Sender:
    return lambda call, is_first, callbacks: caller.call(Calls([call], is_first), callbacks)[0]


@lru_cache(4096)
def body_of(test: Any) -> tuple[Callable[..., None], list[str]]:
    """A check's own code, without Hypothesis around it, and the arguments that it must be given."""
    body = test.hypothesis.inner_test if hasattr(test, "hypothesis") else test
    return body, [
        p.name for p in inspect.signature(body).parameters.values() if p.default is p.empty
    ]


@contextlib.contextmanager
def _own_settings(check: Check) -> Iterator[None]:
    with warnings.catch_warnings(), within(check.tolerance):
        for text in check.warning_filters:
            action, message, category, *_ = f"{text}::".split(":")
            kind = warning_class(category.strip().rpartition(".")[2])
            warnings.filterwarnings(action.strip(), message, kind)  # type: ignore[arg-type]
        yield


def run_example(
    check: Check, test: Any, conversation: Conversation, example: dict[str, Any]
) -> Run:
    """Call it within `quiet_defaults`."""
    (body, wanted), measures = body_of(test), dict[str, float]()
    if conversation.plan.changes_settings:  # So that what it draws does not depend on the class.
        seed_generators()
    conversation.begin_example()
    given = {**example, "student": conversation.student}
    error: BaseException | None = None
    try:
        with contextlib.ExitStack() as teardown:
            if check.warning_filters or check.tolerance:
                teardown.enter_context(_own_settings(check))
            if (
                check.fixtures
                or len(given) != len(wanted)
                or PARAMETERS in given
                or UNPICKLED in given
            ):
                given["record_property"] = measures.__setitem__
                names = {*wanted, *example} - {PARAMETERS, UNPICKLED}
                given = arguments_for(check, test, names, given, teardown)
            try:
                body(**given)
            except BaseException as caught:  # pytest does not throw it into fixtures.
                error = caught
            conversation.is_under_way = False
    except BaseException as caught:
        error = error or caught
    conversation.is_under_way = False
    conversation.end_example()
    # A check may have caught these, or failed in another way after them. They still count.
    known = conversation.exceptions
    raised = next((each for _, each in known.values() if each.kind != "exception"), None)
    if error is not None:
        found = known.get(id(error)) or known.get(id(error.__cause__))
        if not found and isinstance(error, (*_FAULTS, Undecided, OutOfTime)):
            raise error
        raised = raised or (found[1] if found else None)
        # A traceback would keep all that the check had worked out, and in a cycle.
        error.__traceback__ = error.__context__ = None
    elif raised:
        error = AssertionError()
    return Run(conversation.exchanges, error, raised, measures)


class _Batch:
    """Hands out the replies to a check's planned calls, each once, while its calls match them."""

    def __init__(self, caller: Caller, plan: Plan, most: int | None) -> None:
        self._plan, self._live, calls = plan, one_at_a_time(caller), plan.calls[:most]
        self.replies = caller.call(Calls(calls, True)) if calls else []
        self.used, self.went_live, self.is_undecided = 0, False, False
        self._refuse_if_stopped(self.replies[-1:])

    def send(self, call: bytes, is_first: bool, callbacks: Callbacks | None) -> Reply:
        if self.used == len(self.replies):  # A batch ends at a call that raises.
            self.went_live = True
            reply = self._live(call, is_first, callbacks)
            self._refuse_if_stopped([reply])
        elif call == self._plan.calls[self.used]:
            reply = self.replies[self.used]
            self.used += 1
        else:
            self.refuse()
        if reply.is_reused and not self._plan.expected:  # A copy of it might not behave alike.
            self.refuse()
        return reply

    def pass_over(self, example: int) -> bool:
        """Does the work of a check that only hands each reply to `assert_close`, if it passes."""
        plan = self._plan
        if not plan.expected or self.went_live or self.used != plan.starts[example]:
            return False
        if (end := plan.starts[example + 1]) > len(self.replies):
            return False
        for position in range(self.used, end):
            reply, (right, expected) = self.replies[position], plan.expected[position]
            if reply.raised or reply.changed is not None:
                return False
            try:
                if reply.value != right and mismatch(codec.decode(reply.value), expected):
                    return False
            except Exception:  # The check's own code will meet it too.
                return False
        self.used = end
        return True

    def _refuse_if_stopped(self, replies: list[Reply]) -> None:
        if any(reply.raised and reply.raised.ends_worker for reply in replies):
            self.refuse()

    def refuse(self) -> NoReturn:
        self.is_undecided = True
        raise Undecided


def judge(kit: Kit, check: Check, caller: Caller) -> Verdict:
    """As pytest would: one call at a time, each when the check makes it."""
    caller.allow(allowance_for(kit, check))
    return _verdict(
        kit,
        check,
        Conversation(check, kit.plan(check), one_at_a_time(caller), shares=True),
    )


def judge_quickly(kit: Kit, check: Check, caller: Caller, most: int | None = None) -> Verdict:
    """The verdict of `judge`, from a batch of calls. Raises Undecided where it might differ.

    No more than `most` calls are sent ahead.
    """
    plan = kit.plan(check)
    caller.allow(allowance_for(kit, check, _PATIENCE))
    batch = _Batch(caller, plan, most)
    printed = next((reply.printed for reply in batch.replies if reply.printed), "")
    key = kit.version, check.key, digest_of(batch.replies)
    measures = plan.passed[1] if plan.passed and plan.passed[0] == key[2] else None
    if measures is not None or (measures := _passed_before.get(key)) is not None:
        return Verdict(check, "passed", measures=measures, printed=printed)
    conversation = Conversation(check, plan, batch.send)
    verdict = _verdict(kit, check, conversation, batch.pass_over, printed)
    # Calls that the check never made may have changed what later checks will meet.
    if batch.is_undecided or (verdict.passed and batch.used < len(batch.replies)):
        raise Undecided
    # The plan did not foresee objects here, so it kept no track of which are the same one.
    if not verdict.passed and conversation.kinds_with_objects & plan.gives_data:
        raise Undecided
    is_repeatable = plan.passed and not (batch.went_live or verdict.change)
    if verdict.passed and is_repeatable and len(_passed_before) < _MOST_REMEMBERED:
        _passed_before[key] = verdict.measures
    return replace(verdict, overshot_at=batch.used) if batch.used < len(batch.replies) else verdict


def _verdict(
    kit: Kit,
    check: Check,
    conversation: Conversation,
    pass_over: Callable[[int], bool] = lambda _: False,
    printed: str = "",
) -> Verdict:
    test, plan = kit.test_function(check), kit.plan(check)
    measures: dict[str, float] = {}
    failure = change = None
    discarded = 0
    with quiet_defaults(), within(check.tolerance):
        for index in range(plan.count):
            if pass_over(index):
                continue
            run = run_example(check, test, conversation, pickle.loads(kit.examples(check)[index]))
            measures |= run.measures
            for count, exchange in enumerate(run.exchanges, 1):
                printed = printed or exchange.reply.printed
                if exchange.reply.changed is not None and change is None:
                    change = Failure.of(index, Run(run.exchanges[:count]))
            discarded += run.is_discarded
            if run.error is not None and (not run.is_discarded or discarded == plan.count):
                failure = failure or Failure.of(index, run)
                # Hypothesis stops at a failure, while pytest runs every case of a `parametrize`.
                if hasattr(test, "hypothesis") or (run.raised and run.raised.kind != "exception"):
                    break
    outcome = failure.outcome if failure else "passed"
    return Verdict(check, outcome, failure, change, measures, printed)
