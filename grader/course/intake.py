"""Adds to a class's book. What is given again replaces its like, and nothing else is dropped."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from ..errors import Rejected, StaffError
from ..files import Files, fingerprint
from ..submission.files import Submission
from ..tables import Table
from ..text import listed, printable
from .book import Book, Upload, WorksheetRow
from .dates import day_order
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
from .store import digest_of

OLDER_WORK = "Older work has come back"
NEWER_WORK = "The worksheet shows newer work"
DRAFT = "A draft, not submitted"


class Intake:
    """One run's changes to a book. It writes nothing, so a mistake in any of them costs nothing."""

    def __init__(self, book: Book) -> None:
        self.book = book
        book.runs += 1
        self.new_work: list[Callable[[], Files]] = []
        """Whose files the record has yet to keep."""
        self._worksheet: Table | None = None
        self._in_a_new_download: set[str] = set()

    def forget(self, parts: Iterable[str]) -> None:
        book = self.book
        if "roster" in parts:
            book.roster = book.gradebook = book.worksheet = None
        book.extensions = [] if "extensions" in parts else book.extensions
        book.canvas_column = None if "canvas-column" in parts else book.canvas_column

    def add_roster(self, table: Table) -> None:
        book = self.book
        book.roster = merged_people(book.roster or [], table)
        if is_gradebook(table):
            book.gradebook = merged_table(book.gradebook, table)
        elif is_worksheet(table):
            book.worksheet, self._worksheet = merged_table(book.worksheet, table), table
            dates = (cell for row in table.rows for cell in table.values(row, _WORKSHEET_DATES))
            book.is_worksheet_day_first = day_order(dates)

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
        place, counting = str(source.resolve()), self.book.submissions
        _refuse_foreign_worksheet(self.book, handed.values())
        is_new = False
        for name, each in handed.items():
            submission = each.called(name)
            upload = self._read(submission, each)
            news = f"{upload.fingerprint} {upload.submitted} {upload.is_marked_late}"
            old = self.book.uploads.get(name)
            # Running the first command again must not undo a download that came after it.
            is_old_news = old and old.seen_in.get(place) == news and OLDER_WORK not in old.doubts
            if old and is_old_news and (old.files is not None or old.unreadable):
                old.run = upload.run if name in counting else old.run
            else:
                is_new = True
                self._put(name, upload, submission).seen_in[place] = news
        self._in_a_new_download |= handed.keys() if is_new else set()

    def add_submission(self, submission: Submission) -> None:
        """One that is named on the command line, for the work of that name."""
        old = self.book.uploads.get(submission.name)
        handed = (
            Handed(old.platform, old.people) if old else Handed("plain", [Person(submission.name)])
        )
        upload = self._read(submission, handed)
        if old and _is_same_work(old, upload, submission):
            upload = replace(upload, submitted=old.submitted, is_marked_late=old.is_marked_late)
        self._put(submission.name, upload, submission).doubts.pop(OLDER_WORK, None)
        self.book.dropped_work = [
            each for each in self.book.dropped_work if each != submission.name
        ]

    def _read(self, submission: Submission, handed: Handed) -> Upload:
        upload = Upload(
            platform=handed.platform,
            people=handed.people,
            fingerprint="",
            run=self.book.runs,
            submitted=handed.submitted,
            is_marked_late=handed.is_marked_late,
            attachment=handed.attachment,
        )
        try:
            files = {path.partition("/")[2]: content for path, content in submission.read().items()}
        except Rejected as cause:
            upload.unreadable = "rejected", printable(str(cause))
        except OSError as error:
            upload.unreadable = "error", printable(f"It could not be read: {error}")
        else:
            upload.files = {
                printable(path): digest_of(each) for path, each in sorted(files.items())
            }
        upload.fingerprint = fingerprint({"": repr((upload.files, upload.unreadable)).encode()})
        return upload

    def _put(self, name: str, upload: Upload, submission: Submission) -> Upload:
        old = self.book.uploads.get(name)
        if upload.files is not None and not (old and old.files == upload.files):
            self.new_work.append(submission.read)
        if old:
            upload.seen_in, upload.earlier_times = old.seen_in, old.earlier_times
            upload.earlier_fingerprints = old.earlier_fingerprints
        if old and _is_same_work(old, upload, submission):
            upload.fingerprint, upload.worksheet = old.fingerprint, old.worksheet
            upload.doubts = old.doubts
        elif old:
            is_return = (
                upload.fingerprint in old.earlier_fingerprints and OLDER_WORK not in old.doubts
            )
            if _is_older(upload, old) or (
                is_return and not (upload.submitted or upload.attachment)
            ):
                upload.doubts = {
                    OLDER_WORK: "A download has replaced this work with an earlier one."
                }
            upload.earlier_fingerprints = [*old.earlier_fingerprints, old.fingerprint]
            upload.earlier_times = [*old.earlier_times, *filter(None, [_time_in(old.worksheet)])]
        self.book.uploads[name] = upload
        return upload

    def take_times(self) -> None:
        """From this run's worksheet alone: an earlier one cannot speak of later work."""
        book, table = self.book, self._worksheet
        if table is None:
            return
        enrol(book, with_times=False)
        rows = rows_by_student(book, table)
        found: dict[str, WorksheetRow] = {}
        for student in (each for each in book.students if each.submission and each.key in rows):
            row = WorksheetRow(
                modified=table.value(rows[student.key], "lastmodifiedsubmission").strip("-"),
                status=table.value(rows[student.key], "status"),
                is_day_first=book.is_worksheet_day_first,
            )
            if student.work not in found or not found[student.work].modified:
                found[student.work] = row
        for name, row in found.items():
            self._take_time(name, book.uploads[name], row)

    def _take_time(self, name: str, upload: Upload, row: WorksheetRow) -> None:
        known = _time_in(upload.worksheet)
        if row.modified in upload.earlier_times or (known and not row.modified):
            return  # An old worksheet.
        doubts = {k: v for k, v in upload.doubts.items() if k not in (DRAFT, NEWER_WORK)}
        if known and row.modified != known and name not in self._in_a_new_download:
            message = f"It was last changed on {row.modified}, and this work on {known}."
            upload.doubts = upload.doubts | {NEWER_WORK: message}
            return
        if known and row.modified != known:
            upload.earlier_times = [*upload.earlier_times, known]
        if re.search(r"(?i)\bdraft\b|not submitted|reopened", row.status):
            doubts[DRAFT] = f'Moodle says "{row.status}".'
        upload.worksheet, upload.doubts = row, doubts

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


_WORKSHEET_DATES = "lastmodifiedsubmission", "lastmodifiedgrade", "duedate"


def _time_in(row: WorksheetRow | None) -> str:
    return row.modified if row else ""


def _is_same_work(old: Upload, new: Upload, submission: Submission) -> bool:
    if old.files is None and new.files is not None and not old.unreadable:
        return old.fingerprint == fingerprint(submission.read())  # As format 1 knew it.
    return (old.files, old.unreadable) == (new.files, new.unreadable)


def _is_older(new: Upload, old: Upload) -> bool:
    if new.submitted and old.submitted:
        return new.submitted < old.submitted
    return 0 < new.attachment < old.attachment


def _refuse_foreign_worksheet(book: Book, handed: Iterable[Handed]) -> None:
    words = {re.sub(r"\s*\d+$", "", person.id) for person in book.roster or []}
    word = words.pop() if len(words) == 1 else ""
    if re.fullmatch(r"\D{4,}", word) and any(each.platform == "moodle" for each in handed):
        raise StaffError(
            f"The roster looks like a Moodle worksheet in another language ({word!r}), which "
            "Precept cannot read or fill in. Switch Moodle to English, and download it again. "
            "Upload the grades in English too."
        )
