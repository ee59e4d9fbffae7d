"""Values as Python source that a student can paste."""

import contextlib
import math
from collections import UserList, deque
from collections.abc import ItemsView, KeysView, ValuesView
from typing import Any

import numpy as np

from ..sandbox.worker.handle import Handle
from ..sandbox.worker.libraries import adapter_for

# Past this many entries, a value is described and not spelled out.
MOST_ENTRIES = 800
_DEEPEST = 6


def show(value: Any, digits: int | None = None, depth: int = 0) -> str:
    """Exact, unless `digits` rounds the floats for reading."""
    if hasattr(type(value), "_is_proxy"):
        return f"<{type(value).__name__} object>"
    if (adapter := adapter_for(type(value))) and depth <= _DEEPEST:
        with contextlib.suppress(Exception):  # pandas cannot spell a year past 9999, for one.
            return adapter.show(value, lambda part: show(part, digits, depth + 1))
        return f"<{type(value).__name__} object>"
    if isinstance(value, np.ndarray):
        if value.size > MOST_ENTRIES or max(value.shape, default=0) > MOST_ENTRIES:
            return f"<array of shape {value.shape}>"
        return f"np.array({show(value.tolist(), digits, depth + value.dtype.hasobject)})"
    if isinstance(value, np.generic) and not isinstance(value.item(), np.generic):
        return show(value.item(), digits)
    if isinstance(value, float):
        if not math.isfinite(value):
            return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
        return repr(value if digits is None else float(f"{value:.{digits}g}"))
    if isinstance(value, Handle):
        return value.name[:60] or f"<{value.type_name[:60]} object>"
    if isinstance(value, deque | UserList | ValuesView | KeysView | ItemsView):
        return f"{type(value).__name__}({show(list(value), digits, depth + 1)})"
    if isinstance(value, int) and value.bit_length() > 256:
        return "<a huge integer>"
    if not isinstance(value, dict | list | tuple | set | frozenset):
        with contextlib.suppress(ValueError):  # A fraction can have too many digits to print.
            return repr(value)[:MOST_ENTRIES]
        return f"<{type(value).__name__} object>"
    if depth > _DEEPEST or _entries(value) > MOST_ENTRIES:
        return f"<{type(value).__name__} of {len(value):,} items>"
    if isinstance(value, dict):
        pairs = (
            f"{show(k, None, depth + 1)}: {show(v, digits, depth + 1)}" for k, v in value.items()
        )
        return "{" + ", ".join(pairs) + "}"
    items = [show(item, digits, depth + 1) for item in value]
    if isinstance(value, list):
        return f"[{', '.join(items)}]"
    if isinstance(value, tuple):
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    return "{" + ", ".join(sorted(items)) + "}" if items else "set()"


def _entries(container: Any) -> int:
    return sum(len(item) if isinstance(item, list) else 1 for item in container)


def show_result(value: Any) -> str:
    return show(value, digits=6)
