"""The review page's routes."""

import math
import uuid
from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from ..course.book import Student
from ..course.grades import Gradebook, basis
from ..course.marks import TOTAL, Entry
from ..grade.record import read_result
from ..grade.work import Work, read_work
from ..report.pages import by_submission, needing_a_human
from ..report.view import student_view
from ..text import points

ROWS_PER_PAGE = 200
views = Blueprint("review", __name__)


def _gradebook() -> Gradebook:
    gradebook: Gradebook = g.desk.gradebook
    return gradebook


def _members(work: str) -> list[Student]:
    members: list[Student] = g.desk.members.get(work) or abort(404)
    return members


def _full_marks(number: int) -> float:
    written = _gradebook().config.written
    return written[number - 1].points if 1 <= number <= len(written) else abort(404)


def _points(most: float) -> float | None:
    """From the form: nothing, or a number in range."""
    if not (text := request.form.get("points", "").strip()):
        return None
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value <= most:
        abort(400, f"Points must be a number from 0 to {points(most)}. Go back: nothing was saved.")
    return value


def _record(**fields: Any) -> None:
    """It replaces what the page showed. What someone else entered meanwhile becomes a conflict."""
    text, seen = request.form.get("text", "").strip(), request.form.getlist("replaces")
    g.desk.record(Entry(text=text, who=g.desk.who, replaces=seen, **fields))


@views.get("/")
def overview() -> str:
    grades, wanted = _gradebook().grades(), request.args.get("find", "").casefold()
    works = [grade for grade in by_submission(grades) if grade.student.submission]
    progress = [
        sum(not grade.written[index].needs_a_look for grade in works)
        for index in range(len(_gradebook().config.written))
    ]
    causes, cause = needing_a_human(grades), request.args.get("cause")
    chosen = (
        list({id(each): each for each, _ in causes.get(cause, [])}.values()) if cause else grades
    )
    found = [
        e
        for e in chosen
        if wanted in f"{e.student.name} {e.student.id} {e.student.email}".casefold()
    ]
    start = max(0, request.args.get("start", 0, type=int))
    return render_template(
        "overview.html",
        works=len(works),
        progress=progress,
        causes=causes,
        found=len(found),
        rows=found[start : start + ROWS_PER_PAGE],
        start=start,
        step=ROWS_PER_PAGE,
    )


def _queue() -> list[str]:
    return [work for work, members in g.desk.members.items() if members[0].submission]


@views.get("/answers/<int:number>")
def next_answer(number: int) -> Response:
    """The next one that is unmarked, in conflict, or changed since it was marked."""
    _full_marks(number)
    gradebook, queue, after = _gradebook(), _queue(), request.args.get("after")
    start = queue.index(after) + 1 if after in queue else 0
    for work in queue[start:] + queue[:start]:
        if gradebook.mark(work, number, gradebook.summaries[work]).needs_a_look:
            return redirect(url_for(".answer", number=number, work=work))
    return redirect(url_for(".overview"))


@views.route("/answers/<int:number>/<work>", methods=["GET", "POST"])
def answer(number: int, work: str) -> str | Response:
    gradebook, question, full = _gradebook(), str(number), _full_marks(number)
    summary, marks = gradebook.summary_of(_members(work)[0]), gradebook.marks
    if request.method == "POST":
        items = [item for item in marks.rubric(question) if item in request.form.getlist("item")]
        given = _points(full)
        if given is None and not items:
            abort(400, "Give points, or tick a rubric item. Go back: nothing was saved.")
        _record(
            kind="mark",
            subject=work,
            question=question,
            points=given,
            items=items,
            basis=request.form["basis"],
        )
        return redirect(url_for(".next_answer", number=number, after=work))
    queue = _queue()
    position = queue.index(work) if work in queue else abort(404)
    return render_template(
        "answer.html",
        number=number,
        work=work,
        full=full,
        text=read_work(gradebook.out / work).answers.get(number),
        mark=gradebook.mark(work, number, summary),
        standing=[
            (entry, max(filter(None, gradebook.worth(entry)), default=0))
            for entry in marks.standing("mark", work, question)
        ],
        rubric=[marks.standing("item", item, question) for item in marks.rubric(question)],
        basis=basis("mark", question, summary),
        position=position,
        total=len(queue),
        neighbours=(queue[position - 1], queue[(position + 1) % len(queue)]),
    )


@views.post("/answers/<int:number>/<work>/rubric")
def rubric_item(number: int, work: str) -> Response:
    cost = _points(_full_marks(number))
    if cost is None or not request.form.get("text", "").strip():
        abort(400, "A rubric item needs words and points. Go back: nothing was saved.")
    item = request.form.get("subject") or uuid.uuid4().hex
    _record(kind="item", subject=item, question=str(number), points=cost)
    return redirect(url_for(".answer", number=number, work=work))


@views.route("/students/<work>", methods=["GET", "POST"])
def student(work: str) -> str | Response:
    gradebook, members = _gradebook(), _members(work)
    grade, limits = (
        gradebook.grade(members[0]),
        {**gradebook.config.questions, TOTAL: gradebook.config.total_points},
    )
    if request.method == "POST":
        question = request.form.get("question", "")
        if question not in limits or not request.form.get("text", "").strip():
            abort(400, "An override needs a question and a reason. Go back: nothing was saved.")
        rests_on = basis("override", question, grade.summary)
        _record(
            kind="override",
            subject=work,
            question=question,
            points=_points(limits[question]),
            basis=rests_on,
        )
        return redirect(url_for(".student", work=work))
    has_result = grade.summary.status not in ("missing", "pending")
    view = student_view(read_result(gradebook.out / work), published=True) if has_result else None
    entries = view.entries if view else []
    return render_template(
        "student.html",
        grade=grade,
        members=members,
        notes=view.notes if view else [],
        lost=[entry for entry in entries if not entry.passed],
        code=(read_work(gradebook.out / work) if has_result else Work()).code,
        limits=limits,
        standing={name: gradebook.marks.standing("override", work, name) for name in limits},
        log=[entry for entry in gradebook.marks.log if entry.subject == work],
    )
