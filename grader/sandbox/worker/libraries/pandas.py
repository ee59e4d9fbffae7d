"""pandas: frames, series, indexes, and the values in them."""

import io
import math
import re
import sys
from collections.abc import Callable
from datetime import timezone
from numbers import Real
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from .. import arrays
from ..inert import Inert
from ..wire import Unsendable
from . import Comparer, LibraryType, Support, array_of, end_cell, is_library, take_over

MOST_CELLS_SHOWN = 120
_ANY_KIND, _NUMBERS = "biufcOSUMm", "biufc"
_NAMED_DTYPE = re.compile(
    r"U?Int(8|16|32|64)|Float(32|64)|boolean|str|string|period\[[\w-]{1,10}\]"
    r"|interval\[\w{1,8}(\[\w\w?\])?, \w{1,8}\]"
)
# pandas would open a file for some other spellings.
_ZONE = re.compile(r"(?!dateutil|tzlocal)[A-Za-z_]+(/[\w+-]+){0,2}|UTC[+-]\d\d:\d\d")


def _zone_name(zone: Any) -> str | None:
    if zone is None:
        return None
    fixed = zone.utcoffset(None)
    # dateutil's zones are named only by the path of their file.
    name = (
        str(zone).rpartition("zoneinfo/")[2].rstrip("')") if fixed is None else str(timezone(fixed))
    )
    if not _ZONE.fullmatch(name):
        raise Unsendable(f"the time zone {zone} cannot be checked")
    return name


def _in_zone(moments: Any, zone: str | None) -> Any:
    if zone is not None and not _ZONE.fullmatch(zone):
        raise ValueError("not a time zone")
    return moments if zone is None else moments.tz_localize("UTC").tz_convert(zone)


def _dtype_name(dtype: Any) -> str:
    name = str(dtype) if isinstance(dtype, pd.IntervalDtype) else str(dtype.name)
    return name if _NAMED_DTYPE.fullmatch(name) else "object"


def _dtype(name: str) -> Any:
    if name != "object" and not _NAMED_DTYPE.fullmatch(name):
        raise ValueError("not a dtype that can cross")
    # Before pandas 3, "str" is NumPy's, and text is held as objects.
    dtype = pd.api.types.pandas_dtype(name)
    return np.dtype(object) if isinstance(dtype, np.dtype) else dtype


def _column_parts(values: Any) -> list[Any]:
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        return ["plain", np.array(values)]
    if isinstance(dtype, pd.CategoricalDtype):
        return ["category", np.array(pd.Categorical(values).codes), dtype.categories, dtype.ordered]
    if isinstance(dtype, pd.DatetimeTZDtype):
        return ["zoned", np.array(pd.DatetimeIndex(values).tz_convert(None)), _zone_name(dtype.tz)]
    return ["named", np.array(values, object).tolist(), _dtype_name(dtype)]


def _column(form: str, data: Any, *details: Any) -> Any:
    if form == "plain":
        return array_of(data, _ANY_KIND)
    if form == "category":
        return pd.Categorical.from_codes(array_of(data, "i"), _index(details[0]), details[1])
    if form == "zoned":
        return _in_zone(pd.DatetimeIndex(array_of(data, "M")), *details).array
    items, dtype = np.fromiter(list.copy(data), object, len(data)), _dtype(*details)
    return items if isinstance(dtype, np.dtype) else pd.array(items, dtype)


def _index(part: Any) -> Any:
    if not isinstance(part, pd.Index):
        raise ValueError("not an index")
    return part


def _flat_index(parts: list[Any], name: Any, frequency: str | None) -> Any:
    values = _column(*parts)
    index = pd.Index(values, values.dtype, name=name, tupleize_cols=False)
    return type(index)(index, freq=str(frequency)[:20]) if frequency else index


def _frequency(index: Any) -> str | None:
    return index.freqstr if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) else None


def _range_index(steps: range, name: Any) -> Any:
    return pd.RangeIndex.from_range(steps, name)


def _series(parts: list[Any], index: Any, name: Any = None) -> Any:
    values = _column(*parts)
    return pd.Series(values, _index(index), values.dtype, name)


def _frame_parts(frame: Any) -> list[Any]:
    dtypes = set(frame.dtypes)
    if len(dtypes) == 1 and isinstance(only := dtypes.pop(), np.dtype) and only.kind in _NUMBERS:
        return [frame.index, frame.columns, np.array(frame, order="C")]
    return [frame.index, frame.columns, [_column_parts(column) for _, column in frame.items()]]


def _may_be_guessed_at(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind not in _NUMBERS


def _frame(index: Any, columns: Any, data: Any) -> Any:
    arrays.refuse_huge((len(_index(index)), len(_index(columns))))
    if not isinstance(data, list):
        return pd.DataFrame(array_of(data, _NUMBERS, 2), index, columns)
    rows = pd.RangeIndex(len(index))
    # Only a Series keeps pandas from guessing at what an array of objects or text holds.
    built = {
        n: pd.Series(values, rows, values.dtype) if _may_be_guessed_at(values) else values
        for n, values in enumerate(_column(*parts) for parts in data)
    }
    frame = pd.DataFrame(built, rows)
    frame.index, frame.columns = index, columns
    return frame


def _items(values: Any) -> Any:
    """Numbers as an array, and anything else as a list with None for what is missing."""
    if isinstance(values, pd.MultiIndex):
        return values.tolist()
    if values.dtype.kind in "iuf" and isinstance(values.dtype, np.dtype):
        return np.asarray(values)
    items = np.array(values, object)
    items[np.asarray(pd.isna(values))] = None
    return items.tolist()


def _first_difference(got: Any, expected: Any, compare: Comparer) -> tuple[int, str] | None:
    ours, theirs = _items(got), _items(expected)
    if not compare(ours, theirs):
        return None
    for row, pair in enumerate(zip(ours, theirs, strict=True)):
        mine, right = (None if pd.isna(item) is True else item for item in pair)
        if compare(mine, right):
            mine, right = (item.item() if isinstance(item, np.generic) else item for item in pair)
            return row, f"{right!r:.60}, not {mine!r:.60}"
    return None


def _label_mismatch(got: Any, expected: Any) -> str | None:
    """Labels are names, so 94110 is not close to 94112. Either may be many of them."""
    if isinstance(expected, list | tuple | np.ndarray):
        is_alike = isinstance(got, list | tuple | np.ndarray) and len(got) == len(expected)
        return None if is_alike and not any(map(_label_mismatch, got, expected)) else "differ"
    if isinstance(expected, Real) and isinstance(got, Real):
        is_same = got == expected or (got != got and expected != expected)
        return (
            None
            if is_same
            or (isinstance(expected, float) and math.isclose(got, expected, rel_tol=1e-12))
            else "differ"
        )
    return None if (got is expected or (got == expected) is True) else "differ"


def _labels_mismatch(got: Any, expected: Any, noun: str) -> str | None:
    if len(got) != len(expected):
        return (
            f"it should have {len(expected):,} {noun}{'s' * (len(expected) != 1)}, not {len(got):,}"
        )
    if not got.equals(expected) and (found := _first_difference(got, expected, _label_mismatch)):
        if got.is_unique and got.nlevels == expected.nlevels and got.isin(expected).all():
            return f"it has the right {noun} labels, in the wrong order"
        return f"{noun} {found[0]} should be labelled {found[1]}"
    return None


def _series_mismatch(got: Any, expected: Any, compare: Comparer) -> str | None:
    if not isinstance(got, pd.Series):
        return "it should be a Series"
    if difference := _labels_mismatch(got.index, expected.index, "row"):
        return difference
    found = _first_difference(got, expected, compare)
    return found and f"row {expected.index.tolist()[found[0]]!r} should be {found[1]}"


def _frame_mismatch(got: Any, expected: Any, compare: Comparer) -> str | None:
    if not isinstance(got, pd.DataFrame):
        return "it should be a DataFrame"
    for ours, theirs, word in ((got, expected, "is missing"), (expected, got, "is one too many")):
        if absent := [label for label in theirs.columns if label not in ours.columns]:
            return f"the column {absent[0]!r:.60} {word}"
    for noun, axis in (("column", 1), ("row", 0)):
        if difference := _labels_mismatch(got.axes[axis], expected.axes[axis], noun):
            return difference
    for (_, ours), (label, theirs) in zip(got.items(), expected.items(), strict=True):
        if found := _first_difference(ours, theirs, compare):
            row = expected.index.tolist()[found[0]]
            return f"row {row!r}, column {label!r} should be {found[1]}"
    return None


def _shown_index(table: Any, show: Callable[[Any], str]) -> str:
    is_default = table.index.equals(pd.RangeIndex(len(table)))
    return "" if is_default else f", index={show(table.index.tolist())}"


def _show_series(series: Any, show: Callable[[Any], str]) -> str:
    if len(series) > MOST_CELLS_SHOWN:
        return f"<Series of {len(series):,} rows>"
    return f"pd.Series({show(series.tolist())}{_shown_index(series, show)})"


def _show_frame(frame: Any, show: Callable[[Any], str]) -> str:
    if max(frame.size, *frame.shape) > MOST_CELLS_SHOWN:
        return (
            f"<DataFrame of {len(frame):,} rows, with columns {show(frame.columns[:20].tolist())}>"
        )
    columns = (f"{show(label)}: {show(column.tolist())}" for label, column in frame.items())
    return f"pd.DataFrame({{{', '.join(columns)}}}{_shown_index(frame, show)})"


def _index_type(name: str, parts: Callable[[Any], list[Any]], build: Any) -> LibraryType:
    def show_index(index: Any, show: Callable[[Any], str]) -> str:
        is_short = len(index) <= MOST_CELLS_SHOWN
        return f"pd.Index({show(index.tolist())})" if is_short else f"<Index of {len(index):,}>"

    return LibraryType(f"pandas.{name}", getattr(pd, name), parts, build, show_index, _items)


def _scalar_type(name: str, parts: Callable[[Any], list[Any]], build: Any) -> LibraryType:
    return LibraryType(
        f"pandas.{name}", getattr(pd, name), parts, build, lambda value, _: f"pd.{value!r}"
    )


def _missing_type(name: str) -> LibraryType:
    value = getattr(pd, name)
    return LibraryType(
        f"pandas.{name}",
        type(value),
        lambda _: [],
        lambda: value,
        lambda *_: f"pd.{name}",
        lambda _: None,
    )


def _warm_up() -> None:
    frame = pd.read_csv(io.StringIO("a,b,c\nx,1,2020-01-01\n"), parse_dates=["c"])
    repr(frame.groupby("a").agg({"b": "mean"}).merge(frame, on="a").describe())
    frame.pivot_table("b", "a", "c"), frame["a"].str.upper(), frame.query("b > 0")
    if is_library("matplotlib"):
        frame["b"].plot()
        end_cell()
    else:  # `frame.plot` then does nothing, like any other plot.
        backend = sys.modules["inert_plots"] = ModuleType("inert_plots")
        nothing = Inert("matplotlib")
        for (
            name
        ) in "plot hist_series hist_frame boxplot boxplot_frame boxplot_frame_groupby".split():
            setattr(backend, name, nothing)
        pd.options.plotting.backend = "inert_plots"


SUPPORT = Support(
    (
        LibraryType(
            "pandas.DataFrame",
            pd.DataFrame,
            _frame_parts,
            _frame,
            _show_frame,
            pd.DataFrame.to_numpy,
            _frame_mismatch,
            take_over,
        ),
        LibraryType(
            "pandas.Series",
            pd.Series,
            lambda series: [_column_parts(series), series.index, series.name],
            _series,
            _show_series,
            _items,
            _series_mismatch,
            take_over,
        ),
        _index_type("RangeIndex", lambda i: [range(i.start, i.stop, i.step), i.name], _range_index),
        _index_type(
            "MultiIndex",
            lambda index: [index.get_level_values(n) for n in range(index.nlevels)],
            lambda *levels: pd.MultiIndex.from_arrays(list(map(_index, levels))),
        ),
        _index_type("Index", lambda i: [_column_parts(i), i.name, _frequency(i)], _flat_index),
        LibraryType(
            "pandas.array",
            pd.api.extensions.ExtensionArray,
            _column_parts,
            lambda *parts: pd.array(values := _column(*parts), values.dtype),
            lambda values, show: f"pd.array({show(list(values))})",
            _items,
        ),
        LibraryType(
            "pandas.dtype",
            pd.api.extensions.ExtensionDtype,
            lambda dtype: _column_parts(pd.array([], dtype)),
            lambda *parts: _column(*parts).dtype,
        ),
        _scalar_type(
            "Timestamp",
            lambda moment: [moment.asm8, _zone_name(moment.tz)],
            lambda moment, zone: _in_zone(pd.Timestamp(np.datetime64(moment)), zone),
        ),
        _scalar_type("Timedelta", lambda span: [span.asm8], pd.Timedelta),
        _scalar_type("Interval", lambda i: [i.left, i.right, i.closed], pd.Interval),
        _scalar_type(
            "Period",
            lambda period: [period.ordinal, period.freqstr],
            lambda ordinal, frequency: pd.Period(ordinal=ordinal, freq=str(frequency)[:20]),
        ),
        _missing_type("NA"),
        _missing_type("NaT"),
    ),
    _warm_up,
)
