"""Grades many submissions side by side, each job with a grader of its own."""

import gc
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.queues import SimpleQueue
from multiprocessing.util import Finalize
from pathlib import Path

from ..kit.kit import Kit
from ..tuning import cores_for, tune_this_process
from .grader import Graded, Grader, Task, failed

_grader: Grader | None = None


def grade_all(grader: Grader, tasks: Iterable[Task], jobs: int) -> Iterator[Graded]:
    """In the order that they finish. Tasks are read only as jobs come free."""
    grader.get_ready()
    if jobs == 1:
        yield from map(grader.grade, tasks)
        return
    gc.freeze()  # Otherwise a collection in a job would copy every page.
    waiting = iter(tasks)
    while True:
        lost: list[Task] = []
        with _pool(grader, jobs) as pool:
            yield from _keep_busy(lambda task: pool.submit(_grade, task), waiting, jobs + 1, lost)
        if not lost:
            return
        # A job that dies takes the pool with it. Alone, only the one to blame fails again.
        for task in lost:
            with _pool(grader, 1) as pool:
                try:
                    yield pool.submit(_grade, task).result()
                except BrokenProcessPool:
                    yield failed(grader.kit, task, "The process that was grading it died.")


def _keep_busy(
    submit: Callable[[Task], Future[Graded]], tasks: Iterator[Task], at_once: int, lost: list[Task]
) -> Iterator[Graded]:
    """Stops taking tasks once the pool has broken, and puts those that it had taken in `lost`."""
    running: dict[Future[Graded], Task] = {}
    while True:
        while not lost and len(running) < at_once and (task := next(tasks, None)):
            try:
                running[submit(task)] = task
            except BrokenProcessPool:
                lost.append(task)
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            task = running.pop(future)
            try:
                yield future.result()
            except BrokenProcessPool:
                lost.append(task)


def _pool(grader: Grader, jobs: int) -> ProcessPoolExecutor:
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    # A forked job inherits the grader with everything that it has loaded.
    start = grader if sys.platform == "linux" else (grader.kit.folder, grader.is_confined)
    cores = context.SimpleQueue()
    for core in cores_for(jobs):
        cores.put(core)
    return ProcessPoolExecutor(jobs, context, _start_job, (start, cores))


def _start_job(start: Grader | tuple[Path, bool], cores: "SimpleQueue[int | None]") -> None:
    global _grader
    if (core := cores.get()) is not None and sys.platform == "linux":
        os.sched_setaffinity(0, {core})
    tune_this_process()
    if isinstance(start, Grader):
        (_grader := start).branch()
    else:
        _grader = Grader(Kit(start[0]), confined=start[1])
        Finalize(None, _grader.__exit__, exitpriority=0)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _grade(task: Task) -> Graded:
    assert _grader
    return _grader.grade(task)
