"""NumPy's arrays and scalars as bytes, with their dtype, shape and flags."""

import math
import re
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

LONGEST_AXIS = 8 * 2**20
WORTH_NARROWING = 10_000
# Dtypes whose bytes are all data: no pointers, and no fields that could hide one.
_PLAIN_DTYPE = re.compile(r"[<>|](?:[biufcSU][1-9]\d{0,6}|[Mm]8(?:\[\w{1,8}\])?)")


def as_bytes(values: np.ndarray) -> bytes | None:
    """None where the dtype is not plain."""
    flags = values.flags
    header = _header(values.dtype, values.shape, flags.fnc, flags.writeable)
    return header and header + values.tobytes("A")


def narrowed(values: np.ndarray) -> np.ndarray | None:
    """A large array of counts or pixels, in one byte an entry. None if a bit would be lost."""
    if values.dtype != np.float64 or not values.flat[0].is_integer():
        return None
    with np.errstate(invalid="ignore"):
        small = values.astype(np.uint8, "A")
    if not np.array_equal(small, values) or np.signbit(values).any():
        return None
    small.flags.writeable = values.flags.writeable
    return small


def widened(small: np.ndarray) -> np.ndarray:
    values = small.astype(np.float64, casting="safe")
    values.flags.writeable = small.flags.writeable
    return values


def from_bytes(data: memoryview) -> np.ndarray:
    start = 1 + data[0]
    dtype, shape, order, is_writeable, is_usual = _layout(data[1:start].tobytes())
    if is_usual:
        return np.ndarray(shape, dtype, data, start).copy()
    values = np.ndarray(shape, dtype, data, start, None, order).copy(order)
    if dtype.kind == "U" and values.size:  # Refuses code points that Python's strings cannot hold.
        values.tobytes().decode(
            "utf-32-be" if dtype.str[0] == ">" else "utf-32-le", "surrogatepass"
        )
    if not is_writeable:
        values.flags.writeable = False
    return values


@lru_cache(4096)
def _header(
    dtype: np.dtype, shape: tuple[int, ...], is_by_column: bool, is_writeable: bool
) -> bytes | None:
    if not _PLAIN_DTYPE.fullmatch(dtype.str):
        return None
    description = msgspec.msgpack.encode([dtype.str, shape, is_by_column, is_writeable])
    return bytes([len(description)]) + description


@lru_cache(4096)
def _layout(description: bytes) -> tuple[np.dtype, tuple[int, ...], Any, bool, bool]:
    name, shape, is_by_column, is_writeable = msgspec.msgpack.decode(
        description, type=tuple[str, tuple[int, ...], bool, bool]
    )
    if not _PLAIN_DTYPE.fullmatch(name):
        raise ValueError("not a plain array")
    refuse_huge(shape)
    is_usual = is_writeable and not is_by_column and "U" not in name
    return np.dtype(name), shape, "F" if is_by_column else "C", is_writeable, is_usual


def refuse_huge(shape: tuple[int, ...]) -> None:
    """An empty array costs no bytes whatever its other lengths, yet a loop over it costs time."""
    if min(shape, default=0) < 0 or math.prod(filter(None, shape)) > LONGEST_AXIS:
        raise ValueError("not a plain array")


def dtype_named(name: str) -> np.dtype:
    if name != "|O" and not _PLAIN_DTYPE.fullmatch(name):
        raise ValueError("not a plain dtype")
    return np.dtype(name)
