"""What a check can do to an object that stays in the worker.

An operation is "" for a call, ".name" for an attribute, or the name of a special method.
"""

import copy
import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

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
_BUILT_IN: list[Any] = [len, iter, next, reversed, bool, int, float, abs, hash, str, repr]
_BUILT_IN += [round, setattr, delattr]
_OTHERS = "getitem setitem delitem contains neg pos invert index iadd isub imul".split()


def _reflected(apply: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda right, left: apply(left, right)


SPECIAL: dict[str, Callable[..., Any]] = {
    "call": lambda function, /, *arguments, **keywords: function(*arguments, **keywords),
    "instancecheck": lambda kind, value: isinstance(value, kind),
    "enter": lambda manager: manager.__enter__(),
    "exit": lambda manager: manager.__exit__(None, None, None),
    "array": np.asarray,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    **{function.__name__: function for function in _BUILT_IN},
    **{name: getattr(operator, f"__{name}__") for name in [*_OTHERS, *COMPARISONS, *ARITHMETIC]},
    **{f"r{name}": _reflected(getattr(operator, f"__{name}__")) for name in ARITHMETIC},
}


# Python passes these arguments that mean nothing in another process.
_WITHOUT_ARGUMENTS = "exit", "array", "deepcopy"


def bits_of(*names: str) -> int:
    return sum(1 << bit for bit, name in enumerate(SPECIAL) if name in names)


@lru_cache(256)
def supported_by(kind: type) -> int:
    """A bit for each of SPECIAL, in order."""
    defined = {name: value for base in reversed(kind.__mro__) for name, value in vars(base).items()}
    defined |= {"__copy__": True, "__deepcopy__": True}
    defined["__repr__"] = defined["__repr__"] is not object.__repr__
    return bits_of(*(name for name in SPECIAL if defined.get(f"__{name}__")))


def apply(subject: Any, operation: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if not operation:
        return subject(*arguments, **keywords)
    if operation[0] == ".":
        return getattr(subject, operation[1:])
    return SPECIAL[operation](subject, *arguments)


def proxy_class(base: Any, type_name: str, operations: int, **members: Any) -> Any:
    """It has these special methods and no others. Each calls `_forward` of `base`."""

    def forwarding(name: str) -> Callable[..., Any]:
        def forward(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            if name in _WITHOUT_ARGUMENTS:
                arguments, keywords = (), {}
            return self._forward("" if name == "call" else name, arguments, keywords)

        return forward

    names = (name for bit, name in enumerate(SPECIAL) if operations >> bit & 1)
    members |= {f"__{name}__": forwarding(name) for name in names}
    return type(type_name, (base,), {"_is_proxy": True, **members})


def class_names(kind: type) -> list[str]:
    """Its own and its bases', each as "module:name"."""
    return [f"{each.__module__}:{each.__name__}" for each in kind.__mro__[:50]]
