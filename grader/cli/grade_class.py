"""What `grader grade` does after grading, where the folder holds a class."""

from ..build.stubs import stubbed
from ..course.book import Book
from ..course.current import Current
from ..course.grades import by_submission
from ..course.store import Store
from ..errors import StaffError
from ..files import Files
from ..kit.kit import HANDOUT, Kit
from ..report.class_screen import print_class, print_penalty_moves
from ..report.exports import export_code
from ..report.terminal import console, print_moves
from .common import announce
from .export import export


def finish(store: Store, kit: Kit, earlier: Book, regraded: set[str], *, quietly: bool) -> None:
    grades = export(current := Current(store))
    export_code(current.out, grades, _base_code(kit))
    if not quietly:
        gradebook = current.gradebook()
        fresh = [g for g in by_submission(grades) if g.student.submission in regraded]
        print_moves(console(), [(g.student.name, g.summary.move) for g in fresh])
        print_penalty_moves(console(), earlier, gradebook.book)
        print_class(console(), gradebook, grades)


def _base_code(kit: Kit) -> Files:
    handout = "".join(path.read_text("utf-8-sig") for path in kit.folder.glob(HANDOUT))
    try:
        stubs = stubbed(kit.reference_files, list(kit.config.questions), handout)
    except StaffError as problem:  # The grades do not depend on the markers.
        announce(f"There is no base code for similarity tools: {problem}")
        return {}
    return {path.rpartition("/")[2]: text for path, text in stubs.items() if "/_" not in path}
