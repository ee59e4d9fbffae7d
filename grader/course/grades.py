"""A student's grade: automatic plus written, less lateness. Unmarked is never 0."""

from dataclasses import dataclass, field
from pathlib import Path

from ..grade.record import Flag
from ..kit.config import Config
from ..text import listed, points
from .book import Book, Student
from .late import Lateness
from .marks import TOTAL, Entry, Kind, Marks
from .summaries import Summaries, Summary


@dataclass
class Judgement:
    """What staff have said of one answer or one score."""

    points: float | None = None
    entry: Entry | None = None
    remarks: list[str] = field(default_factory=list)
    is_in_conflict: bool = False
    is_outdated: bool = False
    is_too_high: bool = False

    @property
    def needs_a_look(self) -> bool:
        return self.points is None or self.is_outdated


@dataclass
class Grade:
    student: Student
    summary: Summary
    status: str
    written: list[Judgement]
    overrides: dict[str, Judgement]
    late: Lateness | None
    flags: list[Flag] = field(default_factory=list)
    auto_score: float | None = None
    written_score: float | None = None
    raw_score: float | None = None
    penalty: float | None = None
    score: float | None = None

    @property
    def is_late(self) -> bool:
        return bool(self.late.days) if self.late else self.student.is_marked_late

    def question_score(self, name: str) -> float | None:
        override = self.overrides.get(name)
        if override:
            return override.points
        return None if name in self.summary.held else self.summary.scores.get(name)


class Gradebook:
    def __init__(self, out: Path, book: Book) -> None:
        self.out, self.book = out, book
        self.config: Config = book.config
        self.marks, self.summaries = Marks(out, book.config.name, book.renamed), Summaries(out)

    def summary_of(self, student: Student) -> Summary:
        return self.summaries[student.submission] if student.submission else Summary("missing", "")

    def grades(self) -> list[Grade]:
        self.marks.refresh()
        return [self.grade(student) for student in self.book.students]

    def unclaimed(self) -> list[str]:
        """Work that has marks or overrides, and belongs to nobody in the class as it is now."""
        judged = {entry.subject for entry in self.marks.log if entry.kind != "item"}
        return sorted(judged - {student.work for student in self.book.students})

    def grade(self, student: Student) -> Grade:
        summary, config = self.summary_of(student), self.config
        grade = Grade(
            student,
            summary,
            "unmatched" if student.problem else summary.status,
            [self.mark(student.work, n, summary) for n in range(1, len(config.written) + 1)],
            self._overrides(student.work, summary),
            self.book.lateness_of(student),
        )
        grade.auto_score = _sum([grade.question_score(name) for name in config.questions])
        grade.written_score = _sum([judgement.points for judgement in grade.written])
        grade.raw_score = _sum([grade.auto_score, grade.written_score])
        if grade.raw_score is not None:
            grade.penalty = grade.late.penalty(grade.raw_score) if grade.late else 0.0
            grade.score = _sum([grade.raw_score, -grade.penalty])
        if TOTAL in grade.overrides:
            grade.score = grade.overrides[TOTAL].points
        grade.flags = _flags(grade)
        return grade

    def mark(self, work: str, number: int, summary: Summary) -> Judgement:
        return self._judge("mark", work, str(number), summary)

    def _overrides(self, work: str, summary: Summary) -> dict[str, Judgement]:
        judged = {q: self._judge("override", work, q, summary) for q in self.marks.overridden(work)}
        return {
            q: each
            for q, each in judged.items()
            if each.points is not None or each.is_in_conflict or each.is_too_high
        }

    def _judge(self, kind: Kind, work: str, question: str, summary: Summary) -> Judgement:
        entries = self.marks.standing(kind, work, question)
        if not entries:
            return Judgement()
        values, latest = {value for entry in entries for value in self.worth(entry)}, entries[-1]
        if len(values) > 1:
            return Judgement(entry=latest, is_in_conflict=True)
        if max(filter(None, values), default=0) > self._most(kind, question):
            return Judgement(entry=latest, is_too_high=True)
        items = [self.marks.standing("item", item, question)[-1] for item in latest.items]
        is_by_rubric = latest.points is None
        remarks = [item.text + f" (-{points(item.points)})" * is_by_rubric for item in items]
        is_outdated = summary.status != "pending" and latest.basis != basis(kind, question, summary)
        return Judgement(
            values.pop(), latest, [*remarks, *filter(None, [latest.text])], False, is_outdated
        )

    def _most(self, kind: Kind, question: str) -> float:
        if kind == "mark":
            return self.config.written[int(question) - 1].points
        return self.config.questions.get(question, self.config.total_points)

    def worth(self, entry: Entry) -> set[float | None]:
        """One value, unless TAs have changed one of its rubric items in different ways."""
        if entry.kind != "mark" or entry.points is not None:
            return {entry.points}
        versions = [self.marks.standing("item", item, entry.question) for item in entry.items]
        costs = [[version.points or 0 for version in each] for each in versions]
        full = self._most("mark", entry.question)
        return {max(0, round(full - sum(map(pick, costs)), 4)) for pick in (min, max)}


def basis(kind: Kind, question: str, summary: Summary) -> str:
    """A fingerprint of what a mark or an override rests on."""
    if kind == "mark":
        return summary.answers.get(int(question), "")
    score = (
        _sum(list(summary.scores.values())) if question == TOTAL else summary.scores.get(question)
    )
    return f"{summary.code} {points(score)}"


def _sum(parts: list[float | None]) -> float | None:
    return None if None in parts else round(sum(filter(None, parts)), 4)


def _flags(grade: Grade) -> list[Flag]:
    student, summary = grade.student, grade.summary
    flags = list(summary.flags)
    is_settled = TOTAL in grade.overrides
    if student.problem:
        flags.append(Flag("Not matched with the roster", student.problem))
    if summary.status != "graded" and not is_settled:
        causes = {"missing": "No submission", "rejected": "Rejected", "error": "The grader failed"}
        flags.append(Flag(causes.get(summary.status, "Not graded yet"), summary.message))
    if student.unclear_time and grade.late is None and not is_settled:
        flags.append(Flag("The time of handing in is unclear", student.unclear_time))
    if student.is_marked_late and grade.late is None and not is_settled:
        flags.append(Flag("Late by an unknown time", "No penalty has been taken."))
    answers = {f"Answer {number}": each for number, each in enumerate(grade.written, 1)}
    unfound = [
        name
        for number, (name, each) in enumerate(answers.items(), 1)
        if summary.status == "graded" and number not in summary.answers and each.entry is None
    ]
    if unfound:
        flags.append(Flag("A written answer was not found", listed(unfound)))
    for name, each in (answers | grade.overrides).items():
        if each.is_in_conflict:
            flags.append(
                Flag("Conflicting marks", f"{name} counts as unmarked until it is settled.")
            )
        elif each.is_too_high:
            flags.append(Flag("A mark is above the new maximum", f"{name} counts as unmarked."))
        elif each.is_outdated:
            flags.append(Flag("Changed since it was marked", f"{name}: the earlier mark stands."))
    return flags
