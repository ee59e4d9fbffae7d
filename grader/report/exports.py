"""Writes everything that is derived from a class's results and marks."""

import contextlib
import shutil
from pathlib import Path

import msgspec

from .. import __version__
from ..course.grades import Grade, Gradebook
from ..files import Files, fingerprint, write_atomically
from ..grade.record import read_result
from ..grade.work import read_work
from .pages import by_submission, feedback_page, report_page
from .sheets import canvas_sheet, grades_sheet, moodle_sheet

_SHEETS = {"grades.csv": grades_sheet, "canvas.csv": canvas_sheet, "moodle.csv": moodle_sheet}
REPORT_FILE = "report.html"
_MADE = ".made.json"


def withdraw(out: Path, submissions: set[str]) -> None:
    """While results are being replaced, no old total may look current."""
    for name in (*_SHEETS, REPORT_FILE):
        (out / name).unlink(missing_ok=True)
    for page, (submission, _) in _made(out).items():
        if submission in submissions:
            (out / "feedback" / page).unlink(missing_ok=True)


def export(gradebook: Gradebook, grades: list[Grade]) -> None:
    out = gradebook.out
    for name, sheet in _SHEETS.items():
        if text := sheet(gradebook.book, grades):
            write_atomically(out / name, text)
        else:
            (out / name).unlink(missing_ok=True)
    write_atomically(out / REPORT_FILE, report_page(gradebook, grades))
    _write_feedback(gradebook, grades)


def _made(out: Path) -> dict[str, tuple[str, str]]:
    """For each feedback page, its submission and a fingerprint of what it was made from."""
    with contextlib.suppress(FileNotFoundError):
        return msgspec.json.decode(
            (out / "feedback" / _MADE).read_bytes(), type=dict[str, tuple[str, str]]
        )
    return {}


def _write_feedback(gradebook: Gradebook, grades: list[Grade]) -> None:
    folder, before, made = gradebook.out / "feedback", _made(gradebook.out), {}
    settings = msgspec.json.encode([gradebook.config, __version__])
    for grade in grades:
        if (submission := grade.student.submission) and grade.summary.status != "pending":
            page = f"{grade.student.key}.html"
            made[page] = (
                submission,
                fingerprint({"grade": msgspec.json.encode(grade), "": settings}),
            )
            if before.get(page) != made[page] or not (folder / page).exists():
                result, work = (
                    read_result(gradebook.out / submission),
                    read_work(gradebook.out / submission),
                )
                write_atomically(folder / page, feedback_page(gradebook, grade, result, work))
    for page in before.keys() - made.keys():
        (folder / page).unlink(missing_ok=True)
    write_atomically(folder / _MADE, msgspec.json.encode(made))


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
        if not path.exists() or path.stat().st_mtime_ns <= summary.stamp:
            write_atomically(path, read_work(out / name).as_script())
    for name, content in base.items():
        write_atomically(out / "code/base" / name, content)
