"""class.json: who is in the class, and which submission is whose."""

from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from ..errors import StaffError
from ..files import write_atomically
from ..kit.config import Config
from ..tables import Table
from .late import Lateness, lateness

BOOK_FILE = "class.json"
BOOK_VERSION = 1


class Student(Struct, kw_only=True, omit_defaults=True):
    name: str
    id: str = ""
    email: str = ""
    key: str
    """Unique in the class, and safe as a file's name."""
    submission: str | None = None
    problem: str | None = None
    """Why the submission could not be matched with the roster."""
    roster_row: int | None = None
    canvas_id: str | None = None
    submitted: datetime | None = None
    due: datetime | None = None
    is_marked_late: bool = False
    unclear_time: str | None = None

    @property
    def work(self) -> str:
        """What marks and overrides are filed under. A group shares it."""
        return self.submission or self.key


class Book(Struct, kw_only=True):
    version: int = BOOK_VERSION
    config: Config
    students: list[Student]
    roster: Table | None = None
    canvas_column: str | None = None
    renamed: dict[str, str] = {}
    """For work that has been filed under another name before: the name that it has now."""

    def lateness_of(self, student: Student) -> Lateness | None:
        submitted, due = student.submitted, student.due
        return lateness(self.config.late, submitted, due) if submitted and due else None

    def follow(self, earlier: "Book") -> None:
        """A new partner or a revealed name changes what work is called, and must lose no mark."""
        current = {student.work for student in self.students}
        by_id = {key: s.work for s in self.students for key in (s.id, s.email) if key}
        moved = {
            student.work: work
            for student in earlier.students
            if (work := by_id.get(student.id) or by_id.get(student.email))
        }
        moved = {old: new for old, new in moved.items() if old not in current}
        carried = {old: moved.get(new, new) for old, new in earlier.renamed.items()}
        self.renamed = {old: new for old, new in (carried | moved).items() if old not in current}


def write_book(out: Path, book: Book) -> None:
    write_atomically(out / BOOK_FILE, msgspec.json.encode(book))


def read_book(out: Path) -> Book:
    path = out / BOOK_FILE
    try:
        book = msgspec.json.decode(path.read_bytes(), type=Book)
    except msgspec.DecodeError as error:
        raise StaffError(
            f"{path} cannot be read ({error}). Remove it, and grade the class again."
        ) from None
    if book.version > BOOK_VERSION:
        raise StaffError(f"{path} was written by a newer Precept. Upgrade to read it.")
    return book
