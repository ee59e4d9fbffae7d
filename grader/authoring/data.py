"""Data that is prepared once per version of an assignment, for its checks to use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_sources: list[Mapping[str, Any]] = []


class Case(NamedTuple):
    """A call and its recorded answer."""

    arguments: tuple[Any, ...]
    expected: Any


@dataclass
class Prepared:
    """What `prepare(rng)` in hidden/prepare.py returns."""

    public: dict[str, Any] = field(default_factory=dict)
    hidden: dict[str, Any] = field(default_factory=dict)
    supplied: dict[str, bytes] = field(default_factory=dict)
    """Files that students get, and that lie beside their code when it is graded."""
    secrets: list[str] = field(default_factory=list)
    """Text that must not appear in a student release."""


def use_data(*sources: Mapping[str, Any]) -> None:
    _sources[:] = sources


def prepared(name: str) -> Any:
    """A value from `Prepared.public` or, in a hidden check, from `Prepared.hidden`."""
    for source in _sources:
        if name in source:
            return source[name]
    raise LookupError(f"prepare() gives nothing called {name!r} that this check may see")
