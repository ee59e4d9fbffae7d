"""What the routes share. A form is answered in JSON, so that a refusal leaves what was typed."""

import math
from collections.abc import Callable
from typing import Any, NoReturn

import msgspec
from flask import abort, g, jsonify, request
from werkzeug.wrappers import Response

from ..course.gradebook import Gradebook
from ..course.grades import Grade, by_submission
from ..course.judgements import worth
from ..course.marks import Decision, Entry
from ..files import fingerprint
from ..text import listed, points


def open_gradebook() -> Gradebook:
    gradebook: Gradebook = g.desk.gradebook
    return gradebook


def grade_of(work: str) -> Grade:
    members = open_gradebook().members.get(work) or abort(404, f"{work} is not in this class.")
    return by_submission(list(map(open_gradebook().grade, members)))[0]


def digest(value: object) -> str:
    return fingerprint({"": msgspec.json.encode(value)})


def refuse(problem: str, status: int = 400, **fields: str) -> NoReturn:
    response = jsonify(problem=f"Not saved. {problem}", **fields)
    response.status_code = status
    abort(response)


def as_shown(state: object) -> None:
    """A form sends back a digest of what its page showed, and decides nothing on anything else."""
    if request.form.get("seen") != digest(state):
        refuse("The work or its score has changed. Reload the page: your typing is kept.", 409)


def unseen(standing: list[Entry]) -> list[Entry]:
    seen = set(request.form.get("replaces", "").split())
    return [entry for entry in standing if entry.id not in seen]


def refuse_to_overwrite(standing: list[Entry]) -> None:
    """What was saved since the page was loaded is replaced only after it has been shown."""
    if newer := unseen(standing):
        told = listed(dict.fromkeys(f"{entry.who}: {in_words(entry)}" for entry in newer[:5]))
        seen = " ".join([request.form.get("replaces", ""), *(entry.id for entry in newer)])
        problem = (
            f"This was decided since your page was loaded ({told}). Save again to replace that."
        )
        refuse(problem, 409, replaces=seen)


def points_of(decision: Decision) -> str:
    return points(max(worth(open_gradebook().marks, decision), key=lambda each: each or 0), 4)


def in_words(entry: Entry) -> str:
    if entry.is_withdrawn:
        return "left out of the group's price" if entry.group else "withdrawn"
    marks = open_gradebook().marks
    moment = entry.moment and entry.moment.isoformat(" ", "minutes")
    items = (each.text for id in entry.items for each in marks.standing("item", id, entry.question))
    words = [f"“{text}”" for text in (*items, entry.text) if text]
    return " ".join([points_of(entry) or moment or "given", *words])


def given_text() -> str:
    return request.form.get("text", "").strip()


def given_points(most: float) -> float | None:
    """Nothing, or a number in range."""
    if not (text := request.form.get("points", "").strip()):
        return None
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value <= most:
        refuse(f"Points must be a number from 0 to {points(most)}, and “{text[:20]}” is not.")
    return value


def needed_points(most: float) -> float:
    given = given_points(most)
    return refuse(f"Give points, from 0 to {points(most)}.") if given is None else given


def save(decisions: list[Decision], said: str | Callable[[], str], **fields: Any) -> Response:
    """`said` tells what it did. The page goes on to the address `next`, or else loads again."""
    entries = g.desk.record(decisions)
    g.desk.saves[entries[0].id] = entries
    g.desk.refresh()
    return jsonify(said=said if isinstance(said, str) else said(), save=entries[0].id, **fields)
