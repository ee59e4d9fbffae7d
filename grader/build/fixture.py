"""What a pytest session needs in order to run checks: the marker, and the `student` fixture."""

from collections.abc import Callable
from typing import Any

import pytest

from ..run.student import Student
from ..sandbox.worker.changes import first_change, states


class StudentFixture:
    """A pytest plugin whose `student` holds the functions themselves, with nothing in between."""

    def __init__(self, value_of: Callable[[str], Any]) -> None:
        self._value_of = value_of

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line(
            "markers", "graded(question, tier='ordinary', values=False, seconds=None): a check"
        )

    @pytest.fixture
    def student(self, request: pytest.FixtureRequest) -> Student:
        question = request.node.get_closest_marker("graded").args[0]
        value = self._value_of(question)

        def watched(*arguments: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            before = states(given := [*arguments, *keywords.values()])
            result = value(*arguments, **keywords)
            if (position := first_change(given, before)) is not None:
                pytest.fail(f"{question} changed its argument at {position}")
            return result

        return Student(question, value if isinstance(value, type) else watched)
