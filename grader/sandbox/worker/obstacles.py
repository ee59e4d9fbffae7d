"""Notices when code reaches for something that a kernel would have given it, and a worker does not.

It listens to Python's audit events, so it also sees what a student's `except` goes on to swallow.
This is no defence against hostile code: that is the job of `confine`.
"""

import errno
import os
import re
import sys
from typing import Any

_NETWORK = "socket.__new__ socket.getaddrinfo socket.gethostbyname urllib.Request".split()
_PROGRAMS = "subprocess.Popen os.system os.exec os.fork os.forkpty os.posix_spawn os.spawn".split()
_NEEDS = {
    **dict.fromkeys(_NETWORK, "it uses the network, which is off when it is graded"),
    **dict.fromkeys(
        [*_PROGRAMS, "os.startfile", "_winapi.CreateProcess", "webbrowser.open", "os.kill"],
        "it starts or signals a process, which it cannot do when it is graded",
    ),
    **dict.fromkeys(
        ["os.chmod", "os.chown", "os.link", "os.symlink", "os.utime"],
        "it changes a file's properties, which it cannot do when it is graded",
    ),
    "builtins.input": "it waits for someone to type",
}
# Events whose first arguments are paths: how many, and whether they are written to.
_PATHS = {
    **dict.fromkeys(["open", "os.listdir", "os.scandir", "os.chdir"], (1, False)),
    **dict.fromkeys(["os.mkdir", "os.remove", "os.rmdir", "os.truncate"], (1, True)),
    "shutil.rmtree": (1, True),
    "sqlite3.connect": (1, True),
    "os.rename": (2, True),
}

STAND_IN = "a stand-in could not serve it, as "
# Libraries look at the machine here, and do without where they cannot.
_ABOUT_THE_MACHINE = "/proc/", "/sys/", "/dev/"
_noticed: list[str] = []


def report(obstacle: str) -> None:
    if not _noticed:
        _noticed.append(obstacle[:500].encode(errors="replace").decode())


def take() -> str:
    """The first one since the last time, or ""."""
    return _noticed.pop() if _noticed else ""


class Obstacles:
    def __init__(self, folder: str, libraries: list[str], *, is_guarding: bool) -> None:
        """While guarding, it also refuses what it notices, as confinement would."""
        self._folder = os.path.join(os.path.realpath(folder), "")
        self._libraries = tuple(os.path.realpath(path) for path in libraries)
        self._is_guarding = is_guarding
        self.is_listening = True
        sys.addaudithook(self._hear)

    def is_inside(self, path: str) -> bool:
        return os.path.join(os.path.realpath(path), "").startswith(self._folder)

    def excuse_file_properties(self) -> None:
        """Copying a file sets its mode and times. A worker may not, and has no need to."""

        def unless_inside(change: Any, result: Any) -> Any:
            def excused(path: Any, *arguments: Any, **options: Any) -> Any:
                is_ours = not isinstance(path, int) and self.is_inside(os.fsdecode(path))
                return result if is_ours else change(path, *arguments, **options)

            return excused

        for name, result in (("chmod", None), ("utime", None), ("listxattr", ())):
            if hasattr(os, name):
                setattr(os, name, unless_inside(getattr(os, name), result))

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NEEDS and self.is_listening:
            report(_NEEDS[event])
            if self._is_guarding and event != "builtins.input":
                raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
        elif event in _PATHS and self.is_listening:
            count, is_writing = _PATHS[event]
            is_writing |= event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
            for path in arguments[:count]:
                if isinstance(path, str | bytes | os.PathLike):
                    self._look_at(os.fsdecode(path), is_writing=is_writing)

    def _look_at(self, path: str, *, is_writing: bool) -> None:
        if path == os.devnull or (not is_writing and "__pycache__" in path):
            return
        path = re.sub(r"^file:(//)?([^?]*).*", r"\2", path)  # As SQLite may be given it.
        if self.is_inside(path):
            if not is_writing and not os.path.exists(path):
                report(f"it reads {os.path.basename(path)}, which was not handed in")
        elif is_writing or not os.path.realpath(path).startswith(self._libraries):
            if is_writing or not path.startswith(_ABOUT_THE_MACHINE):
                report(f"it uses {path}, which is outside the submission")
            if self._is_guarding:
                code = errno.EACCES if is_writing or os.path.exists(path) else errno.ENOENT
                raise OSError(code, os.strerror(code), path)
