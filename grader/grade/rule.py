"""A question's score: a rule over its checks or, where they have points, the sum of those."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..kit.kit import TIERS
from ..run.runner import Verdict
from ..text import counted, listed, points
from .record import CheckResult

Checks = Sequence[Verdict | CheckResult]
NOT_RUN = "Not run, as an earlier check ran out of time."
_LONGEST_TO_WORK_THROUGH = 200
_ALL_ZEROS = re.compile(r"\w\(np\.(zeros\(|array\(\[[][0., ]*\]\))")
_EIGHTHS = {
    "stability": "is unstable on extreme inputs",
    "real_data": "fails on real data",
    "arguments": "changes an argument",
}


class Step(NamedTuple):
    """One reason for which a question loses points."""

    reason: str
    share: float
    """What is left after it."""
    working: str = ""


def share_earned(checks: Checks) -> tuple[float, str]:
    """The share of a question's points, and why."""
    if not (taken := list(steps(checks))):
        return 1.0, "all checks that count passed"
    return taken[-1].share, listed(step.reason for step in taken)


def steps(checks: Checks) -> Iterator[Step]:
    if all(check.outcome == "missing" for check in checks):
        yield Step("not attempted", 0.0)
    elif any(check.barred for check in checks):
        yield Step("it gets its answer from a barred library", 0.0)
    elif any(check.points is not None for check in checks):
        yield from _steps_by_points(checks)
    else:
        yield from _steps_by_tiers(checks)


def _steps_by_tiers(checks: Checks) -> Iterator[Step]:
    own = [check for check in checks if check.tier != "arguments"]
    ordinary = [check for check in own if check.tier == "ordinary"]
    of_results = [check for check in ordinary if check.judges_values] or ordinary
    if not any(check.passed or check.credit for check in of_results or own):
        yield Step("none of the ordinary checks of its results passed, so it earns 0", 0.0)
        return
    share, count = 1.0, len(ordinary)
    if failed := sum(not check.passed for check in ordinary):
        share = (1 - failed / count) / 2
        working = f"so it keeps half of its points, times the {count - failed}/{count} that passed"
        yield Step(f"{failed} of {count} ordinary checks failed", share, working)
    else:
        for tier, fault in _EIGHTHS.items():
            if any(check.tier == tier and not check.passed for check in checks):
                share -= 1 / 8
                yield Step(f"it {fault}", share, "which costs an eighth")
    # A public performance check is practice: a student can see its labels.
    goals = [check for check in checks if check.tier == "performance"]
    is_all_public = all(check.visibility == "public" for check in checks)
    goals = [goal for goal in goals if goal.visibility == "hidden"] or goals * is_all_public
    if credits := [goal.credit or 0.0 for goal in goals if not goal.passed]:
        reason = f"its performance earns {points(100 * min(credits))}% of the credit"
        yield Step(reason, share * min(credits))


def _steps_by_points(checks: Checks) -> Iterator[Step]:
    """Where all are worth 0, each counts alike, so that right and wrong can still be told apart."""
    weights = [check.points or 0.0 for check in checks]
    weights = weights if any(weights) else [float(c.points is not None) for c in checks]
    pairs = [(weight, check) for weight, check in zip(weights, checks, strict=True) if weight]
    if failed := sum(not check.passed for _, check in pairs):
        earned = sum(w * (1 if check.passed else check.credit or 0) for w, check in pairs)
        reason = f"{failed} of {counted(len(pairs), 'check')} with points failed"
        yield Step(reason, earned / sum(weights), "so it keeps the points of the others")


def first_failure(checks: list[CheckResult]) -> CheckResult | None:
    """The one to lead with: of the kind that matters most, the one that teaches most."""

    def rank(check: CheckResult) -> tuple[int, bool, bool, bool, int]:
        call = check.message.partition("\n")[0]
        return (
            TIERS.index(check.tier),
            check.message == NOT_RUN,
            check.diagnosis is None,
            len(call) > _LONGEST_TO_WORK_THROUGH or bool(_ALL_ZEROS.search(call)),
            len(call),
        )

    return min((check for check in checks if not check.passed), key=rank, default=None)


def other_failures(checks: list[CheckResult], leading: CheckResult | None) -> list[CheckResult]:
    return [c for c in checks if not (c.passed or c is leading or c.message == NOT_RUN)]
