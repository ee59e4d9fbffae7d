"""`pytest assignment --submission FILE`: the checks as ordinary pytest, live and unconfined."""

from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from ..authoring.drawing import configure_hypothesis
from ..errors import Rejected, StaffError
from ..kit.config import FILE
from ..kit.kit import VISIBILITIES, Kit
from ..run.in_process import loaded_here
from ..run.loading import Loader
from ..sandbox.launcher import Launcher
from ..sandbox.worker.names import Names
from ..submission.files import read_submission
from ..submission.program import Program
from .cache import open_kit
from .fixture import StudentFixture


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--submission",
        type=Path,
        help="the file, folder or zip to check (default: the reference, or a student's folder)",
    )


def pytest_configure(config: pytest.Config) -> None:
    conftests = (getattr(plugin, "__file__", "") for plugin in config.pluginmanager.get_plugins())
    folder = next(
        Path(file).parent for file in conftests if Path(file or ".", "..", FILE).resolve().is_file()
    )
    try:
        kit = open_kit(folder, with_inputs=False)
        default = folder.parent / "reference" if kit.is_complete else folder.parent
        program = Program(read_submission(config.getoption("submission") or default), kit)
    except (StaffError, Rejected) as error:
        raise pytest.UsageError(str(error)) from None
    configure_hypothesis()
    kit.use_data(*VISIBILITIES[: 1 + kit.is_complete])
    config.add_cleanup((cleanup := ExitStack()).close)
    cleanup.enter_context(kit.at_work())

    @cache
    def load() -> Any:
        return cleanup.enter_context(loaded_here(program, _overrunning(program, kit)))

    def names_for(question: str) -> Any:
        kernel, loaded = load()
        if absence := program.absence(question, loaded):
            return _Absent(absence.message)
        return kernel.names

    config.pluginmanager.register(StudentFixture(kit, names_for))
    if not kit.is_complete:  # An update cannot delete the files that it no longer has.
        current = {check.module for q in kit.config.questions for check in kit.checks("public", q)}
        config.option.ignore = (config.option.ignore or []) + [
            str(path)
            for path in folder.rglob("test_*.py")
            if ".".join(path.relative_to(folder.parent).with_suffix("").parts) not in current
        ]


class _Absent(Names):
    """Fails the check itself, where failing its fixture would count as an error."""

    def __init__(self, message: str) -> None:
        super().__init__()
        self._message = message

    def get(self, name: str) -> Any:
        pytest.fail(self._message, pytrace=False)


def _overrunning(program: Program, kit: Kit) -> list[str]:
    """Nothing could cut these statements off in this process, so a worker finds them first."""
    with (
        Launcher(kit.config.allowed_imports, confined=False, guarded=True) as launcher,
        closing(Loader(program, launcher, kit.config.limits)) as loader,
    ):
        loader.shared()
        return list(loader.cut)
