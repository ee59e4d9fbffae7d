"""The second stage of a build: one live pytest run against the reference, kept for replay."""

import gc
import math
import sys
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pytest

from ..errors import StaffError
from ..kit.config import config_error
from ..kit.kit import TIERS, VISIBILITIES, Check, Kit, Visibility
from ..kit.store import pickled
from ..run.in_process import LocalCaller
from ..sandbox.launcher import Launcher
from ..sandbox.worker import codec
from .capture import Capture, Captured
from .catalogue import read_catalogue
from .fixture import StudentFixture
from .planning import plan_check
from .recording import recordings_of
from .reference import kinds_in, names_of
from .verification import verify


def draw(kit: Kit, claims: Path) -> dict[Visibility, dict[str, bytes]]:
    """Entries for the two stores of checks. Processes that share `claims` share the questions."""
    scratch, entries = Path.cwd(), dict[Visibility, dict[str, bytes]]()
    with (
        Launcher(kit.config.allowed_imports, confined=False, guarded=True) as launcher,
        kit.at_work(),
    ):
        reference, declared = kit.module("reference"), list[Captured]()
        gc.freeze()
        for visibility in VISIBILITIES:
            claim = partial(_claim, claims, visibility)
            found = _capture(kit, visibility, claim, reference, scratch)
            declared += found
            ours = [each for each in found if claim(each.check.question)]
            made = _entries(
                kit, visibility, list(filter(claim, kit.config.questions)), ours, reference
            )
            entries[visibility] = {name: pickled(value) for name, value in made.items()}
            verify(kit, launcher, ours)
    for name in kit.config.questions:
        _refuse_unmarkable(kit, name, [each for each in declared if each.check.question == name])
    return entries


@cache
def _claim(claims: Path, visibility: Visibility, question: str) -> bool:
    """The first process to ask gets it."""
    try:
        (claims / f"{visibility} {question.encode().hex()}").mkdir()
    except FileExistsError:
        return False
    return True


def _entries(
    kit: Kit,
    visibility: Visibility,
    questions: list[str],
    captured: list[Captured],
    reference: ModuleType,
) -> dict[str, Any]:
    checks = sorted((each.check for each in captured), key=lambda check: TIERS.index(check.tier))
    entries: dict[str, Any] = {
        f"checks {name}": [check for check in checks if check.question == name]
        for name in questions
    }
    kit.use_unwritten_checks(visibility, entries)
    kinds = kinds_in(kit, reference)
    for each in captured:
        examples = each.examples
        if hasattr(kit.test_function(each.check), "hypothesis"):
            # The simplest first, then by size, so that the first failure is a small one.
            examples = examples[:1] + sorted(examples[1:], key=len)
        entries[f"examples {each.check.key}"] = examples
        try:
            with closing(LocalCaller(names_of(reference), kit.classes)) as caller:
                entries[f"plan {each.check.key}"] = plan_check(kit, each.check, caller, kinds)
        except StaffError as problem:
            raise StaffError(f"{each.place}: {each.check.function} {problem}") from None
    for name in questions:
        entries[f"arrays {name}"] = _array_parameters(kit, kit.checks(visibility, name))
    return entries | recordings_of(kit, visibility, questions, reference, read_catalogue(kit))


def _capture(
    kit: Kit,
    visibility: Visibility,
    claim: Callable[[str], bool],
    reference: ModuleType,
    scratch: Path,
) -> list[Captured]:
    """Every check of this visibility. Only those that were claimed have their examples."""
    capture, root = Capture(kit, visibility, claim), kit.folder.parent
    options = ["--assert=plain", "-c", "", "--rootdir", str(root), "--confcutdir", str(root)]
    options += ["--tb=short", "--basetemp", str(scratch / ".pytest")]
    # The last of these ends a run with many full collections.
    for plugin in ("cacheprovider", "grader.build.plugin", "unraisableexception"):
        options += ["-p", f"no:{plugin}"]
    names = names_of(reference)
    with pytest.MonkeyPatch.context() as patch:
        # The public checks run as on a student's machine, with nothing secret in reach.
        kit.use_data("public", visibility)
        for secret in ("reference", "assignment.hidden") if visibility == "public" else ():
            patch.setitem(sys.modules, secret, None)
        if (folder := kit.folder / visibility).is_dir():
            # Imported here, as pytest would report an error in one with a traceback.
            conftests = [*kit.folder.glob("conftest.py"), *folder.rglob("conftest.py")]
            for path in [*conftests, *sorted(folder.rglob("test_*.py"))]:
                kit.module(".".join(path.relative_to(root).with_suffix("").parts))
            pytest.main([str(folder), *options], [StudentFixture(kit, lambda _: names), capture])
    if capture.problems:
        raise StaffError("\n".join(list(dict.fromkeys(capture.problems))[:10]))
    return list(capture.checks.values())


def _refuse_unmarkable(kit: Kit, name: str, declared: list[Captured]) -> None:
    if not declared:
        raise config_error(kit.folder, name, f"{name} has no checks")
    given = [each.check.points for each in declared if each.check.points is not None]
    if given and not math.isclose(sum(given), worth := kit.config.questions[name]):
        problem = (
            f"{name} is worth {worth:g}, but the points of its checks add up to {sum(given):g}"
        )
        raise config_error(kit.folder, name, problem)


def _array_parameters(kit: Kit, checks: list[Check]) -> dict[int, str]:
    firsts = [(check, codec.decode(kit.plan(check).first_call)) for check in checks]
    return {
        position: argument.dtype.name
        for check, (target, operation, arguments, *_) in firsts
        if target == check.question and not operation
        for position, argument in enumerate(arguments)
        if isinstance(argument, np.ndarray) and argument.dtype.kind in "biuf"
    }
