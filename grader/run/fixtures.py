"""Sets up a check's fixtures for one example, as pytest would."""

import importlib
import inspect
import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..kit.kit import Check

PARAMETERS = "/parameters"
"""In an example: the parameters of fixtures, and those that only fixtures take."""
UNPICKLED = "/unpickled"
"""In an example: where each parameter that cannot be pickled is, among `parametrised_values`."""
FROM_THE_RUNNER = "student", "record_property", "request"


class _Captured(NamedTuple):
    out: str
    err: str


def _monkeypatch() -> Iterator[Any]:
    from pytest import MonkeyPatch

    with MonkeyPatch.context() as patch:
        yield patch


def _capsys() -> Iterator[Any]:
    streams = io.StringIO(), io.StringIO()

    def readouterr() -> _Captured:
        captured = _Captured(*(each.getvalue() for each in streams))
        for each in streams:
            each.truncate(each.seek(0))
        return captured

    with redirect_stdout(streams[0]), redirect_stderr(streams[1]):
        yield SimpleNamespace(readouterr=readouterr)


BUILT_IN: dict[str, Callable[[], Any]] = {
    "monkeypatch": _monkeypatch,
    "capsys": _capsys,
    "capfd": _capsys,
}


def parametrised_values(test: Any) -> list[Any]:
    """Every case of its `parametrize` marks, and every item of those."""
    values = []
    for mark in (each for each in getattr(test, "pytestmark", ()) if each.name == "parametrize"):
        for case in mark.args[1] if mark.args[1:] else mark.kwargs["argvalues"]:
            items = case.values if type(case).__name__ == "ParameterSet" else case
            values += [items, *items] if isinstance(items, tuple | list) else [items]
    return values


def arguments_for(
    check: Check, test: Any, wanted: Any, given: dict[str, Any], teardown: ExitStack
) -> dict[str, Any]:
    """`given` holds the example, `student` and `record_property`. `wanted` names what to return."""
    parameters = dict(given.get(PARAMETERS, {}))
    for name, position in given.get(UNPICKLED, {}).items():
        parameters[name] = parametrised_values(test)[position]
    fixtures = {each.name: each for each in check.fixtures}
    values = {name: value for name, value in parameters.items() if name not in fixtures} | given

    def value_of(name: str, asker: str = "") -> Any:
        if name == "request":
            own = {"param": parameters[asker]} if asker in parameters else {}
            return SimpleNamespace(addfinalizer=teardown.callback, getfixturevalue=value_of, **own)
        if name not in values:
            fixture = fixtures[name]
            function = (
                getattr(importlib.import_module(fixture.module), fixture.function).__wrapped__
                if fixture.module
                else BUILT_IN[name]
            )
            needs = {each: value_of(each, name) for each in fixture.needs}
            if inspect.isgeneratorfunction(function):
                values[name] = teardown.enter_context(contextmanager(function)(**needs))
            else:
                values[name] = function(**needs)
        return values[name]

    for name in fixtures:
        value_of(name)
    return {name: value_of(name) for name in wanted}
