"""Settings that a check changes around a call, and that the student's code would share with it.

Under plain pytest both run in one process. So `np.errstate`, a filter of warnings, a seed for the
global random generators and modes such as `torch.no_grad` all travel with the call.
"""

import builtins
import random
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from .libraries import Generator, in_use

NUMPY_DEFAULTS: Any = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}


def warning_class(name: str) -> type[Warning]:
    found = vars(builtins).get(name) or vars(np.exceptions).get(name)
    return found if isinstance(found, type) and issubclass(found, Warning) else Warning


def _known_name(category: Any) -> str:
    return str(next(c.__name__ for c in category.__mro__ if warning_class(c.__name__) is c))


def _numpy_state() -> Any:
    name, key, *rest = np.random.get_state()  # noqa: NPY002
    return name, np.asarray(key).tobytes(), *rest


def _restore_numpy(state: Any) -> None:
    whole: Any = state[0], np.frombuffer(state[1], np.uint32), *state[2:]
    np.random.set_state(whole)  # noqa: NPY002


_STANDARD_GENERATORS = {
    "random": Generator(random.seed, random.random, random.getstate, random.setstate),
    "numpy": Generator(np.random.seed, np.random.random, _numpy_state, _restore_numpy),
}


def _generators() -> dict[str, Generator]:
    further = {name: each.generator for name, each in in_use().items() if each.generator}
    return _STANDARD_GENERATORS | further


def _states() -> dict[str, Any]:
    return {name: each.state() for name, each in _generators().items()}


@contextmanager
def drawing_from(states: dict[str, Any]) -> Iterator[None]:
    """Gives code in this process generators of its own, which `states` keeps between calls."""
    before = _states()
    _restore(states)
    try:
        yield
    finally:
        states.update(_states())
        _restore(before)


def _restore(states: dict[str, Any]) -> None:
    for name, state in states.items():
        _generators()[name].restore(state)


def seed_generators() -> None:
    for each in _generators().values():
        each.seed(0)


class Settings:
    """The check's side. Make one as an example starts."""

    def __init__(self) -> None:
        self._filters, self._states = list(warnings.filters), _states()

    def changes(self) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        if moved := {k: state for k, state in _states().items() if state != self._states.get(k)}:
            changes["generators"] = moved
            # Moved on, so that seeding them again with the same seed shows as a change too.
            for each in _generators().values():
                each.draw()
            self._states = _states()
        if modes := {name: found for name, each in in_use().items() if (found := each.modes())}:
            changes["modes"] = modes
        if np.geterr() != NUMPY_DEFAULTS:
            changes["errors"] = np.geterr()
        if added := [each for each in warnings.filters if each not in self._filters]:
            changes["filters"] = [
                (action, message.pattern if message else "", _known_name(category))
                for action, message, category, *_ in added
            ]
        return changes


@contextmanager
def applied(changes: dict[str, Any], heard: list[tuple[str, str]]) -> Iterator[None]:
    """The student's side. Warnings that the filters let through are added to `heard`."""
    _restore(changes.get("generators", {}))
    with ExitStack() as stack:
        for name, modes in changes.get("modes", {}).items():
            stack.enter_context(in_use()[name].in_modes(modes))
        stack.enter_context(np.errstate(**changes.get("errors", {})))
        caught = stack.enter_context(warnings.catch_warnings(record=True))
        for action, message, category in reversed(changes.get("filters", [])):
            warnings.filterwarnings(action, message, warning_class(category))
        try:
            yield
        finally:
            if "filters" in changes:
                heard += [(_known_name(w.category), str(w.message)[:500]) for w in caught[:100]]


@contextmanager
def quiet_defaults() -> Iterator[None]:
    """What a check starts from, wherever it runs. Its own warnings are of no use to a student."""
    with np.errstate(**NUMPY_DEFAULTS), warnings.catch_warnings():
        # With a pattern, so that it differs from any filter that a check would add.
        warnings.filterwarnings("ignore", "(?:)")
        yield
