"""grader check"""

import difflib
from argparse import Namespace
from pathlib import Path

from ..collect.submission import read_submission
from ..errors import StaffError
from ..kit.kit import Kit
from ..load.program import Program
from ..report.check_screen import print_checklist
from ..report.terminal import console
from ..run.launcher import Launcher
from ..run.public import check_program
from ..run.subject import ProgramSubject
from .common import any_kit


def run(options: Namespace) -> int:
    with Launcher(None) as launcher:
        kit = any_kit(options)
        submission, questions = _targets(options.targets, kit)
        program = Program(read_submission(submission), kit)
        runs, notes = check_program(kit, ProgramSubject(program, kit, launcher), questions)
    previews = [run.preview for run in runs.values()]
    print_checklist(console(), previews, notes, kit.config)
    return 0 if all(preview.passed for preview in previews) else 1


def _targets(targets: list[str], kit: Kit) -> tuple[Path, list[str] | None]:
    questions = [target for target in targets if target in kit.config.questions]
    paths = [Path(target) for target in targets if target not in questions]
    for path in paths:
        if not path.exists():
            near = difflib.get_close_matches(str(path), kit.config.questions, 1)
            advice = f" Did you mean {near[0]}?" if near else ""
            raise StaffError(f"{path} is neither a file nor a question.{advice}")
    if len(paths) > 1:
        raise StaffError("Name one submission: a file, or the folder that holds your files.")
    return paths[0] if paths else Path(), questions or None
