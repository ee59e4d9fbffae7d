"""What a pytest session needs in order to run checks: the marker, and the `student` fixture."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from ..files import write_tree
from ..load.program import Program
from ..run.local import LocalSession
from ..run.proxy import Student
from ..run.remote import UNLIMITED
from ..worker.protocol import Reply


class LiveChecks:
    """A pytest plugin that runs a program's functions in this process."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._folder: Path | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line(
            "markers", "graded(question, tier='ordinary', values=False, seconds=None): a check"
        )

    @pytest.fixture
    def student(
        self,
        request: pytest.FixtureRequest,
        tmp_path_factory: pytest.TempPathFactory,
        monkeypatch: pytest.MonkeyPatch,
    ) -> Iterator[Any]:
        if self._folder is None:
            self._folder = tmp_path_factory.mktemp("submission")
            write_tree(self._folder, self._program.data)
        monkeypatch.chdir(self._folder)
        question = request.node.get_closest_marker("graded").args[0]
        session = LocalSession(self._program, question)
        absence = session.load()

        def send(call: bytes) -> Reply:
            __tracebackhide__ = True
            if absence:
                pytest.fail(absence.message, pytrace=False)
            [reply] = session.call([call], UNLIMITED)
            print(reply.printed, end="")
            if reply.raised and isinstance(error := session.executor.last_error, Exception):
                raise error
            assert reply.changed is None, f"{question} changed its argument at {reply.changed}"
            return reply

        yield Student(question, send)
