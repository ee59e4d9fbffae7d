"""Numbers the changeable objects in a value, so that one which occurs twice is one object."""

import copy
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from . import libraries

CHANGEABLE = frozenset[type]([list, dict, set, np.ndarray, Counter, defaultdict, OrderedDict])
# As `id`, which would wake a worker's audit hook each time.
address = object.__hash__


def is_changeable(kind: type) -> bool:
    return kind in CHANGEABLE or bool((found := libraries.adapter_for(kind)) and found.update)


class Memo:
    def __init__(
        self,
        *,
        is_trusted: bool = False,
        start: int = 1,
        protect: Callable[[Any], object] | None = None,
    ) -> None:
        """With `protect`, which gives a value's fingerprint, this side's own are never updated."""
        self.objects: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}
        """By address. The trusted side's own objects have negative ones."""
        self._sign, self._start, self._protect = -1 if is_trusted else 1, start, protect
        self._originals: dict[int, Any] = {}

    def number_of(self, value: Any) -> int:
        if address(value) not in self.numbers:
            self._add(self._sign * (self._start + len(self.objects)), value)
        return self.numbers[address(value)]

    def revive(self, number: int, value: Any) -> Any:
        """The object of that number, brought up to date."""
        known = self.objects.get(number)
        if known is None or type(known) is not type(value) or not is_changeable(type(value)):
            return self._add(number, value) if known is None else value
        if number < 0 and self._protect:
            return known if self._protect(known) == self._protect(value) else value
        if number < 0 and self._sign < 0 and number not in self._originals:
            self._originals[number] = _snapshot(known)
        return known if _update(known, value) else value

    def undo(self) -> None:
        """A check's inputs may be constants, which the next submission must find unchanged."""
        for number, original in self._originals.items():
            _update(self.objects[number], original)

    def _add(self, number: int, value: Any) -> Any:
        self.objects[number], self.numbers[address(value)] = value, number
        return value


def _snapshot(value: Any) -> Any:
    if adapter := libraries.adapter_for(type(value)):
        return adapter.build(*adapter.parts(value), *adapter.extras(value, "state"))
    return copy.copy(value)


def _update(known: Any, value: Any) -> bool:
    if (adapter := libraries.adapter_for(type(known))) and adapter.update:
        adapter.update(known, value)
    elif isinstance(known, np.ndarray):
        if not (
            known.shape == value.shape and known.dtype == value.dtype and known.flags.writeable
        ):
            return False
        known[...] = value
    elif isinstance(known, list):
        known[:] = value
    else:
        known.clear()
        known.update(value)
    return True
