"""The second stage of a build: one live pytest run against the reference, kept for replay."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from ..errors import StaffError
from ..files import write_tree
from ..kit.config import config_error
from ..kit.kit import TIERS, Check, Kit, Recordings, Transcripts, Visibility
from ..kit.store import write_store
from ..load.program import Program
from ..run.diagnose import DIAGNOSED_TIERS, probe, same_behaviour, transcripts
from ..run.local import LocalSession
from ..run.replay import run_check
from ..worker import codec
from .capture import NEVER_CALLS, Capture, Captured
from .catalogue import read_catalogue
from .live import LiveChecks
from .planning import plan_calls


def draw(kit: Kit, visibility: Visibility) -> None:
    reference = Program(kit.reference_files, kit)
    write_tree(Path.cwd(), reference.data)
    kit.module("assignment")
    if visibility == "public":  # As on a student's machine.
        kit.use_data("public")
        sys.modules.update(dict.fromkeys(["reference", "assignment.hidden"]))  # type: ignore[arg-type]
    captured = _capture(kit, visibility, reference)
    entries: dict[str, Any] = {"/checks": _by_question(kit, visibility, captured)}
    for each in captured:
        check = each.check
        # The simplest first, then by size, so that the first failure is a small one.
        examples = each.examples[:1] + sorted(each.examples[1:], key=len)
        entries[f"examples {check.key}"] = examples
        entries[f"plan {check.key}"] = plan_calls(
            kit.test_function(check), check.question, examples
        )
    kit.preview_store(visibility, entries)
    for each in captured:
        _rehearse(kit, each, reference)
    entries["/arrays"] = {
        question: _array_parameters(kit, checks) for question, checks in entries["/checks"].items()
    }
    entries |= _recordings(kit, visibility, reference)
    write_store(kit.path(visibility, "checks"), entries)


def _capture(kit: Kit, visibility: Visibility, reference: Program) -> list[Captured]:
    capture, root = Capture(kit, visibility), str(kit.folder.parent)
    options = ["--assert=plain", "-c", "", "--rootdir", root, "--confcutdir", root, "--tb=short"]
    options += ["-p", "no:cacheprovider", "--basetemp", str(Path.cwd() / ".pytest")]
    if (kit.folder / visibility).is_dir():
        pytest.main([str(kit.folder / visibility), *options], [LiveChecks(reference), capture])
    problems = capture.problems or [
        f"{each.place}: {each.check.function} {NEVER_CALLS}"
        for each in capture.checks.values()
        if not each.calls_student
    ]
    if problems:
        raise StaffError("\n".join(list(dict.fromkeys(problems))[:10]))
    return list(capture.checks.values())


def _by_question(
    kit: Kit, visibility: Visibility, captured: list[Captured]
) -> dict[str, list[Check]]:
    ordered = sorted((each.check for each in captured), key=lambda check: TIERS.index(check.tier))
    grouped = {name: [c for c in ordered if c.question == name] for name in kit.config.questions}
    for name, checks in grouped.items():
        if not checks:
            raise config_error(kit.folder, name, f"{name} has no {visibility} checks")
        if visibility == "public" and not any(
            c.judges_values and c.tier == "ordinary" for c in checks
        ):
            problem = (
                f"{name} needs a public ordinary check with values=True, or it cannot earn points"
            )
            raise config_error(kit.folder, name, problem)
    return grouped


def _rehearse(kit: Kit, captured: Captured, reference: Program) -> None:
    """Replays a check as grading will, which also leaves the reference's replies known to pass."""
    session = LocalSession(reference, captured.check.question)
    session.load()
    result = run_check(kit, captured.check, session).result
    if not result.passed:
        raise StaffError(
            f"{captured.place}: {captured.check.function} cannot be replayed: the reference "
            f"passed it once, then failed on the same inputs.\n{result.message}"
        )


def _array_parameters(kit: Kit, checks: list[Check]) -> dict[int, str]:
    firsts = [codec.decode(call)[2] for check in checks for call in kit.plan(check).calls[:1]]
    return {
        position: argument.dtype.name
        for arguments in firsts
        for position, argument in enumerate(arguments)
        if isinstance(argument, np.ndarray)
    }


def _recordings(kit: Kit, visibility: Visibility, reference: Program) -> dict[str, Recordings]:
    def behaviour(program: Program, question: str, tier: Any) -> Transcripts:
        session = LocalSession(program, question)
        session.load()
        replies = transcripts(probe(kit, question, visibility, tier, session) or [])
        for reply in (reply for each in replies for reply in each):
            reply.printed = ""
            if reply.raised:  # Its message could quote the catalogue's code.
                reply.raised.message, reply.raised.location = "", None
        return replies

    recorded = {
        (question, tier): Recordings(behaviour(reference, question, tier), [])
        for question in kit.config.questions
        for tier in DIAGNOSED_TIERS
    }
    for mistake in read_catalogue(kit):
        if recordings := recorded.get((mistake.question, mistake.costs)):
            files, libraries = mistake.submission(kit, alone=True)
            replies = behaviour(Program(files, kit, libraries), mistake.question, mistake.costs)
            # Many a mistake raises on every call, so that alone identifies none.
            is_telling = not all(each and each[-1].raised for each in replies)
            if is_telling and not same_behaviour(replies, recordings.right):
                recordings.wrong.append((mistake.hint, replies))
    return {f"recordings {question} {tier}": each for (question, tier), each in recorded.items()}
