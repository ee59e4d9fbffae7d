"""`pytest assignment --submission FILE`: the checks as ordinary pytest, live and unconfined."""

from pathlib import Path

import pytest

from ..authoring.drawing import configure_hypothesis
from ..collect.submission import read_submission
from ..errors import Rejected, StaffError
from ..kit.config import FILE
from ..kit.kit import VISIBILITIES
from ..load.program import Program
from .cache import open_kit
from .live import LiveChecks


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
    config.pluginmanager.register(LiveChecks(program))
