"""What a pytest session needs in order to run checks: the marker, and the `student` fixture."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from ..authoring.assertions import Tolerance, within
from ..kit.kit import Kit
from ..sandbox.worker import libraries
from ..sandbox.worker.changes import first_change, states
from ..sandbox.worker.names import ABSENT, Names

OPTIONS: dict[str, Any] = {
    "tier": "ordinary",
    "values": False,
    "seconds": None,
    "points": None,
    "rtol": None,
    "atol": None,
    "in_place": False,
}
IN_PLACE_ADVICE = "If it is meant to, mark the check with in_place=True"


def tolerance_of(options: Any) -> Tolerance | None:
    given = {name: options[name] for name in Tolerance._fields if options.get(name) is not None}
    return Tolerance(**given) if given else None


class _Student:
    """The names themselves, with nothing in between but a watch on functions' arguments."""

    _names: Names
    _watched: list[str]

    def __init__(self, names: Names, watched: list[str]) -> None:
        vars(self).update(_names=names, _watched=watched)

    def __getattr__(self, name: str) -> Any:
        if (value := self._names.get(name)) is ABSENT:
            raise AttributeError(f"the submission has no {name}")
        if name not in self._watched:
            return value

        @functools.wraps(value)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            before = states(given := [*arguments, *keywords.values()])
            result = value(*arguments, **keywords)
            if (position := first_change(given, before)) is not None:
                pytest.fail(f"{name} changed its argument at {position}. {IN_PLACE_ADVICE}.")
            return result

        vars(watched)["_unwatched"] = value
        return watched

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self).pop(name, None)
        self._names.restore(name)
        if getattr(value, "__dict__", {}).get("_unwatched", value) is not self._names.get(name):
            vars(self)[name] = value
            self._names.patch(name, value)

    def __delattr__(self, name: str) -> None:
        """A patch lies over the student's own value, so deleting it brings that back."""
        if vars(self).pop(name, ABSENT) is ABSENT:
            self._names.patch(name)
        else:
            self._names.restore(name)


class StudentFixture:
    """A pytest plugin."""

    def __init__(self, kit: Kit, names_for: Callable[[str], Names]) -> None:
        self._kit, self._names_for = kit, names_for

    def pytest_configure(self, config: pytest.Config) -> None:
        options = ", ".join(f"{name}={default!r}" for name, default in OPTIONS.items())
        config.addinivalue_line("markers", f"graded(question, {options}): a check")

    @pytest.fixture
    def student(self, request: pytest.FixtureRequest) -> Iterator[Any]:
        marker = request.node.get_closest_marker("graded")
        names, is_in_place = self._names_for(marker.args[0]), marker.kwargs.get("in_place")
        libraries.end_cell()
        with within(tolerance_of(marker.kwargs)):
            yield _Student(names, [] if is_in_place else self._kit.questions_of("function"))
        names.restore()
