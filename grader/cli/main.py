"""The commands and their options."""

import argparse
import contextlib
import math
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from .. import __version__
from ..errors import CannotConfine, Rejected, StaffError
from ..text import printable
from ..tuning import FIXED_HASHES, NO_PLUGINS, ONE_THREAD, tune_this_process

STAFF_MISTAKE = 2
_JUDGING = "audit", "check", "grade", "pack", "release"


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="grader", description="Precept, an autograder.")
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        each = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        each.add_argument(
            "--assignment", type=Path, metavar="DIR", help="the folder that holds assignment.toml"
        )
        return each

    def has_formats(each: argparse.ArgumentParser, names: Sequence[str]) -> None:
        purpose = "also write this platform's file; may be repeated"
        each.add_argument(
            "--format", dest="formats", action="append", default=[], choices=names, help=purpose
        )

    def runs_code(each: argparse.ArgumentParser) -> None:
        each.add_argument("--jobs", type=_positive, metavar="N", help="default: one for each core")
        each.add_argument("--unconfined", action="store_true", help="only for code that you trust")
        each.set_defaults(actions=each._actions)  # To say the command again, for a container.

    check = command("check", "run the public checks on your own work")
    check.add_argument(
        "targets",
        nargs="*",
        metavar="SUBMISSION|QUESTION",
        help="default: this folder, every question",
    )

    mode = check.add_mutually_exclusive_group()
    mode.add_argument("--watch", action="store_true", help="check again whenever a file is saved")
    mode.add_argument("--debug", action="store_true", help="step through the first failing call")

    has_formats(check, ["classroom50", "github", "junit"])

    pack = command("pack", "make the zip to hand in, and say what it lacks")
    pack.add_argument("submission", nargs="?", type=Path, default=Path(), metavar="SUBMISSION")
    pack.add_argument("--out", type=Path, default=Path("submission.zip"), metavar="FILE")

    grade = command("grade", "run all checks, confined, and write the results")
    grade.add_argument(
        "submissions",
        nargs="*",
        type=Path,
        metavar="SUBMISSION",
        help="a .py, .ipynb, folder or .zip",
    )
    grade.add_argument("--out", type=Path, required=True, metavar="DIR")
    grade.add_argument(
        "--class",
        dest="source",
        type=Path,
        metavar="SOURCE",
        help="a folder with an entry for each student, or a Canvas, Moodle or Gradescope download",
    )
    grade.add_argument("--roster", type=Path, metavar="CSV", help="the gradebook's export serves")
    grade.add_argument("--groups", type=Path, metavar="CSV", help="Canvas's export of a group set")
    grade.add_argument("--extensions", type=Path, metavar="CSV", help="students' own due times")
    grade.add_argument("--canvas-column", metavar="TITLE", help="default: the assignment's title")
    for option, purpose in {
        "--drop": "take a student, or unmatched work, out of the class",
        "--restore": "undo --drop",
        "--drop-extension": "take back what --extensions gave a student",
    }.items():
        grade.add_argument(option, action="append", default=[], metavar="STUDENT", help=purpose)
    grade.add_argument(
        "--forget",
        action="append",
        default=[],
        choices=["roster", "extensions", "canvas-column"],
        help="the folder remembers each of these until it is told to forget",
    )
    grade.add_argument("--scheduler", metavar="ADDRESS", help="grade on this Dask cluster")
    grade.add_argument(
        "--deadline",
        type=_positive,
        default=math.inf,
        metavar="SECONDS",
        help="for each submission; questions that are not graded by then are held",
    )
    runs_code(grade)
    has_formats(grade, ["classroom50", "github", "gradescope", "junit", "prairielearn"])
    grade.add_argument(
        "--published", action="store_true", help="let --format show the hidden checks"
    )
    grade.add_argument(
        "--fail-under",
        type=float,
        metavar="POINTS",
        help="exit 1 if a score that is shown is lower",
    )
    grade.add_argument(
        "--metadata", type=Path, metavar="FILE", help="Gradescope's submission_metadata.json"
    )

    review = command("review", "mark written answers and override scores, on a local page")
    review.add_argument("folder", type=Path, metavar="DIR", help="the --out folder of grade")
    review.add_argument("--name", help="yours, for the log (default: your login)")
    review.add_argument(
        "--port", type=int, default=0, help="default: one that depends on the folder"
    )

    export = command("export", "write the grade sheets, the report and the feedback pages again")
    export.add_argument("folder", type=Path, metavar="DIR", help="the --out folder of grade")
    export.add_argument(
        "--merge",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="first take in another TA's marks.sqlite; may be repeated",
    )

    audit = command("audit", "measure the checks against known-wrong and known-right solutions")
    audit.add_argument("--seed", help="draw other inputs than the assignment's own seed gives")
    runs_code(audit)

    release = command("release", "write student.zip and the staff-only bundles")
    release.add_argument("--out", type=Path, required=True, metavar="DIR")
    release.add_argument(
        "--gradescope-minutes",
        type=_positive,
        default=10,
        metavar="N",
        help="the autograder's timeout on Gradescope (default: 10, as there)",
    )

    init = command("init", "start a new assignment, or with --assignment a copy of one")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument(
        "--example",
        choices=["bigrams", "nb-lr", "pandas", "hmm", "pytorch"],
        default="bigrams",
        help="what to start from",
    )

    command("template", "write student_template/ from the reference and the handout")
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    is_fixed = FIXED_HASHES.items() <= os.environ.items()
    if arguments is None and options.command in _JUDGING and not is_fixed:
        return _start_again()
    os.environ.update(ONE_THREAD | NO_PLUGINS, MPLBACKEND="Agg")
    tune_this_process()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    options.workflow_commands = []
    if not os.environ.get("GITHUB_ACTIONS") and "github" not in getattr(options, "formats", []):
        return _run(options)
    # GitHub obeys commands that it finds in the log, so it is told to ignore all but our own.
    token = os.urandom(16).hex()
    print(f"::stop-commands::{token}", flush=True)
    with contextlib.redirect_stderr(sys.stdout):
        status = _run(options)
    print(f"\n::{token}::", *options.workflow_commands, sep="\n")
    return status


def _start_again() -> int:
    """Python takes its hash seed only as it starts."""
    command, environment = [sys.executable, *sys.orig_argv[1:]], os.environ | FIXED_HASHES
    if sys.platform != "win32":
        os.execve(sys.executable, command, environment)
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C reaches the new process too.
    return subprocess.call(command, env=environment)


def _ways_to_confine(options: argparse.Namespace) -> str:
    trusting = "For code that you trust, pass --unconfined; the results will say so."
    with contextlib.suppress(ImportError, StaffError, OSError):  # A bundle has no recipe.
        from ..release.container import container_commands

        if not getattr(options, "scheduler", None):
            commands = container_commands(options)
            return f"With Docker, these do the same in a container:\n\n{commands}\n\n{trusting}"
    return f"It needs Linux with libseccomp, and either Landlock or root. {trusting}"


def _run(options: argparse.Namespace) -> int:
    try:
        if not find_spec(f".{options.command}", __package__):
            raise StaffError(f"{options.command} is for staff, and is not in a student's copy.")
        return int(import_module(f".{options.command}", __package__).run(options))
    except Rejected as cause:
        print(printable(str(cause)), file=sys.stderr)
        return 1
    except (StaffError, OSError) as error:
        print(f"grader: {printable(str(error))}", file=sys.stderr)
        if isinstance(error, CannotConfine):
            print(printable(_ways_to_confine(options)), file=sys.stderr)
        return STAFF_MISTAKE
    except ModuleNotFoundError as error:
        print(
            f"grader: {error.name} is not installed for this Python. Activate your environment, "
            "or install into it: python -m pip install -r requirements.txt",
            file=sys.stderr,
        )
        return STAFF_MISTAKE
    except KeyboardInterrupt:
        return 130
    except Exception:
        import traceback

        traceback.print_exc()
        print("grader: this is a fault of the grader, not of any submission.", file=sys.stderr)
        return STAFF_MISTAKE
