"""Taking a decision back. Nothing is erased: the log gets an entry that replaces it."""

from flask import Blueprint, g, jsonify, request
from werkzeug.wrappers import Response

from ..course.marks import Decision, Entry
from ..text import counted
from .forms import in_words, open_gradebook, refuse, refuse_to_overwrite, save

reversals = Blueprint("reversals", __name__)
_NAMES = {
    "mark": "Cleared the mark",
    "item": "Deleted the rubric item",
    "price": "Withdrew the group's price",
}


@reversals.post("/withdraw")
def withdraw() -> Response:
    marks = open_gradebook().marks
    shown = marks.by_id.get(request.form.get("entry", "")) or refuse("There is no such decision.")
    refuse_to_overwrite(standing := marks.beside(shown))
    latest = standing[-1]
    decisions = [latest.withdrawal(replaces=[each.id for each in standing])]
    said = _NAMES.get(latest.kind, f"Withdrew the decision on {latest.question}")
    said += f" ({in_words(latest)})"
    if latest.kind == "price":
        given = (e for e in marks.in_groups() if e.question == latest.question)
        decisions += [e.withdrawal(group="") for e in given if e.group == latest.subject]
        said += f", from {counted(len(decisions) - 1, 'submission')}"
    return save(decisions, f"{said}.")


@reversals.post("/undo")
def undo() -> Response:
    marks, saved = open_gradebook().marks, g.desk.saves.get(request.form.get("save"))
    if not saved:
        refuse("That save can no longer be undone. Decide it again on its page.", 409)
    reversed_: list[tuple[Entry | None, Decision]] = []
    for entry in saved:
        present = marks.by_id[_latest_copy(entry.id)]
        if present not in marks.beside(present):
            refuse("It has been decided again since, so it is not undone.", 409)
        before = [marks.by_id[id] for id in entry.replaces if id in marks.by_id]
        reversed_ += [(each, each.again(replaces=[present.id])) for each in before]
        reversed_ += [(None, present.withdrawal(group=""))] * (not before)
    entries = g.desk.record([decision for _, decision in reversed_])
    for (original, _), copy in zip(reversed_, entries, strict=True):
        if original:
            g.desk.restored_as[original.id] = copy.id
    del g.desk.saves[saved[0].id]
    return jsonify({})


def _latest_copy(id: str) -> str:
    while id in g.desk.restored_as:
        id = g.desk.restored_as[id]
    return id
