"""Gradescope's results.json."""

from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from ...course.late import Lateness, lateness
from ...errors import StaffError
from ...grade.record import Result, as_json
from ...kit.config import Config
from ...text import counted, points
from ..view import View, student_view

LONGEST_OUTPUT = 50_000


class _Dates(msgspec.Struct):
    due_date: datetime | None = None


class _User(msgspec.Struct):
    assignment: _Dates | None = None


class _Metadata(msgspec.Struct):
    created_at: datetime | None = None
    assignment: _Dates | None = None
    users: list[_User] | None = None


def read_lateness(path: Path, config: Config) -> Lateness | None:
    """By the submission's own time and its authors' own due date, never by the clock."""
    try:
        metadata = msgspec.json.decode(path.read_bytes(), type=_Metadata)
    except msgspec.DecodeError as error:
        raise StaffError(f"{path} is not Gradescope's metadata ({error}).") from None
    general = (metadata.assignment or _Dates()).due_date or (
        config.late.due if config.late else None
    )
    own = [
        (user.assignment or _Dates()).due_date or general for user in metadata.users or [_User()]
    ]
    due = max(filter(None, own), default=None)  # A group has its latest member's.
    return lateness(config.late, metadata.created_at, due) if due and metadata.created_at else None


def results(result: Result, config: Config, late: Lateness | None = None) -> bytes | None:
    """None after a fault of the grader: the format demands a score, and any would be wrong."""
    early, final = (student_view(result, published=each) for each in (False, True))
    if early.state == "fault":
        return None
    tests = [*_tests(early, "visible"), *_tests(final, "after_published")]
    lines, score = [early.text], final.score or 0.0
    if late and late.days and final.entries:
        lines.append(f"{counted(late.days, 'day')} late: {points(100 * late.share)}% comes off.")
        if late.share and not final.is_held:
            penalty = late.penalty(score)
            tests.append(
                {
                    "name": "Lateness",
                    "score": -penalty,
                    "max_score": 0,
                    "visibility": "after_published",
                }
            )
            score = round(score - penalty, 4)
    measure = config.leaderboard.measure if config.leaderboard else ""
    board = (
        [{"name": f"Development {measure}", "value": early.measures[measure]}]
        if measure in early.measures
        else []
    )
    if final.is_held:
        notice: dict[str, Any] = {"name": "Not final", "status": "failed", "output": final.message}
        notice |= {"score": 0, "max_score": 0}  # Some entry must have one, even if all are held.
        tests.insert(len(early.entries), notice | {"visibility": "after_published"})
        return _document("\n".join(lines), tests=tests, leaderboard=board)
    return _document("\n".join(lines), score=score, tests=tests, leaderboard=board)


def _document(output: str, **fields: Any) -> bytes:
    # Text throughout: Gradescope's default for the top level would read a student's text as HTML.
    formats = dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text")
    return as_json(
        {"output": output[:LONGEST_OUTPUT], **formats, "stdout_visibility": "hidden", **fields}
    )


def _tests(view: View, visibility: str) -> list[dict[str, Any]]:
    is_final = view.state == "final"
    return [
        {
            "name": entry.name if is_final else f"{entry.name} (public checks)",
            "status": "passed" if entry.passed else "failed",
            "output": entry.text[:LONGEST_OUTPUT],
            "visibility": visibility,
            **({"max_score": entry.max_score} if is_final else {}),
            **({"score": entry.score} if is_final and not entry.is_held else {}),
        }
        for entry in view.entries
    ]
