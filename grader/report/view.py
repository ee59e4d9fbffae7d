"""What a student may see of a result. Every platform and feedback page goes through this."""

from dataclasses import dataclass, field
from typing import Literal

from ..grade.record import CheckResult, Result
from ..grade.rule import first_failure, other_failures
from ..grade.unfinished import NOT_RUN
from ..sandbox.worker.protocol import Location
from ..text import add_up, points
from .checklist import item_of

WAITS_FOR_STAFF = "The grader may have cost you these points, so this waits for the course staff."
FAULT = (
    "The grader failed, which is not your fault. This is not a score of 0: "
    "tell the course staff, who will grade it again."
)


@dataclass(frozen=True)
class Entry:
    name: str
    score: float
    max_score: float
    reason: str
    checks: list[CheckResult]
    location: Location | None
    passed: bool
    is_held: bool = False
    bonus: float = 0.0

    @property
    def headline(self) -> str:
        return f"{self.reason}. {WAITS_FOR_STAFF}" if self.is_held else self.reason

    @property
    def text(self) -> str:
        return f"{self.headline}\n\n{self.details}".rstrip()

    @property
    def details(self) -> str:
        """The leading failure in full, and the other failures by name."""
        leading = first_failure(self.checks)
        if leading is None or leading.outcome == "missing":
            return f"Likely cause: {leading.diagnosis}" if leading and leading.diagnosis else ""
        others = other_failures(self.checks, leading)
        parts = [failure_text(leading)]
        if names := [f"- {c.name} ({c.visibility})" for c in others]:
            parts.append("\n".join(["Also failed:", *names]))
        return "\n\n".join(parts)


@dataclass(frozen=True)
class View:
    state: Literal["provisional", "final", "rejected", "fault"]
    max_score: float
    message: str
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    measures: dict[str, float] = field(default_factory=dict)

    @property
    def score(self) -> float | None:
        """None where there is none, or where it waits for the staff."""
        return (
            self.least_score
            if self.state in ("provisional", "final") and not self.is_held
            else None
        )

    @property
    def least_score(self) -> float:
        return add_up(entry.score for entry in self.entries)

    @property
    def is_held(self) -> bool:
        return any(entry.is_held for entry in self.entries)

    @property
    def text(self) -> str:
        return "\n".join([self.message, *(f"Note: {note}" for note in self.notes)])


def failure_text(check: CheckResult) -> str:
    lines = [f"{check.name} ({check.visibility})", check.message]
    lines += [f"Likely cause: {check.diagnosis}"] if check.diagnosis else []
    lines += ["Your code printed:", check.printed.rstrip()] if check.printed else []
    return "\n".join(lines)


def student_view(result: Result, *, published: bool) -> View:
    """Before publication it reads only the preview and notes, which nothing hidden has touched."""
    if result.status == "error":
        return View("fault", result.max_score, FAULT)
    if result.status == "rejected":
        return View("rejected", result.max_score, f"Not graded: {result.message}")
    entries = _final_entries(result) if published else _public_entries(result)
    total = f"{points(sum(entry.score for entry in entries))} of {points(result.max_score)} points"
    if any(entry.is_held for entry in entries):
        total = f"at least {total}. It is not final, and waits for the course staff"
    message = (
        f"Automatic score: {total}."
        if published
        else f"Public checks pass for questions worth {total}. There are no hidden checks."
        if not result.has_hidden_checks
        else f"Public checks pass for questions worth {total}. This is not your grade: "
        "the hidden checks count too, and their results come when grades are published."
    )
    visibility = "hidden" if published else "public"
    checks = (c for entry in entries for c in entry.checks if c.visibility == visibility)
    measures = {name: value for check in checks for name, value in check.measures.items()}
    state: Literal["final", "provisional"] = "final" if published else "provisional"
    return View(state, result.max_score, message, entries, result.notes, measures)


def _public_entries(result: Result) -> list[Entry]:
    return [
        Entry(
            p.name,
            (p.max_score + p.bonus) * (item_of(p).state == "passed"),
            p.max_score,
            item_of(p).remark,
            p.checks,
            _place(p.checks) or p.location,
            p.passed,
            p.checks[0].name == NOT_RUN,
            p.bonus,
        )
        for p in result.preview
        if p.checks
    ]


def _final_entries(result: Result) -> list[Entry]:
    defined = {preview.name: preview.location for preview in result.preview}
    return [
        Entry(
            q.name,
            q.score,
            q.max_score,
            q.reason,
            q.checks,
            _place(q.checks) or defined[q.name],
            q.is_right,
            bool(q.held),
            q.bonus,
        )
        for q in result.questions
    ]


def _place(checks: list[CheckResult]) -> Location | None:
    leading = first_failure(checks)
    return leading.location if leading else None
