"""grader grade"""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from ..course.book import BOOK_FILE, Book
from ..course.results import Results, exclusive, remove_platform_files
from ..course.summaries import last_move
from ..errors import StaffError
from ..grade.grader import Grader
from ..grade.record import Result
from ..kit.config import Config
from ..kit.kit import Kit
from ..report.platforms.formats import write_format
from ..report.platforms.gradescope import read_lateness
from ..report.terminal import (
    Line,
    console,
    print_details,
    print_moves,
    print_summary,
    print_view,
    progress,
)
from ..report.view import student_view
from ..submission.files import Submission, named_submissions
from .common import job_count, staff_kit
from .main import STAFF_MISTAKE

if TYPE_CHECKING:
    from .grade_class import ClassRun


def run(options: Namespace) -> int:
    _refuse_misuse(options)
    submissions, book = named_submissions(options.submissions), None
    kit = staff_kit(options)
    with ExitStack() as stack:
        grader = stack.enter_context(Grader(kit, confined=not options.unconfined))
        if options.source:
            from .grade_class import open_source

            book, submissions = stack.enter_context(open_source(options, kit))
        stack.enter_context(exclusive(options.out))
        class_run, shown = _class_run(options, kit, book), _Shown(options, kit.config)
        results, stale = Results(options.out, kit, confined=grader.is_confined), []
        for submission in submissions:
            if result := results.current(submission):
                shown.add(result)
            else:
                stale.append(submission)
        regraded = {submission.name for submission in stale}
        if class_run:
            class_run.begin(regraded)
            results.set_aside_others({submission.name for submission in submissions})
        for result in _graded(options, grader, results, stale):
            shown.add(result)
        if not shown.is_for_student:
            print_summary(console(), shown.lines, len(submissions) - len(stale), options.out)
        if class_run:
            class_run.finish(regraded, quietly=shown.is_for_student)
        elif not shown.is_for_student:
            moves = {name: last_move(options.out / name) for name in sorted(regraded)}
            print_moves(console(), list(moves.items()))
    has_fault = any(line.status == "error" for line in shown.lines)
    return STAFF_MISTAKE if has_fault else int(shown.is_under)


def _refuse_misuse(options: Namespace) -> None:
    if bool(options.submissions) == bool(options.source):
        raise StaffError("Name either some submissions, or a class with --class.")
    if not options.source and (options.roster or options.extensions or options.canvas_column):
        raise StaffError("--roster, --extensions and --canvas-column go with --class.")
    if options.out.resolve() in [
        path.resolve() for path in options.submissions or [options.source]
    ]:
        raise StaffError("--out cannot be the folder that is being graded.")


def _class_run(options: Namespace, kit: Kit, book: Book | None) -> "ClassRun | None":
    if not (book or (options.out / BOOK_FILE).exists()):
        return None
    from .grade_class import ClassRun  # One upload does not wait for its libraries.

    return ClassRun(options, kit, book)


def _graded(
    options: Namespace, grader: Grader, results: Results, stale: list[Submission]
) -> Iterator[Result]:
    if not stale:
        return
    if options.scheduler:
        from ..grade.cluster import grade_on_cluster

        grade = partial(
            grade_on_cluster, options.scheduler, grader.kit, confined=grader.is_confined
        )
    else:
        from ..grade.jobs import grade_all

        grade = partial(grade_all, grader, jobs=job_count(options, len(stale)))
    with progress(len(stale), "Grading") as advance:
        for result in results.update(stale, grade):
            advance()
            yield result


class _Shown:
    """Presents each result as it comes, and keeps only a line of it."""

    def __init__(self, options: Namespace, config: Config) -> None:
        self._options, self._config, self._screen = options, config, console()
        self._late = read_lateness(options.metadata, config) if options.metadata else None
        # With --format the log may reach a student, so it shows no more than the files do.
        self.is_for_student = bool(options.formats) and not options.published
        self.lines: list[Line] = []
        self.is_under = False

    def add(self, result: Result) -> None:
        options = self._options
        if self.is_for_student:  # An earlier run may have left published ones.
            remove_platform_files(options.out / result.submission)
        for name in options.formats:
            folder = options.out / result.submission / name
            options.workflow_commands += write_format(
                name, result, self._config, folder, published=options.published, late=self._late
            )
        view = student_view(result, published=not self.is_for_student)
        self.is_under |= options.fail_under is not None and (view.score or 0) < options.fail_under
        self.lines.append(Line.of(result))
        if self.is_for_student:
            print_view(self._screen, result.submission, view)
        elif len(options.submissions) == 1:
            print_details(self._screen, result)
