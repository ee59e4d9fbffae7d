"""grader pack"""

import posixpath
import tempfile
from argparse import Namespace
from pathlib import Path

from ..collect.submission import read_submission
from ..errors import StaffError
from ..files import write_atomically, zipped
from ..load.program import Program
from ..report.checklist import item_of
from ..report.terminal import console
from ..run.launcher import Launcher
from ..run.public import check_program
from ..run.subject import ProgramSubject
from ..score.work import work_of
from ..text import counted, listed, one_line
from .common import any_kit

_HANDED_OUT = (
    "README.md",
    "junit.xml",
    "result.json",
    "handout.md",
    "pytest.ini",
    "requirements.txt",
    "requirements-notebook.txt",
)


def run(options: Namespace) -> int:
    kit, out, screen = any_kit(options), options.out, console()
    if out.suffix != ".zip" or out.resolve() == options.submission.resolve():
        raise StaffError("--out must name a zip other than the submission.")
    own = {
        name: content
        for path, content in read_submission(options.submission).items()
        if (name := path.partition("/")[2]) not in _HANDED_OUT
        and kit.supplied.get(name) != content
        and ".zip/" not in name
    }
    with tempfile.TemporaryDirectory() as scratch:
        # What is checked is the zip itself, and a rejected one replaces no earlier one.
        (draft := Path(scratch, out.name)).write_bytes(archive := zipped(own))
        files = read_submission(draft)
    program = Program(files, kit)
    write_atomically(out, archive)

    with Launcher(None) as launcher:
        runs, notes = check_program(kit, ProgramSubject(program, kit, launcher), explains=False)
    items, answers = (
        [item_of(run.preview) for run in runs.values()],
        work_of(kit, files, program).answers,
    )
    findings = {
        "Not written yet": [item.name for item in items if item.state == "to do"],
        "Failing public checks": [
            item.name for item in items if item.state in ("failed", "waiting")
        ],
        "Written answers not found": [
            f"Answer {n}" for n in range(1, len(kit.config.written) + 1) if n not in answers
        ],
    }
    names = ", ".join(one_line(posixpath.basename(name)) for name in own)
    screen.print(f"Wrote {out}, with {counted(len(own), 'file')}: {names}", soft_wrap=True)
    for title, found in findings.items():
        if found:
            screen.print(f"{title}: {listed(found)}", style="yellow")
    for note in notes:
        screen.print(f"Note: {note}", style="yellow")
    if not any(findings.values()):
        screen.print("Every question is answered, and the public checks pass.", style="green")
    return 0
