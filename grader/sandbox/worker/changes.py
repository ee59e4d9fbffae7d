"""Notices a call that changes its arguments, and values that nothing can change."""

from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from . import codec
from .memo import address

_FIXED = frozenset({int, float, str, bool, bytes, type(None)})
_MOST_PARTS = 100


def states(arguments: list[Any]) -> list[Any]:
    """What `first_change` holds them against after a call."""
    found: list[object] = []
    for each in arguments:
        kind = type(each)
        if kind is np.ndarray and not each.dtype.hasobject:
            found.append((each.shape, each.dtype, each.tobytes()))
        elif kind in _FIXED:
            found.append(None)
        elif (kind is list or kind is set) and _FIXED.issuperset(map(type, each)):
            found.append(each.copy())
        else:
            found.append(codec.fingerprint(each, "value"))
    return found


def first_change(arguments: list[Any], before: list[Any]) -> int | None:
    for position, old in enumerate(before):
        if old is None:
            continue
        each, kind = arguments[position], type(old)
        try:
            if kind is tuple:
                is_same = old == (each.shape, each.dtype, each.tobytes())
            else:
                is_same = old == (codec.fingerprint(each, "value") if kind is bytes else each)
        except Exception:  # What was put into it cannot be compared.
            is_same = False
        if not is_same:
            return position
    return None


def is_stateless(value: Any, seen: set[int]) -> bool:
    """Whether using it leaves no trace in it. A function's globals are not looked at."""
    kind = type(value)
    if kind in _FIXED or kind in (np.float64, np.int64, np.ufunc, ModuleType):
        return True
    if address(value) in seen:
        return True
    seen.add(address(value))
    if kind is FunctionType and not vars(value):
        try:
            parts = [cell.cell_contents for cell in value.__closure__ or ()]
        except ValueError:  # A cell that is still to be filled.
            return False
        parts += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
    elif kind is partial and not vars(value):
        parts = [value.func, *value.args, *value.keywords.values()]
    elif kind in (tuple, frozenset) and len(value) <= _MOST_PARTS:
        parts = list(value)
    else:
        return False
    return len(seen) <= _MOST_PARTS and all(is_stateless(each, seen) for each in parts)
