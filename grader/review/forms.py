"""What the review page's routes share: the open record, and the fields of a form."""

import math
from typing import Any

import msgspec
from flask import abort, g, request

from ..course.book import Student
from ..course.grades import Gradebook
from ..course.marks import Decision
from ..files import fingerprint
from ..text import points


def open_gradebook() -> Gradebook:
    gradebook: Gradebook = g.desk.gradebook
    return gradebook


def members_of(work: str) -> list[Student]:
    return open_gradebook().members.get(work) or abort(404)


def digest(value: object) -> str:
    """A form sends it back, so that nothing is decided on a state that its page did not show."""
    return fingerprint({"": msgspec.json.encode(value)})


def refuse(problem: str, status: int = 400) -> Any:
    abort(status, f"{problem} Go back: nothing was saved.")


def given_points(most: float) -> float | None:
    """Nothing, or a number in range."""
    if not (text := request.form.get("points", "").strip()):
        return None
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value <= most:
        refuse(f"Points must be a number from 0 to {points(most)}.")
    return value


def record(**fields: Any) -> None:
    """It replaces what the page showed. What someone else entered meanwhile becomes a conflict."""
    text, seen = request.form.get("text", "").strip(), request.form.getlist("replaces")
    g.desk.record([Decision(text=text, replaces=seen, **fields)])
