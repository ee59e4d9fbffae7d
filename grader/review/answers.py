"""The pages on which written answers are marked."""

import uuid

from flask import Blueprint, abort, redirect, render_template, request, url_for
from msgspec.structs import replace
from werkzeug.wrappers import Response

from ..course.basis import documents_in
from ..course.grades import Grade, by_submission
from ..course.judgements import worth
from ..course.marks import Decision
from ..grade.work import lacks_plot, read_work
from ..report.answers.pages import answers_as_html
from ..text import add_up, counted, points
from . import forms
from .forms import grade_of, open_gradebook, refuse

answers = Blueprint("answers", __name__, url_prefix="/answers/<int:number>")


def _question(number: int) -> tuple[str, float]:
    """Its identity, and its points."""
    book = open_gradebook().book
    if not 1 <= number <= len(book.written_keys):
        abort(404, f"There is no answer {number}.")
    return book.written_keys[number - 1], book.config.written[number - 1].points


def marking_queue() -> list[Grade]:
    return [each for each in by_submission(open_gradebook().grades()) if each.is_marked_by_question]


def _documents(grade: Grade) -> list[str]:
    return documents_in(open_gradebook().book.uploads.get(grade.student.work))


def _alike(grade: Grade, number: int, queue: list[Grade]) -> list[Grade]:
    """The unmarked answers that are surely the same as this one, and so can be marked unseen."""

    def is_all_shown(each: Grade) -> bool:
        return not (_documents(each) or (answer is None and each.summary.may_answer_elsewhere))

    answer = grade.summary.exact_answers.get(number)
    same = (each for each in queue if each.summary.exact_answers.get(number) == answer)
    unmarked = (each for each in same if each is not grade and not each.written[number - 1].entry)
    return list(filter(is_all_shown, unmarked)) if is_all_shown(grade) else []


@answers.get("")
def next_answer(number: int) -> Response:
    """The next one that is unmarked, in conflict, or changed since it was marked."""
    _question(number)
    queue, after = marking_queue(), request.args.get("after")
    start = next((i + 1 for i, each in enumerate(queue) if each.student.work == after), 0)
    for grade in queue[start:] + queue[:start]:
        if not grade.written[number - 1].holds:
            return redirect(url_for(".answer", number=number, work=grade.student.work, after=after))
    return redirect(url_for("overview.whole_class", after=after, number=number if after else None))


@answers.get("/<work>")
def answer(number: int, work: str) -> str:
    gradebook, grade, (question, full) = open_gradebook(), grade_of(work), _question(number)
    if grade.summary.status == "pending":
        abort(409, f"{grade.summary.message} Grade it before marking it.")
    queue, written = marking_queue(), read_work(gradebook.out / work)
    works = [each.student.work for each in queue] or [work]
    position = works.index(work) if work in works else None
    return render_template(
        "answer.html",
        number=number,
        work=work,
        grade=grade,
        full=full,
        html=answers_as_html(gradebook.out / work, written).get(number),
        lacks_plot=lacks_plot(gradebook.config.written[number - 1], written.answer(number)),
        documents=_documents(grade) + ([] if written.answer(number) else written.other_files),
        stray=written.stray,
        mark=grade.written[number - 1],
        rubric=gradebook.marks.rubric(question),
        alike=_alike(grade, number, queue),
        position=position,
        total=len(works),
        previous=request.args.get("after") or works[(position or 0) - 1],
        following=works[0 if position is None else (position + 1) % len(works)],
    )


@answers.post("/<work>")
def mark(number: int, work: str) -> Response:
    marks, grade, (_, full) = open_gradebook().marks, grade_of(work), _question(number)
    judged = grade.written[number - 1]
    forms.as_shown(judged.basis)
    decision = _mark_of(grade, number)
    # A colleague's mark of the same points stands beside this one, and both comments are kept.
    newer = forms.unseen(judged.standing)
    if any(worth(marks, each) != worth(marks, decision) for each in newer):
        forms.refuse_to_overwrite(judged.standing)
    decision = replace(decision, replaces=[e.id for e in judged.standing if e not in newer])
    chosen = set(request.form.get("alike", "").split("/"))
    others = _alike(grade, number, marking_queue()) if any(chosen) else []
    copies = [_mark_of(each, number) for each in others if each.student.work in chosen]
    said = f"Gave {forms.points_of(decision)} of {points(full)}"
    said += f" to {grade.student.name}" + f" and {counted(len(copies), 'other')}" * bool(copies)
    following = url_for(".next_answer", number=number, after=work)
    return forms.save([decision, *copies], f"{said}, for answer {number}.", next=following)


def _mark_of(grade: Grade, number: int) -> Decision:
    """Points typed beside ticked items are an adjustment, so that the mark follows the items."""
    (question, full), judged = _question(number), grade.written[number - 1]
    rubric, items = open_gradebook().marks.rubric(question), request.form.getlist("item")
    if {*items} - rubric.keys():
        refuse("A ticked rubric item has been deleted. Reload the page: your typing is kept.", 409)
    if (given := forms.given_points(full)) is None and not items:
        refuse("Give points, or tick a rubric item.")
    costs = [rubric[item][-1].points or 0 for item in items]
    by_rubric = add_up([full, *(-cost for cost in costs)])
    return Decision(
        kind="mark",
        subject=grade.student.work,
        question=question,
        points=None if items else given,
        items=items,
        adjustment=0.0
        if not items or given in (None, max(0, by_rubric))
        else add_up([given or 0, -by_rubric]),
        text=forms.given_text(),
        basis=judged.basis,
        replaces=judged.replaces,
    )


@answers.post("/rubric/item")
def rubric_item(number: int) -> Response:
    (question, full), item = _question(number), request.form.get("subject") or uuid.uuid4().hex
    cost, text = forms.needed_points(full), forms.given_text() or refuse("An item needs words.")
    forms.refuse_to_overwrite(standing := open_gradebook().marks.standing("item", item, question))
    replaces = [each.id for each in standing]
    decision = Decision(
        kind="item", subject=item, question=question, points=cost, text=text, replaces=replaces
    )
    users = sum(item in [e.subject for e in g.written[number - 1].items] for g in marking_queue())
    said = f"{counted(users, 'mark')} changed with the item" if standing else "Added the item"
    return forms.save([decision], f"{said} “{text}”, which costs {points(cost)}.")
