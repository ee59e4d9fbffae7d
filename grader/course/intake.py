"""Adds to a class's book. What is given again replaces its like, and nothing else is dropped."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from ..errors import StaffError
from ..files import fingerprint
from ..tables import Table
from ..text import listed
from .arrivals import Arrivals
from .book import Book, WorksheetRow
from .dates import day_order, read_date
from .deadlines import read_extensions
from .downloads import Handed
from .enrolment import enrol, people_of
from .platforms import rows_by_student
from .roster import (
    GROUPS,
    Directory,
    Person,
    is_gradebook,
    is_worksheet,
    merged_people,
    merged_table,
    people_in,
)


class Intake:
    """One run's changes to a book. It writes nothing, so a mistake in any of them costs nothing."""

    def __init__(self, book: Book) -> None:
        self.book = book
        book.runs += 1
        self.arrivals = Arrivals(book)
        self._worksheet: Table | None = None
        self._is_repeat = False

    def forget(self, parts: Iterable[str]) -> None:
        book = self.book
        if "roster" in parts:
            book.roster = book.gradebook = book.worksheet = None
            book.rosters_seen = {}
        book.extensions = [] if "extensions" in parts else book.extensions
        book.canvas_column = None if "canvas-column" in parts else book.canvas_column

    def add_roster(self, table: Table) -> None:
        book, place = self.book, str(Path(table.name).resolve())
        self._worksheet = table if is_worksheet(table) else None
        content = fingerprint({"": msgspec.json.encode([table.header, table.rows])})
        self._is_repeat = book.rosters_seen.get(place) == content
        if self._is_repeat:
            return  # Running the first command again must not undo a roster that came after it.
        book.rosters_seen[place] = content
        book.roster = merged_people(book.roster or [], table)
        if is_gradebook(table):
            book.gradebook = merged_table(book.gradebook, table)
        elif is_worksheet(table):
            book.worksheet = merged_table(book.worksheet, table)
            book.is_worksheet_day_first = _day_order(table)

    def add_groups(self, table: Table) -> None:
        """Canvas keeps groups in an export of their own."""
        if self.book.roster is None or not table.columns(GROUPS):
            raise StaffError(
                f"{table.name} needs a column such as Group, and goes with a --roster."
            )
        roster = Directory(self.book.roster)
        for member, row in people_in(table).items():
            found = roster.with_main_id(member.id) or roster.like(member)
            if len(found) != 1:
                raise table.error(row, f"{str(member)!r} is not one student on the roster.")
            found[0].group = member.group

    def add_download(self, source: Path, handed: dict[str, Handed]) -> None:
        _refuse_foreign_worksheet(self.book, handed.values())
        for name, each in handed.items():
            self.arrivals.from_download(source, name, each)

    def take_times(self) -> None:
        """From this run's worksheet alone: an earlier one cannot speak of later work."""
        book, table = self.book, self._worksheet
        if table is None:
            return
        enrol(book, with_times=False)
        rows, order = rows_by_student(book, table), _day_order(table)
        found: dict[str, WorksheetRow] = {}
        for student in (each for each in book.students if each.submission and each.key in rows):
            modified = table.value(rows[student.key], "lastmodifiedsubmission").strip("-")
            with suppress(ValueError):
                modified = modified and read_date(modified, None, order).isoformat()
            if student.work not in found or not found[student.work].modified:
                found[student.work] = WorksheetRow(
                    modified=modified, status=table.value(rows[student.key], "status")
                )
        for name, row in found.items():
            self.arrivals.from_worksheet(name, row, is_repeat=self._is_repeat)

    def add_extensions(self, path: Path) -> None:
        self.book.extensions = read_extensions(path, self.book, people_of(self.book))

    def drop(self, texts: list[str]) -> None:
        """Each names a student or, where that work is unmatched, a submission."""
        book = self.book
        for text in texts:
            enrol(book, with_times=False)
            if any(each.submission == text and each.problem for each in book.students):
                book.dropped_work.append(text)
            elif text not in book.dropped_work and not Directory(book.dropped).called(text):
                book.dropped.append(self._person(text, people_of(book)))

    def restore(self, texts: list[str]) -> None:
        book = self.book
        for text in texts:
            if text in book.dropped_work:
                book.dropped_work.remove(text)
            elif Directory(book.dropped).called(text) or not Directory(people_of(book)).called(
                text
            ):
                book.dropped.remove(self._person(text, book.dropped))

    def drop_extensions(self, texts: list[str]) -> None:
        book = self.book
        everyone = Directory(people := people_of(book))
        for person in (self._person(text, people) for text in texts):
            book.extensions = [e for e in book.extensions if everyone.like(e.person) != [person]]

    def _person(self, text: str, people: list[Person]) -> Person:
        found = Directory(people).called(text)
        if len(found) != 1:
            problem = (
                f"could be {listed(p.id or p.email for p in found)}" if found else "is nobody here"
            )
            raise StaffError(f"{text!r} {problem}. Name a student by their id, email or full name.")
        return found[0]


def _day_order(worksheet: Table) -> bool | None:
    dates = "lastmodifiedsubmission", "lastmodifiedgrade", "duedate"
    return day_order(cell for row in worksheet.rows for cell in worksheet.values(row, dates))


def _refuse_foreign_worksheet(book: Book, handed: Iterable[Handed]) -> None:
    words = {re.sub(r"\s*\d+$", "", person.id) for person in book.roster or []}
    word = words.pop() if len(words) == 1 else ""
    if re.fullmatch(r"\D{4,}", word) and any(each.platform == "moodle" for each in handed):
        raise StaffError(
            f"The roster looks like a Moodle worksheet in another language ({word!r}), which "
            "Precept cannot read or fill in. Switch Moodle to English, and download it again. "
            "Upload the grades in English too."
        )
