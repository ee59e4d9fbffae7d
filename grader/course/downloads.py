"""Who handed in what: from a plain folder, or a download from Canvas, Moodle or Gradescope."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from functools import partial
from pathlib import PurePosixPath
from typing import Any, Literal

from ..errors import StaffError
from ..submission.files import Entry
from .dates import read_date
from .items import Item
from .roster import Directory, Person

Platform = Literal["plain", "canvas", "moodle", "gradescope"]

_METADATA = "submission_metadata.yml"
_NEEDED_ONCE = ".py", ".ipynb", ".zip", ".md"
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+)_(?:\d+_)?(?P<file>.+)"
)
_CANVAS_TAIL = re.compile(
    r"_(?P<late>LATE_)?(?P<id>\d+)_(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
_RENAMED = re.compile(r"-(?:[1-7]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.[\w.]+$)")


@dataclass
class Upload:
    platform: Platform
    people: list[Person]
    parts: list[Callable[[], list[Entry]]] = field(default_factory=list)
    submitted: datetime | None = None
    is_marked_late: bool = False

    def entries(self) -> list[Entry]:
        entries = [entry for part in self.parts for entry in part()]
        if self.platform != "canvas":
            return entries
        # Canvas turns a second hw.py into hw-1.py, which an import would not find.
        originals = [_RENAMED.sub("", entry.path) for entry in entries]
        restored = []
        for entry, original in zip(entries, originals, strict=True):
            is_restorable = original != entry.path and originals.count(original) == 1
            if is_restorable:
                restored.append(replace(entry, path=original))
            # A student's own fig-1.png may be what their answer refers to.
            if not (is_restorable and original.endswith(_NEEDED_ONCE)):
                restored.append(entry)
        return restored


def find_uploads(items: list[Item], roster: Directory, *, may_be_wrapped: bool) -> list[Upload]:
    if len(items) == 1 and items[0].children and not _MOODLE.fullmatch(items[0].name):
        inside = find_uploads(items[0].children(), roster, may_be_wrapped=False)
        if may_be_wrapped or any(upload.platform != "plain" for upload in inside):
            return inside
    if metadata := next((item for item in items if item.name == _METADATA), None):
        return _gradescope([item for item in items if item is not metadata], metadata)
    for reader in (_moodle, partial(_canvas, roster=roster)):
        read = [reader(item) for item in items]
        if 2 * sum(map(bool, read)) >= len(items) and not _is_a_common_prefix(read, roster):
            return _merged(
                [upload or _plain(item) for upload, item in zip(read, items, strict=True)]
            )
    return list(map(_plain, items))


def _is_a_common_prefix(read: list[Upload | None], roster: Directory) -> bool:
    """lab_2_4001_ada.py and lab_2_4002_bo.py are two students, not two files of Canvas user 2."""
    found = [upload for upload in read if upload and upload.platform == "canvas"]
    ids = {upload.people[0].id for upload in found}
    if len(ids) != 1 or len(found) < 2:
        return False
    return len(shared := ids.pop()) < 3 or (len(found) > 3 and not roster.with_main_id(shared))


def _plain(item: Item) -> Upload:
    name = item.name if item.children else PurePosixPath(item.name).stem
    return Upload("plain", [Person(name)], [item.entries])


def _merged(uploads: list[Upload]) -> list[Upload]:
    """A student's several files are one upload."""
    merged: dict[object, Upload] = {}
    for number, upload in enumerate(uploads):
        [person] = upload.people
        key = number if upload.platform == "plain" else (person.name, person.id)
        if (first := merged.setdefault(key, upload)) is not upload:
            first.parts += upload.parts
            first.is_marked_late |= upload.is_marked_late
    return list(merged.values())


def _called(item: Item, name: str) -> list[Entry]:
    return [replace(entry, path=name) for entry in item.entries()]


def _moodle(item: Item) -> Upload | None:
    if not (match := _MOODLE.fullmatch(item.name)):
        return None
    part = item.entries if item.children else partial(_called, item, match["file"] or "upload")
    return Upload("moodle", [Person(match["name"], match["id"] or "")], [part])


def _canvas(item: Item, roster: Directory) -> Upload | None:
    def likelihood(tail: re.Match[str]) -> tuple[bool, bool, bool]:
        """A group's name and a file's may hold numbers between underscores too."""
        are_long = len(tail["id"]) > 2 and len(tail["attachment"] or "long") > 2
        return bool(tail["late"]), are_long and bool(roster.with_main_id(tail["id"])), are_long

    if item.children:
        return None
    if match := _CANVAS_ANONYMOUS.fullmatch(item.name):
        name = match["name"]
    else:
        tails = (_CANVAS_TAIL.fullmatch(item.name, start) for start in range(len(item.name)))
        if not (match := max(filter(None, tails), key=likelihood, default=None)):
            return None
        name = item.name[: match.start()]
    part = partial(_called, item, match["file"])
    return Upload("canvas", [Person(name, match["id"])], [part], is_marked_late=bool(match["late"]))


def _gradescope(items: list[Item], metadata: Item) -> list[Upload]:
    import yaml

    with metadata.entries()[0].open() as stream:
        text = re.sub(rb"(?m)^\.\.\.\r?$", b"", stream.read())
    try:
        # The base loader keeps every value a string, and so an id keeps its leading zeros.
        records: Any = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        uploads = [_gradescope_upload(item, records.get(item.name)) for item in items]
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise StaffError(f"{_METADATA} cannot be read: {error}") from None
    listed = {item.name for item in items}
    return uploads + [
        _gradescope_upload(Item(name, list), r) for name, r in records.items() if name not in listed
    ]


def _gradescope_upload(item: Item, record: Any) -> Upload:
    def fields(mapping: Any) -> dict[str, Any]:
        return {
            key.lstrip(":"): value for key, value in mapping.items() if value not in ("~", "null")
        }

    record = fields(record or {})
    people = [
        Person(each.get("name", ""), each.get("sid", ""), each.get("email", ""))
        for each in map(fields, record.get("submitters") or [])
    ]
    created = record.get("created_at")
    submitted = read_date(created, timezone.utc) if created else None
    return Upload("gradescope", people or [Person(item.name)], [item.entries], submitted)
