"""grader export"""

import time
from argparse import Namespace

from ..course.current import Current
from ..course.grades import Grade
from ..errors import StaffError
from ..report.class_screen import print_class
from ..report.exports import changing, write_archives, write_pages, write_sheets
from ..report.terminal import console
from ..text import counted

_PAUSES = 0.5, 2.0


def run(options: Namespace) -> int:
    current, screen = Current.open(options.folder, options.assignment), console()
    others = {path: current.entries_in(path) for path in options.merge}
    for path, entries in others.items():
        with changing(options.folder):
            added = current.store.save(None, entries)
        screen.print(f"Took {counted(added, 'new mark')} from {path}.")
    grades = export(current)
    print_class(screen, current.gradebook(), grades)
    return 0


def export(current: Current) -> list[Grade]:
    """It tries again, as a virus scanner or a sync client holds a new file for a moment."""
    for pause in (0, *_PAUSES):
        time.sleep(pause)
        problems = write_sheets(current)
        grades = (gradebook := current.gradebook()).grades()
        problems += write_pages(gradebook, grades) or write_archives(gradebook, grades)
        if not problems:
            return grades
    raise StaffError(f"{' '.join(problems[:5])} Then run `grader export {current.out}`.")
