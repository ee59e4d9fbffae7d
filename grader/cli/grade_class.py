"""What `grader grade` does after grading, where the folder holds a class."""

from argparse import Namespace

from ..errors import StaffError
from ..files import Files
from ..gradebook.book import Book, read_book
from ..gradebook.grades import Gradebook
from ..kit.kit import Kit
from ..release.stubs import stubbed
from ..report.class_screen import print_class, print_moves, print_penalty_moves
from ..report.exports import export, export_code
from ..report.terminal import console
from .common import announce


def finish(
    options: Namespace, kit: Kit, regraded: set[str], earlier: Book | None, *, quietly: bool
) -> None:
    gradebook = Gradebook(options.out, read_book(options.out))
    grades = gradebook.grades()
    export(gradebook, grades)
    export_code(options.out, grades, _base_code(kit))
    if not quietly:
        print_moves(console(), [grade for grade in grades if grade.student.submission in regraded])
        print_penalty_moves(console(), earlier or gradebook.book, gradebook.book)
        print_class(console(), gradebook, grades)


def _base_code(kit: Kit) -> Files:
    try:
        stubs = stubbed(kit.reference_files, list(kit.config.questions))
    except StaffError as problem:  # The grades do not depend on the markers.
        announce(f"There is no base code for similarity tools: {problem}")
        return {}
    return {path.rpartition("/")[2]: text for path, text in stubs.items() if "/_" not in path}
