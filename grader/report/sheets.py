"""grades.csv, and the files that Canvas and Moodle import."""

import csv
import io
import re
from collections.abc import Iterable

from ..course.book import Book
from ..course.grades import Grade
from ..tables import Table, squashed
from ..text import points

Cell = str | float | None
_CANVAS_IDS = {"sisuserid": "SIS User ID", "sisloginid": "SIS Login ID"}


def _as_csv(rows: Iterable[Iterable[Cell]]) -> str:
    def text(cell: Cell) -> str:
        if not isinstance(cell, str):
            return points(cell, 4)
        # A spreadsheet would run a cell that starts like a formula. Moodle's bare "-" is not one.
        return f"'{cell}" if re.match(r"\s*[=+@-].", cell, re.DOTALL) else cell

    csv.writer(buffer := io.StringIO()).writerows(map(text, row) for row in rows)
    return buffer.getvalue()


def grades_sheet(book: Book, grades: list[Grade]) -> str:
    def row(grade: Grade) -> dict[str, Cell]:
        student = grade.student
        return {
            "student": student.name,
            "id": student.id,
            "email": student.email,
            "submission": student.submission,
            "status": grade.status,
            "late": "yes" if grade.is_late else "no",
            "days_late": grade.late.days if grade.late else None,
            "auto_score": grade.auto_score,
            "written_score": grade.written_score,
            "raw_score": grade.raw_score,
            "penalty": grade.penalty,
            "score": grade.score,
            "overridden": "; ".join(grade.overrides),
            "flags": "; ".join(dict.fromkeys(flag.cause for flag in grade.flags)),
            **{f"auto:{name}": grade.question_score(name) for name in book.config.questions},
            **{f"written:{number}": each.points for number, each in enumerate(grade.written, 1)},
        }

    rows = [row(grade) for grade in grades]
    return _as_csv([rows[0], *(each.values() for each in rows)])


def canvas_sheet(book: Book, grades: list[Grade]) -> str | None:
    """Students without a final score are left out, as a blank would wipe their grade."""
    roster = (
        book.roster
        if book.roster and len(book.roster.columns(["id", "section", "sisloginid"])) == 3
        else None
    )
    if roster is None and not any(grade.student.canvas_id for grade in grades):
        return None
    further = {key: title for key, title in _CANVAS_IDS.items() if roster and roster.columns([key])}
    by_number = {row.number: row for row in roster.rows} if roster else {}
    rows: list[list[Cell]] = [
        ["Student", "ID", *further.values(), "Section", _canvas_column(book, roster)],
        ["    Points Possible", "", *[""] * len(further), "", book.config.total_points],
    ]
    for grade in grades:
        student, row = grade.student, by_number.get(grade.student.roster_row or 0)
        if grade.score is not None and roster and row:
            cells = [roster.value(row, key) for key in (*further, "section")]
            rows.append([student.name, student.id, *cells, round(grade.score, 2)])
        elif grade.score is not None and student.canvas_id and not roster:
            rows.append([student.name, student.canvas_id, "", round(grade.score, 2)])
    return _as_csv(rows)


def _canvas_column(book: Book, roster: Table | None) -> str:
    """With the id that the gradebook gives it, so that Canvas makes no new assignment."""
    titles = [book.canvas_column] if book.canvas_column else [book.config.title, book.config.name]
    wanted = set(map(squashed, titles))
    header = roster.header if roster else []
    return next(
        (each for each in header if squashed(re.sub(r"\(\d+\)$", "", each)) in wanted), titles[0]
    )


def moodle_sheet(book: Book, grades: list[Grade]) -> str | None:
    """The downloaded worksheet, with each final score scaled to its maximum."""
    roster = book.roster
    if roster is None or len(roster.columns(["identifier", "grade"])) < 2:
        return None
    scores = {grade.student.roster_row: grade.score for grade in grades}
    [column], rows = roster.columns(["grade"]), [list(roster.header)]
    for row in roster.rows:
        rows.append(cells := list(row.cells))
        if (score := scores.get(row.number)) is not None:
            stated = roster.value(row, "maximumgrade").replace(",", ".")
            is_number = re.fullmatch(r"\d+(\.\d+)?", stated)
            scale = float(stated) / book.config.total_points if is_number else 1
            cells[column] = f"{score * scale:.2f}"
    return _as_csv(rows)
