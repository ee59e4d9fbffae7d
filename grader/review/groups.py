"""The page on which each mistake in one question is priced, once for all who made it."""

from collections.abc import Iterator

from flask import Blueprint, abort, render_template, request
from werkzeug.wrappers import Response

from ..course.grades import Grade
from ..course.groups import Group, groups_of
from ..course.holds import at_price
from ..course.judgements import Judgement
from ..course.marks import Decision, Entry
from ..grade.work import Excerpt, read_work
from ..text import counted, points
from . import forms
from .forms import open_gradebook, refuse

GROUPS_PER_PAGE = 50
groups = Blueprint("groups", __name__, url_prefix="/mistakes/<question>")


def _groups(question: str) -> list[Group]:
    if question not in open_gradebook().config.questions:
        abort(404, f"There is no question {question}.")
    return groups_of(open_gradebook().grades()).get(question, [])


def _price(group: Group) -> Judgement:
    """Work that stands alone has only its own override."""
    if group.key:
        return open_gradebook().price(group.question, group.key)
    return group.members[0].override_of(group.question)


def _state(group: Group) -> list[object]:
    return [(each.student.work, each.override_of(group.question).basis) for each in group.members]


def _standing(group: Group) -> list[Entry]:
    judgements = [_price(group), *(each.override_of(group.question) for each in group.members)]
    return [entry for each in judgements for entry in each.standing]


def _by_code(group: Group) -> list[tuple[list[Excerpt], list[Grade]]]:
    """Members who wrote the very same lines are shown together."""
    found: dict[str, tuple[list[Excerpt], list[Grade]]] = {}
    for grade in group.members:
        excerpts = read_work(open_gradebook().out / grade.student.work).excerpts(group.question)
        found.setdefault(str([each.lines for each in excerpts]), (excerpts, []))[1].append(grade)
    return list(found.values())


@groups.get("")
def of_question(question: str) -> str:
    found, start = _groups(question), max(0, request.args.get("start", 0, type=int))
    cards = [
        (group, _price(group), _by_code(group), _state(group), _standing(group))
        for group in found[start : start + GROUPS_PER_PAGE]
    ]
    paging = start, GROUPS_PER_PAGE, len(found)
    return render_template("groups.html", question=question, cards=cards, paging=paging)


@groups.post("")
def price(question: str) -> Response:
    named = (each for each in _groups(question) if each.name == request.form.get("group"))
    group = next(named, None) or refuse("This group is gone. Reload the page.", 409)
    forms.as_shown(_state(group))
    most = open_gradebook().config.questions[question]
    score, comment = forms.needed_points(most), forms.given_text()
    if not (chosen := {*request.form.getlist("member")} & {e.student.work for e in group.members}):
        refuse("Tick at least one name.")
    forms.refuse_to_overwrite(_standing(group))
    said = f"Gave {points(score, 4)} of {points(most)} for {question}"
    decisions = list(_decisions(group, chosen, score, comment))
    return forms.save(decisions, f"{said} to {counted(len(chosen), 'submission')}.")


def _decisions(group: Group, chosen: set[str], score: float, comment: str) -> Iterator[Decision]:
    """A member who is not chosen keeps their own override, or else the score of the checks."""
    for grade in group.members:
        own = grade.override_of(group.question).entry
        if grade.student.work in chosen:
            yield at_price(grade, group.question, score, comment)
        elif not own or own.group == group.key:
            yield at_price(grade, group.question, None)
    if group.key:
        yield Decision(
            kind="price",
            subject=group.key,
            question=group.question,
            points=score,
            text=comment,
            basis=_price(group).basis,
            replaces=_price(group).replaces,
        )
