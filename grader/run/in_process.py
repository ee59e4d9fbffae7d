"""Calls made in this very process: on a notebook's live functions, and on the staff's own code."""

import _thread
import math
import os
import tempfile
import threading
import time
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..files import write_tree
from ..sandbox.connection import TICK, UNLIMITED, Allowance
from ..sandbox.worker.executor import Executor, Locator
from ..sandbox.worker.kernel import Kernel
from ..sandbox.worker.protocol import WALL_PER_CPU_SECOND, Calls, Loaded, Raised, Reply
from ..sandbox.worker.stand_in import REFUSAL
from ..submission.program import Program


class LocalCaller:
    """Nothing confines it. The code keeps the settings for warnings that it had to begin with."""

    def __init__(
        self,
        names: Mapping[str, Any],
        classes: Collection[str],
        locate: Locator = lambda frame, line: None,
        *,
        is_timed: bool = False,
    ) -> None:
        self._executor = Executor(names, classes, locate)
        self._executor.passed_on = (KeyboardInterrupt,)
        self._errors: Any = np.geterr()
        self._filters = list(warnings.filters)
        self._is_timed, self._allowance = is_timed, UNLIMITED

    def allow(self, allowance: Allowance) -> None:
        self._allowance = allowance if self._is_timed else UNLIMITED

    def call(self, request: Calls) -> list[Reply]:
        replies: list[Reply] = []
        watchdog = _Watchdog(self._allowance.each * WALL_PER_CPU_SECOND)
        try:
            with np.errstate(**self._errors), warnings.catch_warnings(), watchdog:
                warnings.filters[:] = self._filters  # type: ignore[index]
                for batch in self._executor.perform(request):
                    replies += batch
                    watchdog.note_progress()
        except KeyboardInterrupt:
            if not watchdog.has_fired:
                raise
            limit = f"took longer than the limit of {self._allowance.each:g} s"
            replies.append(Reply(raised=Raised("timeout", limit)))
        return replies[: len(request.calls)]


class _Watchdog:
    """Presses the stop button when a call runs too long."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self.has_fired = seconds, False
        self._thread: threading.Thread | None = None
        self.note_progress()

    def note_progress(self) -> None:
        self._deadline = time.monotonic() + self._seconds

    def _watch(self) -> None:
        while not self._done.wait(TICK):
            if time.monotonic() > self._deadline:
                self.has_fired = True
                self.note_progress()
                _thread.interrupt_main()

    def __enter__(self) -> None:
        if self._seconds < math.inf:
            self._done, self._thread = threading.Event(), threading.Thread(target=self._watch)
            self._thread.start()

    def __exit__(self, *_: object) -> None:
        if self._thread:
            self._done.set()
            self._thread.join()


@contextmanager
def loaded_here(program: Program, cut: Collection[str]) -> Iterator[tuple[Kernel, Loaded]]:
    """For pytest and the debugger. No limit applies, so `cut` names the statements to leave out.

    The current folder is a scratch copy of the submission's meanwhile.
    """
    folder = Path.cwd()
    with tempfile.TemporaryDirectory(prefix="precept-", ignore_cleanup_errors=True) as scratch:
        write_tree(Path(scratch), program.files)
        os.chdir(scratch)
        temporary, left_out = tempfile.tempdir, program.load.left_out | frozenset(cut)
        request = replace(program.load, left_out=left_out, is_guarded=True)
        kernel = Kernel(request, lambda _: REFUSAL, lambda _: None)
        try:
            loaded = kernel.load()
            kernel.leave()
            tempfile.tempdir = temporary
            yield kernel, loaded
        finally:
            os.chdir(folder)
