"""Comparisons that judge values and not style, with messages written for the student."""

import math
from collections.abc import Mapping, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .showing import show, show_result

# One tolerance for everything. It lets an epsilon of 1e-8 inside a log pass, and little else.
RTOL, ATOL = 1e-4, 1e-6


class Shortfall(AssertionError):
    """A performance check's goal was missed. `credit` is the share of the points still earned."""

    def __init__(self, message: str, credit: float) -> None:
        super().__init__(message)
        self.credit = credit


def numbers_in(value: Any) -> np.ndarray | None:
    """The value as an array of floats, or None where it is not made of real numbers."""
    try:
        values = np.asarray(value)
        if values.dtype.kind == "O":
            items = [float(x) if isinstance(x, Fraction | Decimal) else x for x in values.flat]
            values = np.asarray(items).reshape(values.shape + np.shape(items)[1:])
    except (ValueError, TypeError, OverflowError):
        return None
    return values.astype(float, copy=False) if values.dtype.kind in "fiub" else None


def as_array(value: Any, shape: tuple[int, ...]) -> np.ndarray:
    """A student's result as finite floats of exactly this shape."""
    __tracebackhide__ = True
    values = _shaped(value, shape, "")
    if not np.isfinite(values).all():
        raise AssertionError("expected finite numbers, with no NaN or infinity")
    return values


def _shaped(value: Any, shape: tuple[int, ...], subject: str) -> np.ndarray:
    __tracebackhide__ = True
    values = numbers_in(value)
    if values is None or values.shape != shape:
        form = f"an array of shape {shape}" if shape else "a single number"
        found = show_result(value)[:200] if values is None else f"shape {values.shape}"
        raise AssertionError(f"expected {subject}{form}, not {found}")
    return values


def mismatch(got: Any, expected: Any) -> str | None:
    """How two values differ, or None where they agree. A tuple is compared item by item."""
    if isinstance(expected, tuple):
        if not is_sequence(got) or len(got) != len(expected):
            return f"it should hold {len(expected)} items"
        return _first_mismatch("item", zip(range(len(got)), got, expected, strict=True))
    if isinstance(expected, Mapping):
        if not isinstance(got, Mapping):
            return "it should be a dict"
        if got.keys() != expected.keys():
            key = min(got.keys() ^ expected.keys(), key=show)
            return f"the key {show(key)} {'should not be there' if key in got else 'is missing'}"
        if {*map(type, got.values()), *map(type, expected.values())} <= {int, float} and (
            got == expected
        ):
            return None
        return _first_mismatch("key", ((key, got[key], expected[key]) for key in expected))
    right = numbers_in(expected)
    if right is not None:
        return _numeric_mismatch(numbers_in(got), right)
    if is_sequence(expected):
        return mismatch(got, tuple(expected))
    kind = next((kind for kind in (str, Set, complex) if isinstance(expected, kind)), None)
    is_alike = isinstance(got, kind) if kind else type(got) is type(expected)
    return None if is_alike and got == expected else "they differ"


def is_sequence(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _first_mismatch(noun: str, triples: Any) -> str | None:
    for place, got, expected in triples:
        if difference := mismatch(got, expected):
            return f"at {noun} {show(place)}, {difference}"
    return None


def _numeric_mismatch(values: np.ndarray | None, right: np.ndarray) -> str | None:
    if values is None:
        return "it should be made of real numbers"
    if values.shape != right.shape:
        return f"the shape should be {right.shape}, not {values.shape}"
    if right.size <= 24:  # Plain Python is several times faster than NumPy on so few.
        for a, b in zip(values.ravel().tolist(), right.ravel().tolist(), strict=True):
            if not abs(a - b) <= ATOL + RTOL * abs(b) < math.inf:
                break
        else:
            return None
    with np.errstate(all="ignore"):
        close = (np.abs(values - right) <= ATOL + RTOL * np.abs(right)) & np.isfinite(right)
    if close.all():
        return None
    close |= (values == right) | (np.isnan(values) & np.isnan(right))
    if close.all():
        return None
    index = np.unravel_index(close.argmin(), close.shape)
    entry = f"entry {[int(i) for i in index]}" if index else "it"
    return f"{entry} should be {right[index]:.6g}, not {values[index]:.6g}"


def assert_close(got: Any, expected: Any, what: str = "") -> None:
    """Same shape, same values. `what` names `got` where it is not the function's own result."""
    __tracebackhide__ = True
    if difference := mismatch(got, expected):
        subject = f"{what} to be " if what else ""
        raise AssertionError(f"expected {subject}{show_result(expected)}\n{difference}")


def assert_at_most(got: Any, bound: Any, what: str) -> None:
    __tracebackhide__ = True
    most = np.asarray(bound, dtype=float)
    values = _shaped(got, most.shape, f"{what} to be ")
    if not (values <= most + ATOL + RTOL * np.abs(most)).all():
        raise AssertionError(f"{what}: {show_result(got)} should be at most {show_result(bound)}")
