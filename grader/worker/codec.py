"""Values as bytes: a closed set of plain types, so that decoding a reply runs no one's code.

Equal values encode to equal bytes, so either can be compared.
"""

import array
import numbers
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

LARGEST_VALUE = 8 * 2**20

_ARRAY, _SCALAR, _TUPLE, _SET, _FROZENSET, _HANDLE, _BIG_INTEGER = range(7)
_NUMERIC = _ARRAY, _SCALAR
_PLAIN: frozenset[type] = frozenset({str, float, bool, bytes, type(None)})
_PYTHON_TWINS: dict[type, type] = {
    np.dtype(code).type: twin
    for twin, codes in ((bool, "?"), (int, "bhilqBHILQ"), (float, "efd"))
    for code in codes
}
_NUMPY_SCALARS = np.number, np.bool_
_DTYPES = frozenset("? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split())


class Unsendable(Exception):
    """A value that is too large or too deep to send, or bytes that are no value."""


@dataclass(frozen=True)
class Handle:
    """Stands for an object that stays in the worker."""

    number: int
    type_name: str


Keeper = Callable[[Any], Handle]


def _refuse(value: object) -> Handle:
    raise Unsendable(f"a {type(value).__name__} is not plain data")


class Encoder:
    def __init__(self, keep: Keeper = _refuse, *, exact: bool = True) -> None:
        """`keep` is given each object that is not plain data.

        Unless `exact`, NumPy's numbers in a container go as Python's, at a tenth of the cost.
        """
        self._keep = keep
        # A container of these alone is left to msgspec, which is far quicker to walk it.
        self._leaves = _PLAIN | {int, np.ndarray} | set(() if exact else _PYTHON_TWINS)
        self._serialise = msgspec.msgpack.Encoder(enc_hook=self._foreign).encode

    def encode(self, value: object) -> bytes:
        try:
            try:
                data = self._serialise(self._flatten(value, self._leaves))
            except OverflowError:  # An integer among the leaves is too large for msgpack.
                data = self._serialise(self._flatten(value, self._leaves - {int}))
        except RecursionError:
            raise Unsendable("it is nested too deeply, or contains itself") from None
        except (OverflowError, UnicodeError) as error:
            raise Unsendable(str(error)) from None
        if len(data) > LARGEST_VALUE:
            raise _too_large(len(data))
        return data

    def _flatten(self, value: Any, leaves: frozenset[type]) -> Any:
        kind, flatten = type(value), self._flatten
        if kind is list or kind is tuple:
            if not leaves.issuperset(map(type, value)):
                value = [item if type(item) in leaves else flatten(item, leaves) for item in value]
            return value if kind is list else Ext(_TUPLE, self._serialise(value))
        if kind is dict:
            if not value or (
                leaves.issuperset(map(type, value.values())) and _PLAIN.issuperset(map(type, value))
            ):
                return value
            return {_key(flatten(k, leaves)): flatten(item, leaves) for k, item in value.items()}
        if kind is np.ndarray or kind in _PLAIN:
            return value
        if kind is int:
            return value if value.bit_length() < 64 else Ext(_BIG_INTEGER, hex(value).encode())
        if isinstance(value, _NUMPY_SCALARS):
            return self._foreign(np.asarray(value), _SCALAR)
        if isinstance(value, dict):
            return flatten(dict(value), leaves)
        if isinstance(value, Set):
            members = sorted(self._serialise(flatten(member, leaves)) for member in value)
            return Ext(_FROZENSET if kind is frozenset else _SET, self._serialise(members))
        if kind is Handle:
            return Ext(_HANDLE, self._serialise([value.number, value.type_name]))
        return flatten(_plain_twin(value, self._keep), leaves)

    def _foreign(self, value: Any, code: int = _ARRAY) -> Any:
        """What msgspec meets and does not know."""
        if (kind := type(value)) is not np.ndarray:
            return value.ext if kind is _HashableExt else _PYTHON_TWINS[kind](value)
        if value.nbytes > LARGEST_VALUE:
            raise _too_large(value.nbytes)
        if header := _header(value.dtype, value.shape):
            return Ext(code, header + value.tobytes())
        if value.dtype.kind in "fiuc":  # Extended precision, or another byte order.
            return self._foreign(value.astype(complex if value.dtype.kind == "c" else float), code)
        return self._flatten(value.tolist(), _PLAIN)


encode = Encoder().encode


def decode(data: bytes) -> Any:
    try:
        return _parse(data)
    except (msgspec.MsgspecError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise Unsendable("it is not well-formed data") from error


def _too_large(size: int) -> Unsendable:
    return Unsendable(f"it takes {size >> 20:,} MB, and the limit is {LARGEST_VALUE >> 20} MB")


def _key(flat: Any) -> Any:
    return _HashableExt(flat) if isinstance(flat, Ext) else flat


class _HashableExt:
    """Lets a tuple be a dict's key on its way out."""

    def __init__(self, ext: Ext) -> None:
        self.ext = ext


def _plain_twin(value: Any, keep: Keeper) -> Any:
    """The same value in a plain type. Subclasses lose their methods, __eq__ among them."""
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Number):
        return np.complex128(value) if isinstance(value, complex) else float(value)  # type: ignore[arg-type]
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, tuple):
        return tuple(value)
    if not isinstance(value, type) and hasattr(value, "__array__"):
        return np.asarray(value)
    if isinstance(value, Sequence | array.array):
        if len(value) > LARGEST_VALUE:
            raise _too_large(len(value))
        return list(value)
    return keep(value)


@lru_cache(4096)
def _header(dtype: np.dtype, shape: tuple[int, ...]) -> bytes | None:
    name = "?" if dtype.kind == "b" else f"{dtype.kind}{dtype.itemsize}"
    if name not in _DTYPES or not dtype.isnative:
        return None
    description = msgspec.msgpack.encode([name, shape])
    return bytes([len(description)]) + description


@lru_cache(4096)
def _layout(description: bytes) -> tuple[np.dtype, tuple[int, ...]]:
    name, shape = msgspec.msgpack.decode(description, type=tuple[str, tuple[int, ...]])
    # An empty array costs no bytes whatever its other lengths, yet a loop over it costs time.
    if name not in _DTYPES or not all(0 <= length <= LARGEST_VALUE for length in shape):
        raise ValueError("not a plain array")
    if 0 in shape and np.prod([float(length) for length in shape if length]) > LARGEST_VALUE:
        raise ValueError("not a plain array")
    return np.dtype(name), shape


def _revive(code: int, data: memoryview) -> Any:
    if code in _NUMERIC and len(data):
        start = 1 + data[0]
        dtype, shape = _layout(data[1:start].tobytes())
        values = np.ndarray(shape, dtype, data, start).copy()
        return values if code == _ARRAY else values[()]
    if code == _TUPLE:
        return tuple(_parse(data))
    if code in (_SET, _FROZENSET):
        return (set if code == _SET else frozenset)(map(_parse, _parse(data)))
    if code == _HANDLE:
        return Handle(*msgspec.msgpack.decode(data, type=tuple[int, str]))
    if code == _BIG_INTEGER:
        return int(bytes(data), 16)
    raise ValueError("unknown type")


_parse = msgspec.msgpack.Decoder(ext_hook=_revive).decode
