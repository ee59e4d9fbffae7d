"""What Canvas's gradebook and Moodle's worksheet say about how a score must be given to them."""

import re
from dataclasses import dataclass

from ..tables import Row, Table, squashed
from .book import Book
from .roster import Directory, person_in


@dataclass(frozen=True)
class Column:
    """Where scores go in Canvas."""

    title: str
    maximum: float | None
    """None where it is not known, and so no score can be sent."""
    index: int | None = None
    notice: str = ""


def number_in(cell: str) -> float | None:
    """With a decimal point or comma. The platforms write two decimals, which settles "1,000.00"."""
    text = re.sub(r"[.,\s](?=\d{3}[.,])", "", cell.strip()).replace(",", ".")
    return float(text) if re.fullmatch(r"\d+(\.\d{1,2}|\.\d{4,})?", text) else None


def canvas_column(book: Book) -> Column:
    """The Points Possible row of an import sets the maximum only of a column that it creates."""
    config, table, named = book.config, book.gradebook, book.canvas_column
    if table is None:
        advice = "Give Canvas's gradebook export as --roster to fill the assignment's own column."
        if named:
            return Column(named, None, notice=f"The maximum of {named} is not known. {advice}")
        # A title that is already in use could have another maximum.
        title = f"{config.title} (out of {config.total_points:g})"
        return Column(title, config.total_points, notice=f"It makes a new column. {advice}")
    wanted = set(map(squashed, [named] if named else [config.title, config.name]))
    found = [
        index
        for index, title in enumerate(table.header)
        if wanted & {squashed(title), squashed(re.sub(r"\(\d+\)\s*$", "", title))}
    ]
    if number := re.search(r"\(\d+\)\s*$", named or ""):  # Canvas goes by it, whatever the title.
        found = [
            i for i, title in enumerate(table.header) if title.strip().endswith(number[0].strip())
        ]
        if not found:
            return Column(str(named), None, notice=f"The gradebook has no column {number[0]}.")
    if not found:
        title = named or config.title
        notice = (
            f"The gradebook has no column {title}, so it makes one. --canvas-column names another."
        )
        return Column(title, config.total_points, notice=notice)
    title = table.header[found[0]].strip()
    if found[1:]:
        notice = f"Several columns fit. Name one with its number, as --canvas-column '{title}'."
        return Column(title, None, notice=notice)
    rows = (row for row in table.rows if "pointspossible" in map(squashed, row.cells))
    if maximum := next((number_in(row.cells[found[0]]) for row in rows), None):
        return Column(title, maximum, found[0])
    notice = f"The gradebook gives {title} no Points Possible. Set them, and export it again."
    return Column(title, None, found[0], notice)


def rows_by_student(book: Book, table: Table) -> dict[str, Row]:
    """By the student's key. Unmatched work has no row, whatever its number."""
    rows = {person_in(table, row): row for row in table.rows}
    people = Directory([person for person in rows if person.id])
    return {
        student.key: rows[found[0]]
        for student in book.students
        if not student.problem and len(found := people.with_main_id(student.id)) == 1
    }


def excused_ids(book: Book) -> set[str]:
    if not book.gradebook or (index := canvas_column(book).index) is None:
        return set()
    rows = (row for row in book.gradebook.rows if squashed(row.cells[index]) in ("ex", "excused"))
    return {person_in(book.gradebook, row).id for row in rows}
