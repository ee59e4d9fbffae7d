"""grader grade"""

import copy
from argparse import Namespace
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from pathlib import Path

from ..course.book import Book
from ..course.record import (
    assignment_to_grade,
    exclusive,
    new_book,
    open_store,
    places_of,
    refuse_another,
    stored_book,
)
from ..course.results import Results, remove_platform_files
from ..course.store import RECORD_FILE, Store
from ..course.summaries import last_move
from ..errors import StaffError
from ..grade.grader import Grader
from ..grade.record import Result
from ..kit.config import Config, read_config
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
from ..sandbox.launcher import refuse_without_fork
from ..submission.files import named_submissions
from ..text import one_line
from .common import job_count, staff_kit
from .intake import is_about_a_class, take_in
from .main import STAFF_MISTAKE

_NAME_WORK = "Name either some submissions, or a class with --class."


def run(options: Namespace) -> int:
    _refuse_misuse(options)
    out = options.out
    options.assignment = assignment_to_grade(out, options.assignment)
    for part in (options.assignment, options.assignment.parent / "reference"):
        if out.resolve().is_relative_to(part):
            raise StaffError(
                f"--out cannot be inside {part}: results there would change the checks."
            )
    _earlier_book(options)  # Another assignment is refused before its kit is built.
    only_changes_the_record = is_about_a_class(options) and not (
        options.submissions or options.source
    )
    if not (only_changes_the_record or options.unconfined or options.scheduler):
        refuse_without_fork()
    kit = staff_kit(options)
    shown = _Shown(options, kit.config)
    with ExitStack() as stack:
        grader = stack.enter_context(Grader(kit, confined=not options.unconfined))
        store, earlier, book, named = _add_to_record(options, kit, stack)
        results = Results(store, book, kit, confined=grader.is_confined, seconds=options.deadline)
        # A class's sheets need every result to be current, whoever was named.
        wanted = dict.fromkeys([*named, *(book.submissions if book.is_class or not named else ())])
        stale = []
        for name in wanted:
            if result := results.current(name):
                shown.add(result, is_wanted=name in named or not named)
            elif results.can_grade(name):
                stale.append(name)
        if stale and not (options.unconfined or options.scheduler):
            refuse_without_fork()
        results.set_aside(stale, named)
        for result in _graded(options, grader, results, stale):
            shown.add(result, is_wanted=result.submission in named or not named)
        if not shown.is_for_student:
            unchanged = len({line.name for line in shown.lines} - {*map(one_line, stale)})
            print_summary(console(), shown.lines, unchanged, out)
        if book.is_class:
            from .grade_class import finish  # One upload does not wait for its libraries.

            finish(store, kit, earlier, set(stale), quietly=shown.is_for_student)
        elif not shown.is_for_student:
            print_moves(console(), [(name, last_move(out / name)) for name in sorted(stale)])
    has_fault = any(line.status == "error" for line in shown.lines)
    return STAFF_MISTAKE if has_fault else int(shown.is_under)


def _refuse_misuse(options: Namespace) -> None:
    if options.submissions and options.source:
        raise StaffError(_NAME_WORK)
    named_submissions(options.submissions)
    if options.out.resolve() in [p.resolve() for p in (*options.submissions, options.source) if p]:
        raise StaffError("--out cannot be the folder that is being graded.")


def _earlier_book(options: Namespace) -> Book:
    config, book = read_config(options.assignment), stored_book(options.out, options.assignment)
    if book:
        refuse_another(options.out, book.config, config)
    elif not (options.submissions or options.source):
        raise StaffError(_NAME_WORK)
    elif not options.source and is_about_a_class(options):
        raise StaffError("Options such as --roster go with --class, or with a class's folder.")
    return book or new_book(config)


def _add_to_record(
    options: Namespace, kit: Kit, stack: ExitStack
) -> tuple[Store, Book, Book, list[str]]:
    """Gives the record, its book before and after, and the submissions that were named.

    Everything is read before anything is written, so a mistake leaves the folder as it was.
    """
    out = options.out
    if was_there := out.exists():
        stack.enter_context(exclusive(out))
    earlier = _earlier_book(options)
    book = copy.deepcopy(earlier).under(kit.config)
    book.checks, book.assignment_folders = kit.version, places_of(options.assignment, out)
    with ExitStack() as downloads:
        intake, named = take_in(options, book, downloads)
        if not was_there:
            stack.enter_context(exclusive(out))
            if (out / RECORD_FILE).exists():
                raise StaffError(f"Another run has just written to {out}. Run this one again.")
        store = open_store(out, earlier)
        store.keep(content for read in intake.arrivals.new_work for content in read().values())
    with _changing(out, book):
        store.save(book)
    return store, earlier, book, named


def _changing(out: Path, book: Book) -> AbstractContextManager[None]:
    if not book.is_class:
        return nullcontext()
    from ..report.exports import changing

    return changing(out)


def _graded(
    options: Namespace, grader: Grader, results: Results, stale: list[str]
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

    def add(self, result: Result, *, is_wanted: bool) -> None:
        if not is_wanted:
            return
        options = self._options
        if self.is_for_student:  # An earlier run may have left published ones.
            remove_platform_files(options.out / result.submission)
        for name in options.formats:
            folder = options.out / result.submission / name
            options.workflow_commands += write_format(
                name, result, self._config, folder, published=options.published, late=self._late
            )
        view = student_view(result, published=not self.is_for_student)
        self.is_under |= options.fail_under is not None and view.least_score < options.fail_under
        self.lines.append(Line.of(result))
        if self.is_for_student:
            print_view(self._screen, result.submission, view)
        elif len(options.submissions) == 1:
            print_details(self._screen, result)
