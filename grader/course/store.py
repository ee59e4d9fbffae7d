"""marks.sqlite: the book, everyone's files and every decision. All else can be made again."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ..errors import StaffError
from ..files import Files
from .book import Book
from .marks import Entry

RECORD_FILE = "marks.sqlite"
RECORD_VERSION = 2
_TABLES = """
    CREATE TABLE about (version INTEGER, assignment TEXT, identity TEXT, revision INTEGER);
    CREATE TABLE book (book BLOB);
    CREATE TABLE entries (id TEXT PRIMARY KEY, entry BLOB);
    CREATE TABLE files (digest TEXT PRIMARY KEY, content BLOB);
"""


class About(NamedTuple):
    version: int
    assignment: str
    identity: str = ""
    """Empty in a record that has not met its assignment since it had format 1."""
    revision: int = 0
    """Rises whenever the book changes."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def create(cls, path: Path, book: Book, entries: Iterable[Entry] = ()) -> "Store":
        """It appears whole, so an empty file can only mean damage."""
        draft = cls(path.with_name(f".{path.name}.{os.getpid()}.part"))
        try:
            with closing(sqlite3.connect(draft.path)) as database:
                about = f"INSERT INTO about VALUES ({RECORD_VERSION}, '', '', 0)"
                database.executescript(f"BEGIN; {_TABLES} {about}; COMMIT")
            draft.save(book, entries)
            draft.path.replace(path)
        finally:
            draft.path.unlink(missing_ok=True)
        return cls(path)

    @contextmanager
    def _transaction(self, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            address = f"{self.path.resolve().as_uri()}?mode=rw"  # So that none is made anew.
            with closing(sqlite3.connect(address, timeout=60, uri=True)) as database, database:
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield database
        except sqlite3.OperationalError as error:
            if writes and "no such" not in str(error):
                raise StaffError(f"{self.path} could not be written ({error}).") from None
            raise self.damaged(error) from None
        except (sqlite3.DatabaseError, msgspec.DecodeError, TypeError) as error:
            raise self.damaged(error) from None

    def damaged(self, cause: object) -> StaffError:
        return StaffError(
            f"{self.path} is missing, empty or damaged ({cause}). It holds the class and every "
            "mark, so nothing was changed. Restore it from a backup, or grade into a new folder."
        )

    def about(self) -> About:
        with self._transaction() as database:
            about = About(*database.execute("SELECT * FROM about").fetchone()[:4])
        if about.version > RECORD_VERSION:
            raise StaffError(f"{self.path} was written by a newer Precept. Upgrade to read it.")
        return about

    def book(self) -> Book:
        with self._transaction() as database:
            [stored] = database.execute("SELECT book FROM book").fetchone()
            return msgspec.json.decode(stored, type=Book)

    def entries(self, after: int = 0, kind: Any = Entry) -> list[Any]:
        with self._transaction() as database:
            query = "SELECT entry FROM entries WHERE rowid > ? ORDER BY rowid"
            decode = msgspec.json.Decoder(kind).decode
            return [decode(entry) for (entry,) in database.execute(query, (after,))]

    def save(self, book: Book | None, entries: Iterable[Entry] = ()) -> int:
        """Both or neither. Returns how many of the entries were new."""
        with self._transaction(writes=True) as database:
            if book:
                database.execute("DELETE FROM book")
                database.execute("INSERT INTO book VALUES (?)", (msgspec.json.encode(book),))
                update = "UPDATE about SET assignment = ?, identity = ?, revision = revision + 1"
                database.execute(update, (book.config.name, book.config.id))
            rows = [(entry.id, msgspec.json.encode(entry)) for entry in entries]
            added = database.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?)", rows)
            return max(added.rowcount, 0)

    def keep(self, files: Iterable[bytes]) -> None:
        """Each content is kept once, however many students hand it in."""
        with self._transaction(writes=True) as database:
            rows = ((digest_of(content), content) for content in files)
            database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?)", rows)

    def read(self, digests: dict[str, str]) -> Files:
        with self._transaction() as database:
            query = "SELECT content FROM files WHERE digest = ?"
            files = {
                path: database.execute(query, (d,)).fetchone()[0] for path, d in digests.items()
            }
        if any(digest_of(files[path]) != digest for path, digest in digests.items()):
            raise self.damaged("a student's file has changed in it")
        return files


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
