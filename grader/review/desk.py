"""The open gradebook behind the review page, with its exports kept up to date."""

import threading
from collections.abc import Callable
from pathlib import Path

from ..course.book import BOOK_FILE, Book, Student
from ..course.grades import Gradebook
from ..course.marks import Entry
from ..report.exports import export

# Marks come in bursts, and one export serves a whole burst.
_QUIET_SECONDS = 2.0


class Desk:
    def __init__(self, out: Path, read_book: Callable[[], Book], who: str) -> None:
        self.out, self.who, self._read_book = out, who, read_book
        self.lock, self._exporting = threading.RLock(), threading.Lock()
        self._timer: threading.Timer | None = None
        self._stamp: int | None = -1
        self.refresh()

    def refresh(self) -> None:
        """The class may have been graded again, or marks merged in, since the last request."""
        path = self.out / BOOK_FILE
        if (stamp := path.stat().st_mtime_ns if path.exists() else None) != self._stamp:
            self._stamp, self.gradebook = stamp, Gradebook(self.out, self._read_book())
            self.members: dict[str, list[Student]] = {}
            for student in self.gradebook.book.students:
                self.members.setdefault(student.work, []).append(student)
        self.gradebook.marks.refresh()

    def record(self, entry: Entry) -> None:
        self.gradebook.marks.add(entry)
        self._cancel_export()
        self._timer = threading.Timer(_QUIET_SECONDS, self.export)
        self._timer.start()

    def export(self) -> None:
        with self._exporting:
            with self.lock:
                self.refresh()
                gradebook, grades = self.gradebook, self.gradebook.grades()
            export(gradebook, grades)

    def close(self) -> None:
        self._cancel_export()
        self.export()

    def _cancel_export(self) -> None:
        if self._timer:
            self._timer.cancel()
