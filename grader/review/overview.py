"""The pages about the whole class: what is left to do, who is in it, and the standing overrides."""

import unicodedata
from collections import defaultdict

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response

from ..course.grades import Grade, by_submission
from ..course.groups import groups_of
from ..report.pages import needing_a_human
from ..report.sheets import notices
from ..tables import squashed
from ..text import counted
from .answers import marking_queue
from .forms import digest, open_gradebook, refuse, save
from .students import standing_decisions

ROWS_PER_PAGE = 200
_WITHOUT_STROKES = str.maketrans("\xf8\u0142\u0111\u0131\xf0\u0127", "oldidh")
overview = Blueprint("overview", __name__)


def _plain(text: str) -> str:
    """As it is typed on any keyboard: without accents, case or punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return squashed("".join(letters)).translate(_WITHOUT_STROKES)


def _matching(grades: list[Grade], query: str) -> list[Grade]:
    if not (words := list(filter(None, map(_plain, query.split())))):
        return grades
    names = (_plain(f"{e.student.name}{e.student.id}{e.student.email}") for e in grades)
    return [e for e, name in zip(grades, names, strict=True) if all(w in name for w in words)]


def _page_of(rows: list[object] | list[Grade]) -> dict[str, object]:
    start = max(0, request.args.get("start", 0, type=int))
    return {
        "rows": rows[start : start + ROWS_PER_PAGE],
        "paging": (start, ROWS_PER_PAGE, len(rows)),
    }


@overview.get("/")
def whole_class() -> str:
    gradebook, queue = open_gradebook(), marking_queue()
    grades, cause = gradebook.grades(), request.args.get("cause", "")
    concerns = needing_a_human(grades)
    chosen = grades if not cause else concerns[cause].grades if cause in concerns else []
    found = _matching(chosen, request.args.get("find", ""))
    return render_template(
        "overview.html",
        works=len(queue),
        progress=[
            sum(grade.written[index].holds for grade in queue)
            for index in range(len(gradebook.config.written))
        ],
        groups=groups_of(grades),
        concerns=concerns,
        notices=list(notices(gradebook.book)),
        for_all=_common_settlements(by_submission(found), cause),
        **_page_of(found),
    )


def _common_settlements(grades: list[Grade], cause: str) -> dict[str, list[str]]:
    choices = defaultdict(list)
    for hold in (h for grade in grades for h in grade.holds if h.cause == cause and h.is_alike):
        for label, decision in hold.settlements.items():
            choices[label].append(digest(decision))
    return choices


@overview.post("/settle")
def settle() -> Response:
    """A decision is named by its digest, which covers its basis."""
    grades, choices = open_gradebook().grades(), request.form.get("choices", "").split()
    offered = {
        digest(decision): (label, grade, decision)
        for grade in grades
        for hold in grade.holds
        for label, decision in hold.settlements.items()
    }
    if not choices or {*choices} - offered.keys():
        refuse("This has changed since the page was loaded. Reload it.", 409)
    label, grade, _ = offered[choices[0]]
    whom = counted(len(choices), "submission") if choices[1:] else grade.student.name
    return save([offered[choice][2] for choice in choices], f"“{label}”, for {whom}.")


@overview.get("/overrides")
def overrides() -> str:
    grades = by_submission(open_gradebook().grades())
    rows: list[object] = [
        (grade, *each) for grade in grades for each in standing_decisions(grade).items()
    ]
    return render_template("overrides.html", **_page_of(rows))
