"""Comparisons that judge values and not style, with messages written for the student."""

import math
from collections.abc import Mapping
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
        due = f"an array of shape {shape}" if shape else "a single number"
        found = show_result(value)[:200] if values is None else f"shape {values.shape}"
        raise AssertionError(f"expected {subject}{due}, not {found}")
    return values


def mismatch(got: Any, expected: Any) -> str | None:
    """How two values differ, or None where they agree. A tuple is compared item by item."""
    if isinstance(expected, tuple):
        is_sequence = isinstance(got, tuple | list) or (isinstance(got, np.ndarray) and got.ndim)
        if not is_sequence or len(got) != len(expected):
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
    due = numbers_in(expected)
    if due is not None:
        return _numeric_mismatch(numbers_in(got), due)
    if isinstance(expected, list):
        return mismatch(got, tuple(expected))
    return None if type(got) is type(expected) and got == expected else "they differ"


def _first_mismatch(noun: str, triples: Any) -> str | None:
    for place, got, expected in triples:
        if difference := mismatch(got, expected):
            return f"at {noun} {show(place)}, {difference}"
    return None


def _numeric_mismatch(values: np.ndarray | None, due: np.ndarray) -> str | None:
    if values is None:
        return "it should be made of real numbers"
    if values.shape != due.shape:
        return f"the shape should be {due.shape}, not {values.shape}"
    if due.size <= 24:  # Plain Python is several times faster than NumPy on so few.
        for a, b in zip(values.ravel().tolist(), due.ravel().tolist(), strict=True):
            if not abs(a - b) <= ATOL + RTOL * abs(b) < math.inf:
                break
        else:
            return None
    with np.errstate(all="ignore"):
        close = (np.abs(values - due) <= ATOL + RTOL * np.abs(due)) & np.isfinite(due)
    if close.all():
        return None
    close |= (values == due) | (np.isnan(values) & np.isnan(due))
    if close.all():
        return None
    index = np.unravel_index(close.argmin(), close.shape)
    entry = f"entry {[int(i) for i in index]}" if index else "it"
    return f"{entry} should be {due[index]:.6g}, not {values[index]:.6g}"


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
