"""Grades the reference in a real worker. A check that it fails there would fail everyone."""

from contextlib import closing

from ..diagnose.narration import describe_change, describe_failure
from ..errors import StaffError
from ..kit.kit import Kit
from ..run.loading import Loader
from ..run.tries import make_try
from ..sandbox.launcher import Launcher
from ..submission.program import Program
from .capture import Captured
from .fixture import IN_PLACE_ADVICE
from .planning import unreplayable


def verify(kit: Kit, launcher: Launcher, captured: list[Captured]) -> None:
    """`captured` holds checks of one visibility."""
    places = {each.check: each.place for each in captured}
    program = Program(kit.reference_files, kit)
    with closing(Loader(program, launcher, kit.config.limits)) as loader:
        for question, visibility in dict.fromkeys((c.question, c.visibility) for c in places):
            made = make_try(kit, loader, question, visibility)
            why = "".join(
                f"\nThis may be why: reference/{each.message}" for each in made.setbacks[:3]
            )
            for verdict in made.verdicts[:-1]:
                check, failure = verdict.check, verdict.failure
                if verdict.change:
                    changed = describe_change(verdict.change, kit.parameters)
                    place = f"{places[check]}: {check.function}"
                    raise StaffError(f"{place}: the reference's\n{changed}\n{IN_PLACE_ADVICE}.")
                if not verdict.passed:
                    what = (
                        describe_failure(failure)
                        if failure
                        else getattr(made.absence, "message", "")
                    )
                    raise StaffError(
                        f"{places[check]}: {check.function} {unreplayable(what + why)}"
                    )
