"""The one rule for "final": nothing that a score rests on is unknown, or has changed since a
person decided it. Otherwise the score is held back, and each hold says how to settle it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..text import listed, points
from . import basis
from .judgements import Judgement
from .marks import TOTAL, Decision, Kind

if TYPE_CHECKING:
    from .grades import Grade

UNMARKED = "Not marked yet"
STALE = "Not graded with the present checks"
ON_THE_PAGE = "on the review page"
TIME_NAMES = {
    "submitted": "The time of handing in",
    "due": "The extension",
    "waiver": "The waiver",
}


@dataclass(frozen=True)
class Hold:
    cause: str
    message: str
    remedy: str
    """How to settle it. It is the same for everyone with this cause."""
    settlements: dict[str, Decision] = field(default_factory=dict)
    """Decisions that would settle it at once, each under its button's label."""
    is_alike: bool = True
    """One look is enough to settle it in the same way for everyone who has it."""


def holds_of(grade: "Grade") -> list[Hold]:
    student, summary = grade.student, grade.summary
    if grade.is_excused:
        return []
    if student.problem:
        remedy = "Give a --roster that has this student, or take the work out with --drop."
        return [Hold("Not matched with the roster", student.problem, remedy)]
    if student.possible_work and not student.submission:
        message = f"{listed(student.possible_work)} may be theirs."
        remedy = "Take out all but one with --drop, or name the work by the student's id."
        return [Hold("Work that may be theirs is unmatched", message, remedy)]
    if summary.status == "pending":
        return [Hold(STALE, summary.message, "Run `grader grade --out` on this folder.")]
    if grade.total.entry:  # It stands in for everything else that is unknown.
        return list(_outdated("The total", grade.total))
    if summary.status != "graded" and grade.auto_score is None:
        return [_ungraded(grade)]
    return [*_about_work(grade), *_about_questions(grade), *_about_lateness(grade)]


def _decision(grade: "Grade", kind: Kind, question: str, of: Judgement, **fields: Any) -> Decision:
    return Decision(
        kind=kind,
        subject=grade.student.work,
        question=question,
        basis=of.basis,
        replaces=of.replaces,
        **fields,
    )


def _ungraded(grade: "Grade") -> Hold:
    status, message = grade.summary.status, grade.summary.message
    if status == "error":
        return Hold("The grader failed", message, "Grade the class again, with its download.")
    cause = "No submission" if status == "missing" else "Rejected"
    if grade.doubts:  # A zero may still be right, but it is not to be given with the others.
        cause, (message, _) = next(iter(grade.doubts.items()))
    total = Judgement(grade.total_basis, grade.total.standing)
    zero = _decision(grade, "override", TOTAL, total, points=0.0, text=f"{cause}.")
    return Hold(cause, message, f"Set the total {ON_THE_PAGE}.", {"Give 0": zero})


def _outdated(name: str, judgement: Judgement) -> Iterator[Hold]:
    entry, changed = judgement.entry, judgement.changed
    if judgement.is_in_conflict:
        people = listed(dict.fromkeys(each.who for each in judgement.standing))
        message = f"{name} was decided in different ways, by {people}."
        yield Hold("Conflicting marks", message, f"Decide it once more {ON_THE_PAGE}.")
    elif entry and changed:
        renewed = {"basis": judgement.basis, "replaces": judgement.replaces}
        keep, decided = entry.again(**renewed), judgement.decided
        if decided is not None and basis.POINTS in changed:
            then, now = (
                float(entry.basis.get(basis.POINTS) or decided),
                judgement.basis[basis.POINTS],
            )
            scaled = round(min(decided / then, 1) * float(now), 4) if then else 0.0
            keep = entry.again(**renewed, points=scaled)
        settlements = {"Keep it, in proportion" if basis.POINTS in changed else "Keep it": keep}
        if entry.kind != "mark":
            settlements = {"Withdraw it": entry.withdrawal(**renewed), **settlements}
        given = f" ({points(decided)})" if decided is not None else ""
        message = f"{name}{given}: {listed(changed)} changed since {entry.who} decided it."
        if basis.SCORE in changed and judgement.basis[basis.SCORE]:
            message += f" The checks now give {judgement.basis[basis.SCORE]}."
        if basis.DOUBTS in changed:
            message += f" {judgement.basis[basis.DOUBTS]}"
        remedy = f"Keep it or decide it again {ON_THE_PAGE}."
        if {*changed} <= basis.ABOUT_THE_QUESTION:
            yield Hold("The question changed since it was marked", message, remedy, settlements)
        else:
            yield Hold("Changed since it was marked", message, remedy, settlements, is_alike=False)


def _about_work(grade: "Grade") -> Iterator[Hold]:
    for cause, (message, judgement) in grade.doubts.items():
        if not judgement.holds:
            accept = {"Grade it as it is": _decision(grade, "acceptance", cause, judgement)}
            remedy = f"Accept it {ON_THE_PAGE}, or give `grader grade` the right work."
            yield Hold(cause, message, remedy, accept)


def _about_questions(grade: "Grade") -> Iterator[Hold]:
    summary = grade.summary
    for name, override in grade.overrides.items():
        yield from _outdated(name, override)
    for name, reasons in summary.held.items():
        override = grade.override_of(name)
        if not override.entry:
            score = summary.scores[name]
            keep = _decision(
                grade, "override", name, override, points=score, text="Looked at by staff."
            )
            yield Hold(
                "The grader may have cost points",
                " ".join(reasons),
                f"Keep or override the question's score {ON_THE_PAGE}.",
                {f"Keep {points(score)}": keep},
                is_alike=False,
            )
    for name in filter(grade.awaits_price, grade.prices):
        yield _about_price(grade, name)
    unmarked = []
    for number, mark in enumerate(grade.written, 1):
        yield from _outdated(f"Answer {number}", mark)
        if not mark.entry:
            unmarked.append(f"Answer {number}" + " (not found)" * (number not in summary.answers))
    if unmarked:
        yield Hold(UNMARKED, f"{listed(unmarked)}.", f"Mark the written answers {ON_THE_PAGE}.")


def at_price(grade: "Grade", name: str, score: float | None, comment: str = "") -> Decision:
    """Gives this work its group's price or, without a score, leaves it out of that."""
    fields = {"points": score, "text": comment, "group": grade.groups.get(name, "")}
    override = grade.override_of(name)
    return _decision(grade, "override", name, override, is_withdrawn=score is None, **fields)


def _about_price(grade: "Grade", name: str) -> Hold:
    price, own = grade.prices[name], grade.summary.scores[name]
    settlements = {f"Keep {points(own)}": at_price(grade, name, None)}
    if price.holds:
        same = at_price(grade, name, price.points, " ".join(price.comments))
        settlements = {f"Give {points(price.points)}, like the others": same, **settlements}
    message = f"{name} fails in a way that staff have priced for others."
    remedy = f"Confirm the price, or leave this work out of it, {ON_THE_PAGE}."
    return Hold("Joined a mistake that has a price", message, remedy, settlements, is_alike=False)


def _about_lateness(grade: "Grade") -> Iterator[Hold]:
    student, times = grade.student, grade.times
    if grade.late_share is not None:
        return
    outdated = [hold for name in times for hold in _outdated(TIME_NAMES[name], times[name])]
    yield from outdated
    if outdated:
        return
    waive = {"Take no penalty": _decision(grade, "lateness", "waiver", times["waiver"])}
    if not (student.due or times["due"].entry):
        remedy = "Set `due` under [late] in assignment.toml."
        yield Hold("There is no due time", "The late policy cannot be applied.", remedy, waive)
        return
    remedy = f"Give the time, or take no penalty, {ON_THE_PAGE}; or give it in --extensions."
    if student.is_marked_late:
        yield Hold("Late by an unknown time", 'Canvas says only "late".', remedy, waive)
    else:
        message = student.unclear_time or "Nothing says when this work was handed in."
        yield Hold("The time of handing in is unknown", message, remedy, waive)
