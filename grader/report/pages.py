"""Self-contained HTML: the class's report, and each student's feedback."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import jinja2

from ..course.grades import Grade, Gradebook
from ..grade.record import Result
from ..grade.work import Work
from ..text import counted, listed, points
from .prose import rendered
from .sheets import notices
from .view import student_view

BINS = 18
LEADERS = 20
FILTERS: dict[str, Any] = {
    "points": points,
    "counted": counted,
    "listed": listed,
    "prose": rendered,
}
LOADER = jinja2.PackageLoader("grader.report")


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=LOADER,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS)
    return environment


def feedback_page(gradebook: Gradebook, grade: Grade, result: Result, work: Work) -> str:
    view = student_view(result, published=True)
    template = _templates().get_template("feedback.html")
    return template.render(config=gradebook.config, grade=grade, view=view, answers=work.answers)


def by_submission(grades: list[Grade]) -> list[Grade]:
    """One for each piece of work, so that a group counts once."""
    return list({grade.student.work: grade for grade in reversed(grades)}.values())[::-1]


@dataclass
class Concern:
    remedy: str
    """Empty for a flag, which holds nothing back."""
    cases: list[tuple[Grade, str]] = field(default_factory=list)

    @property
    def grades(self) -> list[Grade]:
        return list({grade.student.key: grade for grade, _ in self.cases}.values())


def needing_a_human(grades: list[Grade]) -> dict[str, Concern]:
    """By cause: holds before flags, and the rare before the common."""
    found: dict[str, Concern] = {}
    for grade in grades:
        for hold in grade.holds:
            found.setdefault(hold.cause, Concern(hold.remedy)).cases.append((grade, hold.message))
    for grade in grades:
        for flag in grade.flags:
            found.setdefault(flag.cause, Concern("")).cases.append((grade, flag.message))
    return dict(sorted(found.items(), key=lambda each: (not each[1].remedy, len(each[1].cases))))


def report_page(gradebook: Gradebook, grades: list[Grade]) -> str:
    config = gradebook.config
    graded = [grade for grade in by_submission(grades) if grade.summary.status == "graded"]
    scores, most = [sum(grade.summary.scores.values()) for grade in graded], config.automatic_points
    bins = Counter(min(BINS - 1, int(score / (most or 1) * BINS)) for score in scores)
    losses = [(grade, loss) for grade in graded for loss in grade.summary.losses]
    unexplained: dict[tuple[str, str | None], list[Any]] = defaultdict(list)
    for grade, loss in losses:
        if loss.behaviour and not loss.diagnosis:
            unexplained[loss.question, loss.behaviour].append((grade, loss))
    measure = config.leaderboard.measure if config.leaderboard else ""
    ranked = [(g.summary.measures[measure], g) for g in graded if measure in g.summary.measures]
    return (
        _templates()
        .get_template("report.html")
        .render(
            config=config,
            grades=grades,
            graded=len(graded),
            median=statistics.median(scores) if scores else None,
            final=sum(grade.score is not None for grade in grades),
            histogram=[(number * most / BINS, bins[number]) for number in range(BINS)],
            full_marks={
                name: sum(name not in grade.summary.failures for grade in graded)
                for name in config.questions
            },
            misconceptions=Counter(
                (loss.question, loss.diagnosis) for _, loss in losses if loss.diagnosis
            ).most_common(),
            unexplained=sorted(unexplained.values(), key=len, reverse=True),
            measure=measure,
            leaders=sorted(ranked, key=lambda each: -each[0])[:LEADERS],
            concerns=needing_a_human(grades),
            notices=list(notices(gradebook.book)),
            moves=[grade for grade in by_submission(grades) if grade.summary.move],
        )
    )
