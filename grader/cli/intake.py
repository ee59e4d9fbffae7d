"""What the options of `grader grade` add to a folder's record."""

from argparse import Namespace
from contextlib import ExitStack

from ..course.book import Book
from ..course.downloads import open_download, parts_of_a_download
from ..course.enrolment import enrol
from ..course.intake import Intake
from ..course.roster import Directory, read_roster
from ..submission.files import named_submissions


def is_about_a_class(options: Namespace) -> bool:
    tables = options.roster, options.groups, options.extensions
    changes = options.drop, options.restore, options.drop_extension, options.forget
    return any([options.source, options.canvas_column, *tables, *changes])


def take_in(options: Namespace, book: Book, stack: ExitStack) -> tuple[Intake, list[str]]:
    """Also gives the names of the submissions that were named. Work stays readable in `stack`."""
    intake, named = Intake(book), []
    book.is_class |= is_about_a_class(options)
    intake.forget(options.forget)
    book.canvas_column = options.canvas_column or book.canvas_column
    if options.roster:
        intake.add_roster(read_roster(options.roster))
    if options.groups:
        intake.add_groups(read_roster(options.groups))
    if options.source:
        tables = {p.resolve() for p in (options.roster, options.groups, options.extensions) if p}
        download = open_download(options.source, Directory(book.roster or []), tables)
        intake.add_download(options.source, stack.enter_context(download))
    parts = parts_of_a_download(options.submissions) if book.is_class else {}
    for path, submission in zip(
        options.submissions, named_submissions(options.submissions), strict=True
    ):
        if (handed := parts.get(path)) and handed.name in book.uploads:
            submission = handed.called(handed.name)
        if submission.name not in named:
            intake.arrivals.by_name(submission, path)
            named.append(submission.name)
    intake.restore(options.restore)
    intake.take_times()
    intake.drop_extensions(options.drop_extension)
    if options.extensions:
        intake.add_extensions(options.extensions)
    intake.drop(options.drop)
    enrol(book)
    return intake, named
