"""The student's side of a loan: objects that ask their owner to do each thing."""

from collections.abc import Callable
from functools import lru_cache
from types import MethodType
from typing import Any

from . import codec, obstacles
from .decoder import Decoder
from .encoder import Encoder
from .exceptions import rebuilt
from .handle import REFERENCE, Copy, Handle, Opaque
from .lending import unpickled
from .memo import Memo, is_changeable
from .operations import proxy_class
from .protocol import Ask, Reply
from .wire import LARGEST_VALUE, Unsendable

Asker = Callable[[Ask], Reply]
ORIGIN = "_number_at_its_owner"
"""Marks an exception that a check's callback raised, so that the check gets that very one back."""


class Unserved(BaseException):
    """The reference has no counterpart of this call."""


def cannot_serve(why: str) -> None:
    """The stand-in may behave otherwise than a right version of the student's own would."""
    obstacles.report(f"{obstacles.STAND_IN}{why}")


class Borrowed:
    _borrower: "Borrower"
    _handle: Handle

    def __init__(self, borrower: "Borrower", handle: Handle) -> None:
        vars(self).update(_borrower=borrower, _handle=handle)

    def _forward(self, operation: str, arguments: Any, keywords: Any) -> Any:
        return self._borrower.request(self._handle.number, operation, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._borrower.attribute(self._handle.number, name)

    def __setattr__(self, name: str, value: Any) -> None:
        """Decorators mark the functions that they are given. Such marks stay here."""
        vars(self)[name] = value


@lru_cache(256)
def _class_for(type_name: str, operations: int) -> Any:
    if type_name != "function":
        return proxy_class(Borrowed, type_name, operations)
    return proxy_class(
        Borrowed,
        type_name,
        operations,
        __get__=lambda self, instance, _=None: (
            self if instance is None else MethodType(self, instance)
        ),
        __getattr__=lambda self, name: "callback" if name == "__name__" else getattr(object, name),
    )


class Borrower:
    """Holds all that one owner has lent."""

    def __init__(
        self,
        owner: int,
        ask: Asker,
        keep: Callable[[Any], Handle],
        revive: Callable[[Handle, list[Any]], Any],
    ) -> None:
        """`keep` and `revive` are for objects that are not this owner's."""
        self._owner, self._ask, self._keep, self._decoder = owner, ask, keep, Decoder(revive)
        self._objects: dict[tuple[int, bytes], Any] = {}
        self._attributes: dict[tuple[str | int, str], tuple[Any, bytes | None]] = {}
        self._encoder = Encoder(self._handle_of, "argument")
        self.known_attributes: frozenset[str] = frozenset()
        """Those that checks read, and so that every right class has, with the same meaning."""

    def forget(self) -> None:
        self._objects.clear()
        self._attributes.clear()

    def borrowed(self, handle: Handle, parts: list[Any], *, is_shared: bool = False) -> Any:
        """A copy serves again only where its parts are kept up to date."""
        key = handle.number, handle.pickled
        if key not in self._objects or (parts and not is_shared):
            self._objects[key] = (
                unpickled(handle, parts)
                if handle.pickled
                else _class_for(handle.type_name, handle.operations)(self, handle)
            )
        return self._objects[key]

    def handle_of(self, value: Any) -> Handle | None:
        is_ours = issubclass(type(value), Borrowed) and value._borrower is self
        return value._handle if is_ours else None

    def _handle_of(self, value: Any) -> Handle | Copy:
        if handle := self.handle_of(value):
            return handle
        if self._owner == REFERENCE and type(value) is not Opaque:
            raise Unsendable(f"a {type(value).__name__} is not plain data")
        return self._keep(value)

    def attribute(self, target: str | int, name: str) -> Any:
        """Data is copied once, and any change to it goes back before the next request."""
        if (target, name) not in self._attributes:
            value = self._exchange(target, f".{name}", {})
            is_method = self.handle_of(value) and callable(value)
            if self._owner == REFERENCE and not is_method and name not in self.known_attributes:
                cannot_serve(f"the attribute {name} may mean something else in the right class")
            state = codec.fingerprint(value) if is_changeable(type(value)) else None
            self._attributes[target, name] = value, state
        return self._attributes[target, name][0]

    def request(
        self,
        target: str | int,
        operation: str,
        arguments: Any,
        keywords: Any,
        *,
        is_shared: bool = True,
    ) -> Any:
        """Where it is shared, the arguments end up as the owner's code has left them."""
        read, self._attributes = self._attributes, {}
        for (owner, name), (value, state) in read.items():
            if state and state != codec.fingerprint(value):
                self._exchange(owner, "setattr", {"0": name, "1": value})
        given = {str(position): value for position, value in enumerate(arguments)}
        return self._exchange(target, operation, given | keywords, Memo() if is_shared else None)

    def _exchange(
        self, target: str | int, operation: str, given: dict[str, Any], memo: Memo | None = None
    ) -> Any:
        name = target if isinstance(target, str) else "object"
        try:
            encoded = {key: self._encoder.encode(value, memo) for key, value in given.items()}
        except Unsendable as error:
            raise Unserved(f"{name} was given something unusual: {error}") from None
        if sum(map(len, encoded.values())) > LARGEST_VALUE:
            raise Unserved(f"{name} was given more than {LARGEST_VALUE >> 20} MB")
        reply = self._ask(Ask(self._owner, target, operation, encoded, memo is not None))
        if not (raised := reply.raised):
            if reply.edits:
                self._decoder.decode(reply.edits, memo)
            return self._decoder.decode(reply.value, memo)
        refusal = f"the right {name} cannot take the arguments that it was given"
        if raised.kind != "exception":
            raise Unserved(raised.message or refusal)
        if self._owner == REFERENCE and raised.builtin != "StopIteration":
            raised.text = (
                f"the right {name} has no {operation[1:]}" if "." in operation else refusal
            )
            cannot_serve(raised.text)
        failure = rebuilt(raised)
        setattr(failure, ORIGIN, raised.origin)
        raise failure
