"""What a check can do to an object that stays in the worker.

An operation is "" for a call, ".name" for an attribute, or the name of a special method.
"""

import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Any

COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
ARITHMETIC = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
    "and": "&",
    "or": "|",
    "xor": "^",
}
_BUILT_IN: list[Any] = [len, iter, next, reversed, bool, int, float, abs, hash, str, setattr]
_OTHERS = "getitem setitem delitem contains neg pos invert index".split()


def _reflected(apply: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda right, left: apply(left, right)


SPECIAL: dict[str, Callable[..., Any]] = {
    "call": lambda function, /, *arguments, **keywords: function(*arguments, **keywords),
    **{function.__name__: function for function in _BUILT_IN},
    **{name: getattr(operator, f"__{name}__") for name in [*_OTHERS, *COMPARISONS, *ARITHMETIC]},
    **{f"r{name}": _reflected(getattr(operator, f"__{name}__")) for name in ARITHMETIC},
}


@lru_cache(256)
def supported_by(kind: type) -> int:
    """A bit for each of SPECIAL, in order."""
    defined = {name: value for base in reversed(kind.__mro__) for name, value in vars(base).items()}
    return sum(1 << bit for bit, name in enumerate(SPECIAL) if defined.get(f"__{name}__"))


def names_of(operations: int) -> list[str]:
    return [name for bit, name in enumerate(SPECIAL) if operations >> bit & 1]
