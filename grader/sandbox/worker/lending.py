"""Lends a check's or the reference's objects to student code, which gets as little as will serve.

| the object | student code gets |
| --- | --- |
| of a library's or a supplied class | a copy |
| of a class of the staff's | its public methods and data, and its operators |
| any other callable, or an iterator | the right to call it, or to iterate |

Nothing else is lent, so no chain of attributes leads to a module, a frame or any code.
"""

import io
import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from msgspec.structs import replace

from . import codec, libraries
from .encoder import Encoder, Keeper
from .handle import OPAQUE, Copy, Handle, Opaque
from .memo import Memo, address
from .operations import apply, bits_of, supported_by
from .protocol import Ask, Reply
from .wire import Unsendable

SUPPLIED_PACKAGE = "assignment.supplied."
# The public methods of these do nothing but work on the object that they belong to.
_PLAIN_BASES = "builtins", "collections", "collections.abc", "_collections_abc"


class Refused(AttributeError):
    """What was asked for is not lent, if it is there at all."""


@dataclass(frozen=True)
class _Loan:
    value: Any
    operations: int = 0
    has_attributes: bool = False


class Lender:
    def __init__(
        self, owner: int, is_own: Callable[[str], bool], is_supplied: Callable[[str], bool]
    ) -> None:
        """Each of the two is given a module's name. Students have the supplied ones too."""
        self._owner, self._is_own, self._is_supplied = owner, is_own, is_supplied
        self._loans: list[_Loan] = []
        self._numbers: dict[tuple[int, int, bool], int] = {}

    def lend(self, value: Any) -> Handle | Copy:
        if type(value) is Opaque:
            return self._handle(_Loan(value.value), OPAQUE)
        kind: type = type(value)
        name = kind.__name__
        if copied := self._pickled(value):
            return Copy(self._handle(_Loan(value), name, copied[0]), copied[1])
        if self._is_own(kind.__module__):
            withheld = bits_of("delattr", "instancecheck")
            handle = self._handle(_Loan(value, supported_by(kind) & ~withheld, True), name)
            homes = {each.__module__ for each in kind.__mro__} - {*_PLAIN_BASES, "abc", "typing"}
            return replace(handle, bases=tuple(sorted(h for h in homes if not self._is_own(h))))
        if isinstance(value, type) and self._is_own(value.__module__):
            return self._handle(_Loan(value, bits_of("call", "instancecheck"), True), name)
        if callable(value):
            return self._handle(_Loan(value, bits_of("call")), name)
        if isinstance(value, Iterator):
            return self._handle(_Loan(value, bits_of("iter", "next")), name)
        raise Unsendable(f"a {name} can be neither copied nor lent")

    def _handle(self, loan: _Loan, type_name: str, pickled: bytes = b"") -> Handle:
        key = address(loan.value), loan.operations, bool(pickled)
        if (number := self._numbers.setdefault(key, len(self._loans))) == len(self._loans):
            self._loans.append(loan)
        return Handle(number, type_name, loan.operations, self._owner, pickled=pickled)

    def _pickled(self, value: Any) -> tuple[bytes, list[Any]] | None:
        # A copy of `calls.append` would fill a copy of the list.
        if not isinstance(getattr(value, "__self__", None), ModuleType | type | None):
            return None
        pickler = _Pickler(lambda name: libraries.is_library(name) or self._is_supplied(name))
        try:
            pickler.dump(value)
        except Exception:  # Each class has its own way to refuse.
            return None
        return pickler.file.getvalue(), pickler.parts

    def value_of(self, number: int) -> Any:
        return self._loan(number).value

    def _loan(self, number: int) -> _Loan:
        if not 0 <= number < len(self._loans):
            raise Refused("that object is no longer lent")
        return self._loans[number]

    def perform(self, number: int, operation: str, arguments: list[Any], keywords: Any) -> Any:
        loan = self._loan(number)
        if operation.startswith("."):
            is_permitted = loan.has_attributes and self._is_public(loan.value, operation[1:])
        else:
            is_permitted = bool(loan.operations & bits_of(operation or "call"))
            is_permitted &= operation != "setattr" or arguments[0][:1] != "_"
        if not is_permitted:
            raise Refused(f"it has no {operation.lstrip('.')[:60]}")
        return apply(loan.value, operation, arguments, keywords)

    def _is_public(self, value: Any, name: str) -> bool:
        kind = value if isinstance(value, type) else type(value)
        home = next((each.__module__ for each in kind.__mro__ if name in vars(each)), None)
        if name.startswith("_") or home is None:
            return not name.startswith("_") and name in getattr(value, "__dict__", ())
        return self._is_own(home) or self._is_supplied(home) or home in _PLAIN_BASES


class Call:
    """The owner's side of one request. Changes to shared arguments go back with its reply."""

    def __init__(self, ask: Ask, decode: Callable[[bytes, Memo | None], Any]) -> None:
        self._memo = Memo(is_trusted=True) if ask.is_shared else None
        self.keywords = {
            key: decode(argument, self._memo) for key, argument in ask.arguments.items()
        }
        self._given = list(self.keywords.values())
        self._before = [codec.fingerprint(each) for each in self._given] if ask.is_shared else []
        self.arguments = [self.keywords.pop(key) for key in ask.arguments if key.isdecimal()]

    def reply(self, value: Any, encoder: Encoder, keep: Keeper) -> Reply:
        pairs = zip(self._given, self._before, strict=False)
        edited = [each for each, before in pairs if codec.fingerprint(each) != before]
        edits = Encoder(keep).encode(edited, self._memo) if edited else b""
        return Reply(encoder.encode(value, self._memo), edits=edits)


class _Pickler(pickle.Pickler):
    """Refuses whatever names code that the other side has not got."""

    def __init__(self, is_there: Callable[[str], bool]) -> None:
        self.file, self.parts, self._is_there = io.BytesIO(), list[Any](), is_there
        super().__init__(self.file, 4)

    def persistent_id(self, value: Any) -> int | None:
        kind = type(value)
        is_numbers = kind is np.ndarray and value.dtype.kind in "biufc"
        if is_numbers or hasattr(kind, "_is_proxy") or libraries.adapter_for(kind):
            self.parts.append(value)
            return len(self.parts) - 1
        return None

    def reducer_override(self, value: Any) -> Any:
        code = value if isinstance(value, type | FunctionType) else type(value)
        if not self._is_there(str(code.__module__)):
            raise pickle.PicklingError
        return NotImplemented


def unpickled(handle: Handle, parts: list[Any]) -> Any:
    """Only for a student's worker, which has nothing to fear from the staff's bytes."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, position: int) -> Any:
            return parts[position]

        def find_class(self, module: str, name: str) -> Any:
            return super().find_class(module.removeprefix(SUPPLIED_PACKAGE), name)

    return Unpickler(io.BytesIO(handle.pickled)).load()
