"""Tells a student that their own checks are older than the server's.

`pack` puts a stamp into the zip, and `summary()` into a notebook's saved output.
"""

import re

from ..files import Files
from ..kit.kit import Kit

STAMP_FILE = "checks-version.log"
_STAMP = re.compile(rb"Version of the public checks: ([0-9a-f]{8})")


def stamp_of(kit: Kit) -> str:
    return f"Version of the public checks: {kit.public_version}"


def notes_on(kit: Kit, files: Files) -> list[str]:
    stamped = (text for path, text in files.items() if path.endswith((STAMP_FILE, ".ipynb")))
    versions = {found.decode() for text in stamped for found in _STAMP.findall(text)}
    if not versions or kit.public_version in versions:
        return []
    return [
        "Your copy of the checks is out of date, so it may disagree with this result. Get "
        "student-update.zip from the course, and unpack it over your folder: it keeps the files "
        "that you write in. In a notebook, then restart the kernel, run it all and save."
    ]
