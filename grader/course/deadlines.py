"""Each student's due time and, where it is known, the time that they handed in."""

import re
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ..errors import StaffError
from ..kit.config import Late
from ..tables import Row, Table, read_table
from .book import Student
from .dates import read_date
from .roster import IDENTIFYING, Directory, Person, person_in

_DUE = "due duedate newdue newduedate deadline newdeadline until extendedto extension".split()
_DAYS, _HOURS = ["days", "extradays", "extensiondays"], ["hours", "extrahours"]
_SUBMITTED = ["submitted", "submittedat"]
_LONGEST_EXTENSION = timedelta(days=366)


def apply_deadlines(
    students: dict[Person, Student],
    policy: Late | None,
    roster: Table | None,
    extensions: Path | None,
) -> None:
    due, zone = (policy.due, _zone(policy)) if policy else (None, None)
    for person, student in students.items():
        student.due = due
        if roster and person.row and student.submission:
            _read_worksheet(student, roster, person.row, zone)
    if extensions:
        if due is None or zone is None:
            raise StaffError("Extensions need a [late] section with a due time in assignment.toml.")
        _extend(students, extensions, due.astimezone(zone))
    # A group has its latest member's due time, and one time of handing in.
    groups: dict[str, list[Student]] = {}
    for student in students.values():
        groups.setdefault(student.work, []).append(student)
    for members in groups.values():
        latest = max(filter(None, (member.due for member in members)), default=None)
        submitted = max(filter(None, (member.submitted for member in members)), default=None)
        for member in members:
            member.due, member.submitted = latest, submitted


def _zone(policy: Late) -> tzinfo | None:
    if policy.time_zone is None:
        return policy.due.tzinfo if policy.due else None
    try:
        return ZoneInfo(policy.time_zone)
    except (ZoneInfoNotFoundError, ValueError):
        raise StaffError(
            f"time_zone {policy.time_zone!r} is not a zone such as Europe/Paris."
        ) from None


def _read_worksheet(student: Student, table: Table, row: Row, zone: tzinfo | None) -> None:
    """Moodle's worksheet has the times that its zip lacks."""
    if not table.columns(["lastmodifiedsubmission"]):
        return
    status, modified = table.value(row, "status"), table.value(row, "lastmodifiedsubmission")
    student.is_marked_late |= bool(re.search(r"\blate\b", status))
    if zone and student.due and not student.submitted and modified.strip("-"):
        try:
            if granted := re.search(r"(?i)extension granted until:?(.+?)(?: - |$)", status):
                student.due = max(student.due, read_date(granted[1], zone))
            student.submitted = read_date(modified, zone)
        except ValueError as doubt:
            student.unclear_time = f"Row {row.number} of the worksheet: {doubt}"


def _extend(students: dict[Person, Student], path: Path, due: datetime) -> None:
    changes = [*_DUE, *_DAYS, *_HOURS, *_SUBMITTED]
    table = read_table(path, [*IDENTIFYING, *changes], "a student's ID and a column due or days")
    if not table.columns(changes) or not table.columns(IDENTIFYING):
        raise StaffError(f"{path} needs a column such as ID or Email, and due, days or submitted.")
    everyone, seen = Directory(list(students)), dict[Person, Row]()
    for row in table.rows:
        named = person_in(table, row)
        found = everyone.like(named)
        if len(found) != 1:
            problem = "could be several students; use an id" if found else "is not in this class"
            raise table.error(row, f"{str(named)!r} {problem}.")
        if (twin := seen.setdefault(found[0], row)).cells != row.cells:
            raise table.error(row, f"{named} is also on row {twin.number}.")
        try:
            _extend_one(students[found[0]], table, row, due)
        except ValueError as problem:
            raise table.error(row, str(problem)) from None


def _extend_one(student: Student, table: Table, row: Row, due: datetime) -> None:
    assert due.tzinfo
    until, days, hours, submitted = (
        table.value(row, *each) for each in (_DUE, _DAYS, _HOURS, _SUBMITTED)
    )
    if not (until or days or hours or submitted):
        raise ValueError("it gives no new due time.")
    if until and (days or hours):
        raise ValueError("it gives both a due time and a number of days or hours. Keep one.")
    new = (
        read_date(until, due.tzinfo)
        if until
        else due + timedelta(_amount(days), hours=_amount(hours))
    )
    if not due <= new <= due + _LONGEST_EXTENSION:
        raise ValueError(
            f"{new:%d %B %Y, %H:%M} is before the usual due time, or over a year after."
        )
    student.due = new
    if submitted:
        student.submitted = read_date(submitted, due.tzinfo)


def _amount(text: str) -> float:
    if text and not re.fullmatch(r"\+?\d{1,3}([.,]\d{1,2})?", text):
        raise ValueError(f"{text!r} is not a number of days or hours.")
    return float(text.replace(",", ".") or 0)
