"""The pages on which written answers are marked."""

import uuid

import msgspec
from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from ..course.judgements import worth
from ..course.marks import Basis
from ..grade.work import read_work
from .forms import given_points, members_of, open_gradebook, record, refuse

answers = Blueprint("answers", __name__, url_prefix="/answers/<int:number>")


def _question(number: int) -> tuple[str, float]:
    """Its identity, and its points."""
    book = open_gradebook().book
    if not 1 <= number <= len(book.written_keys):
        abort(404)
    return book.written_keys[number - 1], book.config.written[number - 1].points


def _queue() -> list[str]:
    return [work for work, members in open_gradebook().members.items() if members[0].submission]


@answers.get("")
def next_answer(number: int) -> Response:
    """The next one that is unmarked, in conflict, or changed since it was marked."""
    _question(number)
    queue, after = _queue(), request.args.get("after")
    start = queue.index(after) + 1 if after in queue else 0
    for work in queue[start:] + queue[:start]:
        grade = open_gradebook().grade(members_of(work)[0])
        if grade.summary.status != "pending" and not grade.written[number - 1].holds:
            return redirect(url_for(".answer", number=number, work=work))
    return redirect(url_for("students.overview"))


@answers.route("/<work>", methods=["GET", "POST"])
def answer(number: int, work: str) -> str | Response:
    gradebook, (question, full) = open_gradebook(), _question(number)
    grade, marks = gradebook.grade(members_of(work)[0]), gradebook.marks
    if grade.summary.status == "pending":
        refuse(f"{grade.summary.message} Grade it before marking it.", 409)
    if request.method == "POST":
        items = [item for item in marks.rubric(question) if item in request.form.getlist("item")]
        if (given := given_points(full)) is None and not items:
            refuse("Give points, or tick a rubric item.")
        try:
            seen = msgspec.json.decode(request.form["basis"], type=Basis)
        except msgspec.DecodeError:
            abort(400)
        record(kind="mark", subject=work, question=question, points=given, items=items, basis=seen)
        return redirect(url_for(".next_answer", number=number, after=work))
    queue, mark = _queue(), grade.written[number - 1]
    position = queue.index(work) if work in queue else abort(404)
    return render_template(
        "answer.html",
        number=number,
        work=work,
        full=full,
        text=read_work(gradebook.out / work).answers.get(number),
        mark=mark,
        standing=[(e, max(filter(None, worth(marks, e)), default=0)) for e in mark.standing],
        rubric=[marks.standing("item", item, question) for item in marks.rubric(question)],
        basis=msgspec.json.encode(mark.basis).decode(),
        position=position,
        total=len(queue),
        neighbours=(queue[position - 1], queue[(position + 1) % len(queue)]),
    )


@answers.post("/<work>/rubric")
def rubric_item(number: int, work: str) -> Response:
    question, full = _question(number)
    if (cost := given_points(full)) is None or not request.form.get("text", "").strip():
        refuse("A rubric item needs words and points.")
    item = request.form.get("subject") or uuid.uuid4().hex
    record(kind="item", subject=item, question=question, points=cost)
    return redirect(url_for(".answer", number=number, work=work))
