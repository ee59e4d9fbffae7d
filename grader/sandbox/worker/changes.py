"""Notices a call that changes its arguments."""

from typing import Any

import numpy as np

from . import codec

_FIXED = frozenset({int, float, str, bool, bytes, type(None)})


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
