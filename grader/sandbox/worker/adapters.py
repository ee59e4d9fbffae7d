"""How each type that msgspec does not know is taken apart, and built again from its parts."""

import array
import datetime
from collections import Counter, OrderedDict, UserList, defaultdict, deque, namedtuple
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from . import arrays

_FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, set, dict, Counter)}
MOST_OUTSIDE_A_COLUMN = 8
# A subclass of one of these arrives as a bare subclass of the same name.
BASES = frozenset[type](
    {int, float, complex, Fraction, Decimal, str, bytes, bytearray}
    | {list, tuple, dict, set, frozenset, Counter, OrderedDict, defaultdict, deque}
    | {np.float64, np.ndarray, np.matrix, np.ma.MaskedArray}
)


@dataclass(frozen=True)
class Adapter:
    """How a type crosses: taken apart into simpler values, and built again from them."""

    parts: Callable[[Any], list[Any]]
    build: Callable[..., Any]


def _objects(shape: list[int], items: list[Any]) -> np.ndarray:
    arrays.refuse_huge(tuple(shape))
    return np.fromiter(items, object, len(items)).reshape(shape)


def fields_of(records: np.ndarray) -> list[Any]:
    names = records.dtype.names or ()
    return [list(records.shape), list(names), *(records[name] for name in names)]


def _records(shape: list[int], names: list[str], *columns: Any) -> np.ndarray:
    arrays.refuse_huge(tuple(shape))
    if any(type(c) is not np.ndarray or [*c.shape[: len(shape)]] != shape for c in columns):
        raise ValueError("not a field of that array")
    fields = [(n, c.dtype, c.shape[len(shape) :]) for n, c in zip(names, columns, strict=True)]
    records = np.empty(shape, fields)
    for name, column in zip(names, columns, strict=True):
        records[name] = column
    return records


def _fraction(numerator: int, denominator: int) -> Fraction:
    if max(int.bit_length(numerator), int.bit_length(denominator)) > 100_000:  # Slow to reduce.
        raise ValueError("too large a fraction")
    return Fraction(numerator, denominator)


def _range(*bounds: int) -> range:
    if len(values := range(*bounds)) > arrays.LONGEST_AXIS:
        raise ValueError("too long a range")
    return values


def _default_dict(factory: Any, items: dict[Any, Any]) -> Any:
    made = _FACTORIES[factory] if isinstance(factory, str) else factory
    return defaultdict(made if callable(made) else None, items)


def _dict(keys: Any, column: Any, *others: Any) -> dict[Any, Any]:
    """`others` are the values that did not fit the column, each after its position."""
    if len(others) > MOST_OUTSIDE_A_COLUMN:
        raise ValueError("too many values outside the column")
    values = list(column)
    for position, value in others:
        values.insert(position, value)
    return dict(zip(keys, values, strict=True))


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
    if base not in BASES:
        raise ValueError("not a type to derive from")
    return converted(value, _subclass(name, base))


def converted(value: Any, kind: type) -> Any:
    if isinstance(value, np.ndarray):
        return np.ndarray.view(value, kind)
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
    np.recarray: Adapter(
        lambda records: [np.asarray(records)], lambda a: np.ndarray.view(a, np.recarray)
    ),
    np.matrix: Adapter(lambda m: [np.asarray(m)], lambda a: np.ndarray.view(a, np.matrix)),
    np.ma.MaskedArray: Adapter(
        lambda masked: [np.asarray(masked), np.ma.getmaskarray(masked), masked._fill_value],
        lambda values, mask, fill=None: np.ma.MaskedArray(values, mask, fill_value=fill),
    ),
}
BUILDERS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: adapter.build for kind, adapter in ADAPTERS.items()},
    "named tuple": lambda name, fields, items: _named_tuple(name, fields)(*items),
    "records": _records,
    "record": lambda array: np.ndarray.__getitem__(array, ()),
    "dtype": arrays.dtype_named,
    "subclass": _subclassed,
    "list": list,
    "tuple": tuple,
    "dict": _dict,
}


def _in_order(members: Any) -> list[Any]:
    """So that equal sets give equal bytes, whatever the hash seed."""
    return sorted(members, key=None if {*map(type, members)} <= {str} else repr)
