"""Calls made in this very process: on a notebook's live functions, and on the staff's own code."""

import os
import tempfile
import warnings
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..files import write_tree
from ..sandbox.connection import UNLIMITED, Allowance
from ..sandbox.watchdog import Watchdog
from ..sandbox.worker.executor import Executor, Locator
from ..sandbox.worker.kernel import Kernel
from ..sandbox.worker.names import Names
from ..sandbox.worker.protocol import (
    REFUSAL,
    WALL_PER_CPU_SECOND,
    Ask,
    Calls,
    Loaded,
    Raised,
    Reply,
)
from ..sandbox.worker.settings import drawing_from
from ..submission.program import Program
from .callbacks import Callbacks


class LocalCaller:
    """Nothing confines it. The code keeps the settings for warnings that it had to begin with."""

    def __init__(
        self,
        names: Names,
        classes: Collection[str],
        locate: Locator = lambda frame, line: None,
        *,
        is_timed: bool = False,
        draws_apart: bool = False,
    ) -> None:
        """With `draws_apart`, its random numbers are no more the check's than a worker's are."""
        self._drawing = partial(drawing_from, {}) if draws_apart else nullcontext
        self._executor = Executor(names, classes, self._ask, locate)
        self._callbacks: Callbacks | None = None
        self._executor.passed_on = (KeyboardInterrupt,)
        self._errors: Any = np.geterr()
        self._filters = list(warnings.filters)
        self._is_timed, self._allowance = is_timed, UNLIMITED

    def allow(self, allowance: Allowance) -> None:
        self._allowance = allowance if self._is_timed else UNLIMITED

    def close(self) -> None:
        """Takes back whatever a check has patched."""
        self._executor.end_example()

    def _ask(self, ask: Ask) -> Reply:
        return self._callbacks.answer(ask) if self._callbacks else REFUSAL

    def call(self, request: Calls, callbacks: Callbacks | None = None) -> list[Reply]:
        replies: list[Reply] = []
        self._callbacks = callbacks
        watchdog = Watchdog(self._allowance.each * WALL_PER_CPU_SECOND)
        try:
            with (
                np.errstate(**self._errors),
                warnings.catch_warnings(),
                self._drawing(),
                closing(watchdog),
            ):
                watchdog.start()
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
