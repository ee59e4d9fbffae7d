"""Takes a failure back to Hypothesis for a smaller example. Only the message changes."""

import contextlib
import functools
import inspect
import pickle
from typing import Any

from ..kit.kit import Kit
from .proxy import Student
from .replay import Verdict, allowance_for, failed_result, try_example
from .session import Session

# Counted in examples and not in seconds, so that the message is the same on any machine.
EXAMPLES_TO_FIND, EXAMPLES_TO_SHRINK = 100, 80


class _Enough(BaseException):
    """Passes through Hypothesis, to stop it."""


def can_shrink(kit: Kit, verdict: Verdict) -> bool:
    raised = verdict.failure.raised if verdict.failure else None
    is_cheap = raised is None or (raised.kind == "exception" and raised.builtin != "MemoryError")
    return is_cheap and hasattr(kit.test_function(verdict.check), "hypothesis")


def shrink(kit: Kit, verdict: Verdict, session: Session) -> None:
    import hypothesis

    if verdict.example == 0:  # Hypothesis tries its simplest example first.
        return
    check, allowance = verdict.check, allowance_for(kit, verdict.check)
    test: Any = kit.test_function(check)
    student = Student(check.question, lambda call: session.call([call], allowance)[0])
    body, budget, has_failed = test.hypothesis.inner_test, EXAMPLES_TO_FIND, False

    @functools.wraps(body)
    def attempt(**example: Any) -> None:
        nonlocal budget, has_failed
        if (budget := budget - 1) < 0:
            raise _Enough
        del example["student"]
        example.pop("record_property", None)
        trial = try_example(body, student, example)
        if trial.error is None:
            return
        if type(trial.error).__name__ == "UnsatisfiedAssumption":
            raise trial.error
        if trial.raised and trial.raised.kind != "exception":
            raise _Enough
        budget, has_failed = budget if has_failed else EXAMPLES_TO_SHRINK, True
        result = failed_result(check, trial)
        if result.outcome == verdict.result.outcome and _size(result.message) <= _size(
            verdict.result.message
        ):
            verdict.failure, verdict.result = trial, result
        raise AssertionError

    failing = pickle.loads(kit.examples(check)[verdict.example])
    fixed = {name: failing.get(name) for name in inspect.signature(test).parameters}
    test.hypothesis.inner_test = attempt
    try:
        with contextlib.suppress(_Enough, AssertionError, hypothesis.errors.HypothesisException):
            hypothesis.seed(check.seed)(test)(**fixed)
    finally:
        test.hypothesis.inner_test = body


def _size(message: str) -> int:
    """The length of the calls alone."""
    return sum(len(line) for line in message.splitlines() if not line.startswith(" "))
