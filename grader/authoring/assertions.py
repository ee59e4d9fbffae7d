"""Comparisons that judge values and not style, with messages written for the student."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..sandbox.worker.libraries import adapter_for
from .showing import show, show_result


class Tolerance(NamedTuple):
    """The default lets an epsilon of 1e-8 inside a log pass, and little else."""

    rtol: float = 1e-4
    atol: float = 1e-6


_tolerances = [Tolerance()]


@contextmanager
def within(tolerance: Tolerance | None) -> Iterator[None]:
    _tolerances.append(tolerance or Tolerance())
    try:
        yield
    finally:
        _tolerances.pop()


def _plain(value: Any) -> Any:
    """A library's value in Python's or NumPy's types."""
    return adapter.plain(value) if (adapter := adapter_for(type(value))) else value


class Shortfall(AssertionError):
    """A performance check's goal was missed. `credit` is the share of the points still earned."""

    def __init__(self, message: str, credit: float) -> None:
        super().__init__(message)
        self.credit = credit


def numbers_in(value: Any) -> np.ndarray | None:
    """The value as an array of floats, or None where it is not made of real numbers."""
    values = _array_of(value)
    return values.astype(float, copy=False) if values.dtype.kind in "fiub" else None


def _array_of(value: Any) -> np.ndarray:
    """Of objects, where NumPy can make nothing better of it."""
    try:
        values = np.asarray(_plain(value))
        if values.dtype.kind == "O":
            items = [float(x) if isinstance(x, Fraction | Decimal) else x for x in values.flat]
            values = np.asarray(items).reshape(values.shape + np.shape(items)[1:])
    except RuntimeError:  # Tensors that require grad, in a list.
        is_list = isinstance(value, list | tuple) and any(_plain(x) is not x for x in value)
        return _array_of(list(map(_plain, value)) if is_list else None)
    except (ValueError, TypeError, OverflowError):
        return np.array(None)
    return values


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
    try:
        if (adapter := adapter_for(type(expected))) and adapter.mismatch:
            return adapter.mismatch(got, expected, mismatch)
        got, expected = _plain(got), _plain(expected)
    except NotImplementedError as error:  # pandas can hold times that it cannot read out.
        return f"it cannot be read: {error}"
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
    right = np.array(None) if _has_labels(expected) else _array_of(expected)
    if right.dtype.kind in "fiub":
        # A count or an id that is 1 out is wrong, however large it is.
        is_whole = right.dtype.kind != "f" and _tolerances[-1] == Tolerance()
        most = 0.5 if is_whole else math.inf
        return _numeric_mismatch(numbers_in(got), right.astype(float, copy=False), most)
    if right.dtype.kind in "cMm":
        return _other_mismatch(_array_of(got), right)
    if is_sequence(expected):
        return mismatch(got, tuple(expected))
    if isinstance(expected, np.ndarray):
        return mismatch(got, expected.item())
    kinds = str, Set, datetime, timedelta
    kind = next((kind for kind in kinds if isinstance(expected, kind)), None)
    is_alike = isinstance(got, kind) if kind else type(got) is type(expected)
    return None if is_alike and got == expected else "they differ"


def _has_labels(value: Any) -> bool:
    """Such as a list of DataFrames, which an array would strip of them."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return bool((adapter := adapter_for(type(value))) and adapter.mismatch)


def _other_mismatch(values: np.ndarray, right: np.ndarray) -> str | None:
    """Of complex numbers, or of times."""
    if right.dtype.kind == "c":
        is_number = values.dtype.kind in "cfiub"
        return (
            mismatch((values.real, values.imag), (right.real, right.imag))
            if is_number
            else "they differ"
        )
    with suppress(ValueError, TypeError):
        times = values.astype(right.dtype.kind + "8") if values.dtype.kind == "O" else values
        if times.dtype.kind == right.dtype.kind and np.array_equal(times, right, equal_nan=True):
            return None
    return "they differ"


def is_sequence(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence | ValuesView) and not isinstance(value, str | bytes)


def _first_mismatch(noun: str, triples: Any) -> str | None:
    for place, got, expected in triples:
        if difference := mismatch(got, expected):
            return f"at {noun} {show(place)}, {difference}"
    return None


def _numeric_mismatch(values: np.ndarray | None, right: np.ndarray, most: float) -> str | None:
    if values is None:
        return "it should be made of real numbers"
    if values.shape != right.shape:
        return f"the shape should be {right.shape}, not {values.shape}"
    rtol, atol = _tolerances[-1]
    if right.size <= 24:  # Plain Python is several times faster than NumPy on so few.
        for a, b in zip(values.ravel().tolist(), right.ravel().tolist(), strict=True):
            if not abs(a - b) <= atol + rtol * abs(b) < most:
                break
        else:
            return None
    with np.errstate(all="ignore"):
        gaps = np.abs(values - right)
        close = (gaps <= atol + rtol * np.abs(right)) & (gaps < most) & np.isfinite(right)
    if close.all():
        return None
    close |= (values == right) | (np.isnan(values) & np.isnan(right))
    if close.all():
        return None
    index = np.unravel_index(close.argmin(), close.shape)
    entry = f"entry {[int(i) for i in index]}" if index else "it"
    digits = 6 if most == math.inf or abs(right[index]) < 1e6 else 15
    return f"{entry} should be {right[index]:.{digits}g}, not {values[index]:.{digits}g}"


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
    rtol, atol = _tolerances[-1]
    if not (values <= most + atol + rtol * np.abs(most)).all():
        raise AssertionError(f"{what}: {show_result(got)} should be at most {show_result(bound)}")
