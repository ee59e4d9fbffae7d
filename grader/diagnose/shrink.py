"""Takes a failure back to Hypothesis for a smaller example. Only the message changes."""

import contextlib
import functools
import inspect
import pickle
from typing import Any

from ..kit.kit import Check, Kit
from ..run.conversation import Conversation
from ..run.fixtures import FROM_THE_RUNNER, PARAMETERS, UNPICKLED
from ..run.runner import Caller, Failure, allowance_for, one_at_a_time, run_example
from ..sandbox.worker.settings import quiet_defaults
from .narration import describe_failure

# Counted in examples and not in seconds, so that the message is the same on any machine.
EXAMPLES_TO_FIND, EXAMPLES_TO_SHRINK = 100, 80
LONGEST_BY_HAND = 200


class _Enough(BaseException):
    """Passes through Hypothesis, to stop it."""


def can_shrink(kit: Kit, check: Check, failure: Failure) -> bool:
    raised = failure.raised
    is_cheap = raised is None or (raised.kind == "exception" and raised.builtin != "MemoryError")
    return is_cheap and hasattr(kit.test_function(check), "hypothesis")


def is_worked_by_hand(kit: Kit, check: Check, failure: Failure) -> bool:
    """An example that the author chose, and that is short, teaches more than any shrunk one."""
    is_chosen = check.judges_values and not hasattr(kit.test_function(check), "hypothesis")
    return is_chosen and 0 < _size(failure) <= LONGEST_BY_HAND


def shrink(kit: Kit, check: Check, failure: Failure, caller: Caller) -> Failure:
    import hypothesis

    if failure.example == 0:  # Hypothesis tries its simplest example first.
        return failure
    test: Any = kit.test_function(check)
    conversation = Conversation(check, kit.plan(check), one_at_a_time(caller))
    body, budget, has_failed = test.hypothesis.inner_test, EXAMPLES_TO_FIND, False
    smallest, least = failure, _size(failure)

    @functools.wraps(body)
    def attempt(**example: Any) -> None:
        nonlocal budget, has_failed, smallest, least
        if (budget := budget - 1) < 0:
            raise _Enough
        example = {k: v for k, v in failing.items() if k in (PARAMETERS, UNPICKLED)} | {
            name: value for name, value in example.items() if name not in injected
        }
        run = run_example(check, body, conversation, example)
        if run.error is None:
            return
        if run.is_discarded:
            raise run.error
        if run.raised and run.raised.kind != "exception":
            raise _Enough
        budget, has_failed = budget if has_failed else EXAMPLES_TO_SHRINK, True
        found = Failure.of(failure.example, run)
        if found.outcome == failure.outcome and (size := _size(found)) <= least:
            smallest, least = found, size
        raise AssertionError

    failing = pickle.loads(kit.examples(check)[failure.example])
    injected = {*FROM_THE_RUNNER, *failing.get(UNPICKLED, ()), *(f.name for f in check.fixtures)}
    fixed = {name: failing.get(name) for name in inspect.signature(test).parameters}
    caller.allow(allowance_for(kit, check))
    test.hypothesis.inner_test = attempt
    try:
        stops = _Enough, AssertionError, hypothesis.errors.HypothesisException
        with contextlib.suppress(*stops), quiet_defaults():
            hypothesis.seed(check.seed)(test)(**fixed)
    finally:
        test.hypothesis.inner_test = body
    return smallest


def _size(failure: Failure) -> int:
    """The length of its calls, as they are shown."""
    lines = describe_failure(failure).splitlines()
    return sum(len(line) for line in lines if not line.startswith(" "))
