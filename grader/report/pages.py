"""Self-contained HTML: the class's report, and each student's feedback."""

import statistics
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import jinja2

from ..course.gradebook import Gradebook
from ..course.grades import Grade, by_submission
from ..course.groups import groups_of
from ..text import counted, listed, points
from .feedback import feedback_of
from .sheets import notices

BINS = 18
LEADERS = 20
FILTERS: dict[str, Any] = {
    "points": lambda score: points(score, 4).replace("-", "\N{MINUS SIGN}"),
    "counted": counted,
    "listed": listed,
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


def feedback_page(gradebook: Gradebook, grade: Grade) -> str:
    template = _templates().get_template("feedback.html")
    return template.render(config=gradebook.config, **feedback_of(gradebook.out, grade))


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
            groups=groups_of(graded),
            measure=measure,
            leaders=sorted(ranked, key=lambda each: -each[0])[:LEADERS],
            concerns=needing_a_human(grades),
            notices=list(notices(gradebook.book)),
            moves=[grade for grade in by_submission(grades) if grade.summary.move],
        )
    )
