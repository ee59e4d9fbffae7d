"""A pytest plugin that keeps every example of every check, as the reference passes it."""

import functools
import hashlib
import inspect
import math
import pickle
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any

import hypothesis
import pytest

from ..errors import StaffError
from ..kit.kit import TIERS, Check, Fixture, Kit, Visibility
from ..kit.store import pickled
from ..run.fixtures import BUILT_IN, FROM_THE_RUNNER, PARAMETERS, UNPICKLED, parametrised_values
from .fixture import OPTIONS, tolerance_of

NEVER_CALLS = "never calls the student's code, so everyone would pass it"
_UNPICKLABLE = pickle.PicklingError, TypeError, AttributeError
_INTERACTIVE = "DataObject", "ArtificialRandom", "TrueRandom"


@dataclass
class Captured:
    check: Check
    place: str
    examples: list[bytes] = field(default_factory=list)


class Capture:
    def __init__(self, kit: Kit, visibility: Visibility, claim: Callable[[str], bool]) -> None:
        """`claim` says whether a question is this process's to draw."""
        self._kit, self._visibility, self._claim = kit, visibility, claim
        self.checks: dict[str, Captured] = {}
        """By function: the cases of a parametrised test are the examples of one check."""
        self.problems: list[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.problems.append(
                f"{self._kit.folder.parent / report.nodeid}: {report.longreprtext}"
            )

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        for item in items:
            try:
                if _key(item) not in self.checks:
                    self.checks[_key(item)] = Captured(self._declared(item), _place(item))
            except StaffError as problem:
                self.problems.append(f"{_place(item)}: {item.originalname} {problem}")
        items[:] = [item for item in items if _key(item) in self.checks and not self.problems]

    def pytest_runtest_setup(self, item: pytest.Function) -> None:
        if not self._is_ours(item):
            pytest.skip("Another process draws it.")

    def _is_ours(self, item: pytest.Function) -> bool:
        return self._claim(self.checks[_key(item)].check.question)

    def _declared(self, item: pytest.Function) -> Check:
        marker = item.get_closest_marker("graded")
        if marker is None or len(marker.args) != 1:
            raise StaffError('needs @pytest.mark.graded("its question")')
        if unknown := marker.kwargs.keys() - OPTIONS.keys():
            raise StaffError(f"has {min(unknown)}=, but the options are {', '.join(OPTIONS)}")
        question, settings = marker.args[0], OPTIONS | dict(marker.kwargs)
        for option in ("seconds", "points", "rtol", "atol"):
            value = settings[option]
            if value is not None and not (type(value) in (int, float) and 0 <= value < math.inf):
                raise StaffError(f"has {option}={value!r}, which is not a number of 0 or more")
        if not isinstance(question, str) or question not in self._kit.config.questions:
            raise StaffError(f"is marked for {question!r}, which is not in assignment.toml")
        tier: Any = settings["tier"]
        if tier not in TIERS[:-1]:
            raise StaffError(f"has the tier {tier!r}, but the tiers are {', '.join(TIERS[:-1])}")
        if item.cls:
            raise StaffError("is in a class, and a check must be a plain function")
        if "student" not in item.fixturenames:
            raise StaffError(f"does not take the fixture `student`: it {NEVER_CALLS}")
        if any(map(item.get_closest_marker, ("skip", "skipif", "xfail"))):
            raise StaffError(
                "is skipped or may fail. A check always counts: remove it, or the mark"
            )
        name = item.originalname
        title = (inspect.getdoc(item.obj) or name.removeprefix("test_").replace("_", " ")).split(
            "\n"
        )[0]
        # One way only, so that a public check's seed tells nothing of the secret one.
        seed = hashlib.sha256(f"{self._kit.config.seed} {_key(item)}".encode()).hexdigest()[:16]
        seconds: Any = settings["seconds"]
        module, judges_values = item.module.__name__, bool(settings["values"])
        return Check(
            module,
            name,
            title,
            question,
            self._visibility,
            tier,
            judges_values,
            seconds,
            int(seed, 16),
            tuple(text for mark in item.iter_markers("filterwarnings") for text in mark.args),
            settings["points"],
            tolerance_of(settings),
            bool(settings["in_place"]),
            _fixtures_of(item),
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Generator[None, Any, Any]:
        captured, test = self.checks[_key(pyfuncitem)], pyfuncitem.obj
        is_property = hasattr(test, "hypothesis")
        body = test.hypothesis.inner_test if is_property else test
        injected = {*FROM_THE_RUNNER, *(fixture.name for fixture in captured.check.fixtures)}
        parameters = pyfuncitem.callspec.params if hasattr(pyfuncitem, "callspec") else {}

        @functools.wraps(body)
        def capturing(**arguments: Any) -> None:
            own = {name: value for name, value in arguments.items() if name not in injected}
            example = _frozen(own, {k: v for k, v in parameters.items() if k not in own}, test)
            body(**arguments)
            captured.examples.append(example)

        if is_property:
            hypothesis.seed(captured.check.seed)(test)
            test.hypothesis.inner_test = capturing
        else:
            pyfuncitem.obj = capturing
        try:
            return (yield)
        finally:
            pyfuncitem.obj = test
            if is_property:
                test.hypothesis.inner_test = body

    def pytest_runtest_makereport(self, item: pytest.Function, call: pytest.CallInfo[None]) -> None:
        if call.excinfo is None or not self._is_ours(item):
            return
        error, place, name = call.excinfo.value, _place(item), item.originalname
        if isinstance(error, StaffError):
            self.problems.append(f"{place}: {name}: {error}")
        else:
            self.problems.append(f"{place}: the reference fails {name}\n{call.excinfo.exconly()}")


def _fixtures_of(item: pytest.Function) -> tuple[Fixture, ...]:
    """Grading sets these up itself, so each must be one that it can find again."""
    found, parameters = [], item.callspec.params if hasattr(item, "callspec") else {}
    for name in (name for name in item.fixturenames if name not in FROM_THE_RUNNER):
        if not (definitions := item._fixtureinfo.name2fixturedefs.get(name)):
            raise StaffError(f"uses the fixture {name}, which is not defined")
        function, needs = definitions[-1].func, definitions[-1].argnames
        if function.__module__.startswith("assignment.") and name not in needs:
            found.append(Fixture(name, needs, function.__module__, function.__name__))
        elif name in BUILT_IN and name not in parameters:
            found.append(Fixture(name))
        elif name not in parameters and name != "tmp_path_factory":
            raise StaffError(
                f"uses the fixture {name}, which cannot be replayed. A check can use the "
                f"assignment's own, {', '.join(BUILT_IN)} and record_property. "
                "For a file, use one in supplied/"
            )
    return tuple(found)


def _key(item: pytest.Function) -> str:
    return f"{item.module.__name__}.{item.originalname}"


def _place(item: pytest.Function) -> str:
    test = item.obj.hypothesis.inner_test if hasattr(item.obj, "hypothesis") else item.obj
    return f"{item.path}:{inspect.unwrap(test).__code__.co_firstlineno}"


def _frozen(example: dict[str, Any], parameters: dict[str, Any], test: Any) -> bytes:
    advice = "cannot be replayed. Draw everything before the check starts, with @st.composite"
    for name, value in example.items():
        if type(value).__name__ in _INTERACTIVE:
            raise StaffError(
                f"{name} draws while the check runs, as st.data() does, and so {advice}"
            )
    try:
        return pickled(example | ({PARAMETERS: parameters} if parameters else {}))
    except _UNPICKLABLE:
        pass
    # A parameter such as a lambda is found again in the check's own marks.
    places = {id(value): position for position, value in enumerate(parametrised_values(test))}
    unpickled = {
        k: places[id(v)]
        for k, v in (example | parameters).items()
        if id(v) in places and not _can_pickle(v)
    }
    example, parameters = (
        {k: v for k, v in each.items() if k not in unpickled} for each in (example, parameters)
    )
    try:
        return pickled(example | {PARAMETERS: parameters, UNPICKLED: unpickled})
    except _UNPICKLABLE as error:
        raise StaffError(f"an argument is not plain data ({error}), and so {advice}") from None


def _can_pickle(value: Any) -> bool:
    try:
        return bool(pickled(value))
    except _UNPICKLABLE:
        return False
