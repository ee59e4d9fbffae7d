"""grader export"""

from argparse import Namespace

from ..course.grades import Gradebook
from ..report.class_screen import print_class
from ..report.exports import export
from ..report.terminal import console
from ..text import counted
from .folder import book_of


def run(options: Namespace) -> int:
    gradebook, screen = Gradebook(options.folder, book_of(options)), console()
    for other in options.merge:
        screen.print(f"Took {counted(gradebook.marks.merge(other), 'new mark')} from {other}.")
    grades = gradebook.grades()
    export(gradebook, grades)
    print_class(screen, gradebook, grades)
    return 0
