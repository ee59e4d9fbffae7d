"""grader grade"""

from argparse import Namespace

from ..collect.submission import named_submissions
from ..errors import StaffError
from ..gradebook.results import Results, exclusive
from ..report.terminal import Line, console, print_details, print_summary, progress
from ..run.grading import Grader
from ..run.jobs import grade_all
from .common import job_count, staff_kit
from .main import STAFF_MISTAKE


def run(options: Namespace) -> int:
    if not options.submissions:
        raise StaffError("Name the submissions to grade.")
    submissions = named_submissions(options.submissions)
    kit, screen, lines = staff_kit(options), console(), []
    results = Results(options.out, kit, confined=not options.unconfined)
    with Grader(kit, confined=not options.unconfined) as grader, exclusive(options.out):
        stale = []
        for submission in submissions:
            if result := results.current(submission):
                lines.append(Line.of(result))
            else:
                stale.append(submission)
        jobs = job_count(options, len(stale))
        with progress(len(stale), "Grading") as advance:
            for result in results.update(stale, lambda tasks: grade_all(grader, tasks, jobs)):
                lines.append(Line.of(result))
                advance()
    if len(submissions) == 1 and result:
        print_details(screen, result)
    print_summary(screen, lines, options.out)
    return STAFF_MISTAKE if any(line.status == "error" for line in lines) else 0
