"""Each student's page, where scores are overridden and lateness is settled."""

import re
from datetime import datetime, timedelta

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response

from ..course.dates import read_date
from ..course.deadlines import zone_of
from ..course.grades import Grade
from ..course.holds import TIME_NAMES
from ..course.judgements import Judgement
from ..course.marks import TOTAL, Decision
from ..report.account import lateness_in_words
from ..report.feedback import feedback_of
from ..text import points
from . import forms
from .forms import grade_of, open_gradebook, refuse

students = Blueprint("students", __name__, url_prefix="/students/<work>")


def standing_decisions(grade: Grade) -> dict[str, Judgement]:
    """All but the marks, each under what it is about."""
    decided = {
        **grade.overrides,
        TOTAL: grade.total,
        **{TIME_NAMES[name]: each for name, each in grade.times.items()},
        **{cause: each for cause, (_, each) in grade.doubts.items()},
    }
    return {name: each for name, each in decided.items() if each.entry}


def _state(grade: Grade) -> list[object]:
    return [grade.work_version, grade.summary.scores, grade.config.questions]


def _as_shown(work: str) -> Grade:
    if (grade := grade_of(work)).summary.status == "pending":
        refuse(f"{grade.summary.message} Grade it first.", 409)
    forms.as_shown(_state(grade))
    return grade


def _limits() -> dict[str, float]:
    config = open_gradebook().config
    return {**config.questions, TOTAL: config.total_points + config.bonus_of(*config.questions)}


@students.get("")
def student(work: str) -> str:
    gradebook, grade = open_gradebook(), grade_of(work)
    judgements = grade.total, *grade.overrides.values(), *grade.times.values()
    return render_template(
        "student.html",
        **feedback_of(gradebook.out, grade, with_answers=False),
        members=gradebook.members[work],
        state=_state(grade),
        standing=[entry for each in judgements for entry in each.standing],
        decisions=standing_decisions(grade),
        lateness=lateness_in_words(grade),
        limits=_limits(),
        log=[entry for entry in gradebook.marks.log if entry.subject == work],
        numbers={key: number for number, key in enumerate(gradebook.book.written_keys, 1)},
    )


@students.post("")
def override(work: str) -> Response:
    grade, question = _as_shown(work), request.form.get("question", "")
    most = _limits().get(question)
    given = forms.needed_points(refuse("Choose a question.") if most is None else most)
    reason = forms.given_text() or refuse("Give a reason, which the student will see.")
    judged = grade.total if question == TOTAL else grade.override_of(question)
    forms.refuse_to_overwrite(judged.standing)
    decision = Decision(
        kind="override",
        subject=work,
        question=question,
        points=given,
        text=reason,
        basis=grade.total_basis if question == TOTAL else judged.basis,
        replaces=judged.replaces,
    )
    return forms.save([decision], f"Set {question} to {points(given, 4)} for {grade.student.name}.")


@students.post("/lateness")
def lateness(work: str) -> Response:
    grade, question = _as_shown(work), request.form.get("question", "")
    judged = grade.times.get(question) or refuse("That is not a time.")
    moment = None if question == "waiver" else _given_moment(grade, is_due=question == "due")
    forms.refuse_to_overwrite(judged.standing)
    people = [id for each in open_gradebook().members[work] for id in each.identifiers]
    decision = Decision(
        kind="lateness",
        subject=work,
        question=question,
        moment=moment,
        people=people if question == "due" else [],
        basis=judged.basis,
        replaces=judged.replaces,
    )

    def said() -> str:
        value = moment.isoformat(" ", "minutes") if moment else "given"
        outcome = lateness_in_words(grade_of(work))
        return f"{TIME_NAMES[question]} for {grade.student.name} is {value}. {outcome}."

    return forms.save([decision], said)


def _given_moment(grade: Grade, *, is_due: bool) -> datetime:
    text, due = request.form.get("moment", "").strip(), grade.student.due
    if (
        is_due
        and due
        and (days := re.fullmatch(r"\+?(\d{1,3}(?:[.,]\d+)?) *(d|days?)?", text, re.I))
    ):
        return due + timedelta(days=float(days[1].replace(",", ".")))
    try:
        moment = read_date(text, zone_of(grade.config.late))
    except ValueError as problem:
        refuse(str(problem))
    if moment.tzinfo is None:
        refuse("Give the time with its zone, as in 2027-02-01 23:59 +01:00.")
    if is_due and due and moment < due:
        refuse(f"That is before this work was due, at {due.isoformat(' ', 'minutes')}.")
    return moment
