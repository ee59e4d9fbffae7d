"""grader pack"""

import posixpath
import tempfile
from argparse import Namespace
from pathlib import Path

from ..errors import StaffError
from ..files import write_atomically, zipped
from ..grade.public import notes_for_student, rehearse
from ..grade.stamp import STAMP_FILE, stamp_of
from ..grade.work import lacks_plot, work_of
from ..report.checklist import item_of
from ..report.terminal import console
from ..sandbox.launcher import Launcher
from ..submission.files import read_submission
from ..text import counted, listed, one_line
from .common import any_kit

_HANDED_OUT = (
    STAMP_FILE,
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
        (draft := Path(scratch, out.name)).write_bytes(
            archive := zipped(own | {STAMP_FILE: stamp_of(kit).encode()})
        )
        files = read_submission(draft)
    with Launcher(kit.config.allowed_imports, confined=False, guarded=True) as launcher:
        loader, tries = rehearse(kit, launcher, files, explains=False)
    write_atomically(out, archive)
    items, notes = [item_of(each.preview) for each in tries], notes_for_student(loader, tries)
    work, written = work_of(kit, files, loader.program), list(enumerate(kit.config.written, 1))
    findings = {
        "Not written yet": [item.name for item in items if item.state == "to do"],
        "Failing public checks": [
            item.name for item in items if item.state in ("failed", "waiting")
        ],
        "Written answers not found": [f"Answer {n}" for n, _ in written if not work.answer(n)],
        "No plot is saved with": [
            f"Answer {n}"
            for n, asked in written
            if work.answer(n) and lacks_plot(asked, work.answer(n))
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
