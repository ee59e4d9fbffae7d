"""The same grading on a Dask cluster. The kit and the submissions travel; no disk is shared."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import StaffError
from ..files import Files, fingerprint, write_tree
from ..kit.kit import Kit
from ..kit.packing import whole_kit
from ..tuning import FIXED_HASHES, ONE_THREAD, tune_this_process
from .grader import Graded, Grader, Task, failed, grader_version

_CONNECT_SECONDS = 15
_TASKS_PER_THREAD = 3

_jobs: dict[int, "_Job"] = {}
"""By thread."""


def grade_on_cluster(
    address: str, kit: Kit, tasks: Iterable[Task], *, confined: bool
) -> Iterator[Graded]:
    try:
        import distributed
    except ImportError:
        raise StaffError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StaffError(f"There is no Dask scheduler at {address} ({error}).") from None
    with client:
        files = whole_kit(kit)
        # A task and not scattered data, so that it can be made again if its holders die.
        parcel = client.submit(_Parcel.opened, _Parcel(fingerprint(files), files), pure=False)
        waiting, running, finished = (
            iter(tasks),
            dict[Any, Task](),
            dask.as_completed(loop=client.loop),
        )

        def top_up() -> None:
            room = _TASKS_PER_THREAD * max(1, sum(client.nthreads().values()))
            while len(running) < room and (task := next(waiting, None)):
                future = client.submit(_grade, parcel, task, confined, grader_version(), pure=False)
                running[future] = task
                finished.add(future)

        top_up()
        for future in finished:
            task = running.pop(future)
            try:
                yield future.result() or failed(kit, task, "The process that was grading it died.")
            except dask.KilledWorker:
                yield failed(kit, task, "Every worker that took it died.")
            top_up()


class _Parcel:
    """Opaque, so that Dask does not search a kit's files for tasks."""

    def __init__(self, version: str, files: Files) -> None:
        self.version, self.files = version, files

    def opened(self) -> "_Parcel":
        return self


class _Job:
    """A process that grades for one of Dask's threads. Dask's own cannot take our hash seed."""

    def __init__(self, parcel: _Parcel, confined: bool) -> None:
        self.serves = parcel.version, confined
        self.process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=sys.prefix,
            env={**os.environ, **FIXED_HASHES, **ONE_THREAD, "MPLBACKEND": "Agg"},
        )
        self._send((parcel.files, confined))

    def _send(self, message: object) -> None:
        assert self.process.stdin
        pickle.dump(message, self.process.stdin)
        self.process.stdin.flush()

    def grade(self, task: Task) -> Graded | None:
        """None if the process has died."""
        assert self.process.stdout
        try:
            self._send(task)
            answer: Graded | StaffError = pickle.load(self.process.stdout)
        except (EOFError, OSError):
            return None
        if isinstance(answer, StaffError):
            raise answer
        return answer


def _grade(parcel: _Parcel, task: Task, confined: bool, expected_version: str) -> Graded | None:
    if grader_version() != expected_version:
        raise StaffError(
            "A worker has another version of Precept. Install the same one everywhere."
        )
    job = _jobs.pop(threading.get_ident(), None)
    if job and job.serves != (parcel.version, confined):
        job.process.communicate()
        job = None
    job = job or _Job(parcel, confined)
    if graded := job.grade(task):
        _jobs[threading.get_ident()] = job
    return graded


def _serve(requests: BinaryIO, answers: BinaryIO) -> None:
    """Until Dask's worker hangs up."""
    tune_this_process()
    files, confined = pickle.load(requests)
    with tempfile.TemporaryDirectory(prefix="precept-") as folder, suppress(EOFError):
        write_tree(Path(folder), files)
        task = pickle.load(requests)
        try:
            with Grader(Kit(Path(folder, "assignment")), confined=confined) as grader:
                while True:
                    pickle.dump(grader.grade(task), answers)  # It proves its confinement first.
                    answers.flush()
                    task = pickle.load(requests)
        except StaffError as error:
            pickle.dump(error, answers)


if __name__ == "__main__":
    with open(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)  # What a check prints goes to the worker's log.
        _serve(sys.stdin.buffer, pipe)
