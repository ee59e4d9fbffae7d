"""Forks workers from a process that holds the libraries and nothing secret.

It never sees a check, the reference, the seed or a submission: each worker gets its code through
its own socket, after the fork. So a worker's memory holds nothing but its own work.
"""

import contextlib
import gc
import importlib
import mmap
import os
import shutil
import signal
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import numpy as np
from msgspec import msgpack

from .confine import Confinement, Unavailable, die_with_parent, limit_resources
from .output import describe
from .serve import serve, silence_standard_streams

_COMMON = "collections dataclasses json pathlib re statistics string typing numpy.typing".split()
_COMMON += ["importlib.metadata"]  # The first cell of every handout imports it.
# These open system libraries, which a confined worker cannot read.
_LINKED = "zlib _bz2 _lzma _hashlib _decimal _uuid _sqlite3 pyexpat _ctypes".split()
_LIBRARY_SETTINGS = "_NUM_THREADS", "JOBLIB_MULTIPROCESSING", "_CACHE_DIR"


def run_server(
    control: socket.socket,
    workspace: Path,
    install_libraries: Callable[[], None],
    *,
    confined: bool,
) -> None:
    try:
        # A process that is started in the background ignores this, and its children would too.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        _warm_up()
        try:
            install_libraries()
        except Exception as error:
            control.send(msgpack.encode(["broken", describe(error)]))
            return
        confinement = Confinement(workspace) if confined else None
        control.send(msgpack.encode([confinement.method if confinement else "none", ""]))
        gc.set_threshold(10_000)
        gc.freeze()  # Otherwise a collection in a worker would copy every page.
        _serve_requests(control, confinement)
    except Unavailable as reason:
        control.send(msgpack.encode(["none", str(reason)]))
    except ConnectionError:
        pass
    finally:
        shutil.rmtree(workspace.parent, ignore_errors=True)


def _serve_requests(control: socket.socket, confinement: Confinement | None) -> None:
    """Until the other end hangs up. A request is to end a worker, to start one, or to branch."""
    workers: set[int] = set()
    try:
        while (received := socket.recv_fds(control, 2**16, 1))[0]:
            request, descriptors = msgpack.decode(received[0]), received[1]
            if not descriptors:
                workers.remove(request)
                control.send(msgpack.encode(_end(request)))
                continue
            is_branch = isinstance(request, dict)
            if (child := os.fork()) == 0:
                control.close()
                if is_branch:
                    _become_server(descriptors[0], confinement, **request)
                _become_worker(descriptors[0], confinement, *request)
            os.close(descriptors[0])
            if not is_branch:
                workers.add(child)
                control.send(msgpack.encode(child))
    finally:
        for worker in workers:
            _end(worker)


def _become_server(control: int, confinement: Confinement | None, cores: list[int]) -> NoReturn:
    try:
        os.sched_setaffinity(0, cores)
        _serve_requests(socket.socket(fileno=control), confinement)
    finally:
        os._exit(0)


def _warm_up() -> None:
    for name in _COMMON + _LINKED:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    np.random.seed(0)  # noqa: NPY002
    np.ones((200, 200)) @ np.ones((200, 200))  # BLAS takes its buffers outside the memory limit.


def _end(worker: int) -> int:
    os.kill(worker, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])


def _become_worker(
    channel: int, confinement: Confinement | None, scratch: str, memory_bytes: int
) -> NoReturn:
    def usage() -> tuple[float, int]:
        return time.process_time(), int(os.pread(sizes, 100, 0).split()[0]) * mmap.PAGESIZE

    try:
        sizes = os.open("/proc/self/statm", os.O_RDONLY)  # A confined worker cannot open it.
        os.chdir(scratch)
        silence_standard_streams()
        die_with_parent()
        for name in [name for name in os.environ if not name.endswith(_LIBRARY_SETTINGS)]:
            del os.environ[name]
        limit_resources(usage()[1] + memory_bytes)
        if confinement:
            confinement.enter(Path(scratch))
        os.write(channel, b"!")  # From here on, a failure is the student's.
        serve(open(channel, "rb"), open(channel, "wb", closefd=False), usage)  # noqa: SIM115
    finally:
        os._exit(1)
