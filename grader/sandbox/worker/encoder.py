"""Turns values into bytes.

A value of one of a closed set of types arrives as that type. Any other mapping, sequence, set or
number arrives as the nearest of them, and any other object stays behind a handle.
"""

import numbers
from collections import UserList
from collections.abc import Callable, Collection, Mapping, MutableSequence, Sequence, Set
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

from . import arrays, libraries
from .adapters import ADAPTERS, BASES, MOST_OUTSIDE_A_COLUMN, converted, fields_of
from .handle import Copy, Handle
from .libraries import Role
from .memo import Memo, address, is_changeable
from .wire import (
    AGAIN,
    ARRAY,
    BUILT,
    COPY,
    FLOAT,
    FLOAT_CODE,
    HANDLE,
    LARGEST_VALUE,
    NARROW,
    NUMBER,
    NUMBER_CODES,
    NUMBERED,
    SCALAR,
    TOO_DEEP,
    TUPLE,
    VIEW,
    WITHIN_ONE_VALUE,
    Unsendable,
)

_METHODS_OF_A_MAPPING = 20
_PLAIN: frozenset[type] = frozenset({str, float, bool, bytes, type(None)})
_PACKED = frozenset[type]([*NUMBER_CODES, np.str_])
# A container of these alone is left to msgspec, which is far quicker to walk it.
_LEAVES = frozenset[type]([*_PLAIN, int])
_FEW, _ARRAYS_AND_LEAVES = 8, _LEAVES | {np.ndarray, np.float64}


Keeper = Callable[[Any], Handle | Copy]


def _column(items: Any) -> Any:
    """NumPy's scalars of one type as an array, which is far quicker to send. Else the items."""
    if len(items) > 1 and type(items[0]) in _PACKED and len({*map(type, items)}) == 1:
        return np.array(items)
    return items


def _refuse(value: object) -> Handle:
    raise Unsendable(f"a {type(value).__name__} is not plain data")


def _is_simple(value: Any) -> bool:
    """Whether msgspec can be left to walk it, as most values can."""
    kind = type(value)
    if kind is np.ndarray:
        return not value.dtype.hasobject
    if kind is list:
        if len(value) == 1:  # The arguments of many calls.
            return _is_simple(value[0])
        return _LEAVES.issuperset(map(type, value)) or _has_simple_parts(value)
    if kind is dict:
        return _LEAVES.issuperset(map(type, value.values())) and _LEAVES.issuperset(
            map(type, value)
        )
    return kind in _LEAVES or kind is np.float64


def _has_simple_parts(items: Any) -> bool:
    """A few arrays and numbers, or rows such as documents of words, of which none occurs twice."""
    if (kinds := {*map(type, items)}) == {list}:
        parts = items
        is_plain = _LEAVES.issuperset(map(type, chain.from_iterable(items)))
    elif len(items) <= _FEW and kinds <= _ARRAYS_AND_LEAVES:
        parts = [each for each in items if type(each) is np.ndarray]
        is_plain = not any(each.dtype.hasobject for each in parts)
    else:
        return False
    return is_plain and len({*map(address, parts)}) == len(parts)


class _MetTwice(Exception):
    pass


class Encoder:
    def __init__(
        self,
        keep: Keeper = _refuse,
        role: Role = "state",
        classes: Collection[str] = (),
        *,
        lends: bool = False,
    ) -> None:
        """`keep` is given each object that cannot cross, and each instance of `classes`.

        Where it `lends` to student code, so is each container that has methods of its own.
        """
        self._lends = lends
        self._keep, self._role, self._classes = keep, role, frozenset(classes)
        self._serialise = msgspec.msgpack.Encoder(enc_hook=self._foreign).encode
        self._memo: Memo | None = None
        self._met: dict[int, Any] = {}
        self._unfinished: set[int] = set()
        self.has_met_other_types = False
        """Such as a student's own mapping, which runs code of its own as it is read."""

    def encode(self, value: object, memo: Memo | None = None) -> bytes:
        try:
            try:
                is_simple = memo is None and _is_simple(value)
                data = self._serialise(value) if is_simple else self._encode(value, memo)
            except (OverflowError, UnicodeError):  # A huge integer, or half of a surrogate pair.
                memo = memo or Memo(start=WITHIN_ONE_VALUE)
                data = self._encode(value, memo, _LEAVES - {int, str})
        except RecursionError:
            raise Unsendable(TOO_DEEP) from None
        except (OverflowError, UnicodeError) as error:
            raise Unsendable(str(error)) from None
        if len(data) > LARGEST_VALUE:
            raise _too_large(len(data))
        return data

    def _encode(self, value: object, memo: Memo | None, leaves: frozenset[type] = _LEAVES) -> bytes:
        if memo is None and type(value) is tuple and _has_simple_parts(value):
            return self._serialise(Ext(TUPLE, self._serialise(value)))
        self._memo, self._met, self._unfinished = memo, {}, set()
        try:
            return self._serialise(self._flatten(value, leaves))
        except _MetTwice:
            return self._encode(value, Memo(start=WITHIN_ONE_VALUE), leaves)
        finally:
            self._met = {}

    def _flatten(self, value: Any, leaves: frozenset[type]) -> Any:
        kind = type(value)
        if kind in leaves:
            return value
        if not is_changeable(kind):
            return self._content(value, leaves)
        is_met, memo = (key := address(value)) in self._met, self._memo
        self._met[key] = value
        if memo is None:
            if is_met:
                raise _MetTwice
            return self._content(value, leaves)
        if key in self._unfinished:
            raise RecursionError
        if is_met:
            return Ext(AGAIN, self._serialise(memo.numbers[key]))
        if kind is np.ndarray and key not in memo.numbers and address(value.base) in memo.numbers:
            start = value.ctypes.data - value.base.ctypes.data
            place = memo.numbers[address(value.base)], start, value.strides
            memo.number_of(value)
            return Ext(VIEW, self._serialise([memo.numbers[key], value, *place]))
        self._unfinished.add(key)
        numbered = [memo.number_of(value), self._content(value, leaves)]
        self._unfinished.remove(key)
        return Ext(NUMBERED, self._serialise(numbered))

    def _content(self, value: Any, leaves: frozenset[type]) -> Any:
        kind, flatten = type(value), self._flatten
        if kind in NUMBER_CODES or (kind is np.ndarray and not value.dtype.hasobject):
            return value
        if kind is list or kind is tuple:
            if (column := _column(value)) is not value:
                return self._built(kind.__name__, [column], leaves)
            if not leaves.issuperset(map(type, value)):
                value = [item if type(item) in leaves else flatten(item, leaves) for item in value]
            return value if kind is list else Ext(TUPLE, self._serialise(value))
        if kind is dict:
            kinds = {*map(type, value.values())}
            if len(kinds) == 1 and kinds <= _PACKED:
                columns = [_column(list(value)), _column([*value.values()])]
                return self._built("dict", columns, leaves)
            if kinds - leaves <= NUMBER_CODES.keys() and leaves.issuperset(map(type, value)):
                return value if kinds <= leaves else self._mostly_a_column(value, kinds - leaves)
            return {_key(flatten(k, leaves)): flatten(item, leaves) for k, item in value.items()}
        if (kind is int and value.bit_length() < 64) or (kind is str and value.isascii()):
            return value
        if kind is np.ndarray and value.dtype.names:
            return self._built("records", fields_of(value), leaves)
        if kind is np.void and value.dtype.names:
            return self._built("record", [np.asarray(value)], leaves)
        if kind in ADAPTERS:
            return self._built(kind.__name__, ADAPTERS[kind].parts(value), leaves)
        if kind is Handle:
            return Ext(HANDLE, self._serialise(value))
        if kind is Copy:
            return Ext(COPY, self._serialise([value.handle, flatten(value.parts, leaves)]))
        if self._classes and any(each.__name__ in self._classes for each in kind.__mro__):
            return flatten(self._keep(value), leaves)
        adapter = libraries.adapter_for(kind)
        is_known = adapter or issubclass(kind, np.generic)
        self.has_met_other_types |= not (is_known and libraries.is_library(str(kind.__module__)))
        if adapter:
            parts = [*adapter.parts(value), *adapter.extras(value, self._role)]
            return self._built(adapter.name, parts, leaves)
        if hasattr(kind, "_is_proxy"):  # It may claim a class that it has not got.
            return flatten(self._keep(value), leaves)
        if isinstance(value, np.dtype) and not value.fields:
            return self._built("dtype", [value.str], leaves)
        base = next((each for each in kind.__mro__ if each in BASES), None)
        is_scalar = isinstance(value, np.generic) and base is not np.float64
        if is_scalar and (data := arrays.as_bytes(np.asarray(value))):
            return Ext(SCALAR, data)
        fields = getattr(kind, "_fields", None) or getattr(kind, "__match_args__", None)
        if isinstance(value, tuple) and fields and len(fields) == len(value):
            return self._built("named tuple", [kind.__name__, fields, list(value)], leaves)
        if isinstance(value, Mapping | Set | MutableSequence) and self._needs_its_methods(kind):
            return flatten(self._keep(value), leaves)
        if base:
            # It loses its own methods, __eq__ among them.
            plain = str.__str__(value) if base is str else converted(value, base)
            return self._built("subclass", [kind.__name__, plain], leaves)
        return flatten(_nearest(value, self._keep), leaves)

    def _mostly_a_column(self, items: dict[Any, Any], numpy_kinds: set[type]) -> Any:
        """Such as features of which a few are Python's numbers, and the rest NumPy's."""
        kind, values = min(numpy_kinds, key=NUMBER_CODES.__getitem__), items.values()
        others = [pair for pair in enumerate(values) if type(pair[1]) is not kind]
        if len(others) > min(MOST_OUTSIDE_A_COLUMN, len(items) // 2):
            return items
        column: Any = np.fromiter([each for each in values if type(each) is kind], kind)
        return Ext(BUILT, self._serialise(["dict", list(items), column, *others]))

    def _needs_its_methods(self, kind: type) -> bool:
        """A library's table may call itself a mapping, and yet be far more than a dict."""
        own = (each for each in kind.__mro__ if not libraries.is_standard(str(each.__module__)))
        count = len({name for each in own for name in vars(each) if name[:1] != "_"})
        is_table = count > _METHODS_OF_A_MAPPING and not issubclass(kind, dict | list | set)
        return count > 0 if self._lends else is_table and libraries.is_library(kind.__module__)

    def _built(self, builder: str, parts: list[Any], leaves: frozenset[type]) -> Ext:
        return Ext(BUILT, self._serialise([builder, *(self._flatten(p, leaves) for p in parts)]))

    def _foreign(self, value: Any) -> Any:
        """What msgspec meets and does not know."""
        if (kind := type(value)) is not np.ndarray:
            if kind is np.float64:  # The same bytes as below, in a third of the time.
                return Ext(NUMBER, FLOAT.pack(FLOAT_CODE, value))
            if kind is _HashableExt:
                return value.ext
            return Ext(NUMBER, NUMBER_CODES[kind] + bytes(value.data))
        if value.nbytes > LARGEST_VALUE:
            raise _too_large(value.nbytes)
        small = arrays.narrowed(value) if value.size >= arrays.WORTH_NARROWING else None
        if data := arrays.as_bytes(value if small is None else small):
            return Ext(ARRAY if small is None else NARROW, data)
        if value.dtype.names:
            return Ext(BUILT, self._serialise(["records", *fields_of(value)]))
        return self._built("ndarray", ADAPTERS[kind].parts(value), _LEAVES - {int})


def _too_large(size: int) -> Unsendable:
    return Unsendable(f"it takes {size >> 20:,} MB, and the limit is {LARGEST_VALUE >> 20} MB")


def _key(flat: Any) -> Any:
    return _HashableExt(flat) if isinstance(flat, Ext) else flat


class _HashableExt:
    """Lets a tuple be a dict's key on its way out."""

    def __init__(self, ext: Ext) -> None:
        self.ext = ext


def _nearest(value: Any, keep: Keeper) -> Any:
    """The same value in a type that can cross, or else a handle."""
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, Set):
        return set(value)
    if hasattr(type(value), "__array__"):
        return np.asarray(value)
    if isinstance(value, Sequence):
        if len(value) > LARGEST_VALUE:
            raise _too_large(len(value))
        return UserList(value)
    return keep(value)
