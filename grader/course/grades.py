"""A student's grade: automatic plus written, less lateness. Unmarked is never 0."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..grade.record import Flag
from ..kit.config import Config
from ..text import add_up, points
from . import basis
from .book import Student
from .holds import Hold, holds_of
from .judgements import Judgement
from .late import Lateness, lateness
from .marks import Basis
from .summaries import Summary

TIMES = "submitted", "due", "waiver"


@dataclass(frozen=True, eq=False)
class Grade:
    config: Config
    student: Student
    summary: Summary
    work_version: str
    is_excused: bool
    written: list[Judgement]
    overrides: dict[str, Judgement]
    """Of every automatic question that has had one."""
    groups: dict[str, str]
    """For each question that it fails in a way that others may share: which way."""
    prices: dict[str, Judgement]
    """For each question whose mistake staff have priced, for the group that this work is in."""
    times: dict[str, Judgement]
    """What staff have decided of the time of handing in, the due time, and a waiver."""
    doubts: dict[str, tuple[str, Judgement]]
    """About the work as a whole: by cause, each message and whether staff have accepted it."""
    total: Judgement

    @property
    def status(self) -> str:
        if self.student.problem:
            return "unmatched"
        return "excused" if self.is_excused else self.summary.status

    def question_score(self, name: str) -> float | None:
        if (override := self.overrides.get(name)) and override.entry:
            return override.points if self.summary.status != "pending" else None
        is_unsure = name in self.summary.held or self.awaits_price(name)
        return None if is_unsure else self.summary.scores.get(name)

    def override_of(self, name: str) -> Judgement:
        return self.overrides.get(name) or Judgement(
            basis.of_override(self.config, name, self.summary)
        )

    def awaits_price(self, name: str) -> bool:
        """It joined a group after that was priced, and nobody has said if the price is its too."""
        if name not in self.prices or (override := self.override_of(name)).entry:
            return False
        group = self.groups[name]
        return not any(
            each.group == group and not basis.changed(each.basis, override.basis)
            for each in override.standing
        )

    @property
    def is_marked_by_question(self) -> bool:
        """Otherwise no mark for one of its answers could change what the student gets."""
        is_readable = self.summary.status == "graded" or self.auto_score is not None
        return is_readable and not (self.is_excused or self.total.entry)

    @cached_property
    def auto_score(self) -> float | None:
        return _sum(map(self.question_score, self.config.questions))

    @cached_property
    def written_score(self) -> float | None:
        return _sum(judgement.points for judgement in self.written)

    @property
    def raw_score(self) -> float | None:
        return _sum([self.auto_score, self.written_score])

    @cached_property
    def late(self) -> Lateness | None:
        """None where it is not known."""
        student, times = self.student, self.times
        if any(each.entry and not each.holds for each in times.values()):
            return None
        submitted, due = (
            each.moment if (each := times[name].entry) else getattr(student, name)
            for name in TIMES[:2]
        )
        if submitted and due:
            due = max(due, student.due or due)
            found = lateness(self.config.late, submitted, due)
            return Lateness(found.days, 0) if times["waiver"].holds else found
        is_on_time = times["waiver"].holds or student.is_marked_late is False
        return Lateness(0, 0) if is_on_time else None

    @property
    def late_share(self) -> float | None:
        policy = self.config.late
        is_free = not (policy and policy.rate_per_day and policy.cap and self.student.submission)
        return self.late.share if self.late else 0 if is_free else None

    @property
    def is_late(self) -> bool | None:
        if self.late:
            return bool(self.late.days)
        return self.student.is_marked_late or (None if self.late_share is None else False)

    @property
    def penalty(self) -> float | None:
        """Nothing comes off a total that staff have set."""
        if self.raw_score is None or self.late_share is None or self.total.entry:
            return None
        return Lateness(0, self.late_share).penalty(self.raw_score)

    @cached_property
    def holds(self) -> list[Hold]:
        """Why the score is not final. The terminal, the pages and the sheets all go by this."""
        return holds_of(self)

    @property
    def score(self) -> float | None:
        if self.holds or self.is_excused:
            return None
        return (
            self.total.points if self.total.holds else _sum([self.raw_score, -(self.penalty or 0)])
        )

    @property
    def flags(self) -> list[Flag]:
        """What is worth a look, though it holds nothing back."""
        return self.summary.flags

    @property
    def total_basis(self) -> Basis:
        summary, config = self.summary, self.config
        decided = [each.decided for each in (*self.written, *self.overrides.values())]
        return {
            basis.WORK: self.work_version,
            basis.CODE: summary.code,
            basis.SCORE: points(add_up(summary.scores.values())),
            basis.POINTS: points(config.total_points, 6),
            basis.MARKS: " ".join(sorted(points(each, 6) for each in decided if each is not None)),
            basis.DOUBTS: " ".join(sorted(why for why, _ in self.doubts.values())),
            basis.LATENESS: points(self.late_share, 6),
        }


def by_submission(grades: list[Grade]) -> list[Grade]:
    """One for each piece of work, so that a team counts once. An excused member has no score."""
    chosen: dict[str, Grade] = {}
    for grade in grades:
        if (first := chosen.get(grade.student.work)) is None or first.is_excused:
            chosen[grade.student.work] = grade
    return list(chosen.values())


def _sum(parts: Iterable[float | None]) -> float | None:
    known = list(parts)
    return None if None in known else add_up(filter(None, known))
