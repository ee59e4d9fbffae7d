"""What crosses in place of an object that stays where it is."""

from typing import Any

from msgspec import Struct

STUDENT, CHECK, REFERENCE = range(3)
# The type names of two handles that the engine makes for itself, to carry gradients.
OPAQUE, PULL = "Opaque", "_Pull"


class Handle(Struct, frozen=True, array_like=True, omit_defaults=True):
    number: int
    type_name: str
    operations: int = 0
    """A bit for each of `operations.SPECIAL` that it supports."""
    owner: int = STUDENT
    bases: tuple[str, ...] = ()
    """Its class and the bases of that, each as "module:name". Of a loan, their foreign modules."""
    name: str = ""
    """Where it stands for one of the student's top-level names."""
    pickled: bytes = b""
    """A copy of a library's object. Only a student's worker ever opens it."""


class Opaque:
    """Wraps a value that the other side may hand back, but not look at."""

    def __init__(self, value: Any) -> None:
        self.value = value


class Copy(Struct):
    """A library's object, pickled but for its arrays and tensors, which cross as values do."""

    handle: Handle
    parts: list[Any]
