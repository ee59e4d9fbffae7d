"""The second stage of a build: one live pytest run against the reference, kept for replay."""

import gc
import sys
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from msgspec.structs import replace

from ..diagnose.behaviour import DIAGNOSED_TIERS, same_behaviour, sample, transcripts
from ..errors import StaffError
from ..files import write_tree
from ..kit.config import config_error
from ..kit.kit import TIERS, Check, Kit, Recordings, Transcripts, Visibility
from ..kit.store import pickled
from ..run.in_process import LocalCaller
from ..sandbox.worker import codec
from ..sandbox.worker.protocol import Raised, Reply
from ..sandbox.worker.settings import quiet_defaults
from .capture import Capture, Captured
from .catalogue import Mistake, read_catalogue
from .fixture import StudentFixture
from .planning import plan_check

Names = Mapping[str, Any]


def draw(kit: Kit, claims: Path) -> dict[Visibility, dict[str, bytes]]:
    """Entries for the two stores of checks. Processes that share `claims` share the questions."""
    write_tree(Path.cwd(), kit.supplied)
    sys.path.append(str(Path.cwd()))
    mistakes, reference = read_catalogue(kit), vars(kit.module("reference"))
    gc.freeze()
    return {
        visibility: _draw(kit, visibility, claims, reference, mistakes)
        for visibility in ("public", "hidden")
    }


@cache
def _claim(claims: Path, visibility: Visibility, question: str) -> bool:
    """The first process to ask gets it."""
    try:
        (claims / f"{visibility} {question.encode().hex()}").mkdir()
    except FileExistsError:
        return False
    return True


def _draw(
    kit: Kit, visibility: Visibility, claims: Path, reference: Names, mistakes: list[Mistake]
) -> dict[str, bytes]:
    claim = partial(_claim, claims, visibility)
    with pytest.MonkeyPatch.context() as patch:
        # The public checks run as on a student's machine, with nothing secret in reach.
        kit.use_data("public", visibility)
        for secret in ("reference", "assignment.hidden") if visibility == "public" else ():
            patch.setitem(sys.modules, secret, None)
        captured = _capture(kit, visibility, claim, reference)
    questions = list(filter(claim, kit.config.questions))
    entries: dict[str, Any] = {
        f"checks {name}": _checks_of(kit, visibility, name, captured) for name in questions
    }
    kit.use_unwritten_checks(visibility, entries)
    for each in captured:
        examples = each.examples
        if hasattr(kit.test_function(each.check), "hypothesis"):
            # The simplest first, then by size, so that the first failure is a small one.
            examples = examples[:1] + sorted(examples[1:], key=len)
        entries[f"examples {each.check.key}"] = examples
        try:
            plan = plan_check(kit, each.check, LocalCaller(reference, kit.classes))
        except StaffError as problem:
            raise StaffError(f"{each.place}: {each.check.function} {problem}") from None
        entries[f"plan {each.check.key}"] = plan
    for name in questions:
        entries[f"arrays {name}"] = _array_parameters(kit, kit.checks(visibility, name))
    with quiet_defaults():
        entries |= _recordings(kit, visibility, questions, reference, mistakes)
    return {name: pickled(value) for name, value in entries.items()}


def _capture(
    kit: Kit, visibility: Visibility, claim: Callable[[str], bool], reference: Names
) -> list[Captured]:
    capture, root = Capture(kit, visibility, claim), str(kit.folder.parent)
    options = ["--assert=plain", "-c", "", "--rootdir", root, "--confcutdir", root, "--tb=short"]
    options += ["-p", "no:cacheprovider", "--basetemp", str(Path.cwd() / ".pytest")]
    options += ["-p", "no:unraisableexception"]  # It ends a run with many full collections.
    fixture = StudentFixture(reference.__getitem__)
    if (kit.folder / visibility).is_dir():
        pytest.main([str(kit.folder / visibility), *options], [fixture, capture])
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


def _array_parameters(kit: Kit, checks: list[Check]) -> dict[int, str]:
    firsts = [codec.decode(kit.plan(check).first_call)[2] for check in checks]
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
    reference: Names,
    mistakes: list[Mistake],
) -> dict[str, Recordings]:
    def behaviour(function: Any, question: str, tier: Any) -> Transcripts:
        caller = LocalCaller({question: function}, kit.classes)
        sampled = transcripts(sample(kit, question, visibility, tier, caller) or [])
        return [list(map(_without_text, replies)) for replies in sampled]

    recorded = {
        (question, tier): Recordings(behaviour(reference[question], question, tier), [])
        for question in questions
        for tier in DIAGNOSED_TIERS
    }
    for mistake in mistakes:
        if recordings := recorded.get((mistake.question, mistake.costs)):
            replies = behaviour(mistake.function(), mistake.question, mistake.costs)
            # Many a mistake raises on every call, so that alone identifies none.
            is_telling = not all(each and each[-1].raised for each in replies)
            if is_telling and not same_behaviour(replies, recordings.right):
                recordings.wrong.append((mistake.hint, replies))
    return {f"recordings {question} {tier}": each for (question, tier), each in recorded.items()}


def _without_text(reply: Reply) -> Reply:
    """An exception's message could quote the catalogue's code."""
    raised = reply.raised and Raised(reply.raised.kind, "", [f"builtins:{reply.raised.builtin}"])
    return replace(reply, raised=raised, printed="", warnings=None)
