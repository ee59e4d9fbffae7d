"""Where one job's time goes, beside the floor: the same calls with no grader around them."""

import contextlib
import gc
import multiprocessing
import os
import time
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import pytest

from grader.grade import marking, public
from grader.grade.grader import Grader, Task
from grader.kit.kit import VISIBILITIES, Kit
from grader.run import tries
from grader.run.in_process import loaded_here
from grader.run.loading import Loader
from grader.sandbox.connection import Connection
from grader.sandbox.worker import codec, libraries
from grader.submission.files import read_submission
from grader.submission.program import Program
from grader.tuning import tune_this_process

FIRST_TRIES = "first tries"
# Where one of these leads to another, the time is the outer one's.
STEPS = {
    FIRST_TRIES: [(tries, "judge_quickly"), (tries, "judge")],
    "starting, loading and ending workers": [(Loader, "fresh"), (Connection, "close")],
    "repeating failures afresh": [(tries, "_is_repeated")],
    "second tries": [(marking.Marker, "_second_try")],
    "hints and shrinking": [(marking, "explain"), (public, "explain")],
}


@cache
def kit_in(folder):
    """With its libraries imported, as a load cannot import Precept's support for them."""
    (kit := Kit(folder)).module("assignment")
    libraries.in_use()
    return kit


def floor_seconds(folder, path):
    kit, total = kit_in(folder), 0.0
    with (
        open(os.devnull, "w") as nowhere,
        contextlib.redirect_stdout(nowhere),
        warnings.catch_warnings(),
        loaded_here(Program(read_submission(path), kit), ()) as (kernel, _),
    ):
        warnings.simplefilter("ignore")
        for name in kit.config.questions:
            checks = [c for visibility in VISIBILITIES for c in kit.checks(visibility, name)]
            calls = [codec.decode(call)[2] for check in checks for call in kit.plan(check).calls]
            function, started = kernel.names.get(name), time.perf_counter()
            for arguments in calls:
                try:  # noqa: SIM105 (`suppress` would raise the floor.)
                    function(*arguments)
                except Exception:
                    pass
            total += time.perf_counter() - started
    return total


class Stopwatch:
    def __init__(self, patch):
        self.wall, self.trusted, self._is_running = Counter(), Counter(), False
        for step, places in STEPS.items():
            for owner, name in places:
                patch.setattr(owner, name, self._timing(step, getattr(owner, name)))

    def _timing(self, step, function):
        def timed(*arguments, **options):
            if self._is_running:
                return function(*arguments, **options)
            self._is_running, wall, cpu = True, time.perf_counter(), time.process_time()
            try:
                return function(*arguments, **options)
            finally:
                self.wall[step] += time.perf_counter() - wall
                self.trusted[step] += time.process_time() - cpu
                self._is_running = False

        return timed


def print_shares(kit, paths):
    """On one core, and in turns with the floor, as a machine's speed drifts."""
    os.sched_setaffinity(0, {min(cores := os.sched_getaffinity(0))})
    tune_this_process()
    total = floor = 0.0
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), tune_this_process) as bare,
        Grader(kit) as grader,
        pytest.MonkeyPatch.context() as patch,
    ):
        grader.get_ready()
        gc.freeze()
        watch = Stopwatch(patch)
        for path in paths:
            started = time.perf_counter()
            assert grader.grade(Task(path.stem, read_submission(path))).result.status == "graded"
            total += time.perf_counter() - started
            floor += bare.submit(floor_seconds, kit.folder, path).result()
    os.sched_setaffinity(0, cores)
    rest, in_trusted = total - watch.wall.total(), watch.trusted[FIRST_TRIES]
    rows = {
        "the floor": floor,
        "the rest of first tries, in workers": watch.wall.pop(FIRST_TRIES) - in_trusted - floor,
        "first tries, in the trusted process": in_trusted,
        **watch.wall,
        "all else": rest,
    }
    print(f"One job takes {total:.0f} s for {len(paths)}, or {total / floor:.2f} times the floor.")
    for step, seconds in rows.items():
        print(f"| {step} | {seconds / total:.0%} |", flush=True)
