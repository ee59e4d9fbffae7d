"""PrairieLearn's results.json."""

from ...grade.record import as_json
from ..view import View

# The file may take 1 MB in all, and an escaped character up to six bytes.
_CHARACTERS = 150_000


def results(view: View) -> bytes:
    if view.score is None:  # This costs the student no attempt.
        return as_json({"gradable": False, "format_errors": [view.message]})
    each = _CHARACTERS // (len(view.entries) + 1)
    tests = [
        {
            "name": entry.name,
            "points": entry.score,
            "max_points": entry.max_score + entry.bonus,
            "output": entry.text[:each],
        }
        for entry in view.entries
    ]
    score = min(view.score / view.max_score, 1.0) if view.max_score else 1.0
    return as_json({"gradable": True, "score": score, "message": view.text[:each], "tests": tests})
