"""Starts workers: forked from a warm server on Linux, and as new processes elsewhere."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from msgspec import msgpack

from ..errors import CannotConfine, StaffError
from ..files import ENGINE, Files
from ..tuning import FIXED_HASHES, ONE_THREAD, WORKER_ALLOCATOR
from .distributions import find_libraries
from .processes import ForkedProcess, Process, SpawnedProcess
from .scratch import Scratch, Scratches

Method = Literal["landlock", "chroot", "none"]
_START_SECONDS = 120
# What Python and NumPy may need in order to start. No token is among them.
_INHERITED = ["LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]
_INHERITED += ["PATH"] if sys.platform == "win32" else []  # There it finds DLLs.
_FOR_LIBRARIES = {
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
}
_THEIR_CACHES = "MPLCONFIGDIR", "TORCHINDUCTOR_CACHE_DIR"


def _can_fork() -> bool:
    return sys.platform == "linux" and not os.environ.get("PRECEPT_NO_FORK")


def refuse_without_fork() -> None:
    if not _can_fork():
        raise CannotConfine("Student code cannot be confined on this system.")


class Launcher(AbstractContextManager["Launcher"]):
    """Starting is not waited for, so the caller can do other work meanwhile."""

    def __init__(
        self, allowed: Sequence[str] = (), *, confined: bool, guarded: bool = False
    ) -> None:
        """Guarded workers refuse, of their own accord, what confined ones could not do."""
        self.is_guarded = guarded
        paths = sorted(map(str, find_libraries(*allowed).paths))
        self._libraries = json.dumps([paths, list(allowed)])
        if confined:
            refuse_without_fork()
        self._private = Path(tempfile.mkdtemp(prefix="precept-"))
        self.workspace = self._private / "workspace"
        self.workspace.mkdir()
        self._scratches = Scratches(self.workspace)
        self._server: subprocess.Popen[bytes] | None = None
        if _can_fork():
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                arguments = theirs.fileno(), self.workspace, "confined" if confined else "free"
                self._server = self._python(
                    "server",
                    *map(str, arguments),
                    cwd="/",
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    start_new_session=True,
                )

    @cached_property
    def method(self) -> Method:
        if self._server is None:
            return "none"
        answer: tuple[Method | Literal["broken"], str] = self._answer()
        method, obstacle = answer
        if method == "broken":
            raise StaffError(f"An allowed library cannot be imported: {obstacle}")
        if obstacle:
            raise CannotConfine(f"Student code cannot be confined here: {obstacle}.")
        return method

    def wait_until_ready(self) -> None:
        _ = self.method

    @property
    def private_folder(self) -> Path:
        """A folder that no confined worker may read or write."""
        return self._private

    def launch(self, files: Files, memory_bytes: int) -> Process:
        """A new worker in a scratch folder of its own, which holds these files.

        It may take this much more memory than it starts with.
        """
        self.wait_until_ready()
        scratch = self._scratches.take(files)
        process = (
            self._fork(scratch, memory_bytes)
            if self._server
            else self._spawn(scratch, memory_bytes)
        )
        if process.receive(_START_SECONDS) != b"!":
            raise RuntimeError(f"a worker did not start (exit code {process.close()})")
        return process

    def _fork(self, scratch: Scratch, memory_bytes: int) -> Process:
        ours, theirs = socket.socketpair()
        for end in (ours, theirs):  # A real matrix then crosses in one go.
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**21)
        with theirs:
            request = msgpack.encode([str(scratch.path), memory_bytes])
            socket.send_fds(self._control, [request], [theirs.fileno()])
        pid = self._answer()
        return ForkedProcess(ours, pid, scratch, partial(self._end, pid, scratch))

    def _spawn(self, scratch: Scratch, memory_bytes: int) -> Process:
        process = self._python(
            "worker", cwd=scratch.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        return SpawnedProcess(
            process, scratch, memory_bytes, partial(self._scratches.give_back, scratch)
        )

    def _end(self, pid: int, scratch: Scratch) -> int:
        self._control.send(msgpack.encode(pid))
        code = int(self._answer())
        self._scratches.give_back(scratch)
        return code

    def branch(self) -> None:
        """In a process that was forked with this launcher: gets it a server of its own.

        That server is forked too, so the libraries are imported once, however many jobs there are.
        """
        self._scratches = Scratches(self.workspace)
        if sys.platform != "linux" or not self._server:
            return
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with self._control, theirs:
            request = msgpack.encode({"cores": sorted(os.sched_getaffinity(0))})
            socket.send_fds(self._control, [request], [theirs.fileno()])
        self._control = ours

    def _answer(self) -> Any:
        if not (answer := self._control.recv(4096)):
            raise RuntimeError("the server that starts workers has stopped")
        return msgpack.decode(answer)

    def __exit__(self, *_: object) -> None:
        if self._server:
            self._control.shutdown(socket.SHUT_RDWR)  # It then ends its workers.
            self._server.wait()
            self._control.close()
        shutil.rmtree(self._private, ignore_errors=True)

    def _python(self, role: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"PYTHONUTF8": "1", **FIXED_HASHES, **WORKER_ALLOCATOR, **ONE_THREAD}
        environment |= _FOR_LIBRARIES | dict.fromkeys(_THEIR_CACHES, str(self._private / "cache"))
        # Only the folders of the worker's own dependencies, and so never a student's.
        homes = [find_spec(name) for name in ("numpy", "msgspec", "landlock", "pyseccomp")]
        wanted = {
            str(Path(s.origin).parents[bool(s.submodule_search_locations)])
            for s in homes
            if s and s.origin
        }
        libraries = [entry for entry in sys.path if entry in wanted]
        script = str(ENGINE / "sandbox/worker/start.py"), role, os.pathsep.join(libraries)
        command = [sys.executable, "-S", *script, self._libraries, *arguments]
        return subprocess.Popen(command, env=environment, **options)
