"""grades.csv, and the files that Canvas and Moodle import. Only final scores go into them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from ..course.book import Book
from ..course.grades import Grade
from ..course.marks import TOTAL
from ..course.platforms import canvas_column, number_in, rows_by_student
from ..text import counted, points

Cell = str | float | None
_CANVAS_IDS = {"sisuserid": "SIS User ID", "sisloginid": "SIS Login ID"}
# Students write these, and Moodle does not read them back.
_STUDENTS_OWN_TEXT = "fullname", "firstname", "lastname", "surname", "onlinetext"
# The sheet is written after every mark, and a mark changes one line.
_lines = WeakKeyDictionary[Grade, str]()


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run a cell that starts like a formula. A bare "-" is not one."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"(?s)\s*[=+@-].", cell) else cell


def _as_csv(rows: Iterable[Iterable[Cell]]) -> str:
    csv.writer(buffer := io.StringIO()).writerows(
        [cell if isinstance(cell, str) else points(cell, 4) for cell in row] for row in rows
    )
    return buffer.getvalue()


def grades_sheet(book: Book, grades: list[Grade]) -> str:
    def row(grade: Grade) -> dict[str, Cell]:
        student = grade.student
        overridden = [name for name, each in grade.overrides.items() if each.entry]
        return {
            "student": student.name,
            "id": student.id,
            "email": student.email,
            "submission": student.submission,
            "status": grade.status,
            "late": {True: "yes", False: "no", None: "unknown"}[grade.is_late],
            "days_late": grade.late.days if grade.late else None,
            "auto_score": grade.auto_score,
            "written_score": grade.written_score,
            "raw_score": grade.raw_score,
            "penalty": grade.penalty,
            "score": grade.score,
            "overridden": "; ".join(overridden + [TOTAL] * bool(grade.total.entry)),
            "flags": "; ".join(
                dict.fromkeys([h.cause for h in grade.holds] + [f.cause for f in grade.flags])
            ),
            **{f"auto:{name}": grade.question_score(name) for name in book.config.questions},
            **{f"written:{number}": each.points for number, each in enumerate(grade.written, 1)},
            "held": " ".join(dict.fromkeys(f"{hold.cause}. {hold.remedy}" for hold in grade.holds)),
        }

    for grade in (each for each in grades if each not in _lines):
        _lines[grade] = _as_csv([map(_inert, row(grade).values())])
    header = list(row(grades[0])) if grades else ["student", "id", "score"]
    return _as_csv([header]) + "".join(_lines[grade] for grade in grades)


def _is_for_canvas(book: Book) -> bool:
    return bool(book.gradebook) or any(student.canvas_id for student in book.students)


def _on_scale(score: float, maximum: float, book: Book) -> float:
    total = book.config.total_points
    return score * maximum / total if total else score


def canvas_sheet(book: Book, grades: list[Grade]) -> str | None:
    """Those without a final score are left out, as a blank would wipe a grade or an excusal."""
    if not _is_for_canvas(book):
        return None
    table, column = book.gradebook, canvas_column(book)
    further = {key: title for key, title in _CANVAS_IDS.items() if table and table.columns([key])}
    own = rows_by_student(book, table) if table else {}
    rows: list[list[Cell]] = [
        ["Student", "ID", *further.values(), "Section", column.title],
        ["    Points Possible", "", *[""] * len(further), "", column.maximum],
    ]
    for grade in grades:
        student = grade.student
        if grade.score is None or column.maximum is None:
            continue
        score = round(_on_scale(grade.score, column.maximum, book), 2)
        if table and (row := own.get(student.key)):
            cells = [table.value(row, key) for key in (*further, "section")]
            rows.append([_inert(student.name), student.id, *cells, score])
        elif student.canvas_id:
            rows.append([_inert(student.name), student.canvas_id, *[""] * len(further), "", score])
    return _as_csv(rows)


def moodle_sheet(book: Book, grades: list[Grade]) -> str | None:
    """The downloaded worksheet, with each final score on its scale. Moodle skips a blank."""
    if (table := book.worksheet) is None or not table.columns(["grade"]):
        return None
    own = rows_by_student(book, table)
    scores = {id(own[e.student.key]): e.score for e in grades if e.student.key in own}
    [column], rows = table.columns(["grade"]), [table.header]
    untrusted = table.columns(_STUDENTS_OWN_TEXT)
    for row in table.rows:
        cells = [str(_inert(c)) if i in untrusted else c for i, c in enumerate(row.cells)]
        score, maximum = scores.get(id(row)), number_in(table.value(row, "maximumgrade"))
        cells[column] = ""
        if score is not None and maximum:
            # Moodle would skip a grade that bonus points have taken past the maximum.
            cells[column] = f"{min(_on_scale(score, maximum, book), maximum):.2f}"
        rows.append(cells)
    return _as_csv(rows)


def notices(book: Book) -> Iterator[str]:
    """What to know before importing a sheet."""
    if _is_for_canvas(book) and (column := canvas_column(book)).notice:
        yield f"canvas.csv{' has no scores' * (column.maximum is None)}: {column.notice}"
    if (table := book.worksheet) and table.columns(["grade"]):
        if not all(number_in(table.value(row, "maximumgrade")) for row in table.rows):
            yield (
                "moodle.csv lacks scores where the worksheet gives no Maximum Grade, as with a "
                "scale. Have Moodle grade in points, and give its new worksheet as --roster."
            )
        if book.config.bonus:
            yield "moodle.csv stops at the Maximum Grade. grades.csv has the bonus points above it."
        locked = sum(table.value(row, "gradecanbechanged").lower() == "no" for row in table.rows)
        if locked:
            yield f"moodle.csv: Moodle will skip {counted(locked, 'grade')} that it has locked."
