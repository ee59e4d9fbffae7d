"""Brings a student's supplied files up to a corrected release, and never overwrites their edits."""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress

from ..files import Files, write_atomically
from .kit import Kit

HANDED_OUT = ".handed-out.json"
"""Checksums of the supplied files as the student got them. An update leaves it alone."""


def _checksum(content: bytes) -> int:
    return zlib.crc32(content.replace(b"\r\n", b"\n"))  # Git on Windows changes the line ends.


def record_of(supplied: Files) -> bytes:
    return json.dumps({name: _checksum(content) for name, content in supplied.items()}).encode()


def refresh_supplied(kit: Kit) -> Iterator[str]:
    """Yields what to tell the student."""
    folder, wanted = kit.folder.parent, record_of(kit.supplied)
    earlier: dict[str, int] = {}
    with suppress(OSError, ValueError):  # Without it, any file that differs may hold their work.
        earlier = json.loads((folder / HANDED_OUT).read_bytes())
    for name, checksum in json.loads(wanted).items():
        path, corrected = folder / name, folder / f"{name}.new"
        if earlier.get(name) != checksum:
            theirs = _checksum(path.read_bytes()) if path.exists() else None
            if theirs in (None, earlier.get(name)):
                write_atomically(path, kit.supplied[name])
                yield f"{name} is now the corrected one. In a notebook, restart the kernel."
            elif theirs != checksum:
                if corrected.exists() and _checksum(corrected.read_bytes()) != earlier.get(name):
                    corrected.replace(f"{corrected}.{_checksum(corrected.read_bytes())}")
                write_atomically(corrected, kit.supplied[name])
        if corrected.exists():
            yield (
                f"The course has corrected {name}. Yours was kept, as it may hold your work. "
                f"Bring it into line with {name}.new, and then delete that file."
            )
    for name in earlier.keys() - kit.supplied.keys():  # The course has withdrawn these.
        if (path := folder / name).is_file() and _checksum(path.read_bytes()) == earlier[name]:
            path.unlink()
    if earlier != json.loads(wanted):
        write_atomically(folder / HANDED_OUT, wanted)
