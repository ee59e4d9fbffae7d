"""Opens a folder of results, for the assignment that it belongs to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..build.locate import bundled_assignment, find_assignment
from ..errors import StaffError
from ..grade.record import RESULT_FILE
from ..kit.config import FILE, Config, read_config
from ..submission.files import RESULTS_MARK
from .book import Book, written_keys
from .store import RECORD_FILE, RECORD_VERSION, About, Store

CLASS_FILE = "class.json"


@contextmanager
def exclusive(out: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however that happens."""
    from filelock import FileLock, Timeout

    out.mkdir(parents=True, exist_ok=True)
    (out / RESULTS_MARK).touch()
    lock = FileLock(out / f"{RESULTS_MARK}.lock")
    try:
        lock.acquire(timeout=2)
    except Timeout:
        raise StaffError(f"Another run is writing to {out}. Wait for it to finish.") from None
    try:
        yield
    finally:
        lock.release()


def stored_book(out: Path, named: Path | None = None) -> Book | None:
    """What the folder knows, in any format, or None for a new one. It changes nothing.

    The assignment that is `named` serves where a folder of format 1 has not kept its own.
    """
    store = Store(out / RECORD_FILE)
    if store.path.exists() and store.about().version == RECORD_VERSION:
        return store.book()
    if not (
        store.path.exists() or (out / CLASS_FILE).exists() or any(out.glob(f"*/{RESULT_FILE}"))
    ):
        return None
    from .migration import book_of_format_1

    return book_of_format_1(out, named)


def open_store(out: Path, book: Book) -> Store:
    """Makes the record, or brings it up to this format. Call it within `exclusive`."""
    store = Store(out / RECORD_FILE)
    if not store.path.exists():
        return Store.create(store.path, book)
    if store.about().version < RECORD_VERSION:
        from .migration import upgrade

        upgrade(store, book)
    return store


def new_book(config: Config) -> Book:
    return Book(config=config.shareable(), written_keys=written_keys(config, config, []))


def assignment_to_grade(out: Path, named: Path | None) -> Path:
    """The one that is named, or is here, or that the folder remembers, or else NB and LR."""
    if found := _named_or_here(named):
        return found
    book = stored_book(out)
    return (book and _remembered(out, book)) or bundled_assignment()


def assignment_of(out: Path, book: Book, named: Path | None) -> tuple[Path | None, bool]:
    """The folder's assignment, if it is on this machine, and whether its settings are to rule.

    Those of a copy that merely lies in the current folder are not: it may be an old one.
    """
    if named:
        refuse_another(out, book.config, read_config(found := find_assignment(named)))
        return found, True
    for each, rules in ((_remembered(out, book), True), (_named_or_here(None), False)):
        if each and _is_same(book.config, read_config(each)):
            return each, rules
    return None, False


def _named_or_here(named: Path | None) -> Path | None:
    is_here = Path(FILE).is_file() or Path("assignment", FILE).is_file()
    return find_assignment(named) if named or is_here else None


def _remembered(out: Path, book: Book) -> Path | None:
    """Where it was, or where it would be if both folders have been moved together."""
    places = [out / each for each in book.assignment_folders]
    return next((each.resolve() for each in places if (each / FILE).is_file()), None)


def places_of(assignment: Path, out: Path) -> list[str]:
    places = [str(assignment.resolve())]
    if assignment.resolve().drive == out.resolve().drive:
        places.insert(0, os.path.relpath(assignment.resolve(), out.resolve()))
    return places


def _is_same(ours: Config, other: Config) -> bool:
    return ours.name == other.name and ours.id in ("", other.identity)


def refuse_another(out: Path, ours: Config, other: Config) -> None:
    if not _is_same(ours, other):
        advice = "Give this one an --out folder of its own."
        if ours.name == other.name:
            advice += f' If it is the same one with a new seed, add id = "{ours.id}" to its {FILE}.'
        raise StaffError(
            f"{out} holds the results of another assignment, {ours.title} ({ours.name}), so "
            f"nothing was changed. {advice}"
        )


def refuse_foreign_marks(path: Path, about: About, ours: Config) -> None:
    is_foreign = about.identity and ours.id and about.identity != ours.id
    if about.assignment != ours.name or is_foreign:
        whose = "another of that name" if about.assignment == ours.name else ours.name
        raise StaffError(
            f"{path} holds marks for the assignment {about.assignment}, and this folder is for "
            f"{whose}. Nothing was changed."
        )
