"""CSV files as spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from .errors import StaffError
from .text import decoded

LARGEST_TABLE = 50 * 2**20
_ROWS_ABOVE_HEADER = 30


class Row(Struct, array_like=True):
    number: int
    cells: list[str]
    """As they came."""


class Table(Struct, dict=True):
    name: str
    header: list[str]
    rows: list[Row]

    @cached_property
    def keys(self) -> list[str]:
        return [squashed(title) for title in self.header]

    def columns(self, titles: Collection[str]) -> list[int]:
        """In the order of `titles`, which are squashed."""
        return [self.keys.index(title) for title in titles if title in self.keys]

    def values(self, row: Row, titles: Collection[str]) -> list[str]:
        return [cell for column in self.columns(titles) if (cell := row.cells[column].strip())]

    def value(self, row: Row, *titles: str) -> str:
        return next(iter(self.values(row, titles)), "")

    def error(self, row: Row, problem: str) -> StaffError:
        return StaffError(f"{self.name}, row {row.number}: {problem}")


def squashed(text: str) -> str:
    """Letters and digits alone, in one case and one Unicode form."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def read_table(path: Path, known_titles: Collection[str], wanted: str) -> Table:
    """The header is the row, under whichever separator, that has the most known titles."""
    if path.stat().st_size > LARGEST_TABLE:
        raise StaffError(f"{path} is larger than {LARGEST_TABLE >> 20} MB.")
    try:
        if "\0" in (text := decoded(path.read_bytes())):
            raise StaffError(f'{path} is not text. If it is a workbook, save it as "CSV UTF-8".')
        readings = [_rows(text, separator) for separator in ",;\t|"]
    except csv.Error as error:
        raise StaffError(f"{path} is not a CSV file ({error}).") from None
    candidates = [
        (
            len({squashed(cell) for cell in row.cells} & {*known_titles}),
            len(row.cells),
            -index,
            rows,
        )
        for rows in readings
        for index, row in enumerate(rows[:_ROWS_ABOVE_HEADER])
    ]
    known, _, position, rows = max(
        candidates, key=lambda c: (c[0], c[2], c[1]), default=(0, 0, 0, [])
    )
    if not known:
        raise StaffError(f"{path} has no header row with {wanted}.")
    header, *body = rows[-position:]
    table = Table(str(path), header.cells, [row for row in body if row.cells != header.cells])
    keys = table.keys
    if twice := [key for key in keys if key in known_titles and keys.count(key) > 1]:
        raise table.error(header, f"there are two columns called {twice[0]}.")
    for row in table.rows:
        if "".join(row.cells[len(keys) :]).strip():
            raise table.error(
                row, "it has more cells than the header. Is a comma missing its quotes?"
            )
        if re.search("[\r\n]", row.cells[-1]) and len(row.cells) < len(keys):
            raise table.error(row, "a cell runs over several lines. Is a quote left open?")
        row.cells = (row.cells + [""] * len(keys))[: len(keys)]
    return table


def _rows(text: str, separator: str) -> list[Row]:
    csv.field_size_limit(LARGEST_TABLE)  # Moodle puts a student's whole online text in a cell.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return [Row(number, cells) for number, cells in enumerate(reader, 1) if "".join(cells).strip()]
