"""The open record behind the review page, with its sheets and pages kept up to date."""

import threading

from ..course.current import Current
from ..course.marks import Decision, Entry
from ..errors import StaffError
from ..report.exports import changing, write_archives, write_pages, write_sheets

# Marks come in bursts, and one writing of the pages serves a whole burst.
_QUIET_SECONDS = 0.5
_RETRY_SECONDS = 2.0


class Desk:
    def __init__(self, current: Current, who: str) -> None:
        self._current, self.who = current, who
        self.lock, self._exporting = threading.RLock(), threading.Lock()
        self._timer: threading.Timer | None = None
        self.problems: list[str] = []
        """Files that are out of date, and are being tried again."""
        self.saves: dict[str, list[Entry]] = {}
        """What each save recorded, so that it can be undone."""
        self.restored_as: dict[str, str] = {}
        """For an entry that an undo brought back: the id of its copy."""
        self.refresh()

    def refresh(self) -> None:
        """The class may have been graded again, or marks merged in, since the last request."""
        self.gradebook = self._current.gradebook()

    def record(self, decisions: list[Decision]) -> list[Entry]:
        """The sheets have it by the time that this returns."""
        entries = [decision.by(self.who) for decision in decisions]
        is_local = all(decision.is_about_one_work for decision in decisions)
        try:
            with changing(self._current.out, {d.subject for d in decisions} if is_local else None):
                self._current.store.save(None, entries)
            self.problems = write_sheets(self._current)
        finally:
            self._export_in(_QUIET_SECONDS)
        return entries

    def export(self, *, with_archives: bool = False) -> None:
        with self._exporting:
            try:
                with self.lock:
                    problems = write_sheets(self._current)
                    grades = (gradebook := self._current.gradebook()).grades()
                problems += write_pages(gradebook, grades)
                if with_archives and not problems:
                    problems = write_archives(gradebook, grades)
                self.problems = problems
            except (StaffError, OSError) as error:
                self.problems = [str(error)]
        if self.problems:
            self._export_in(_RETRY_SECONDS)

    def close(self) -> None:
        self._export_in(None)
        self.export(with_archives=True)
        self._export_in(None)

    def _export_in(self, seconds: float | None) -> None:
        with self.lock:
            if self._timer:
                self._timer.cancel()
            if seconds is not None:
                self._timer = threading.Timer(seconds, self.export)
                self._timer.daemon = True
                self._timer.start()
