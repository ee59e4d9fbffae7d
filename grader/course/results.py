"""Keeps a folder of results up to date. A result that is there is whole, and is current."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import Rejected, StaffError
from ..files import fingerprint
from ..grade.grader import Graded, Task, failed, grader_version
from ..grade.record import PLATFORM_FILES, RESULT_FILE, Result, Versions, read_result, write_result
from ..grade.work import WORK_FILE, write_work
from ..kit.kit import Kit
from ..submission.files import RESULTS_MARK, Submission

PREVIOUS_FILE = "previous.json"


@contextmanager
def exclusive(out: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however that happens."""
    from filelock import FileLock, Timeout

    out.mkdir(parents=True, exist_ok=True)
    (out / RESULTS_MARK).touch()
    lock = FileLock(out / f"{RESULTS_MARK}.lock")
    try:
        lock.acquire(timeout=2)
    except Timeout:
        raise StaffError(f"Another run is writing to {out}. Wait for it to finish.") from None
    try:
        yield
    finally:
        lock.release()


def remove_platform_files(folder: Path) -> None:
    for platform, file in PLATFORM_FILES.items():
        (folder / platform / file).unlink(missing_ok=True)


def _set_aside(folder: Path) -> None:
    remove_platform_files(folder)
    (folder / RESULT_FILE).replace(folder / PREVIOUS_FILE)
    (folder / WORK_FILE).unlink(missing_ok=True)


class Results:
    def __init__(self, out: Path, kit: Kit, *, confined: bool) -> None:
        self._out, self._kit, self._confined = out, kit, confined

    def current(self, submission: Submission) -> Result | None:
        """Its stored result if that still holds. One that does not is set aside at once."""
        folder = self._out / submission.name
        if not (folder / RESULT_FILE).exists():
            return None
        result = read_result(folder)
        task = self._task(submission)
        is_current = (
            result.status == "graded"
            and isinstance(task, Task)
            and result.versions == task.versions
        )
        if is_current and not (self._confined and result.confinement == "none"):
            return result
        _set_aside(folder)
        return None

    def set_aside_others(self, names: Collection[str]) -> None:
        """Results that this run will not renew, and that other checks or another grader gave."""
        for folder in (path.parent for path in self._out.glob(f"*/{RESULT_FILE}")):
            if folder.name not in names:
                versions = read_result(folder).versions
                if (versions.checks, versions.grader) != (self._kit.version, grader_version()):
                    _set_aside(folder)

    def update(
        self, submissions: Iterable[Submission], grade: Callable[[Iterator[Task]], Iterable[Graded]]
    ) -> Iterator[Result]:
        """Grades these, and saves each result as it finishes."""
        refused: list[Graded] = []

        def tasks() -> Iterator[Task]:
            for task in map(self._task, submissions):
                if isinstance(task, Task):
                    yield task
                else:
                    refused.append(task)

        yield from map(self._save, grade(tasks()))
        yield from map(self._save, refused)

    def _task(self, submission: Submission) -> Task | Graded:
        try:
            files = submission.read()
        except Rejected as cause:
            return failed(self._kit, Task(submission.name, {}), str(cause), "rejected")
        except OSError as error:
            return failed(self._kit, Task(submission.name, {}), f"It could not be read: {error}")
        versions = Versions(fingerprint(files), self._kit.version, grader_version())
        return Task(submission.name, files, versions)

    def _save(self, graded: Graded) -> Result:
        folder = self._out / graded.result.submission
        write_work(folder, graded.work)
        write_result(folder, graded.result)  # Last, as it vouches for the rest.
        return graded.result
