"""What `grader grade` does before and after grading, where the folder holds a class."""

from argparse import Namespace
from contextlib import AbstractContextManager

import msgspec

from ..course.book import BOOK_FILE, Book, read_book, write_book
from ..course.enrolment import open_class
from ..course.grades import Gradebook
from ..errors import StaffError
from ..files import Files
from ..kit.kit import Kit
from ..release.stubs import stubbed
from ..report.class_screen import print_class, print_penalty_moves
from ..report.exports import export, export_code, withdraw
from ..report.pages import by_submission
from ..report.terminal import console, print_moves
from ..submission.files import Submission
from .common import announce


def open_source(
    options: Namespace, kit: Kit
) -> AbstractContextManager[tuple[Book, list[Submission]]]:
    shareable = msgspec.structs.replace(kit.config, seed="")
    return open_class(options.source, shareable, options.roster, options.extensions)


class ClassRun:
    def __init__(self, options: Namespace, kit: Kit, book: Book | None) -> None:
        """Without a book, some submissions are being graded again into a class's folder."""
        self._out, self._kit = options.out, kit
        self._earlier = read_book(self._out) if (self._out / BOOK_FILE).exists() else None
        if book:
            book.canvas_column = options.canvas_column
            book.follow(self._earlier or book)
            write_book(self._out, book)

    def begin(self, regraded: set[str]) -> None:
        withdraw(self._out, regraded)

    def finish(self, regraded: set[str], *, quietly: bool) -> None:
        gradebook = Gradebook(self._out, read_book(self._out))
        grades = gradebook.grades()
        export(gradebook, grades)
        export_code(self._out, grades, _base_code(self._kit))
        if not quietly:
            fresh = [g for g in by_submission(grades) if g.student.submission in regraded]
            print_moves(console(), [(g.student.name, g.summary.move) for g in fresh])
            print_penalty_moves(console(), self._earlier or gradebook.book, gradebook.book)
            print_class(console(), gradebook, grades)


def _base_code(kit: Kit) -> Files:
    try:
        stubs = stubbed(kit.reference_files, list(kit.config.questions))
    except StaffError as problem:  # The grades do not depend on the markers.
        announce(f"There is no base code for similarity tools: {problem}")
        return {}
    return {path.rpartition("/")[2]: text for path, text in stubs.items() if "/_" not in path}
