"""A kit as files, to be carried to another machine."""

import msgspec

from ..files import read_tree, under
from .config import FILE, Config
from .kit import Kit


def settings_file(config: Config) -> dict[str, bytes]:
    return {FILE: msgspec.toml.encode(config)}


def whole_kit(kit: Kit) -> dict[str, bytes]:
    """All that grading needs of an assignment, secrets included."""
    assignment = read_tree(kit.folder) | settings_file(kit.config)
    return under("assignment", assignment) | dict(kit.reference_files)
