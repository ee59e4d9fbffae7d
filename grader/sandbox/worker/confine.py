"""Confinement by the kernel: which files, which system calls, and how much of each resource."""

import contextlib
import ctypes
import os
import resource
import shutil
import signal
import sysconfig
import zoneinfo
from pathlib import Path
from typing import Any

import numpy as np

from .libraries import finding
from .protocol import LARGEST_FILE
from .syscalls import system_call_filter

NOBODY = 65534
OPEN_FILES = 32
_PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None)


class Unavailable(Exception):
    """This machine cannot confine a worker."""


def die_with_parent() -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def limit_resources(most_bytes: int) -> None:
    limits = {
        resource.RLIMIT_AS: most_bytes,
        resource.RLIMIT_FSIZE: LARGEST_FILE,
        resource.RLIMIT_CORE: 0,
    }
    for limit, most in limits.items():
        ceiling = resource.getrlimit(limit)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(limit, (most, most))


def libraries() -> list[Path]:
    """The standard and the allowed ones, but no other: the staff's own package may lie there."""
    standard = Path(sysconfig.get_path("stdlib"))
    unwanted = "site-packages", "dist-packages", "test", "idlelib", "ensurepip", "config-"
    kept = [path for path in standard.iterdir() if not path.name.startswith(unwanted)]
    further = [*finding.PATHS, *map(Path, zoneinfo.TZPATH)] if finding.PATHS else []
    paths = dict.fromkeys([*kept, Path(np.__file__).parent, *further])
    return [path for path in paths if path.exists()]


class Confinement:
    """Set up once in the server, and entered by each worker."""

    def __init__(self, workspace: Path) -> None:
        self._workspace, self._libraries = workspace, libraries()
        try:
            self._filter = system_call_filter()
        except (ImportError, RuntimeError, OSError) as error:
            raise Unavailable(f"libseccomp cannot be used ({error})") from error
        self.method = self._choose_method()
        if self.method == "landlock":
            # Access needs both of two layers. This long one is made once, and a short one for
            # each worker narrows the workspace to its own folder.
            self._shared_rules = _landlock_rules(self._libraries, workspace)
            standard = Path(sysconfig.get_path("stdlib")).resolve()
            elsewhere = [p for p in self._libraries if not p.resolve().is_relative_to(standard)]
            self._library_homes = [standard, *{path.resolve().parent for path in elsewhere}]

    def _choose_method(self) -> str:
        import landlock

        try:
            landlock.landlock_abi_version()
        except (OSError, ValueError):  # In wording the first, the library trips on "6.1.85+".
            if os.geteuid() != 0:
                raise Unavailable("the kernel offers no Landlock, and this is not root") from None
            self._furnish_jail()
            return "chroot"
        return "landlock"

    def _furnish_jail(self) -> None:
        """The workspace becomes the workers' root, with the libraries under their usual paths."""
        os.umask(0o022)
        unneeded = shutil.ignore_patterns("tests", "*.opt-?.pyc", "*.pyi", "*.a", "*.h")
        for path in self._libraries:
            twin = self._workspace / path.relative_to("/")
            twin.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                shutil.copytree(path, twin, ignore=unneeded, copy_function=_copy_readable)
            else:
                _copy_readable(path, twin)
        for parent, _, _ in os.walk(self._workspace):
            os.chmod(parent, 0o755)
        self._workspace.chmod(0o711)  # Scratch folders lie here, under names that nobody can guess.
        (self._workspace / "dev").mkdir()
        (self._workspace / "dev/null").touch()
        (self._workspace / "dev/null").chmod(0o444)

    def enter(self, scratch: Path) -> None:
        if self.method == "landlock":
            for rules in (self._shared_rules, _landlock_rules(self._library_homes, scratch)):
                rules.apply()
                os.close(rules._fd)  # The library leaves it open, and offers no way to close it.
        else:
            self._enter_jail(scratch)
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
        die_with_parent()  # Again, as a change of user clears it.
        self._filter.load()

    def _enter_jail(self, scratch: Path) -> None:
        for path in (scratch, *scratch.rglob("*")):
            os.chown(path, NOBODY, NOBODY)
        os.chroot(self._workspace)
        os.chdir("/" / scratch.relative_to(self._workspace))
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)


def _landlock_rules(readable: list[Path], writable: Path) -> Any:
    from landlock import FSAccess, Ruleset

    read = FSAccess.READ_FILE | FSAccess.READ_DIR
    write = FSAccess.all_file() | FSAccess.MAKE_REG | FSAccess.REMOVE_FILE
    write |= FSAccess.MAKE_DIR | FSAccess.REMOVE_DIR | (FSAccess.all() & FSAccess.REFER)
    rules = Ruleset()
    for path in readable:
        rules.allow(path, rules=read if path.is_dir() else FSAccess.READ_FILE)
    rules.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    rules.allow(writable, rules=(read | write) & ~FSAccess.EXECUTE)
    return rules


def _copy_readable(source: str | Path, target: str | Path) -> None:
    # A library can take gigabytes, so a file that anyone may read and only root change is linked.
    status = os.stat(source)
    if status.st_uid == 0 and status.st_mode & 0o026 == 0o004:
        with contextlib.suppress(OSError):
            os.link(os.path.realpath(source), target)
            return
    shutil.copy2(source, target)  # Keeps the time stamp, so that the bytecode stays valid.
    os.chmod(target, 0o555)
