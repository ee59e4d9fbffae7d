"""A byte stream to one worker process, and the means to watch and end it."""

import contextlib
import os
import queue
import select
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from .scratch import Scratch
from .worker.protocol import WALL_PER_CPU_SECOND

MOST_THREADS = 64
_SEND_SECONDS = 20


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    is_asleep: bool = False
    flood: str | None = None


class Process(Protocol):
    def send(self, data: bytearray) -> None:
        """Raises OSError where the worker has gone, or will not read."""

    def receive(self, seconds: float) -> bytes | None:
        """Some bytes; none at the end of the stream; None where nothing came in time."""

    def cpu_seconds_at_start(self) -> float: ...

    def usage(self) -> Usage: ...

    def interrupt(self) -> None:
        """Presses the stop button, where this system has one."""

    def close(self) -> int:
        """Ends the worker, and returns its exit code."""


class ForkedProcess:
    def __init__(
        self, channel: socket.socket, pid: int, scratch: Scratch, end: Callable[[], int]
    ) -> None:
        self._channel, self._pid, self._scratch, self._end = channel, pid, scratch, end
        self._channel.settimeout(_SEND_SECONDS)
        self._readable = select.poll()
        self._readable.register(channel, select.POLLIN)

    def send(self, data: bytearray) -> None:
        try:  # Most messages fit at once, and then there is no need to wait for room first.
            sent = os.write(self._channel.fileno(), data)
        except BlockingIOError:
            sent = 0
        if sent < len(data):
            self._channel.sendall(memoryview(data)[sent:])

    def receive(self, seconds: float) -> bytes | None:
        try:
            return (
                os.read(self._channel.fileno(), 2**17)
                if self._readable.poll(seconds * 1e3)
                else None
            )
        except ConnectionError:
            return b""

    def cpu_seconds_at_start(self) -> float:
        return 0.0  # A fork's count starts afresh.

    def usage(self) -> Usage:
        fields = Path(f"/proc/{self._pid}/stat").read_bytes().rpartition(b")")[2].split()
        flood = self._scratch.flood()
        if int(fields[17]) > MOST_THREADS:
            flood = f"started more than {MOST_THREADS} threads"
        cpu_seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        return Usage(cpu_seconds, fields[0] == b"S", flood)

    def interrupt(self) -> None:
        os.kill(self._pid, signal.SIGINT)

    def close(self) -> int:
        with self._channel:
            return self._end()


class SpawnedProcess:
    """Needs no fork, signals or /proc, so it works on Windows and macOS."""

    def __init__(
        self,
        process: "subprocess.Popen[bytes]",
        scratch: Scratch,
        memory_bytes: int,
        ended: Callable[[], None],
    ) -> None:
        self._process, self._scratch, self._memory_bytes = process, scratch, memory_bytes
        self._ended, self._first_size = ended, 0
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            while chunk := os.read(stream.fileno(), 2**17):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def send(self, data: bytearray) -> None:
        assert self._process.stdin
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def receive(self, seconds: float) -> bytes | None:
        try:
            return self._chunks.get(timeout=seconds)
        except queue.Empty:
            return None

    def cpu_seconds_at_start(self) -> float:
        return self.usage().cpu_seconds

    def usage(self) -> Usage:
        """Not every system can limit memory, so it is watched. The first look sets the base."""
        import psutil

        flood, size = self._scratch.flood(), 0
        with contextlib.suppress(psutil.Error):
            started = psutil.Process(self._process.pid)
            # On Windows, a virtual environment's Python is a launcher with the real one as a child.
            size = sum(each.memory_info().vms for each in (started, *started.children()))
        self._first_size = self._first_size or size
        if size - self._first_size > self._memory_bytes:
            flood = "took more than the limit of memory"
        return Usage(time.monotonic() / WALL_PER_CPU_SECOND, flood=flood)

    def interrupt(self) -> None:
        if os.name == "posix":
            self._process.send_signal(signal.SIGINT)

    def close(self) -> int:
        self._process.kill()
        code = self._process.wait()
        self._ended()
        return code


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"ended the Python process (exit code {code})"
    if -code == signal.SIGKILL:  # By us, once it had hung up.
        return "cut its connection to the grader"
    return f"crashed the Python process ({signal.strsignal(-code)})"
