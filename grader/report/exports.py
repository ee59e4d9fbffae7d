"""Writes everything that is derived from a class's record. Nothing old is left looking current."""

import contextlib
import shutil
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import msgspec
from filelock import FileLock

from ..course.current import Current
from ..course.gradebook import Gradebook
from ..course.grades import Grade, by_submission
from ..course.record import CLASS_FILE
from ..course.store import RECORD_VERSION
from ..files import Files, fingerprint, read_tree, write_atomically
from ..grade.record import as_json
from ..grade.work import read_work
from ..submission.files import RESULTS_MARK
from ..tuning import core_count
from .archives import ARCHIVES, write_archive
from .pages import feedback_page, report_page
from .sheets import canvas_sheet, grades_sheet, moodle_sheet

SHEETS = {"grades.csv": grades_sheet, "canvas.csv": canvas_sheet, "moodle.csv": moodle_sheet}
REPORT_FILE = "report.html"
OUT_OF_DATE = " IS OUT OF DATE.txt"
_MADE = ".made.json"
_MOST_THREADS = 4


def _lock(out: Path) -> FileLock:
    """So that sheets of the record as it was are never written after it has changed."""
    return FileLock(out / f"{RESULTS_MARK}.sheets.lock")


@contextlib.contextmanager
def changing(out: Path, works: Collection[str] | None = None) -> Iterator[None]:
    """Change the record within this. `works` are those whose pages it touches, if not all."""
    with _lock(out):
        for name in (*SHEETS, *ARCHIVES, REPORT_FILE):
            _put(out / name, None)
        for page, (work, _) in _made(out).items():
            if works is None or work in works:
                _put(out / "feedback" / page, None)
        yield


def _put(path: Path, text: str | bytes | None) -> list[str]:
    """Writes or removes a file."""
    remove = partial(path.unlink, missing_ok=True)
    return _renew(path, remove if text is None else partial(write_atomically, path, text))


def _renew(path: Path, write: Callable[[], None]) -> list[str]:
    """A file that is held, as Excel holds a sheet, gets a sign beside it."""
    sign = path.with_name(path.name + OUT_OF_DATE)
    try:
        write()
        sign.unlink(missing_ok=True)
    except OSError as error:
        problem = f"{path.name} is out of date, and could not be replaced ({error.strerror})."
        problem += " Close any program that has it open."
        with contextlib.suppress(OSError):
            sign.write_text(f"{problem} Then run `grader export` on this folder.\n", "utf-8")
        return [problem]
    return []


def write_sheets(current: Current) -> list[str]:
    """Returns what could not be written."""
    with _lock(current.out):
        gradebook = current.gradebook()
        grades = gradebook.grades()
        texts = {name: sheet(gradebook.book, grades) for name, sheet in SHEETS.items()}
        return [each for name, text in texts.items() for each in _put(current.out / name, text)]


def write_pages(gradebook: Gradebook, grades: list[Grade]) -> list[str]:
    out, book = gradebook.out, gradebook.book
    listing = {"version": RECORD_VERSION, "config": book.config, "students": book.students}
    return [
        *_put(out / CLASS_FILE, as_json(listing)),
        *_put(out / REPORT_FILE, report_page(gradebook, grades)),
        *_write_feedback(gradebook, grades),
    ]


def write_archives(gradebook: Gradebook, grades: list[Grade]) -> list[str]:
    """Call it once the feedback pages are written."""
    paths = (gradebook.out / name for name in ARCHIVES)
    return [
        problem
        for path in paths
        for problem in _renew(path, partial(write_archive, path, gradebook.book, grades))
    ]


def _made(out: Path) -> dict[str, tuple[str, str]]:
    """For each feedback page, its work and a fingerprint of what it was made from."""
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError, UnicodeError):
        content = (out / "feedback" / _MADE).read_bytes()
        return msgspec.json.decode(content, type=dict[str, tuple[str, str]])
    return {}


@cache
def _pages_version() -> str:
    return fingerprint(read_tree(Path(__file__).parent))


def _write_feedback(gradebook: Gradebook, grades: list[Grade]) -> list[str]:
    folder, before, made = gradebook.out / "feedback", _made(gradebook.out), {}
    settings, outdated = msgspec.json.encode([gradebook.config, _pages_version()]), {}
    for grade in (g for g in grades if g.summary.status != "pending"):
        work, path = grade.student.work, folder / f"{grade.student.key}.html"
        made[path.name] = work, fingerprint({"grade": msgspec.json.encode(grade), "": settings})
        if before.get(path.name) != made[path.name] or not (path.exists() and path.stat().st_size):
            outdated[path] = grade

    def write(path: Path) -> list[str]:
        if failed := _put(path, feedback_page(gradebook, outdated[path])):
            made[path.name] = outdated[path].student.work, ""
        return failed

    # Typesetting takes most of the time, and lets other threads run.
    with ThreadPoolExecutor(min(core_count(), _MOST_THREADS)) as threads:
        problems = [problem for failed in threads.map(write, outdated) for problem in failed]
    for path in folder.glob("*.html"):
        if path.name not in made:
            problems += _put(path, None)
    return problems + _put(folder / _MADE, msgspec.json.encode(made))


def export_code(out: Path, grades: list[Grade], base: Files) -> None:
    """A folder for each submission beside one of base code, as JPlag and MOSS take them."""
    graded = {
        g.student.work: g.summary for g in by_submission(grades) if g.summary.status == "graded"
    }
    folder = out / "code/submissions"
    for leftover in [path for path in folder.glob("*") if path.name not in graded]:
        shutil.rmtree(leftover)
    for name, summary in graded.items():
        path = folder / name / "submission.py"
        if not (
            path.exists() and path.stat().st_size and path.stat().st_mtime_ns > max(summary.stamp)
        ):
            write_atomically(path, read_work(out / name).as_script())
    for name, content in base.items():
        write_atomically(out / "code/base" / name, content)
