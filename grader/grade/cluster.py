"""The same grading on a Dask cluster. The kit and the submissions travel; no disk is shared."""

import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

from ..errors import StaffError
from ..files import Files, fingerprint, write_tree
from ..kit.kit import Kit
from ..kit.packing import whole_kit
from ..tuning import tune_this_process
from .grader import Graded, Grader, Task, failed, grader_version

_CONNECT_SECONDS = 15
_TASKS_PER_THREAD = 3

# A process holds one kit's modules at a time, so its threads take turns.
_turn = threading.Lock()
_graders: dict[tuple[str, bool], Grader] = {}
_cleanup = ExitStack()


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
                yield future.result()
            except dask.KilledWorker:
                yield failed(kit, task, "Every worker that took it died.")
            top_up()


class _Parcel:
    """Opaque, so that Dask does not search a kit's files for tasks."""

    def __init__(self, version: str, files: Files) -> None:
        self.version, self.files = version, files

    def opened(self) -> "_Parcel":
        return self


def _grade(parcel: _Parcel, task: Task, confined: bool, due_version: str) -> Graded:
    if grader_version() != due_version:
        raise StaffError(
            "A worker has another version of Precept. Install the same one everywhere."
        )
    with _turn:
        if (parcel.version, confined) not in _graders:
            _cleanup.close()
            _graders.clear()
            tune_this_process()
            Finalize(None, _cleanup.close, exitpriority=0)
            folder = Path(_cleanup.enter_context(tempfile.TemporaryDirectory(prefix="precept-")))
            write_tree(folder, parcel.files)
            grader = Grader(Kit(folder / "assignment"), confined=confined)
            _graders[parcel.version, confined] = _cleanup.enter_context(grader)
        return _graders[parcel.version, confined].grade(task)  # It proves its confinement first.
