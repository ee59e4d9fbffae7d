"""Values as bytes: a closed set of plain types, so that decoding a reply runs no one's code.

Equal values encode to equal bytes, which is how a changed argument is noticed.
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
_PLAIN = frozenset({str, float, bool, bytes, type(None)})
_NAMES_AND_NUMBERS = _PLAIN | {int}
_NUMPY_SCALARS = np.number, np.bool_
_DTYPES = frozenset("? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split())
_serialise = msgspec.msgpack.Encoder(enc_hook=lambda key: key.ext).encode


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


def encode(value: object, keep: Keeper = _refuse) -> bytes:
    """`keep` is given each object that is not plain data."""
    try:
        data = _serialise(_flatten(value, keep))
    except RecursionError:
        raise Unsendable("it is nested too deeply, or contains itself") from None
    except (OverflowError, UnicodeError) as error:
        raise Unsendable(str(error)) from None
    if len(data) > LARGEST_VALUE:
        raise _too_large(len(data))
    return data


def decode(data: bytes) -> Any:
    try:
        return _parse(data)
    except (msgspec.MsgspecError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise Unsendable("it is not well-formed data") from error


def _too_large(size: int) -> Unsendable:
    return Unsendable(f"it takes {size >> 20:,} MB, and the limit is {LARGEST_VALUE >> 20} MB")


def _flatten(value: Any, keep: Keeper) -> Any:
    kind = type(value)
    if kind is np.ndarray:
        return _flatten_array(value, _ARRAY, keep)
    if kind in _PLAIN:
        return value
    if kind is int:
        return value if value.bit_length() < 64 else Ext(_BIG_INTEGER, hex(value).encode())
    if kind is list:
        if len(value) > 4 and _PLAIN.issuperset(map(type, value)):
            return value
        return [item if type(item) in _PLAIN else _flatten(item, keep) for item in value]
    if kind is tuple:
        return Ext(_TUPLE, _serialise([_flatten(item, keep) for item in value]))
    if kind is dict:
        if not value:
            return value
        if _PLAIN.issuperset(map(type, value)) and _NAMES_AND_NUMBERS.issuperset(
            map(type, value.values())
        ):
            return value
        return {_flatten_key(key, keep): _flatten(item, keep) for key, item in value.items()}
    if isinstance(value, _NUMPY_SCALARS):
        return _flatten_array(np.asarray(value), _SCALAR, keep)
    if isinstance(value, Set):
        members = sorted(_serialise(_flatten(member, keep)) for member in value)
        return Ext(_FROZENSET if kind is frozenset else _SET, _serialise(members))
    if kind is Handle:
        return Ext(_HANDLE, _serialise([value.number, value.type_name]))
    return _flatten(_plain_twin(value, keep), keep)


def _flatten_key(key: object, keep: Keeper) -> Any:
    flat = _flatten(key, keep)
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


def _flatten_array(values: np.ndarray, code: int, keep: Keeper) -> Any:
    if values.nbytes > LARGEST_VALUE:
        raise _too_large(values.nbytes)
    header = _header(values.dtype, values.shape)
    if header is not None:
        return Ext(code, header + values.tobytes())
    if values.dtype.kind in "fiu":  # Extended precision, or another byte order.
        return _flatten_array(values.astype(float), code, keep)
    return _flatten(values.tolist() if values.dtype.kind != "c" else values.astype(complex), keep)


@lru_cache(4096)
def _header(dtype: np.dtype, shape: tuple[int, ...]) -> bytes | None:
    name = "?" if dtype.kind == "b" else f"{dtype.kind}{dtype.itemsize}"
    if name not in _DTYPES or not dtype.isnative:
        return None
    description = _serialise([name, shape])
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
