"""A record that is open, for the commands that mark and export but do not grade."""

from pathlib import Path

from ..build.cache import version_of
from ..errors import StaffError
from ..kit.config import read_config
from .book import Book
from .enrolment import enrol
from .gradebook import Gradebook
from .marks import Entry
from .record import assignment_of, exclusive, open_store, refuse_foreign_marks, stored_book
from .store import RECORD_FILE, RECORD_VERSION, Store


class Current:
    """Follows the record and the assignment, as other commands and people change them."""

    def __init__(self, store: Store, assignment: Path | None = None, rules: bool = False) -> None:
        self.store, self.out, self._assignment = store, store.path.parent, assignment
        self._rules = rules
        self._stamp: object = None

    @classmethod
    def open(cls, out: Path, named: Path | None) -> "Current":
        """Results that were graded one by one become a class."""
        book = stored_book(out, named)
        if book is None:
            raise StaffError(f"{out} holds no results. Give the --out folder of `grader grade`.")
        assignment, store = assignment_of(out, book, named), Store(out / RECORD_FILE)
        if not (book.is_class and store.path.exists() and store.about().version == RECORD_VERSION):
            with exclusive(out):
                book = stored_book(out, named) or book
                book.is_class = True
                open_store(out, book).save(book)
        return cls(store, *assignment)

    def gradebook(self) -> Gradebook:
        stamp = self.store.path.stat().st_ino, self.store.about().revision, self._last_edit()
        if stamp != self._stamp:
            self._gradebook = Gradebook(self.out, self._book(), [])
            self._stamp = stamp
        self._gradebook.extend(self.store.entries(after=len(self._gradebook.marks.log)))
        return self._gradebook

    def _last_edit(self) -> list[int]:
        if self._assignment is None:
            return []
        folders = self._assignment, self._assignment.parent / "reference"
        paths = (path for folder in folders for path in folder.rglob("[!.]*"))
        return [p.lstat().st_mtime_ns for p in paths if "__pycache__" not in p.parts]

    def _book(self) -> Book:
        """Under the assignment as it is now, so that results of older checks count as stale."""
        book = self.store.book()
        if self._assignment is None:
            return book
        config = read_config(self._assignment)
        if config.seed:  # A student's copy has none, and no hidden checks.
            book = book.under(config) if self._rules else book
            book.checks = version_of(self._assignment)
            enrol(book)
        return book

    def entries_in(self, path: Path) -> list[Entry]:
        """Those of another TA's copy of this record."""
        if not (path := path / RECORD_FILE if path.is_dir() else path).is_file():
            raise StaffError(f"{path} is not a file. Give another TA's {RECORD_FILE}.")
        other, book = Store(path), self.gradebook().book
        refuse_foreign_marks(path, about := other.about(), book.config)
        if about.version == RECORD_VERSION:
            return other.entries()
        from .migration import entries_to_merge

        return entries_to_merge(other, self.gradebook())
