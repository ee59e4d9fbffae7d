"""The public checks as a student reads them: the first cause up front, the rest folded away."""

from dataclasses import dataclass
from typing import Literal

from ..grade.record import CheckResult, Preview
from ..grade.rule import first_failure
from ..grade.unfinished import NOT_RUN
from ..kit.kit import Kit
from ..text import counted, listed, points

State = Literal["passed", "failed", "waiting", "to do", "hidden"]


@dataclass(frozen=True)
class Item:
    preview: Preview
    state: State
    remark: str
    failure: CheckResult | None

    @property
    def name(self) -> str:
        return self.preview.name

    @property
    def printed(self) -> str:
        """By the failing call or, where all is well, by the first that printed."""
        checks = [self.failure] if self.failure else self.preview.checks
        return next((check.printed.rstrip() for check in checks if check.printed), "")


def item_of(preview: Preview) -> Item:
    checks, failure = preview.checks, first_failure(preview.checks)
    measures = "".join(
        f", {name} {value:.4g}" for c in checks for name, value in c.measures.items()
    )
    if not checks:
        return Item(preview, "hidden", "has only hidden checks", None)
    if failure is None:
        return Item(preview, "passed", f"{counted(len(checks), 'check')} passed{measures}", None)
    if failure.name == NOT_RUN:
        return Item(preview, "waiting", "not graded", failure)
    if failure.outcome == "missing":
        where = f" ({failure.location})" if failure.location else ""
        remark = failure.message.removeprefix(f"{preview.name} is ").partition("\n")[0].rstrip(".")
        return Item(preview, "to do", remark + where, failure)
    if preview.waiting_on:
        return Item(preview, "waiting", f"waiting on {listed(preview.waiting_on)}", failure)
    failed = sum(not check.passed for check in checks)
    return Item(preview, "failed", f"{failed} of {len(checks)} checks failed{measures}", failure)


def closing_words(items: list[Item], kit: Kit) -> list[str]:
    """Says what green does not mean."""
    passing = [item for item in items if item.state == "passed"]
    worth = sum(item.preview.max_score + item.preview.bonus for item in passing)
    checked = sum(item.state != "hidden" for item in items)
    lines = [f"Public checks pass for {len(passing)} of {counted(checked, 'question')}."]
    if passing and kit.has_hidden_checks:
        lines.append(
            f"Their {counted(worth, 'point')} are not certain until the hidden checks have run."
        )
    if written := sum(answer.points for answer in kit.config.written):
        lines.append(
            f"Another {points(written)} points, for the written answers, are marked by a TA."
        )
    if following := next((item for item in items if item.state in ("failed", "to do")), None):
        lines.append(f"Next: {'fix' if following.state == 'failed' else 'write'} {following.name}.")
    return lines
