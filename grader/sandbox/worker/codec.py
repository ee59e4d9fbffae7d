"""Values as bytes: a closed set of types, so that decoding a reply runs no one's code.

A value of one of these types arrives as that type. Any other mapping, sequence, set or number
arrives as the nearest of them, and any other object stays behind a handle.
"""

import array
import contextlib
import datetime
import numbers
from collections import Counter, OrderedDict, UserList, defaultdict, deque, namedtuple
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

from . import arrays

LARGEST_VALUE = 8 * 2**20
# Objects are numbered from here on where the numbers mean nothing outside one value.
_WITHIN_ONE_VALUE = 2**40

_ARRAY, _NUMBER, _SCALAR, _TUPLE, _HANDLE, _BUILT, _NUMBERED, _AGAIN, _VIEW = range(9)
_PLAIN: frozenset[type] = frozenset({str, float, bool, bytes, type(None)})
# NumPy's everyday scalars come by the thousand, so they skip an array's header.
_DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()]
_NUMBER_CODES = {dtype.type: bytes([index]) for index, dtype in enumerate(_DTYPES)}
_PACKED = frozenset[type]([*_NUMBER_CODES, np.str_])
# A container of these alone is left to msgspec, which is far quicker to walk it.
_LEAVES = frozenset[type]([*_PLAIN, int])
CHANGEABLE = frozenset[type]([list, dict, set, np.ndarray, Counter, defaultdict, OrderedDict])
_FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, set, dict, Counter)}
# A subclass of one of these arrives as a bare subclass of the same name.
_BASES = frozenset[type](
    [int, float, complex, Fraction, Decimal, np.float64, str, bytes, bytearray]
) | {list, tuple, dict, set, frozenset, Counter, OrderedDict, defaultdict, deque}
# As `id`, which would wake a worker's audit hook each time.
_address = object.__hash__


class Unsendable(Exception):
    """A value that is too large or too deep to send, or bytes that are no value."""


@dataclass(frozen=True)
class Handle:
    """Stands for an object that stays in the worker."""

    number: int
    type_name: str
    operations: int = 0
    """A bit for each of `operations.SPECIAL` that its class supports."""


@dataclass(frozen=True)
class Adapter:
    """How a type crosses: taken apart into simpler values, and built again from them."""

    parts: Callable[[Any], list[Any]]
    build: Callable[..., Any]


def _objects(shape: list[int], items: list[Any]) -> np.ndarray:
    arrays.refuse_huge(tuple(shape))
    return np.fromiter(items, object, len(items)).reshape(shape)


def _fraction(numerator: int, denominator: int) -> Fraction:
    if max(int.bit_length(numerator), int.bit_length(denominator)) > 100_000:  # Slow to reduce.
        raise ValueError("too large a fraction")
    return Fraction(numerator, denominator)


def _range(*bounds: int) -> range:
    if len(values := range(*bounds)) > LARGEST_VALUE:
        raise ValueError("too long a range")
    return values


def _default_dict(factory: Any, items: dict[Any, Any]) -> Any:
    made = _FACTORIES[factory] if isinstance(factory, str) else factory
    return defaultdict(made if callable(made) else None, items)


def _factory_of(values: Any) -> Any:
    factory = values.default_factory
    return next((name for name, kind in _FACTORIES.items() if kind is factory), factory)


@lru_cache(256)
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    if len(fields) > 256:
        raise ValueError("too many fields")
    return namedtuple(name, fields, rename=True)


@lru_cache(256)
def _subclass(name: str, base: type) -> type:
    return type(name, (base,), {})


def _subclassed(name: str, value: Any) -> Any:
    base: type = type(value)
    if base not in _BASES:
        raise ValueError("not a type to derive from")
    return _converted(value, _subclass(name, base))


def _converted(value: Any, kind: type) -> Any:
    if isinstance(value, defaultdict):
        return kind(value.default_factory, value)
    return kind(value, value.maxlen) if isinstance(value, deque) else kind(value)


def _in_iso_format(kind: Any) -> Adapter:
    return Adapter(lambda moment: [moment.isoformat()], kind.fromisoformat)


ADAPTERS: dict[type, Adapter] = {
    int: Adapter(lambda n: [hex(n)], lambda digits: int(digits, 16)),
    str: Adapter(
        lambda text: [text.encode(errors="surrogatepass")],
        lambda data: bytes.decode(data, errors="surrogatepass"),
    ),
    complex: Adapter(lambda z: [z.real, z.imag], complex),
    Fraction: Adapter(lambda q: [q.numerator, q.denominator], _fraction),
    Decimal: Adapter(lambda number: [str(number)], Decimal),
    bytearray: Adapter(lambda data: [bytes(data)], lambda data: bytearray(memoryview(data))),
    range: Adapter(lambda r: [r.start, r.stop, r.step], _range),
    slice: Adapter(lambda s: [s.start, s.stop, s.step], slice),
    type(...): Adapter(lambda _: [], lambda: ...),
    set: Adapter(lambda members: [_in_order(members)], set),
    frozenset: Adapter(lambda members: [_in_order(members)], frozenset),
    deque: Adapter(lambda items: [list(items), items.maxlen], deque),
    UserList: Adapter(lambda items: [list(items)], UserList),
    array.array: Adapter(lambda items: [items.typecode, items.tolist()], array.array),
    Counter: Adapter(lambda counts: [dict(counts)], Counter),
    OrderedDict: Adapter(lambda items: [dict(items)], OrderedDict),
    defaultdict: Adapter(lambda items: [_factory_of(items), dict(items)], _default_dict),
    type({}.keys()): Adapter(lambda view: [list(view)], lambda keys: dict.fromkeys(keys).keys()),
    type({}.values()): Adapter(lambda view: [list(view)], lambda v: dict(enumerate(v)).values()),
    type({}.items()): Adapter(lambda view: [dict(view)], dict.items),
    datetime.date: _in_iso_format(datetime.date),
    datetime.time: _in_iso_format(datetime.time),
    datetime.datetime: _in_iso_format(datetime.datetime),
    datetime.timedelta: Adapter(lambda t: [t.days, t.seconds, t.microseconds], datetime.timedelta),
    np.ndarray: Adapter(lambda items: [list(items.shape), items.ravel().tolist()], _objects),
    np.matrix: Adapter(lambda m: [np.asarray(m)], lambda a: np.ndarray.view(a, np.matrix)),
    np.ma.MaskedArray: Adapter(
        lambda masked: [np.asarray(masked), np.ma.getmaskarray(masked)], np.ma.MaskedArray
    ),
}
_BUILDERS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: adapter.build for kind, adapter in ADAPTERS.items()},
    "named tuple": lambda name, fields, items: _named_tuple(name, fields)(*items),
    "subclass": _subclassed,
    "list": list,
    "tuple": tuple,
    "dict": lambda *columns: dict(zip(*columns, strict=True)),
}


def _column(items: Any) -> Any:
    """NumPy's scalars of one type as an array, which is far quicker to send. Else the items."""
    if len(items) > 1 and type(items[0]) in _PACKED and len({*map(type, items)}) == 1:
        return np.array(items)
    return items


def _in_order(members: Any) -> list[Any]:
    """So that equal sets give equal bytes, whatever the hash seed."""
    return sorted(members, key=None if {*map(type, members)} <= {str} else repr)


def _refuse(value: object) -> Handle:
    raise Unsendable(f"a {type(value).__name__} is not plain data")


class Memo:
    """Numbers the changeable objects in a value, so that one which occurs twice is one object."""

    def __init__(self, *, is_trusted: bool = False, start: int = 1) -> None:
        self.objects: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}
        """By address. The trusted side's own objects have negative ones."""
        self._sign, self._start = -1 if is_trusted else 1, start

    def number_of(self, value: Any) -> int:
        if _address(value) not in self.numbers:
            self._add(self._sign * (self._start + len(self.objects)), value)
        return self.numbers[_address(value)]

    def revive(self, number: int, value: Any) -> Any:
        """The object of that number, brought up to date."""
        known = self.objects.get(number)
        if known is None or type(known) is not type(value) or type(value) not in CHANGEABLE:
            return self._add(number, value) if known is None else value
        if number < 0 and self._sign < 0:  # No reply may change what a check holds as its input.
            return known if fingerprint(known) == fingerprint(value) else value
        if isinstance(known, np.ndarray):
            if (known.shape, known.dtype) != (
                value.shape,
                value.dtype,
            ) or not known.flags.writeable:
                return value
            known[...] = value
        elif isinstance(known, list):
            known[:] = value
        else:
            known.clear()
            known.update(value)
        return known

    def _add(self, number: int, value: Any) -> Any:
        self.objects[number], self.numbers[_address(value)] = value, number
        return value


def _is_simple(value: Any) -> bool:
    """Whether msgspec can be left to walk it, as most values can."""
    kind = type(value)
    if kind is np.ndarray:
        return not value.dtype.hasobject
    if kind is list:
        if len(value) == 1:  # The arguments of many calls.
            [only] = value
            return _LEAVES.issuperset(map(type, only)) if type(only) is list else _is_simple(only)
        return _LEAVES.issuperset(map(type, value))
    if kind is dict:
        return _LEAVES.issuperset(map(type, value.values())) and _LEAVES.issuperset(
            map(type, value)
        )
    return kind in _LEAVES or kind is np.float64


class _MetTwice(Exception):
    pass


class Encoder:
    def __init__(self, keep: Callable[[Any], Handle] = _refuse) -> None:
        """`keep` is given each object that cannot cross."""
        self._keep = keep
        self._serialise = msgspec.msgpack.Encoder(enc_hook=self._foreign).encode
        self._memo: Memo | None = None
        self._met: dict[int, Any] = {}
        self._unfinished: set[int] = set()

    def encode(self, value: object, memo: Memo | None = None) -> bytes:
        try:
            try:
                is_simple = memo is None and _is_simple(value)
                data = self._serialise(value) if is_simple else self._encode(value, memo)
            except _MetTwice:
                data = self._encode(value, Memo(start=_WITHIN_ONE_VALUE))
            except (OverflowError, UnicodeError):  # A huge integer, or half of a surrogate pair.
                memo = memo or Memo(start=_WITHIN_ONE_VALUE)
                data = self._encode(value, memo, _LEAVES - {int, str})
        except RecursionError:
            raise Unsendable("it is nested too deeply, or contains itself") from None
        except (OverflowError, UnicodeError) as error:
            raise Unsendable(str(error)) from None
        if len(data) > LARGEST_VALUE:
            raise _too_large(len(data))
        return data

    def _encode(self, value: object, memo: Memo | None, leaves: frozenset[type] = _LEAVES) -> bytes:
        self._memo, self._met, self._unfinished = memo, {}, set()
        try:
            return self._serialise(self._flatten(value, leaves))
        finally:
            self._met = {}

    def _flatten(self, value: Any, leaves: frozenset[type]) -> Any:
        kind = type(value)
        if kind not in CHANGEABLE:
            return value if kind in leaves else self._content(value, leaves)
        is_met, memo = (key := _address(value)) in self._met, self._memo
        self._met[key] = value
        if memo is None:
            if is_met:
                raise _MetTwice
            return self._content(value, leaves)
        if key in self._unfinished:
            raise RecursionError
        if is_met:
            return Ext(_AGAIN, self._serialise(memo.numbers[key]))
        if kind is np.ndarray and key not in memo.numbers and _address(value.base) in memo.numbers:
            start = value.ctypes.data - value.base.ctypes.data
            place = memo.numbers[_address(value.base)], start, value.strides
            memo.number_of(value)
            return Ext(_VIEW, self._serialise([memo.numbers[key], value, *place]))
        self._unfinished.add(key)
        numbered = [memo.number_of(value), self._content(value, leaves)]
        self._unfinished.remove(key)
        return Ext(_NUMBERED, self._serialise(numbered))

    def _content(self, value: Any, leaves: frozenset[type]) -> Any:
        kind, flatten = type(value), self._flatten
        if kind in _NUMBER_CODES or (kind is np.ndarray and not value.dtype.hasobject):
            return value
        if kind is list or kind is tuple:
            if (column := _column(value)) is not value:
                return self._built(kind.__name__, [column], leaves)
            if not leaves.issuperset(map(type, value)):
                value = [item if type(item) in leaves else flatten(item, leaves) for item in value]
            return value if kind is list else Ext(_TUPLE, self._serialise(value))
        if kind is dict:
            if value and type(next(iter(value.values()))) in _PACKED:
                return self._built(
                    "dict", [_column(list(value)), _column([*value.values()])], leaves
                )
            if leaves.issuperset(map(type, value.values())) and leaves.issuperset(map(type, value)):
                return value
            return {_key(flatten(k, leaves)): flatten(item, leaves) for k, item in value.items()}
        if (kind is int and value.bit_length() < 64) or (kind is str and value.isascii()):
            return value
        if kind in ADAPTERS:
            return self._built(kind.__name__, ADAPTERS[kind].parts(value), leaves)
        if kind is Handle:
            return Ext(_HANDLE, self._serialise([value.number, value.type_name, value.operations]))
        base = next((each for each in kind.__mro__ if each in _BASES), None)
        is_scalar = isinstance(value, np.generic) and base is not np.float64
        if is_scalar and (data := arrays.as_bytes(np.asarray(value))):
            return Ext(_SCALAR, data)
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return self._built("named tuple", [kind.__name__, kind._fields, list(value)], leaves)
        if base:
            # It loses its own methods, __eq__ among them.
            plain = str.__str__(value) if base is str else _converted(value, base)
            return self._built("subclass", [kind.__name__, plain], leaves)
        return flatten(_nearest(value, self._keep), leaves)

    def _built(self, builder: str, parts: list[Any], leaves: frozenset[type]) -> Ext:
        return Ext(_BUILT, self._serialise([builder, *(self._flatten(p, leaves) for p in parts)]))

    def _foreign(self, value: Any) -> Any:
        """What msgspec meets and does not know."""
        if (kind := type(value)) is not np.ndarray:
            if kind is _HashableExt:
                return value.ext
            return Ext(_NUMBER, _NUMBER_CODES[kind] + bytes(value.data))
        if value.nbytes > LARGEST_VALUE:
            raise _too_large(value.nbytes)
        if data := arrays.as_bytes(value):
            return Ext(_ARRAY, data)
        return self._built("ndarray", ADAPTERS[kind].parts(value), _LEAVES - {int})


class Decoder:
    def __init__(self, revive: Callable[[Handle], Any] = lambda handle: handle) -> None:
        """`revive` gives what each handle is to stand as."""
        self._revive = revive
        self._parse = msgspec.msgpack.Decoder(ext_hook=self._foreign).decode

        self._memo: Memo | None = None
        self._own_memo: Memo | None = None

    def decode(self, data: bytes, memo: Memo | None = None) -> Any:
        self._memo = memo
        try:
            return self._parse(data)
        except Exception as error:  # Each type's constructor has errors of its own.
            raise Unsendable("it is not well-formed data") from error
        finally:
            self._memo = self._own_memo = None

    def _foreign(self, code: int, data: memoryview) -> Any:
        if code == _ARRAY:
            return arrays.from_bytes(data)
        if code == _NUMBER:
            return np.frombuffer(data, _DTYPES[data[0]], 1, 1)[0]
        if code == _TUPLE:
            return tuple(self._parse(data))
        if code == _SCALAR:
            return arrays.from_bytes(data)[()]
        if code == _HANDLE:
            return self._revive(Handle(*msgspec.msgpack.decode(data, type=tuple[int, str, int])))
        if code == _BUILT:
            builder, *parts = self._parse(data)
            return _BUILDERS[builder](*parts)
        if code == _NUMBERED:
            number, value = self._parse(data)
            return self._memo_of(number).revive(number, value)
        if code == _AGAIN:
            return self._memo_of(number := self._parse(data)).objects[number]
        if code == _VIEW:
            number, values, base, start, strides = self._parse(data)
            memo = self._memo_of(number)
            return memo.revive(number, _view(values, memo.objects.get(base), start, strides))
        raise ValueError("unknown type")

    def _memo_of(self, number: int) -> Memo:
        if self._memo and number < _WITHIN_ONE_VALUE:
            return self._memo
        self._own_memo = self._own_memo or Memo()
        return self._own_memo


def _view(values: np.ndarray, base: Any, start: int, strides: list[int]) -> np.ndarray:
    """The same values in the memory of `base`, if that is where they are."""
    if type(base) is np.ndarray and base.dtype == values.dtype and not base.dtype.hasobject:
        with contextlib.suppress(ValueError, TypeError):  # NumPy checks the bounds.
            view = np.ndarray(values.shape, values.dtype, base.ravel("K"), start, strides)
            return view if view.tobytes() == values.tobytes() else values
    return values


def encode(value: object) -> bytes:
    return Encoder().encode(value)  # A new one each time, as threads may call this.


def decode(data: bytes) -> Any:
    return _decoder.decode(data)


def fingerprint(value: object) -> bytes | None:
    """Changes when the value does. Of an object that cannot cross, only its identity counts."""
    try:
        return _by_identity.encode(value)
    except Unsendable:
        return None


_decoder, _by_identity = Decoder(), Encoder(lambda kept: Handle(_address(kept), ""))


def _too_large(size: int) -> Unsendable:
    return Unsendable(f"it takes {size >> 20:,} MB, and the limit is {LARGEST_VALUE >> 20} MB")


def _key(flat: Any) -> Any:
    return _HashableExt(flat) if isinstance(flat, Ext) else flat


class _HashableExt:
    """Lets a tuple be a dict's key on its way out."""

    def __init__(self, ext: Ext) -> None:
        self.ext = ext


def _nearest(value: Any, keep: Callable[[Any], Handle]) -> Any:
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
