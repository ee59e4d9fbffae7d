"""A question's score is a rule, not a sum."""

from ..kit.kit import TIERS
from ..run.runner import Verdict
from ..text import listed, points
from .record import CheckResult

NOT_RUN = "Not run, as an earlier check ran out of time."
_EIGHTHS = {
    "stability": "is unstable on extreme inputs",
    "real_data": "fails on real data",
    "arguments": "changes an argument",
}


def share_earned(checks: list[Verdict]) -> tuple[float, str]:
    """The share of a question's points, and why."""
    if all(check.outcome == "missing" for check in checks):
        return 0.0, "not attempted"
    if any(check.barred for check in checks):
        return 0.0, "it gets its answer from a barred library"
    ordinary = [check for check in checks if check.tier == "ordinary"]
    if not any(check.passed and check.judges_values for check in ordinary):
        return 0.0, "none of the ordinary checks of its results passed, so it earns 0"
    share, reasons = 1.0, []
    if failed := sum(not check.passed for check in ordinary):
        share = (1 - failed / len(ordinary)) / 2
        reasons.append(f"{failed} of {len(ordinary)} ordinary checks failed")
    else:
        for tier, fault in _EIGHTHS.items():
            if any(check.tier == tier and not check.passed for check in checks):
                share -= 1 / 8
                reasons.append(f"it {fault}")
    # A public performance check is practice: a student can see its labels.
    goals = [c for c in checks if c.tier == "performance" and c.visibility == "hidden"]
    if credits := [goal.credit or 0.0 for goal in goals if not goal.passed]:
        share *= min(credits)
        reasons.append(f"its performance earns {points(100 * min(credits))}% of the credit")
    return share, listed(reasons) if reasons else "all checks that count passed"


def first_failure(checks: list[CheckResult]) -> CheckResult | None:
    """The one to lead with: of the kind that matters most, the one with the shortest call."""

    def rank(check: CheckResult) -> tuple[int, bool, int]:
        return (
            TIERS.index(check.tier),
            check.message == NOT_RUN,
            len(check.message.partition("\n")[0]),
        )

    return min((check for check in checks if not check.passed), key=rank, default=None)
