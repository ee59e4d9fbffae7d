"""The little of each result that class-wide pages need, so that thousands fit in memory."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from ..grade.record import RESULT_FILE, Flag, QuestionResult, Result, read_result
from ..grade.rule import first_failure
from ..grade.work import read_work
from ..text import listed, points
from .results import PREVIOUS_FILE


@dataclass(frozen=True)
class Loss:
    question: str
    diagnosis: str | None
    behaviour: str | None
    example: str


@dataclass
class Summary:
    status: str = "pending"
    message: str = "It has no current result. Run the grading again."
    stamp: int = 0
    scores: dict[str, float] = field(default_factory=dict)
    held: set[str] = field(default_factory=set)
    losses: list[Loss] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    measures: dict[str, float] = field(default_factory=dict)
    answers: dict[int, str] = field(default_factory=dict)
    """A fingerprint of each written answer."""
    code: str = ""
    move: str | None = None


class Summaries:
    """Reads a result again only when its file has changed."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._known: dict[str, Summary] = {}

    def __getitem__(self, name: str) -> Summary:
        try:
            stamp = (self._out / name / RESULT_FILE).stat().st_mtime_ns
            if name not in self._known or self._known[name].stamp != stamp:
                self._known[name] = _summarise(self._out / name, stamp)
        except FileNotFoundError:
            return Summary()
        return self._known[name]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _summarise(folder: Path, stamp: int) -> Summary:
    result, work = read_result(folder), read_work(folder)
    hidden = (
        c for q in result.questions for c in q.checks if c.measures and c.visibility == "hidden"
    )
    return Summary(
        status=result.status,
        message=result.message or "",
        stamp=stamp,
        scores={question.name: question.score for question in result.questions},
        held={question.name for question in result.questions if question.held},
        losses=[
            Loss(question.name, failure.diagnosis, question.behaviour, failure.message[:600])
            for question in result.questions
            if question.score < question.max_score
            and (failure := first_failure(question.checks))
            and failure.outcome != "missing"
        ],
        flags=result.flags,
        measures={name: value for check in hidden for name, value in check.measures.items()},
        answers={number: _digest(" ".join(text.split())) for number, text in work.answers.items()},
        code=_digest("".join(listing.text for listing in work.code)),
        move=last_move(folder, result),
    )


def last_move(folder: Path, result: Result | None = None) -> str | None:
    if not (folder / PREVIOUS_FILE).exists():
        return None
    return describe_move(read_result(folder, PREVIOUS_FILE), result or read_result(folder))


def describe_move(before: Result, after: Result) -> str | None:
    """Why a score is not what it was, or None where nothing moved."""
    old = {question.name: question for question in before.questions}
    moved = [q for q in after.questions if q.name not in old or old[q.name].score != q.score]
    if before.status == after.status and before.score == after.score and not moved:
        return None
    was, now = (points(each.score) or each.status for each in (before, after))
    causes = [
        f"the {part}"
        for part in ("submission", "checks", "grader")
        if getattr(before.versions, part) != getattr(after.versions, part)
    ]
    cause = f", as {listed(causes)} changed" if causes and before.status == after.status else ""
    details = [_question_move(old[q.name], q) for q in moved if q.name in old]
    return " ".join([f"{was} to {now}{cause}.", *details])


def _question_move(before: QuestionResult, after: QuestionResult) -> str:
    old, new = ({c.name for c in each.checks if not c.passed} for each in (before, after))
    if before.max_score != after.max_score:
        why = f"it is now worth {points(after.max_score)}."
    elif new - old:
        why = f'it now fails "{min(new - old)}"'
    elif old - new:
        why = f'it no longer fails "{min(old - new)}"'
    else:
        why = f"{after.reason}."
    return f"{after.name}, {points(before.score)} to {points(after.score)}: {why}"
