"""Notices a call that changes its arguments."""

from typing import Any

import numpy as np

from . import codec

_FIXED = frozenset({int, float, str, bool, bytes, type(None)})


def states(arguments: list[Any]) -> list[object]:
    """Taken before and after a call, they are equal where the argument is as it was."""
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
            found.append(codec.fingerprint(each))
    return found


def first_change(before: list[object], after: list[object]) -> int:
    return next(i for i, (old, new) in enumerate(zip(before, after, strict=True)) if old != new)
