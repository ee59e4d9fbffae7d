"""The top level of a class's folder or zip, listed without reading any student's files."""

import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..errors import Rejected
from ..submission.files import (
    RESULTS_MARK,
    Entry,
    file_entry,
    folder_entries,
    is_clutter,
    member_name,
    zip_entries,
)


@dataclass(frozen=True)
class Item:
    name: str
    entries: Callable[[], list[Entry]]
    """A file's one entry, or a folder's, named from inside it."""
    children: Callable[[], list["Item"]] | None = None


def folder_items(folder: Path) -> list[Item]:
    paths = [
        p
        for p in sorted(folder.iterdir())
        if not is_clutter(p.name) and not (p / RESULTS_MARK).exists()
    ]
    return list(map(item_at, paths))


def item_at(path: Path) -> Item:
    children = partial(folder_items, path) if path.is_dir() else None
    return Item(path.name, partial(_entries, path), children)


def _entries(path: Path) -> list[Entry]:
    if path.is_symlink():  # It could lead to another student's work, or to the reference.
        raise Rejected(f"{path.name} is a link. Put the work itself in the class's folder.")
    return folder_entries(path) if path.is_dir() else [file_entry(path.name, path)]


def zip_items(
    archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], depth: int = 0
) -> list[Item]:
    groups: dict[str, list[zipfile.ZipInfo]] = defaultdict(list)
    for member in members:
        if (parts := _parts(member)[depth:]) and (parts[0] == ".." or not is_clutter(parts[0])):
            groups[parts[0]].append(member)
    items = []
    for name, group in sorted(groups.items()):
        is_folder = any(member.is_dir() or len(_parts(member)) > depth + 1 for member in group)
        children = partial(zip_items, archive, group, depth + 1) if is_folder else None
        items.append(Item(name, partial(_members, archive, group, depth + is_folder), children))
    return items


def _parts(member: zipfile.ZipInfo) -> list[str]:
    return [part for part in member_name(member).split("/") if part not in ("", ".")]


def _members(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], depth: int) -> list[Entry]:
    return [replace(e, path=e.path.split("/", depth)[-1]) for e in zip_entries(archive, members)]
