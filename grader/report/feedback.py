"""What a student's feedback page says. The review page shows staff the same."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..course.grades import Grade
from ..grade.record import CheckResult, QuestionResult, read_result
from ..grade.rule import first_failure, other_failures
from ..grade.work import Excerpt, Work, read_work
from . import account
from .answers.pages import answers_as_html
from .view import student_view


@dataclass(frozen=True)
class Question:
    result: QuestionResult
    score: float | None
    """With any override. None while it waits for staff."""
    lines: list[account.Line]
    failure: CheckResult | None
    others: list[CheckResult]
    excerpts: list[Excerpt]

    @property
    def needs_explaining(self) -> bool:
        return self.score != self.result.worth or len(self.lines) > 1

    @property
    def is_attempted(self) -> bool:
        return not self.failure or self.failure.outcome != "missing"


def question_of(grade: Grade, result: QuestionResult, work: Work) -> Question:
    failure, score = first_failure(result.checks), grade.question_score(result.name)
    others = other_failures(result.checks, failure)
    excerpts = work.excerpts(result.name, failure.location) if failure else []
    return Question(result, score, account.of_question(grade, result), failure, others, excerpts)


def feedback_of(out: Path, grade: Grade, *, with_answers: bool = True) -> dict[str, Any]:
    """A template's variables. Questions that lost most come first."""
    folder, has_result = (
        out / grade.student.work,
        grade.summary.status not in ("missing", "pending"),
    )
    result, work = (read_result(folder), read_work(folder)) if has_result else (None, Work())
    view = student_view(result, published=True) if result else None
    questions = [question_of(grade, each, work) for each in (result.questions if result else ())]
    explained = [each for each in questions if each.needs_explaining]
    return {
        "grade": grade,
        "work": work,
        "lines": account.of_total(grade),
        "message": "" if questions else view.message if view else grade.summary.message,
        "notes": view.notes if view else [],
        "explained": sorted(
            (each for each in explained if each.is_attempted or len(each.lines) > 2),
            key=lambda each: (each.score or 0) - each.result.max_score,
        ),
        "unattempted": [e for e in explained if not e.is_attempted and len(e.lines) <= 2],
        "right": [each for each in questions if not each.needs_explaining],
        "answers": answers_as_html(folder, work) if with_answers else {},
        "written_by_outcome": _written_by_outcome(grade),
        "workings": [
            account.of_mark(mark, asked.points)
            for mark, asked in zip(grade.written, grade.config.written, strict=True)
        ],
    }


def _written_by_outcome(grade: Grade) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {"short": [], "full": [], "unmarked": []}
    for number, (mark, asked) in enumerate(
        zip(grade.written, grade.config.written, strict=True), 1
    ):
        if mark.points is not None:
            found["short" if mark.points < asked.points else "full"].append(number)
        elif grade.is_marked_by_question or number in grade.summary.answers:
            found["unmarked"].append(number)
    return found
