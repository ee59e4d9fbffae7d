"""grader check"""

import difflib
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from ..collect.submission import folder_entries, read_submission
from ..errors import Rejected, StaffError
from ..kit.kit import Kit
from ..load.program import Program
from ..report.check_screen import print_checklist
from ..report.terminal import console
from ..run.launcher import Launcher
from ..run.public import PublicRun, check_program
from ..run.subject import ProgramSubject
from ..score.record import Result
from ..score.rule import first_failure
from ..text import printable
from .common import any_kit


def run(options: Namespace) -> int:
    with Launcher(None) as launcher:
        kit = any_kit(options)
        submission, questions = _targets(options.targets, kit)

        def check() -> bool:
            try:
                program = Program(read_submission(submission), kit)
            except Rejected as cause:
                _write_formats(options, kit, status="rejected", message=printable(str(cause)))
                raise
            runs, notes = check_program(kit, ProgramSubject(program, kit, launcher), questions)
            previews = [run.preview for run in runs.values()]
            print_checklist(console(), previews, notes, kit.config)
            _write_formats(options, kit, status="graded", preview=previews, notes=notes)
            if options.debug:
                _debug(program, list(runs.values()))
            return all(preview.passed for preview in previews)

        if options.watch:
            _watch(submission, check)
        return 0 if check() else 1


def _write_formats(options: Namespace, kit: Kit, **fields: Any) -> None:
    for name in options.formats:
        from ..platforms.formats import write_format

        result = Result(submission="", score=None, max_score=kit.config.automatic_points, **fields)
        options.workflow_commands += write_format(name, result, kit.config, Path(), published=False)


def _debug(program: Program, runs: list[PublicRun]) -> None:
    from ..run.debugger import debug

    for run in sorted(runs, key=lambda run: bool(run.preview.waiting_on)):
        leading = first_failure(run.attempt.results)
        for verdict in (each for each in run.attempt.verdicts if each.result is leading):
            exchanges = verdict.failure.exchanges if verdict.failure else [verdict.change]
            if calls := list(filter(None, exchanges)):
                debug(program, run.preview.name, calls)
                return
    print("There is no failing call to step through.")


def _watch(submission: Path, check: Callable[[], bool]) -> NoReturn:
    """Polls, which works alike on every system and on network drives."""
    seen = None
    while True:
        try:
            folder = submission if submission.is_dir() else submission.parent
            names = (
                [e.path for e in folder_entries(folder)]
                if submission.is_dir()
                else [submission.name]
            )
            now = {name: (folder / name).stat().st_mtime_ns for name in names}
            if now != seen:
                seen = now
                console().clear()
                check()
                print("Watching for changes. Ctrl-C stops.", flush=True)
        except FileNotFoundError:  # An editor is in the middle of saving.
            seen = None
        except Rejected as cause:
            print(printable(str(cause)), flush=True)
        time.sleep(0.2)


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
