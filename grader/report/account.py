"""How a score comes about, as lines that add up. Students and staff are shown the same ones."""

from collections.abc import Iterator
from typing import NamedTuple

from ..course.grades import Grade
from ..course.judgements import Judgement
from ..grade.record import QuestionResult
from ..grade.rule import steps
from ..text import add_up, counted, listed, points


class Line(NamedTuple):
    words: str
    points: float | None
    """None where they are not known yet."""


def _sum(lines: list[Line]) -> float:
    return add_up(line.points or 0 for line in lines)


def _up_to(lines: list[Line], words: str, score: float) -> Line:
    return Line(words, round(score - _sum(lines), 4))


def of_question(grade: Grade, question: QuestionResult) -> list[Line]:
    lines = [Line("Worth, as a bonus" if question.bonus else "Worth", question.worth)]
    taken = list(steps(question.checks))
    for step in taken:
        left = question.score if step is taken[-1] else round(question.worth * step.share, 4)
        words = ", ".join(filter(None, [step.reason, step.working]))
        lines.append(_up_to(lines, words[0].upper() + words[1:], left))
    return lines + _by_staff(lines, grade.override_of(question.name))


def _by_staff(lines: list[Line], override: Judgement) -> list[Line]:
    if override.points is None:
        return []
    words = " ".join([f"Staff set it to {points(override.points, 4)}.", *override.comments])
    return [_up_to(lines, words, override.points)]


def of_mark(mark: Judgement, worth: float) -> list[Line]:
    """Items that did not set the points, such as those of a colleague who agreed, cost nothing."""
    if mark.points is None or mark.entry is None:
        return []
    is_by_rubric = mark.entry.points is None
    lines, counted_items = [Line("Worth", worth)], mark.entry.items if is_by_rubric else []
    lines += [
        Line(item.text, -(item.points or 0) if item.subject in counted_items else None)
        for item in mark.items
    ]
    if is_by_rubric and not mark.entry.adjustment:
        rest = _up_to(lines, "A mark does not go below 0", mark.points)
    else:
        rest = _up_to(lines, "The marker's judgement", mark.points)
    return lines + [rest] * bool(rest.points)


def of_total(grade: Grade) -> list[Line]:
    lines = list(_parts(grade))
    if grade.penalty:
        lines.append(Line(lateness_in_words(grade), -grade.penalty))
    return lines + _by_staff(lines, grade.total)


def _parts(grade: Grade) -> Iterator[Line]:
    config = grade.config
    scores = {name: grade.question_score(name) for name in config.questions}
    marks = {f"Answer {number}": mark.points for number, mark in enumerate(grade.written, 1)}
    written_points = add_up(each.points for each in config.written)
    for words, most, parts in (
        ("Code", config.automatic_points, scores),
        ("Written answers", written_points, marks),
    ):
        unknown = [name for name, score in parts.items() if score is None]
        if len(unknown) == len(parts):
            yield from [Line(f"{words}, out of {points(most)}", None)] * bool(parts)
        else:
            apart = f", without {listed(unknown)}" if unknown else ""
            total = add_up(filter(None, parts.values()))
            yield Line(f"{words}, out of {points(most)}{apart}", total)


def lateness_in_words(grade: Grade) -> str:
    late = grade.late
    if late is None:
        return "Whether it is late, and by how much, is not known"
    if not late.days:
        return "No penalty is taken" if grade.times["waiver"].holds else "On time"
    days = f"{counted(late.days, 'day')} late"
    if not late.share or grade.total.entry:
        return f"{days}, with no penalty"
    of = "the score" if grade.raw_score is None else points(grade.raw_score, 4)
    return f"{days}, which costs {points(100 * late.share)}% of {of}"
