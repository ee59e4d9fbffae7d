"""The little of each result that class-wide pages need, so that thousands fit in memory."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from ..grade.record import RESULT_FILE, Flag, QuestionResult, Result, Versions, readable_result
from ..grade.rule import first_failure
from ..grade.unfinished import OUT_OF_TIME
from ..grade.work import WORK_FILE, Work, readable_work
from ..text import listed, points
from .book import Upload

PREVIOUS_FILE = "previous.json"
# Where points were lost, each of these may mean that the wrong file was graded.
_ABOUT_THE_FILES = "Conflicting attempts", "An unreadable file", "No graded function found"


@dataclass(frozen=True)
class Loss:
    """A question that was attempted, and is not right."""

    diagnosis: str | None
    group: str | None
    example: str


@dataclass
class Summary:
    status: str
    message: str
    stamp: tuple[int, ...] = ()
    """When its files last changed."""
    versions: Versions = field(default_factory=Versions)
    scores: dict[str, float] = field(default_factory=dict)
    held: dict[str, list[str]] = field(default_factory=dict)
    """Why the grader may have cost points, by question."""
    doubts: dict[str, str] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    """A fingerprint of the checks that each question failed."""
    losses: dict[str, Loss] = field(default_factory=dict)
    flags: list[Flag] = field(default_factory=list)
    measures: dict[str, float] = field(default_factory=dict)
    answers: dict[int, str] = field(default_factory=dict)
    """A fingerprint of each written answer's words."""
    exact_answers: dict[int, str] = field(default_factory=dict)
    """The same with its layout, which matters in code."""
    may_answer_elsewhere: bool = False
    code: str = ""
    move: str | None = None


MISSING = Summary("missing", "Nothing was handed in.")


class Summaries:
    """Reads a result again only when its files have changed."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._known: dict[str, Summary | None] = {}

    def of(self, name: str, upload: Upload, checks: str) -> Summary:
        """It is pending unless it is of this very work, under these very checks."""
        known = self._read(name)
        if known is None or known.versions.submission != upload.fingerprint:
            message = "Its result is missing or damaged, or is of earlier work."
        # Which Hypothesis this machine has is no change to the assignment.
        elif known.versions.checks.partition("+")[0] != checks.partition("+")[0]:
            message = "The grade is stale: the assignment has changed since it was graded."
        elif OUT_OF_TIME in known.flags:
            message = "Its deadline passed before it was all graded. Give it longer, or none."
        else:
            return known
        if upload.files is None and not upload.unreadable:
            message += " The record lacks its files, so give its download again with --class."
        return Summary("pending", message)

    def _read(self, name: str) -> Summary | None:
        try:  # Every page asks this of every student, and pathlib would triple the time.
            stamp = tuple(
                os.stat(f"{self._out}/{name}/{e}").st_mtime_ns for e in (RESULT_FILE, WORK_FILE)
            )
        except FileNotFoundError:
            return None
        if not (known := self._known.get(name)) or known.stamp != stamp:
            result, work = readable_result(folder := self._out / name), readable_work(folder)
            self._known[name] = _summarise(folder, result, work, stamp) if result and work else None
        return self._known[name]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _summarise(folder: Path, result: Result, work: Work, stamp: tuple[int, ...]) -> Summary:
    questions = result.questions
    hidden = (c for q in questions for c in q.checks if c.measures and c.visibility == "hidden")
    lost = [question for question in questions if not question.is_right]
    doubts: dict[str, str] = {}
    for flag in (each for each in result.flags if lost and each.cause in _ABOUT_THE_FILES):
        doubts[flag.cause] = f"{doubts.get(flag.cause, '')} {flag.message}".strip()
    reasons = {reason for question in questions for reason in question.held}
    return Summary(
        status=result.status,
        message=result.message or "",
        stamp=stamp,
        versions=result.versions,
        scores={question.name: question.score for question in questions},
        held={question.name: question.held for question in questions if question.held},
        doubts=doubts,
        failures={
            q.name: _digest(str(sorted(c.name for c in q.checks if not c.passed))) for q in lost
        },
        losses={
            q.name: Loss(failure.diagnosis, None if q.held else q.group, failure.message[:600])
            for q in lost
            if (failure := first_failure(q.checks)) and failure.outcome != "missing"
        },
        flags=[f for f in result.flags if f.cause not in doubts and f.message not in reasons],
        measures={name: value for check in hidden for name, value in check.measures.items()},
        answers={
            number: _digest(" ".join(w for part in work.answer(number) for w in part.text.split()))
            for number in work.answers
        },
        exact_answers={n: _digest(repr([work.answer(n), work.macros])) for n in work.answers},
        may_answer_elsewhere=bool(work.stray or work.other_files),
        code=_digest("".join(listing.text for listing in work.code)),
        move=last_move(folder, result),
    )


def last_move(folder: Path, result: Result | None = None) -> str | None:
    before = readable_result(folder, PREVIOUS_FILE)
    after = before and (result or readable_result(folder))
    return describe_move(before, after) if before and after else None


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
    if before.worth != after.worth:
        why = f"it is now worth {points(after.worth)}."
    elif new - old:
        why = f'it now fails "{min(new - old)}"'
    elif old - new:
        why = f'it no longer fails "{min(old - new)}"'
    else:
        why = f"{after.reason}."
    return f"{after.name}, {points(before.score)} to {points(after.score)}: {why}"
