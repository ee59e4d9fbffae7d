"""The folder that a worker runs in: a copy of the files that it may change as it likes."""

import contextlib
import os
import secrets
import shutil
import subprocess
from pathlib import Path, PurePosixPath

from ..files import Files, write_tree

MOST_FILES = 500
MOST_BYTES = 64 * 2**20
DEEPEST_FOLDER = 40
_MOST_IDLE = 4


class Scratch:
    def __init__(self, path: Path, files: Files) -> None:
        self.path, self.files = path, files
        path.mkdir(mode=0o700)
        write_tree(path, files)
        names = {*files, *(str(each) for name in files for each in PurePosixPath(name).parents)}
        self._stamps = {name: _stamp(os.lstat(path / name)) for name in names - {"."}}
        self._size = sum(map(len, files.values()))

    def flood(self) -> str | None:
        count, size = _disk_use(self.path)
        if count - len(self._stamps) > MOST_FILES or size - self._size > MOST_BYTES:
            return f"wrote more than {MOST_FILES} files or {MOST_BYTES >> 20} MB"
        return None

    def is_unchanged(self) -> bool:
        """By every byte, as a file's times can miss a write."""
        waiting, count = [""], 0
        with contextlib.suppress(OSError):
            while waiting:
                with os.scandir(self.path / (folder := waiting.pop())) as entries:
                    for entry in entries:
                        if not self._is_as_written(name := folder + entry.name, entry):
                            return False
                        waiting += [] if name in self.files else [f"{name}/"]
                        count += 1
            return count == len(self._stamps)
        return False

    def _is_as_written(self, name: str, entry: "os.DirEntry[str]") -> bool:
        if _stamp(entry.stat(follow_symlinks=False)) != self._stamps.get(name):
            return False
        if name not in self.files:
            return True
        with open(entry, "rb", buffering=0) as file:
            return file.read() == self.files[name]

    def remove(self) -> None:
        with contextlib.suppress(RecursionError):  # Folders can nest deeper than Python follows.
            shutil.rmtree(self.path, ignore_errors=True)
        if os.name == "posix" and self.path.exists():
            subprocess.run(["rm", "-rf", self.path], check=False, capture_output=True)


class Scratches:
    """A folder that its worker left unchanged serves the next load of the same files."""

    def __init__(self, workspace: Path) -> None:
        self._workspace, self._idle = workspace, list[Scratch]()

    def take(self, files: Files) -> Scratch:
        for each in self._idle:
            if each.files is files:
                self._idle.remove(each)
                return each
        return Scratch(self._workspace / secrets.token_hex(16), files)

    def give_back(self, scratch: Scratch) -> None:
        """Only once its worker has ended."""
        if scratch.is_unchanged():
            self._idle.append(scratch)
        else:
            scratch.remove()
        if len(self._idle) > _MOST_IDLE:
            self._idle.pop(0).remove()


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_mode, status.st_size, status.st_mtime_ns


def _disk_use(scratch: Path) -> tuple[int, int]:
    files = size = 0
    for parent, folders, names in os.walk(scratch):
        files += len(folders) + len(names)
        if parent.count(os.sep) - len(scratch.parts) > DEEPEST_FOLDER or len(parent) > 3000:
            return 2**30, size  # What lies deeper could not be counted.
        for name in names[: 10 * MOST_FILES]:
            try:
                size += os.lstat(os.path.join(parent, name)).st_size
            except OSError:  # The worker has removed it meanwhile.
                continue
    return files, size
