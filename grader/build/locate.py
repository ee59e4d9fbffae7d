"""Finds the assignment that a command means."""

from pathlib import Path

from ..errors import StaffError
from ..files import ENGINE
from ..kit.config import FILE


def bundled_assignment() -> Path:
    """The NB and LR one: inside an installed package, or beside the engine in a checkout."""
    for folder in (ENGINE / "bundled/assignment", ENGINE.parent / "assignment"):
        if (folder / FILE).is_file():
            return folder
    raise StaffError("There is no assignment here. Name one with --assignment.")


def find_assignment(named: Path | None) -> Path:
    start = (named or Path()).resolve()
    for folder in (start, start / "assignment"):
        if (folder / FILE).is_file():
            return folder
    if named:
        raise StaffError(f"{named} is not an assignment: it has no {FILE}.")
    return bundled_assignment()
