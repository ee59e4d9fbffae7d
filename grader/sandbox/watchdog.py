"""Limits for code that runs in the trusted process, on what a student's code has sent."""

import ctypes
import math
import mmap
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TICK = 0.05


class Watchdog:
    """Raises KeyboardInterrupt in the thread that started it, once its deadline has passed."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self.has_fired = seconds, False
        self._thread: threading.Thread | None = None
        self.note_progress()

    def note_progress(self) -> None:
        self._deadline = time.monotonic() + self._seconds

    def _watch(self, thread: int) -> None:
        while not self._done.wait(TICK):
            if time.monotonic() > self._deadline:
                self.has_fired = True
                self.note_progress()
                interrupt = ctypes.c_ulong(thread), ctypes.py_object(KeyboardInterrupt)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(*interrupt)

    def start(self) -> None:
        if self._seconds < math.inf and not self._thread:
            self._done = threading.Event()
            self._thread = threading.Thread(target=self._watch, args=[threading.get_ident()])
            self._thread.start()

    def close(self) -> None:
        if self._thread:
            self._done.set()
            self._thread.join()


@contextmanager
def bounded_memory(more_bytes: int) -> Iterator[None]:
    """A few bytes of a reply can stand for much memory. Past this, taking it raises MemoryError."""
    if sys.platform != "linux":
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    most = int(Path("/proc/self/statm").read_text().split()[5]) * mmap.PAGESIZE + more_bytes
    if before[0] == resource.RLIM_INFINITY or most < before[0]:
        resource.setrlimit(resource.RLIMIT_DATA, (most, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
