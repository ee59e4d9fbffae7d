"""grader grade"""

from argparse import Namespace
from collections.abc import Iterator

from ..collect.submission import Submission, named_submissions
from ..errors import StaffError
from ..gradebook.results import Results, exclusive
from ..kit.kit import Kit
from ..platforms.formats import write_format
from ..platforms.gradescope import read_lateness
from ..report.terminal import Line, console, print_details, print_summary, print_view, progress
from ..report.view import student_view
from ..run.grading import Grader
from ..score.record import Result
from .common import job_count, staff_kit
from .main import STAFF_MISTAKE


def run(options: Namespace) -> int:
    if not options.submissions:
        raise StaffError("Name the submissions to grade.")
    submissions = named_submissions(options.submissions)
    if any(path.resolve() == options.out.resolve() for path in options.submissions):
        raise StaffError("--out cannot be a submission's own folder.")
    kit, screen = staff_kit(options), console()
    late = read_lateness(options.metadata, kit.config) if options.metadata else None
    # With --format the log may reach a student, so it shows no more than the files do.
    for_student = bool(options.formats) and not options.published
    lines, is_under = [], False
    with Grader(kit, confined=not options.unconfined) as grader, exclusive(options.out):
        for result in _results(options, kit, grader, submissions):
            for name in options.formats:
                folder = options.out / result.submission / name
                options.workflow_commands += write_format(
                    name, result, kit.config, folder, published=options.published, late=late
                )
            view = student_view(result, published=not for_student)
            is_under |= options.fail_under is not None and (view.score or 0) < options.fail_under
            lines.append(Line.of(result))
            if for_student:
                print_view(screen, result.submission, view)
            elif len(submissions) == 1:
                print_details(screen, result)
    if not for_student:
        print_summary(screen, lines, options.out)
    return STAFF_MISTAKE if any(line.status == "error" for line in lines) else int(is_under)


def _results(
    options: Namespace, kit: Kit, grader: Grader, submissions: list[Submission]
) -> Iterator[Result]:
    results, stale = Results(options.out, kit, confined=grader.is_confined), []
    for submission in submissions:
        if result := results.current(submission):
            yield result
        else:
            stale.append(submission)
    if not stale:
        return
    from ..run.jobs import grade_all

    jobs = job_count(options, len(stale))
    with progress(len(stale), "Grading") as advance:
        for result in results.update(stale, lambda tasks: grade_all(grader, tasks, jobs)):
            advance()
            yield result
