"""Keeps each submission's result up to date. A result that is there is whole, and is current."""

from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from ..files import under
from ..grade.grader import Graded, Task, failed, grader_version
from ..grade.record import (
    PLATFORM_FILES,
    RESULT_FILE,
    Result,
    Versions,
    readable_result,
    write_result,
)
from ..grade.unfinished import OUT_OF_TIME
from ..grade.work import WORK_FILE, readable_work, write_work
from ..kit.kit import Kit
from .book import Book
from .store import Store
from .summaries import PREVIOUS_FILE


def remove_platform_files(folder: Path) -> None:
    for platform, file in PLATFORM_FILES.items():
        (folder / platform / file).unlink(missing_ok=True)


def _set_aside(folder: Path) -> None:
    remove_platform_files(folder)
    if readable_result(folder):
        (folder / RESULT_FILE).replace(folder / PREVIOUS_FILE)
    for name in (RESULT_FILE, WORK_FILE):
        (folder / name).unlink(missing_ok=True)


class Results:
    def __init__(
        self, store: Store, book: Book, kit: Kit, *, confined: bool, seconds: float
    ) -> None:
        self._store, self._book, self._kit, self._confined = store, book, kit, confined
        self._out, self._seconds = store.path.parent, seconds

    def can_grade(self, name: str) -> bool:
        upload = self._book.uploads[name]
        return upload.files is not None or upload.unreadable is not None

    def current(self, name: str) -> Result | None:
        """Its stored result, if that still holds."""
        result = readable_result(folder := self._out / name)
        if not self.can_grade(name):  # It is all there is of this work.
            return result
        is_current = result and result.status != "error" and result.versions == self._versions(name)
        is_trusted = result and not (self._confined and result.confinement == "none")
        is_whole = result and OUT_OF_TIME not in result.flags
        return result if is_current and is_trusted and is_whole and readable_work(folder) else None

    def set_aside(self, stale: Collection[str], named: Collection[str]) -> None:
        """The stale results, and those of work that no longer counts for anyone."""
        others = self._book.uploads.keys() - self._book.submissions.keys() - {*named}
        for name in (*stale, *others):
            if self.can_grade(name):
                _set_aside(self._out / name)

    def update(
        self, names: Iterable[str], grade: Callable[[Iterator[Task]], Iterable[Graded]]
    ) -> Iterator[Result]:
        """Grades these, and saves each result as it finishes."""
        readable = []
        for name in names:
            if unreadable := self._book.uploads[name].unreadable:
                task = Task(name, {}, self._versions(name))
                yield self._save(failed(self._kit, task, unreadable[1], unreadable[0]))
            else:
                readable.append(name)
        yield from map(self._save, grade(map(self._task, readable))) if readable else ()

    def _versions(self, name: str) -> Versions:
        return Versions(self._book.uploads[name].fingerprint, self._kit.version, grader_version())

    def _task(self, name: str) -> Task:
        files = self._store.read(self._book.uploads[name].files or {})
        return Task(name, under(name, files), self._versions(name), seconds=self._seconds)

    def _save(self, graded: Graded) -> Result:
        folder = self._out / graded.result.submission
        write_work(folder, graded.work)
        write_result(folder, graded.result)  # Last, as it vouches for the rest.
        return graded.result
