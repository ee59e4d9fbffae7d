"""What the options of `grader grade` add to a folder's record."""

from argparse import Namespace
from contextlib import ExitStack

from ..course.book import Book
from ..course.downloads import name_in_a_download, open_download
from ..course.enrolment import enrol
from ..course.intake import Intake
from ..course.roster import Directory, read_roster
from ..files import Files, under
from ..submission.files import Submission, named_submissions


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
    for path, submission in zip(
        options.submissions, named_submissions(options.submissions), strict=True
    ):
        if book.is_class and (known := name_in_a_download(path)) in book.uploads:
            submission = _renamed(submission, str(known))
        intake.arrivals.by_name(submission)
        named.append(submission.name)
    intake.restore(options.restore)
    intake.take_times()
    intake.drop_extensions(options.drop_extension)
    if options.extensions:
        intake.add_extensions(options.extensions)
    intake.drop(options.drop)
    enrol(book)
    return intake, named


def _renamed(submission: Submission, name: str) -> Submission:
    def read() -> Files:
        return under(name, {k.partition("/")[2]: v for k, v in submission.read().items()})

    return Submission(name, read)
