"""Reads one submission into memory, within limits. Nothing in it is ever unpacked by its path."""

import io
import os
import posixpath
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import Rejected, StaffError
from ..files import Files

MEGABYTE = 2**20
LARGEST_FILE = 100 * MEGABYTE
LARGEST_TOTAL = 200 * MEGABYTE
MOST_FILES = 2000
MOST_ENTRIES = 50_000
DEEPEST_FOLDER = 20
DEEPEST_ZIP = 3

_UTF_8_FLAG = 0x800
_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages"}
# A folder with one of these inside is an environment, a part of the release, or earlier results.
RESULTS_MARK = ".precept-results"
_NOT_THE_STUDENTS = (
    "pyvenv.cfg",
    "conda-meta/history",
    "built/public-data.zip",
    "build/plugin.py",
    RESULTS_MARK,
)
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


@dataclass(frozen=True)
class Entry:
    """A file that has been listed but not yet read."""

    path: str
    size: int
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Submission:
    name: str
    read: Callable[[], Files]


def named_submissions(paths: list[Path]) -> list[Submission]:
    seen: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise StaffError(f"{path} does not exist.")
        name = submission_name(path)
        if not name.strip("."):
            raise StaffError(f"{path} has no name to keep its result under. Rename it.")
        if name.casefold() in seen:  # One folder, on a disk that ignores letter case.
            raise StaffError(
                f"{seen[name.casefold()]} and {path} would both be called {name}. Rename one."
            )
        seen[name.casefold()] = path
    return [Submission(submission_name(path), partial(read_submission, path)) for path in paths]


def submission_name(path: Path) -> str:
    path = Path(os.path.abspath(path))
    return path.name if path.is_dir() else path.stem


def read_submission(path: Path) -> Files:
    """A file, a folder or a zip. Its files are named as if they lay in a folder of its name."""
    if path.is_dir():
        return read_entries(submission_name(path), folder_entries(path))
    return read_entries(path.stem, [file_entry(path.name, path)])


def read_entries(name: str, entries: Iterable[Entry]) -> Files:
    files: dict[str, bytes] = {}
    _Reader(files).add(list(entries), PurePosixPath(name or "submission"), zips_deep=0, beside={})
    return files


def file_entry(name: str, path: Path) -> Entry:
    if not path.is_file():
        raise Rejected(f"{name} is not an ordinary file.")
    return Entry(name, path.stat().st_size, lambda: path.open("rb"))


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith(".")


def folder_entries(folder: Path) -> list[Entry]:
    entries: list[Entry] = []
    root, seen = folder.resolve(), 0
    for parent, folders, names in os.walk(root):
        inside = Path(parent).relative_to(root)
        folders[:] = [
            name
            for name in folders
            if not is_clutter(name)
            and not any(os.path.lexists(Path(parent, name, sign)) for sign in _NOT_THE_STUDENTS)
        ]
        seen += len(folders) + len(names)
        _check_listing(seen, len(inside.parts))
        for name in folders + [name for name in names if not is_clutter(name)]:
            path, shown = Path(parent, name), (inside / name).as_posix()
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                raise Rejected(f"{shown} is a link that leads outside the submission.")
            if name in names:
                entries.append(file_entry(shown, path))
    return entries


@contextmanager
def open_zip(name: str, source: IO[bytes] | Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(source) as archive:
            yield archive
    except ZIP_ERRORS as error:
        cause = "needs a password" if "password" in str(error) else "is damaged or cut off"
        raise Rejected(f"The zip {name} {cause}.") from error


def member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF_8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so.
            name = unicodedata.normalize("NFC", name.encode("cp437").decode())
    return name.replace("\\", "/")


def zip_entries(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo]) -> list[Entry]:
    _check_listing(len(members), 0)
    entries = []
    for member in members:
        name = member_name(member)
        parts = PurePosixPath(name).parts
        if name.startswith("/") or ".." in parts or name[1:3] == ":/":
            raise Rejected(f"The zip entry {name} leads outside the submission.")
        if name.endswith("/") or not parts or any(map(is_clutter, parts)):
            continue
        _check_listing(0, len(parts) - 1)
        if stat.S_ISLNK(member.external_attr >> 16):
            entries.append(Entry("/".join(parts), 0, partial(_refuse_link, name)))
        else:
            entries.append(Entry("/".join(parts), member.file_size, partial(archive.open, member)))
    foreign = tuple(
        entry.path.removesuffix(sign)
        for entry in entries
        for sign in _NOT_THE_STUDENTS
        if entry.path.endswith(f"/{sign}")
    )
    return [entry for entry in entries if not entry.path.startswith(foreign)]


def _refuse_link(name: str) -> IO[bytes]:
    raise Rejected(f"The zip entry {name} is a link. Hand in the file itself.")


def _check_listing(entries: int, depth: int) -> None:
    if entries > MOST_ENTRIES:
        raise Rejected(f"The submission has more than {MOST_ENTRIES:,} entries.")
    if depth > DEEPEST_FOLDER:
        raise Rejected(f"Folders are nested more than {DEEPEST_FOLDER} deep.")


class _Reader:
    def __init__(self, files: dict[str, bytes]) -> None:
        self._files, self._count, self._bytes = files, 0, 0

    def add(
        self, entries: list[Entry], folder: PurePosixPath, zips_deep: int, beside: Files
    ) -> None:
        self._charge(entries)
        zips = []
        # A zip beside the work, such as an earlier upload, holds older copies of the same files.
        present = {posixpath.basename(path) for path in beside}
        for entry in sorted(entries, key=lambda entry: entry.path):
            if posixpath.basename(entry.path) in present:
                continue
            with entry.open() as stream:
                content = stream.read(entry.size)
            path, is_alone = folder / entry.path, len(entries) == 1
            is_unnamed_zip = is_alone and content.startswith(b"PK\3\4") and path.suffix != ".docx"
            if path.suffix.lower() == ".zip" or is_unnamed_zip:
                zips.append((entry.path, content, folder if is_alone else path))
            elif self._files.setdefault(str(path), content) != content:
                raise Rejected(f"There are two different files called {entry.path}.")
        if zips and zips_deep == DEEPEST_ZIP:
            raise Rejected(f"Zips are nested more than {DEEPEST_ZIP} deep.")
        loose = dict(self._files)
        for name, content, inside in zips:
            with open_zip(name, io.BytesIO(content)) as archive:
                self.add(zip_entries(archive, archive.infolist()), inside, zips_deep + 1, loose)

    def _charge(self, entries: list[Entry]) -> None:
        """By the stated sizes, before anything is read. No more than those is ever read."""
        self._count += len(entries)
        self._bytes += sum(entry.size for entry in entries)
        for entry in entries:
            if entry.size > LARGEST_FILE:
                raise Rejected(f"{entry.path} is larger than {LARGEST_FILE // MEGABYTE} MB.")
        if self._count > MOST_FILES:
            raise Rejected(f"The submission has more than {MOST_FILES:,} files.")
        if self._bytes > LARGEST_TOTAL:
            raise Rejected(f"The submission unpacks to more than {LARGEST_TOTAL // MEGABYTE} MB.")
