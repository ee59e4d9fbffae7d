"""What `grader grade` does after grading, where the folder holds a class."""

from argparse import Namespace

from ..gradebook.book import read_book
from ..gradebook.grades import Gradebook
from ..kit.kit import Kit
from ..release.stubs import stubbed
from ..report.class_screen import print_class, print_moves
from ..report.exports import export, export_code
from ..report.terminal import console


def finish(options: Namespace, kit: Kit, regraded: set[str], *, quietly: bool) -> None:
    gradebook = Gradebook(options.out, read_book(options.out))
    grades = gradebook.grades()
    export(gradebook, grades)
    stubs = stubbed(kit.reference_files, list(kit.config.questions))
    base = {path.rpartition("/")[2]: text for path, text in stubs.items() if "/_" not in path}
    export_code(options.out, grades, base)
    if not quietly:
        print_moves(console(), [grade for grade in grades if grade.student.submission in regraded])
        print_class(console(), grades, options.out)
