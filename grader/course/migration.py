"""Format 1: class.json held the class, and marks.sqlite only a log whose questions were numbers."""

import shutil
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..build.locate import find_assignment
from ..errors import StaffError
from ..grade.record import RESULT_FILE, Result, readable_result
from ..kit.config import Config, read_config
from ..tables import Table
from ..text import points
from . import basis
from .book import Book, Extension, Platform, Student, Upload
from .enrolment import enrol
from .gradebook import Gradebook
from .intake import Intake
from .marks import TOTAL, Entry
from .record import CLASS_FILE, new_book, refuse_foreign_marks
from .roster import Person, is_worksheet
from .store import RECORD_FILE, Store

BACKUP_FILE = "marks-format-1.sqlite"


class _Class(Struct):
    version: int
    config: Config
    students: list[Student]
    roster: Table | None = None
    canvas_column: str | None = None
    renamed: dict[str, str] = {}


class _Entry(Struct):
    kind: Any
    subject: str
    question: str
    who: str
    id: str
    at: datetime
    points: float | None = None
    items: list[str] = []
    text: str = ""
    basis: str = ""
    replaces: list[str] = []


def book_of_format_1(out: Path, named: Path | None) -> Book:
    results = {
        p.parent.name: readable_result(p.parent) for p in sorted(out.glob(f"*/{RESULT_FILE}"))
    }
    stored, store = _read_class(out), Store(out / RECORD_FILE)
    if stored is None:  # Submissions that were graded one by one.
        config = replace(read_config(find_assignment(named)), seed="", id="")
        students = [Student(name=name, key=name, submission=name) for name in results]
        stored = _Class(1, config, students)
        _refuse_other_questions(out, config, results)
    if store.path.exists():
        refuse_foreign_marks(store.path, store.about(), stored.config)
    book = new_book(stored.config)
    book.config = book.config_of_format_1 = stored.config
    book.canvas_column = stored.canvas_column
    book.is_class, book.renamed = (out / CLASS_FILE).exists(), stored.renamed
    graded = [each for each in results.values() if each and each.versions.checks]
    book.checks = max(graded, key=lambda r: _modified(out, r)).versions.checks if graded else ""
    members: dict[str, list[Student]] = {}
    for student in stored.students:
        if student.submission:
            members.setdefault(student.submission, []).append(student)
    for name, students in members.items():
        book.uploads[name] = _upload(students, results.get(name), stored.roster)
    intake = Intake(book)
    if stored.roster:
        intake.add_roster(stored.roster)
        intake.take_times()
    book.students = stored.students
    _keep_extensions(book, stored.students)
    return book


def _read_class(out: Path) -> _Class | None:
    if not (path := out / CLASS_FILE).exists():
        return None
    try:
        content = path.read_bytes()
        if msgspec.json.decode(content).get("version") != 1:
            raise Store(out / RECORD_FILE).damaged(f"{CLASS_FILE} says that it was here")
        return msgspec.json.decode(content, type=_Class)
    except (msgspec.DecodeError, AttributeError) as error:
        message = f"{path} cannot be read ({error}). Remove it, and grade the class again."
        raise StaffError(message) from None


def _modified(out: Path, result: Result) -> float:
    path = out / result.submission / RESULT_FILE
    return path.stat().st_mtime if path.exists() else 0


def _refuse_other_questions(out: Path, config: Config, results: dict[str, Result | None]) -> None:
    """Such a folder does not name its assignment, but its results name their questions."""
    theirs = {q.name for result in results.values() if result for q in result.questions}
    if theirs and not theirs & config.questions.keys():
        raise StaffError(
            f"{out} holds the results of another assignment than {config.name}, so nothing was "
            "changed. Name its own with --assignment."
        )


def _upload(students: list[Student], result: Result | None, roster: Table | None) -> Upload:
    first = students[0]
    platform: Platform = "gradescope" if first.id or first.email else "plain"
    if any(student.canvas_id for student in students):
        platform = "canvas"
    elif roster and is_worksheet(roster):
        platform = "moodle"
    return Upload(
        platform=platform,
        people=[Person(each.name, each.id, each.email) for each in students],
        fingerprint=result.versions.submission if result else "",
        submitted=first.submitted if platform == "gradescope" else None,
        is_marked_late=bool(first.is_marked_late) if platform == "canvas" else None,
    )


def _keep_extensions(book: Book, students: list[Student]) -> None:
    """Format 1 kept only the times that came of them. Any that the roster does not give was one."""
    enrol(book)
    now = {student.key: student for student in book.students}
    for old in students:
        new, extension = (
            now.get(old.key, old),
            Extension(person=Person(old.name, old.id, old.email)),
        )
        if old.due and new.due and old.due > new.due:
            extension.until = old.due.isoformat()
        if old.submitted and old.submission and not _is_from_worksheet(book, old, new):
            extension.submitted = old.submitted.isoformat()
            extension.submitted_work = book.uploads[old.submission].fingerprint
        if extension.until or extension.submitted:
            book.extensions.append(extension)
    enrol(book)


def _is_from_worksheet(book: Book, old: Student, new: Student) -> bool:
    return bool(book.worksheet) and old.submitted == new.submitted


def upgrade(store: Store, book: Book) -> None:
    """In one step, which leaves the old file beside the new."""
    entries = entries_of_format_1(store, book, store.path.parent)
    shutil.copyfile(store.path, store.path.with_name(BACKUP_FILE))
    Store.create(store.path, book, entries)


def entries_to_merge(store: Store, into: Gradebook) -> list[Entry]:
    """Such a file gives only its assignment's name. But each mark names the answer that it was
    given to, so a file that shares neither a decision nor an answer with this class is another's.
    """
    entries = entries_of_format_1(store, into.book, into.out)
    answers = {each for grade in into.grades() for each in grade.summary.answers.values()}
    marked = {entry.basis.get(basis.ANSWER) for entry in entries if entry.kind == "mark"} - {""}
    is_shared = {entry.id for entry in entries} & {entry.id for entry in into.marks.log}
    if marked and not (is_shared or marked & answers):
        raise StaffError(
            f"None of the answers marked in {store.path} is in this class, so it is taken for "
            "another assignment's. Nothing was changed."
        )
    return entries


def entries_of_format_1(store: Store, book: Book, out: Path) -> list[Entry]:
    old: list[_Entry] = store.entries(kind=_Entry)
    marked_under = new_book(book.config_of_format_1) if book.config_of_format_1 else book
    entries = [_converted(each, marked_under) for each in old]
    # A total did not say which marks it rested on. Those that came before it were its basis.
    gradebook, latest = Gradebook(out, book, entries), dict[str, datetime]()
    for entry in gradebook.marks.log:
        if entry.question != TOTAL:
            latest[entry.subject] = max(entry.at, latest.get(entry.subject, entry.at))
    for index, entry in enumerate(entries):
        work = book.renamed.get(entry.subject, entry.subject)
        if entry.question == TOTAL and work in gradebook.members:
            now = gradebook.grade(gradebook.members[work][0]).total_basis
            if latest.get(work, entry.at) > entry.at:
                now = now | {basis.MARKS: "fewer"}
            entries[index] = replace(entry, basis=now | entry.basis)
    return entries


def _converted(old: _Entry, book: Book) -> Entry:
    config, fields = book.config, msgspec.structs.asdict(old)
    if old.kind == "override":
        code, _, score = old.basis.partition(" ")
        most = config.questions.get(old.question, config.total_points)
        fields["basis"] = {basis.CODE: code, basis.SCORE: score, basis.POINTS: points(most, 6)}
        fields["is_withdrawn"] = old.points is None
    elif old.question.isdecimal() and 0 < int(old.question) <= len(config.written):
        fields["question"] = book.written_keys[int(old.question) - 1]
        fields["basis"] = basis.of_mark(config, int(old.question), old.basis)
    else:
        fields["basis"] = {}
    return Entry(**fields)
