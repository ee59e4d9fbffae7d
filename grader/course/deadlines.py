"""Each student's due time and, where it is known, the time that they handed in."""

import re
from collections import Counter
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec.structs import replace

from ..errors import StaffError
from ..kit.config import Late
from ..tables import Row, Table, read_table
from .book import Book, Extension, Student
from .dates import day_order, read_date
from .platforms import rows_by_student
from .roster import IDENTIFYING, Directory, Person, person_in

_DUE = """
    due duedate newdue newduedate deadline newdeadline until extendedto extendeduntil extension
    extensionuntil extendeddue extendedduedate extendeddeadline dueat duetime
""".split()
_DAYS, _HOURS = "days extradays extensiondays daysextended".split(), ["hours", "extrahours"]
_SUBMITTED = "submitted submittedat submittedon submissiontime handedin".split()
_CHANGES = [*_DUE, *_DAYS, *_HOURS, *_SUBMITTED]
_REMARKS = "reason note notes comment comments section group approvedby timestamp".split()
ABSENT = "The worksheet shows work that is not here"
_LONGEST_EXTENSION = timedelta(days=366)


def zone_of(policy: Late | None) -> tzinfo | None:
    if policy is None or policy.time_zone is None:
        return policy.due.tzinfo if policy and policy.due else None
    try:
        return ZoneInfo(policy.time_zone)
    except (ZoneInfoNotFoundError, ValueError):
        message = f"time_zone {policy.time_zone!r} is not a zone such as Europe/Paris."
        raise StaffError(message) from None


def apply_deadlines(book: Book, students: dict[Person, Student]) -> None:
    policy, given = book.config.late, dict[str, list[datetime]]()
    for student in students.values():
        student.due = policy.due if policy else None
    if book.worksheet:
        _note_absent_work(book, book.worksheet)
    if (book.worksheet or book.extensions) and (zone := zone_of(policy)):
        if book.worksheet:
            _read_worksheet(book, book.worksheet, zone)
        everyone = Directory(list(students))
        for extension in book.extensions:
            if len(found := everyone.like(extension.person)) == 1:
                student = students[found[0]]
                given.setdefault(student.work, []).extend(_extend(book, student, extension, zone))
    # A group has its latest member's due time, and one time of handing in.
    groups: dict[str, list[Student]] = {}
    for student in students.values():
        groups.setdefault(student.work, []).append(student)
    for work, members in groups.items():
        due = max(filter(None, (member.due for member in members)), default=None)
        submitted = max(
            filter(None, given.get(work) or (each.submitted for each in members)), default=None
        )
        for member in members:
            member.due, member.submitted = due, submitted


def _note_absent_work(book: Book, table: Table) -> None:
    rows = rows_by_student(book, table)
    for student in (each for each in book.students if each.key in rows and not each.submission):
        row = rows[student.key]
        modified = table.value(row, "lastmodifiedsubmission").strip("-")
        if modified and not table.value(row, "status").lower().startswith("no submission"):
            student.doubts[ABSENT] = "Moodle has work of theirs. Grade a new download."


def _read_worksheet(book: Book, table: Table, zone: tzinfo) -> None:
    """Moodle's worksheet has the times that its zip lacks."""
    rows, order = rows_by_student(book, table), book.is_worksheet_day_first
    usual = Counter(table.value(row, "duedate") for row in table.rows).most_common(1)
    for student in (each for each in book.students if each.submission and each.key in rows):
        row, said = rows[student.key], book.uploads[student.work].worksheet
        try:
            if own := table.value(row, "duedate").strip("-"):
                # A due time unlike the others' is an override, even if it is an earlier one.
                due, is_override = (
                    read_date(own, zone, order),
                    own != usual[0][0] and usual[0][1] > 1,
                )
                student.due = due if is_override or not student.due else max(due, student.due)
            status = table.value(row, "status")
            if granted := re.search(r"(?i)extension granted until:?(.+?)(?: - |$)", status):
                until = read_date(granted[1], zone, order)
                student.due = max(until, student.due or until)
            if said and said.modified and not student.submitted:
                student.submitted = read_date(said.modified, zone)
            elif not student.submitted:
                student.unclear_time = "The worksheet is older than this work. Give a new one."
        except ValueError as doubt:
            student.unclear_time = f"Row {row.number} of the worksheet: {doubt}"


def _extend(book: Book, student: Student, extension: Extension, zone: tzinfo) -> list[datetime]:
    """Moves the due time, and gives any time of handing in that the row has for the work."""
    usual = book.config.late.due if book.config.late else None
    if until := _new_due(extension, usual, zone):
        student.due = max(until, student.due or until)
    if extension.submitted and student.submission:
        version = book.uploads[student.submission].fingerprint
        extension.submitted_work = extension.submitted_work or version
        if extension.submitted_work == version:
            return [read_date(extension.submitted, zone)]
        student.unclear_time = "The time in the extensions file was given for earlier work."
    return []


def _new_due(extension: Extension, usual: datetime | None, zone: tzinfo) -> datetime | None:
    if extension.until:
        return read_date(extension.until, zone)
    return (
        usual and usual.astimezone(zone) + timedelta(hours=extension.hours)
        if extension.hours
        else None
    )


def read_extensions(path: Path, book: Book, people: list[Person]) -> list[Extension]:
    """The book's extensions, with this file's on top. An empty cell changes nothing."""
    policy, zone = book.config.late, zone_of(book.config.late)
    if not (policy and policy.due and zone):
        raise StaffError("Extensions need a [late] section with a due time in assignment.toml.")
    table = read_table(path, [*IDENTIFYING, *_CHANGES], "a student's ID and a column due or days")
    _refuse_unread_columns(table)
    order = day_order(cell for row in table.rows for cell in table.values(row, _DUE + _SUBMITTED))
    everyone, seen = Directory([*people, *book.dropped]), dict[Person, Row]()
    earlier = {
        found[0] if len(found := everyone.like(each.person)) == 1 else each.person: each
        for each in book.extensions
    }
    for row in table.rows:
        named = person_in(table, row)
        if len(found := everyone.like(named)) != 1:
            problem = "could be several students; use an id" if found else "is not in this class"
            raise table.error(row, f"{str(named)!r} {problem}.")
        if (twin := seen.setdefault(person := found[0], row)).cells != row.cells:
            raise table.error(row, f"{named} is also on row {twin.number}.")
        try:
            old = earlier.get(person, Extension(person=person))
            earlier[person] = _updated(old, table, row, order, policy.due, zone)
        except ValueError as problem:
            raise table.error(row, str(problem)) from None
    return list(earlier.values())


def _refuse_unread_columns(table: Table) -> None:
    for index, key in enumerate(table.keys):
        has_numbers = any(re.search(r"\d", row.cells[index]) for row in table.rows)
        if has_numbers and key not in (*IDENTIFYING, *_CHANGES, *_REMARKS):
            raise StaffError(
                f"{table.name}: the column {table.header[index].strip()!r} is not one that Precept "
                "reads. Call it due, days, hours or submitted or, to have it ignored, notes."
            )
    if not table.columns(_CHANGES) or not table.columns(IDENTIFYING):
        raise StaffError(
            f"{table.name} needs a column such as ID or Email, and due, days or submitted."
        )
    for titles in (_DUE, _DAYS, _HOURS, _SUBMITTED):
        if len(columns := table.columns(titles)) > 1:
            first, second = (table.header[index].strip() for index in columns[:2])
            raise StaffError(f"{table.name}: {first!r} and {second!r} mean the same. Keep one.")


def _updated(
    old: Extension, table: Table, row: Row, order: bool | None, usual: datetime, zone: tzinfo
) -> Extension:
    until, days, hours, submitted = (
        table.value(row, *each) for each in (_DUE, _DAYS, _HOURS, _SUBMITTED)
    )
    if not (until or days or hours or submitted):
        raise ValueError("it gives no new due time.")
    if until and (days or hours):
        raise ValueError("it gives both a due time and a number of days or hours. Keep one.")
    new = replace(old)
    if until or days or hours:
        new.until = until and read_date(until, None, order).isoformat()
        new.hours = 24 * _amount(days) + _amount(hours)
        if not usual <= (due := _new_due(new, usual, zone) or usual) <= usual + _LONGEST_EXTENSION:
            raise ValueError(
                f"{due:%d %B %Y, %H:%M} is before the usual due time, or over a year after."
            )
    if submitted and (moment := read_date(submitted, None, order).isoformat()) != old.submitted:
        new.submitted, new.submitted_work = moment, None
    return new


def _amount(text: str) -> float:
    if text and not re.fullmatch(r"\+?\d{1,3}([.,]\d{1,2})?", text):
        raise ValueError(f"{text!r} is not a number of days or hours.")
    return float(text.replace(",", ".") or 0)
