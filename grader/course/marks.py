"""marks.sqlite: every mark, override and rubric item that anyone has entered.

Nothing is ever changed or removed. An entry names those that it replaces, so merging two files is
taking their union, and two entries on one subject that nothing replaces are a conflict.
"""

import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from ..errors import StaffError

MARKS_FILE = "marks.sqlite"
MARKS_VERSION = 1
TOTAL = "total score"

Kind = Literal["mark", "override", "item"]


class Entry(Struct, kw_only=True, frozen=True):
    kind: Kind
    subject: str
    """The submission or, for a rubric item, the item's own id."""
    question: str
    points: float | None = None
    """A mark without them is full marks less its items. An override without them is withdrawn."""
    items: list[str] = []
    text: str = ""
    basis: str = ""
    """A fingerprint of the work that was judged."""
    who: str
    replaces: list[str] = []
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    at: datetime = field(default_factory=lambda: datetime.now(timezone.utc))


class Marks:
    def __init__(
        self, out: Path, assignment: str, renamed: Mapping[str, str] | None = None
    ) -> None:
        self._path, self._assignment, self._renamed = out / MARKS_FILE, assignment, renamed or {}
        self.log: list[Entry] = []
        self._standing: dict[tuple[str, str, str], dict[str, Entry]] = defaultdict(dict)
        self._replaced: set[str] = set()
        self._items: dict[str, dict[str, None]] = defaultdict(dict)
        self._overridden: dict[str, dict[str, None]] = defaultdict(dict)
        self.refresh()

    def refresh(self) -> None:
        """Takes in what has been added since the last look."""
        if self._path.exists():
            for entry in _read(self._path, self._assignment, after=len(self.log)):
                if entry.subject in self._renamed:
                    entry = msgspec.structs.replace(entry, subject=self._renamed[entry.subject])
                self.log.append(entry)
                self._replaced.update(entry.replaces)
                self._standing[entry.kind, entry.subject, entry.question][entry.id] = entry
                if entry.kind == "item":
                    self._items[entry.question][entry.subject] = None
                elif entry.kind == "override":
                    self._overridden[entry.subject][entry.question] = None

    def standing(self, kind: Kind, subject: str, question: str) -> list[Entry]:
        """The entries that nothing replaces, oldest first."""
        entries = self._standing.get((kind, subject, question), {}).values()
        return sorted(
            (e for e in entries if e.id not in self._replaced), key=lambda e: (e.at, e.id)
        )

    def rubric(self, question: str) -> list[str]:
        """Its items' ids, in the order that they were added."""
        return list(self._items.get(question, ()))

    def overridden(self, submission: str) -> list[str]:
        """The questions that have ever had an override."""
        return list(self._overridden.get(submission, ()))

    def add(self, *entries: Entry) -> int:
        """Returns how many were new."""
        with _connection(self._path) as database:
            database.execute("CREATE TABLE IF NOT EXISTS about (version INTEGER, assignment TEXT)")
            database.execute("CREATE TABLE IF NOT EXISTS entries (id TEXT PRIMARY KEY, entry BLOB)")
            about = "INSERT INTO about SELECT ?, ? WHERE NOT EXISTS (SELECT * FROM about)"
            database.execute(about, (MARKS_VERSION, self._assignment))
            rows = [(entry.id, msgspec.json.encode(entry)) for entry in entries]
            added = database.executemany(
                "INSERT OR IGNORE INTO entries VALUES (?, ?)", rows
            ).rowcount
        self.refresh()
        return max(added, 0)

    def merge(self, other: Path) -> int:
        path = other / MARKS_FILE if other.is_dir() else other
        if not path.is_file():
            raise StaffError(f"{path} does not exist.")
        return self.add(*_read(path, self._assignment))


@contextmanager
def _connection(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.execute("BEGIN")  # So that the tables, too, come whole or not at all.
            yield database
    except sqlite3.DatabaseError as error:
        raise StaffError(f"{path} cannot be used as a file of marks ({error}).") from None


def _read(path: Path, assignment: str, after: int = 0) -> list[Entry]:
    with _connection(path) as database:
        if not database.execute("SELECT * FROM sqlite_master").fetchone():
            return []
        version, owner = database.execute("SELECT * FROM about").fetchone()
        if version > MARKS_VERSION:
            raise StaffError(f"{path} was written by a newer Precept. Upgrade to read it.")
        if owner != assignment:
            raise StaffError(f"{path} holds marks for {owner}, not for {assignment}.")
        rows = database.execute(
            "SELECT entry FROM entries WHERE rowid > ? ORDER BY rowid", (after,)
        )
        return [msgspec.json.decode(entry, type=Entry) for (entry,) in rows]
