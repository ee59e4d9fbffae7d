"""Who handed in what: from a plain folder, or a download from Canvas, Moodle or Gradescope."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import StaffError
from ..files import Files
from ..submission.files import Entry, Submission, read_entries
from .book import Platform
from .dates import read_date
from .items import Item, folder_items, item_at, zip_items
from .names import label_of, safe_name
from .roster import Directory, Person

_METADATA = "submission_metadata.yml"
_NEEDED_ONCE = ".py", ".ipynb", ".zip", ".md"
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+)_(?:(?P<attachment>\d+)_)?(?P<file>.+)"
)
_CANVAS_TAIL = re.compile(
    r"_(?P<late>LATE_)?(?P<id>\d+)_(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
_RENAMED = re.compile(r"-(?:[1-7]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.[\w.]+$)")


@dataclass
class Handed:
    """One student's or one group's part of a download, not yet read."""

    platform: Platform
    people: list[Person]
    parts: list[Callable[[], list[Entry]]] = field(default_factory=list)
    submitted: datetime | None = None
    is_marked_late: bool | None = None
    attachment: int = 0

    @property
    def name(self) -> str:
        """From the people and not from the attempt, so that marks find a resubmission."""
        if self.platform == "plain":
            return safe_name(self.people[0].name)
        return safe_name("+".join(sorted(map(label_of, self.people))))

    def called(self, name: str) -> Submission:
        def read() -> Files:
            try:
                return read_entries(name, self._entries())
            except (zipfile.BadZipFile, zlib.error, EOFError) as error:
                raise OSError(f"the class's zip is damaged ({error})") from error

        return Submission(name, read)

    def _entries(self) -> list[Entry]:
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


@contextmanager
def open_download(
    source: Path, roster: Directory, tables: Collection[Path]
) -> Iterator[dict[str, Handed]]:
    """Its work can be read for as long as it is open. `tables` may lie in it, and are not work."""
    with ExitStack() as stack:
        if source.is_dir():
            items = [e for e in folder_items(source) if (source / e.name).resolve() not in tables]
        else:
            try:
                archive = stack.enter_context(zipfile.ZipFile(source))
            except zipfile.BadZipFile:
                raise StaffError(f"{source} is neither a folder nor a whole zip.") from None
            items = zip_items(archive, archive.infolist())
        found = _recognised(items, roster, may_be_wrapped=not source.is_dir())
        if not found:
            raise StaffError(f"{source} holds no submissions.")
        [(name, count)] = Counter(each.name.casefold() for each in found).most_common(1)
        if count > 1:
            raise StaffError(
                f"Two submissions would both be called {name}. Keep one, or rename one."
            )
        yield {each.name: each for each in found}


def parts_of_a_download(paths: list[Path]) -> dict[Path, Handed]:
    """Of these, the folders and files from Moodle or Canvas. One student's share a Handed."""
    items = {path: item_at(path) for path in paths}
    read = {p: each for p, i in items.items() if (each := _moodle(i) or _canvas(i, Directory([])))}
    merged = {each.name: each for each in _merged(list(read.values()))}
    return {path: merged[each.name] for path, each in read.items()}


def _recognised(items: list[Item], roster: Directory, *, may_be_wrapped: bool) -> list[Handed]:
    if len(items) == 1 and items[0].children and not _MOODLE.fullmatch(items[0].name):
        inside = _recognised(items[0].children(), roster, may_be_wrapped=False)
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


def _is_a_common_prefix(read: list[Handed | None], roster: Directory) -> bool:
    """lab_2_4001_ada.py and lab_2_4002_bo.py are two students, not two files of Canvas user 2."""
    found = [upload for upload in read if upload and upload.platform == "canvas"]
    ids = {upload.people[0].id for upload in found}
    if len(ids) != 1 or len(found) < 2:
        return False
    return len(shared := ids.pop()) < 3 or (len(found) > 3 and not roster.with_main_id(shared))


def _plain(item: Item) -> Handed:
    name = item.name if item.children else PurePosixPath(item.name).stem
    return Handed("plain", [Person(name)], [item.entries])


def _merged(uploads: list[Handed]) -> list[Handed]:
    """A student's several files are one upload."""
    merged: dict[object, Handed] = {}
    for number, upload in enumerate(uploads):
        [person] = upload.people
        key = number if upload.platform == "plain" else (person.name, person.id)
        if (first := merged.setdefault(key, upload)) is not upload:
            first.parts += upload.parts
            first.is_marked_late = first.is_marked_late or upload.is_marked_late
            first.attachment = max(first.attachment, upload.attachment)
    return list(merged.values())


def _called(item: Item, name: str) -> list[Entry]:
    return [replace(entry, path=name) for entry in item.entries()]


def _moodle(item: Item) -> Handed | None:
    if not (match := _MOODLE.fullmatch(item.name)):
        return None
    part = item.entries if item.children else partial(_called, item, match["file"] or "upload")
    return Handed("moodle", [Person(match["name"], match["id"] or "")], [part])


def _canvas(item: Item, roster: Directory) -> Handed | None:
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
    people, attachment = [Person(name, match["id"])], int(match["attachment"] or 0)
    return Handed("canvas", people, [part], None, bool(match["late"]), attachment)


def _gradescope(items: list[Item], metadata: Item) -> list[Handed]:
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


def _gradescope_upload(item: Item, record: Any) -> Handed:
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
    return Handed("gradescope", people or [Person(item.name)], [item.entries], submitted)
