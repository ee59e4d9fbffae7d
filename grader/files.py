"""Writing, listing and fingerprinting files."""

import hashlib
import io
import os
import threading
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

Files = Mapping[str, bytes]
"""File contents by relative POSIX path."""

ENGINE = Path(__file__).parent


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write. A reader, or a run that is killed, never sees a part of the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def write_tree(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read_tree(folder: Path) -> dict[str, bytes]:
    """The files of a trusted folder, without dot-files and bytecode."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__" and name[0] != "."]
        for path in (Path(parent, name) for name in names if name[0] != "."):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return dict(sorted(files.items()))


def under(folder: str, files: Files) -> dict[str, bytes]:
    return {f"{folder}/{name}": content for name, content in files.items()}


def fingerprint(files: Files) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(f"{name!a} {len(files[name])}\n".encode())
        digest.update(files[name])
    return digest.hexdigest()[:24]


def zipped(files: Files) -> bytes:
    """A zip that depends on the files alone. Scripts are marked executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return buffer.getvalue()


def cache_folder() -> Path:
    """Holds the reference and the hidden inputs, so only its owner may look inside."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("PRECEPT_CACHE") or user_cache_path("precept")).resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
