"""The class's list and each student's page, where scores are overridden and holds are settled."""

from collections import defaultdict

from flask import Blueprint, g, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from ..course import basis
from ..course.dates import read_date
from ..course.deadlines import zone_of
from ..course.grades import Grade
from ..course.marks import TOTAL
from ..grade.record import read_result
from ..grade.work import Work, read_work
from ..report.pages import by_submission, needing_a_human
from ..report.sheets import notices
from ..report.view import student_view
from .forms import digest, given_points, members_of, open_gradebook, record, refuse

ROWS_PER_PAGE = 200
students = Blueprint("students", __name__)


@students.get("/")
def overview() -> str:
    gradebook, wanted = open_gradebook(), request.args.get("find", "").casefold()
    grades = gradebook.grades()
    works = [grade for grade in by_submission(grades) if grade.student.submission]
    progress = [
        sum(grade.written[index].holds for grade in works)
        for index in range(len(gradebook.config.written))
    ]
    concerns, cause = needing_a_human(grades), request.args.get("cause", "")
    chosen = grades if not cause else concerns[cause].grades if cause in concerns else []
    found = [
        each
        for each in chosen
        if wanted in f"{each.student.name} {each.student.id} {each.student.email}".casefold()
    ]
    start = max(0, request.args.get("start", 0, type=int))
    return render_template(
        "overview.html",
        works=len(works),
        progress=progress,
        concerns=concerns,
        notices=list(notices(gradebook.book)),
        for_all=_common_settlements(by_submission(found), cause),
        found=len(found),
        rows=found[start : start + ROWS_PER_PAGE],
        start=start,
        step=ROWS_PER_PAGE,
    )


def _common_settlements(grades: list[Grade], cause: str) -> dict[str, list[str]]:
    choices = defaultdict(list)
    for hold in (h for grade in grades for h in grade.holds if h.cause == cause and h.is_alike):
        for label, decision in hold.settlements.items():
            choices[label].append(digest(decision))
    return choices


@students.post("/settle")
def settle() -> Response:
    """A decision is named by its digest, which covers its basis."""
    holds = (hold for grade in open_gradebook().grades() for hold in grade.holds)
    offered = {digest(each): each for hold in holds for each in hold.settlements.values()}
    choices = request.form["choices"].split()
    if not choices or {*choices} - offered.keys():
        refuse("This has changed since the page was loaded. Load it again.", 409)
    g.desk.record(decisions := [offered[choice] for choice in choices])
    if request.form.get("for_all"):
        return redirect(url_for(".overview"))
    return redirect(url_for(".student", work=decisions[0].subject))


def _as_seen(work: str) -> Grade:
    grade = open_gradebook().grade(members_of(work)[0])
    if grade.summary.status == "pending":
        refuse(f"{grade.summary.message} Grade it first.", 409)
    if request.form.get("seen", _state(grade)) != _state(grade):
        refuse("The work or its score has changed since the page was loaded. Load it again.", 409)
    return grade


def _state(grade: Grade) -> str:
    return digest([grade.work_version, grade.summary.scores, grade.config.questions])


def _limits() -> dict[str, float]:
    config = open_gradebook().config
    return {**config.questions, TOTAL: config.total_points + config.bonus_of(*config.questions)}


@students.post("/students/<work>")
def override(work: str) -> Response:
    grade, question = _as_seen(work), request.form.get("question", "")
    if question not in _limits() or not request.form.get("text", "").strip():
        refuse("An override needs a question and a reason.")
    given, is_total = given_points(_limits()[question]), question == TOTAL
    record(
        kind="override",
        subject=work,
        question=question,
        points=given,
        is_withdrawn=given is None,
        basis=grade.total_basis
        if is_total
        else basis.of_override(grade.config, question, grade.summary),
    )
    return redirect(url_for(".student", work=work))


@students.post("/students/<work>/lateness")
def lateness(work: str) -> Response:
    grade, question = _as_seen(work), request.form.get("question", "")
    if question not in grade.times:
        refuse("That is not a time.")
    moment, is_withdrawn = None, "withdraw" in request.form
    if question != "waiver" and not is_withdrawn:
        try:
            moment = read_date(request.form.get("moment", ""), zone_of(grade.config.late))
        except ValueError as problem:
            refuse(str(problem))
        if moment and moment.tzinfo is None:
            refuse("Give the time with its zone, as in 2027-02-01 23:59 +01:00.")
    record(
        kind="lateness",
        subject=work,
        question=question,
        moment=moment,
        people=[id for each in members_of(work) for id in each.identifiers] * (question == "due"),
        is_withdrawn=is_withdrawn,
        basis=grade.times[question].basis,
    )
    return redirect(url_for(".student", work=work))


@students.get("/students/<work>")
def student(work: str) -> str:
    gradebook, members = open_gradebook(), members_of(work)
    # Of a group, a member who is excused has no score to show.
    grade = min(map(gradebook.grade, members), key=lambda each: each.is_excused)
    has_result = grade.summary.status not in ("missing", "pending")
    view = student_view(read_result(gradebook.out / work), published=True) if has_result else None
    numbers = {key: number for number, key in enumerate(gradebook.book.written_keys, 1)}
    return render_template(
        "student.html",
        grade=grade,
        seen=_state(grade),
        members=members,
        notes=view.notes if view else [],
        lost=[entry for entry in (view.entries if view else []) if not entry.passed],
        code=(read_work(gradebook.out / work) if has_result else Work()).code,
        limits=_limits(),
        standing={name: gradebook.marks.standing("override", work, name) for name in _limits()},
        log=[entry for entry in gradebook.marks.log if entry.subject == work],
        numbers=numbers,
    )
