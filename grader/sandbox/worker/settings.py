"""Settings that a check changes around a call, and that the student's code would share with it.

Under plain pytest both run in one process. So `np.errstate`, a filter of warnings and a seed for
the global random generators all travel with the call.
"""

import builtins
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

NUMPY_DEFAULTS: Any = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}


def warning_class(name: str) -> type[Warning]:
    found = vars(builtins).get(name) or vars(np.exceptions).get(name)
    return found if isinstance(found, type) and issubclass(found, Warning) else Warning


def _known_name(category: Any) -> str:
    return str(next(c.__name__ for c in category.__mro__ if warning_class(c.__name__) is c))


def _generators() -> dict[str, Any]:
    name, key, *rest = np.random.get_state()  # noqa: NPY002
    return {"random": random.getstate(), "numpy": (name, np.asarray(key).tobytes(), *rest)}


class Settings:
    """The check's side. Make one as an example starts."""

    def __init__(self) -> None:
        self._filters, self._generators = list(warnings.filters), _generators()

    def changes(self) -> dict[str, Any]:
        changes = {k: state for k, state in _generators().items() if state != self._generators[k]}
        if changes:
            # Moved on, so that seeding them again with the same seed shows as a change too.
            random.random(), np.random.random()  # noqa: NPY002
            self._generators = _generators()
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
    if "random" in changes:
        random.setstate(changes["random"])
    if "numpy" in changes:
        name, key, position, has_gauss, gauss = changes["numpy"]
        state = name, np.frombuffer(key, np.uint32), position, has_gauss, gauss
        np.random.set_state(state)  # noqa: NPY002
    with np.errstate(**changes.get("errors", {})), warnings.catch_warnings(record=True) as caught:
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
