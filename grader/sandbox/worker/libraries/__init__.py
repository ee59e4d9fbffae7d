"""The libraries that an assignment allows, and what the engine knows of some of them.

A module here bears the name of its library, and is imported only where that is allowed.
"""

import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, Literal

import numpy as np

SUPPORTED = "matplotlib", "pandas", "scipy", "sklearn", "torch"

Role = Literal["argument", "result", "state", "value"]
"""Why a value is encoded: to be sent, or to notice any change, or a change of its values."""
Comparer = Callable[[Any, Any], str | None]

_allowed: set[str] = set()


@dataclass(frozen=True)
class LibraryType:
    """All that the engine does with one of a library's types, and with its subclasses."""

    name: str
    kind: Any
    parts: Callable[[Any], list[Any]]
    build: Callable[..., Any]
    """From parts that a student's code may have forged."""
    show: Callable[[Any, Callable[[Any], str]], str] = lambda value, _: repr(value)
    plain: Callable[[Any], Any] = lambda value: value
    """What it is compared as, with a value of another type."""
    mismatch: Callable[[Any, Any, Comparer], str | None] | None = None
    """How a value differs from an expected one of this type."""
    update: Callable[[Any, Any], None] | None = None
    """Makes the first hold what the second holds, where the type can be changed."""
    extras: Callable[[Any, Role], list[Any]] = lambda value, role: []
    """Further parts, which are not its values."""


@dataclass(frozen=True)
class Generator:
    """A global source of random numbers."""

    seed: Callable[[int], object]
    draw: Callable[[], object]
    state: Callable[[], Any]
    restore: Callable[[Any], object]


@dataclass(frozen=True)
class Support:
    types: tuple[LibraryType, ...] = ()
    warm_up: Callable[[], None] = lambda: None
    """Does in the server what every worker would otherwise do on first use."""
    end_cell: Callable[[], None] = lambda: None
    """Does what a kernel does after each cell."""
    generator: Generator | None = None
    modes: Callable[[], Any] = lambda: None
    """The settings that a check has changed around a call, if any."""
    in_modes: Callable[[Any], AbstractContextManager[Any]] = nullcontext


def allow(names: Iterable[str]) -> None:
    """`names` are the top-level modules of the allowed libraries, and of those that they need."""
    if (wanted := set(names)) != _allowed:
        _allowed.clear()
        _allowed.update(wanted)
        _cached.cache_clear()


def is_standard(module: str) -> bool:
    """Whether every worker has it."""
    top = module.partition(".")[0]
    return top == "numpy" or top in sys.stdlib_module_names or top.startswith("_sysconfig")


def is_library(module: str) -> bool:
    """Whether this assignment's workers have it."""
    return is_standard(module) or module.partition(".")[0] in _allowed


@cache
def support(name: str) -> Support:
    found: Support = import_module(f".{name}", __name__).SUPPORT
    return found


def in_use() -> dict[str, Support]:
    """Those of the allowed libraries that this process has imported."""
    return {name: support(name) for name in SUPPORTED if name in _allowed and name in sys.modules}


def end_cell() -> None:
    for each in in_use().values():
        each.end_cell()


def _adapter_for(kind: type) -> LibraryType | None:
    homes = {str(each.__module__).partition(".")[0] for each in kind.__mro__}
    types = (each for name in SUPPORTED if name in homes & _allowed for each in support(name).types)
    return next((each for each in types if issubclass(kind, each.kind)), None)


_cached = lru_cache(1024)(_adapter_for)
adapter_for: Callable[[type], LibraryType | None] = _cached


def adapter_named(name: str) -> LibraryType:
    if (library := name.partition(".")[0]) not in _allowed or library not in SUPPORTED:
        raise ValueError("not a library that is allowed")
    return next(each for each in support(library).types if each.name == name)


def take_over(known: Any, value: Any) -> None:
    """An `update` for objects that keep everything in their attributes."""
    vars(known).clear()
    vars(known).update(vars(value))


def array_of(part: Any, kinds: str, dimensions: int | None = 1) -> Any:
    """Holds a part to what its builder expects, as constructors take much else."""
    if type(part) is not np.ndarray or part.dtype.kind not in kinds:
        raise ValueError("not an array of that kind")
    if dimensions not in (None, part.ndim):
        raise ValueError("not an array of that shape")
    return part.copy()
