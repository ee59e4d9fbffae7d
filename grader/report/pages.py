"""Self-contained HTML: the class's report, and each student's feedback."""

import statistics
from collections import Counter, defaultdict
from functools import cache
from typing import Any

import jinja2

from ..course.grades import Grade, Gradebook
from ..course.marks import TOTAL
from ..grade.record import Result
from ..grade.work import Work
from ..text import counted, points
from .prose import rendered
from .view import student_view

BINS = 18
LEADERS = 20
FILTERS: dict[str, Any] = {"points": points, "counted": counted, "prose": rendered}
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
    return template.render(
        config=gradebook.config, grade=grade, view=view, answers=work.answers, TOTAL=TOTAL
    )


def by_submission(grades: list[Grade]) -> list[Grade]:
    """One for each piece of work, so that a group counts once."""
    return list({grade.student.work: grade for grade in reversed(grades)}.values())[::-1]


def needing_a_human(grades: list[Grade]) -> dict[str, list[tuple[Grade, str]]]:
    causes: dict[str, list[tuple[Grade, str]]] = defaultdict(list)
    for grade in grades:
        for flag in grade.flags:
            causes[flag.cause].append((grade, flag.message))
    return dict(sorted(causes.items(), key=lambda each: len(each[1])))


def report_page(gradebook: Gradebook, grades: list[Grade]) -> str:
    config = gradebook.config
    graded = [grade for grade in by_submission(grades) if grade.summary.status == "graded"]
    scores, most = [sum(grade.summary.scores.values()) for grade in graded], config.automatic_points
    bins = Counter(min(BINS - 1, int(score / most * BINS)) for score in scores)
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
                name: sum(grade.summary.scores.get(name) == worth for grade in graded)
                for name, worth in config.questions.items()
            },
            misconceptions=Counter(
                (loss.question, loss.diagnosis) for _, loss in losses if loss.diagnosis
            ).most_common(),
            unexplained=sorted(unexplained.values(), key=len, reverse=True),
            measure=measure,
            leaders=sorted(ranked, key=lambda each: -each[0])[:LEADERS],
            causes=needing_a_human(grades),
            moves=[grade for grade in by_submission(grades) if grade.summary.move],
        )
    )
