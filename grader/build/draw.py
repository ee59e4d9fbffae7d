"""The second stage of a build: one live pytest run against the reference, kept for replay."""

import gc
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from ..errors import StaffError
from ..files import write_tree
from ..kit.config import config_error
from ..kit.kit import TIERS, Check, Kit, Recordings, Transcripts, Visibility
from ..kit.store import pickled
from ..load.program import Program
from ..run.diagnose import DIAGNOSED_TIERS, probe, same_behaviour, transcripts
from ..run.local import LocalSession
from ..run.replay import Replay, judge
from ..run.shortcuts import outline_of
from ..worker import codec
from .capture import NEVER_CALLS, Capture, Captured
from .catalogue import Mistake, read_catalogue
from .live import LiveChecks
from .planning import plan_calls


def draw(kit: Kit, claims: Path) -> dict[Visibility, dict[str, bytes]]:
    """Entries for the two stores of checks. Processes that share `claims` share the questions."""
    reference = Program(kit.reference_files, kit)
    write_tree(Path.cwd(), reference.data)
    mistakes = read_catalogue(kit)
    kit.module("assignment")
    gc.freeze()
    # The public checks run as on a student's machine, with nothing secret in reach.
    kit.use_data("public")
    with pytest.MonkeyPatch.context() as patch:
        for secret in ("reference", "assignment.hidden"):
            patch.setitem(sys.modules, secret, None)
        public = _draw(kit, "public", claims, reference, mistakes)
    kit.use_data("public", "hidden")
    return {"public": public, "hidden": _draw(kit, "hidden", claims, reference, mistakes)}


@cache
def _claim(claims: Path, visibility: Visibility, question: str) -> bool:
    """The first process to ask gets it."""
    try:
        (claims / f"{visibility} {question.encode().hex()}").mkdir()
    except FileExistsError:
        return False
    return True


def _draw(
    kit: Kit, visibility: Visibility, claims: Path, reference: Program, mistakes: list[Mistake]
) -> dict[str, bytes]:
    claim = partial(_claim, claims, visibility)
    captured = _capture(kit, visibility, claim, reference)
    questions = list(filter(claim, kit.config.questions))
    entries: dict[str, Any] = {
        f"checks {name}": _checks_of(kit, visibility, name, captured) for name in questions
    }
    for each in captured:
        check, test = each.check, kit.test_function(each.check)
        # The simplest first, then by size, so that the first failure is a small one.
        examples = each.examples[:1] + sorted(each.examples[1:], key=len)
        entries[f"examples {check.key}"] = examples
        entries[f"plan {check.key}"] = plan = plan_calls(test, check.question, examples)
        if not plan.calls:
            raise StaffError(f"{each.place}: {check.function} {NEVER_CALLS}")
    kit.use_unwritten_checks(visibility, entries)
    for each in captured:
        _rehearse(kit, each, reference)
    for name in questions:
        entries[f"arrays {name}"] = _array_parameters(kit, kit.checks(visibility, name))
    entries |= _recordings(kit, visibility, questions, reference, mistakes)
    return {name: pickled(value) for name, value in entries.items()}


def _capture(
    kit: Kit, visibility: Visibility, claim: Callable[[str], bool], reference: Program
) -> list[Captured]:
    capture, root = Capture(kit, visibility, claim), str(kit.folder.parent)
    options = ["--assert=plain", "-c", "", "--rootdir", root, "--confcutdir", root, "--tb=short"]
    options += ["-p", "no:cacheprovider", "--basetemp", str(Path.cwd() / ".pytest")]
    options += ["-p", "no:unraisableexception"]  # It ends a run with many full collections.
    if (kit.folder / visibility).is_dir():
        pytest.main([str(kit.folder / visibility), *options], [LiveChecks(reference), capture])
    if capture.problems:
        raise StaffError("\n".join(list(dict.fromkeys(capture.problems))[:10]))
    return [each for each in capture.checks.values() if claim(each.check.question)]


def _checks_of(
    kit: Kit, visibility: Visibility, name: str, captured: list[Captured]
) -> list[Check]:
    checks = [each.check for each in captured if each.check.question == name]
    if not checks:
        raise config_error(kit.folder, name, f"{name} has no {visibility} checks")
    if visibility == "public" and not any(c.judges_values and c.tier == "ordinary" for c in checks):
        problem = f"{name} needs a public ordinary check with values=True, or it cannot earn points"
        raise config_error(kit.folder, name, problem)
    return sorted(checks, key=lambda check: TIERS.index(check.tier))


def _rehearse(kit: Kit, captured: Captured, reference: Program) -> None:
    """Replays a check as grading will, and keeps the reference's replies as known to pass."""
    check, session = captured.check, LocalSession(reference, captured.check.question)
    session.load()
    replay = Replay(kit, check, session)
    result = judge(kit, check, replay).result
    if not result.passed:
        raise StaffError(
            f"{captured.place}: {check.function} cannot be replayed: the reference "
            f"passed it once, then failed on the same inputs.\n{result.message}"
        )
    outline = outline_of(replay.replies) if replay.followed_plan and not result.measures else None
    if outline and np.isfinite(outline.numbers).all():
        kit.plan(check).outline = outline


def _array_parameters(kit: Kit, checks: list[Check]) -> dict[int, str]:
    firsts = [codec.decode(call)[2] for check in checks for call in kit.plan(check).calls[:1]]
    return {
        position: argument.dtype.name
        for arguments in firsts
        for position, argument in enumerate(arguments)
        if isinstance(argument, np.ndarray)
    }


def _recordings(
    kit: Kit,
    visibility: Visibility,
    questions: list[str],
    reference: Program,
    mistakes: list[Mistake],
) -> dict[str, Recordings]:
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
        for question in questions
        for tier in DIAGNOSED_TIERS
    }
    for mistake in mistakes:
        if recordings := recorded.get((mistake.question, mistake.costs)):
            replies = behaviour(mistake.program(kit), mistake.question, mistake.costs)
            # Many a mistake raises on every call, so that alone identifies none.
            is_telling = not all(each and each[-1].raised for each in replies)
            if is_telling and not same_behaviour(replies, recordings.right):
                recordings.wrong.append((mistake.hint, replies))
    return {f"recordings {question} {tier}": each for (question, tier), each in recorded.items()}
