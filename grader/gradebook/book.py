"""class.json: who is in the class, and which submission is whose."""

from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from ..collect.tables import Table
from ..errors import StaffError
from ..files import write_atomically
from ..kit.config import Config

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


def write_book(out: Path, book: Book) -> None:
    write_atomically(out / BOOK_FILE, msgspec.json.encode(book))


def read_book(out: Path) -> Book:
    path = out / BOOK_FILE
    try:
        book = msgspec.json.decode(path.read_bytes(), type=Book)
    except msgspec.DecodeError as error:
        raise StaffError(f"{path} cannot be read ({error}). Grade the class again.") from None
    if book.version > BOOK_VERSION:
        raise StaffError(f"{path} was written by a newer Precept. Upgrade to read it.")
    return book
