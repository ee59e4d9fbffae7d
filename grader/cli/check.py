"""grader check"""

import difflib
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from ..build.locate import find_assignment
from ..errors import Rejected, StaffError
from ..grade.public import PublicTry, notes_for_student, rehearse
from ..grade.record import Result
from ..grade.rule import first_failure
from ..kit.config import read_config
from ..kit.kit import Kit
from ..report.check_screen import print_checklist
from ..report.terminal import console
from ..run.loading import Loader
from ..sandbox.launcher import Launcher
from ..submission.files import folder_entries, read_submission
from ..text import printable
from .common import any_kit


def run(options: Namespace) -> int:
    allowed = read_config(find_assignment(options.assignment)).allowed_imports
    with Launcher(allowed, confined=False, guarded=True) as launcher:
        kit = any_kit(options)
        submission, questions = _targets(options.targets, kit)

        def check() -> bool:
            try:
                loader, tries = rehearse(kit, launcher, read_submission(submission), questions)
            except Rejected as cause:
                _write_formats(options, kit, status="rejected", message=printable(str(cause)))
                raise
            previews, notes = [each.preview for each in tries], notes_for_student(loader, tries)
            print_checklist(console(), previews, notes, kit)
            _write_formats(options, kit, status="graded", preview=previews, notes=notes)
            if options.debug:
                _debug(kit, loader, tries)
            return all(preview.passed for preview in previews)

        if options.watch:
            _watch(submission, check)
        return 0 if check() else 1


def _write_formats(options: Namespace, kit: Kit, **fields: Any) -> None:
    for name in options.formats:
        from ..report.platforms.formats import write_format

        fields |= {"has_hidden_checks": kit.has_hidden_checks}
        result = Result(submission="", score=None, max_score=kit.config.automatic_points, **fields)
        options.workflow_commands += write_format(name, result, kit.config, Path(), published=False)


def _debug(kit: Kit, loader: Loader, tries: list[PublicTry]) -> None:
    from ..diagnose.debugger import debug

    for each in sorted(tries, key=lambda each: bool(each.preview.waiting_on)):
        leading = first_failure(each.preview.checks)
        shrunk = each.explanation.shrunk if each.explanation else {}
        for result, verdict in zip(each.preview.checks, each.made.verdicts, strict=True):
            failure = shrunk.get(verdict.check, verdict.failure)
            if result is leading and failure and failure.calls:
                lends = verdict.tier != "arguments" and kit.plan(verdict.check).lends
                debug(loader.program, {*loader.cut, *each.made.left_out}, failure, lends=lends)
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
