"""A question's score: a rule over its checks or, where they have points, the sum of those."""

from ..kit.kit import TIERS
from ..run.runner import Verdict
from ..text import counted, listed, points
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
    if any(check.points is not None for check in checks):
        return _share_by_points(checks)
    own = [check for check in checks if check.tier != "arguments"]
    ordinary = [check for check in own if check.tier == "ordinary"]
    of_results = [check for check in ordinary if check.judges_values] or ordinary
    if not any(check.passed or check.credit for check in of_results or own):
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
    goals = [check for check in checks if check.tier == "performance"]
    goals = [goal for goal in goals if goal.visibility == "hidden"] or goals * _is_all_public(
        checks
    )
    if credits := [goal.credit or 0.0 for goal in goals if not goal.passed]:
        share *= min(credits)
        reasons.append(f"its performance earns {points(100 * min(credits))}% of the credit")
    return share, listed(reasons) if reasons else "all checks that count passed"


def _is_all_public(checks: list[Verdict]) -> bool:
    return all(check.visibility == "public" for check in checks)


def _share_by_points(checks: list[Verdict]) -> tuple[float, str]:
    """Where all are worth 0, each counts alike, so that right and wrong can still be told apart."""
    weights = [check.points or 0.0 for check in checks]
    weights = weights if any(weights) else [float(c.points is not None) for c in checks]
    pairs = [(weight, check) for weight, check in zip(weights, checks, strict=True) if weight]
    if not (failed := sum(not check.passed for _, check in pairs)):
        return 1.0, "all checks that count passed"
    earned = sum(weight * (1 if check.passed else check.credit or 0) for weight, check in pairs)
    return earned / sum(weights), f"{failed} of {counted(len(pairs), 'check')} with points failed"


def first_failure(checks: list[CheckResult]) -> CheckResult | None:
    """The one to lead with: of the kind that matters most, the one with the shortest call."""

    def rank(check: CheckResult) -> tuple[int, bool, int]:
        return (
            TIERS.index(check.tier),
            check.message == NOT_RUN,
            len(check.message.partition("\n")[0]),
        )

    return min((check for check in checks if not check.passed), key=rank, default=None)
