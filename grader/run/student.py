"""The `student` that a check receives. Calls go out as bytes, and values come back."""

import contextlib
import sys
import warnings
from collections.abc import Callable
from functools import lru_cache
from types import GeneratorType
from typing import Any

from msgspec import Struct

from ..authoring.showing import show
from ..errors import StaffError
from ..kit.kit import Plan
from ..sandbox.worker import codec
from ..sandbox.worker.codec import Handle
from ..sandbox.worker.imports import is_library
from ..sandbox.worker.operations import ARITHMETIC, COMPARISONS, names_of
from ..sandbox.worker.protocol import Raised, Reply
from ..sandbox.worker.settings import Settings, warning_class
from ..sandbox.worker.sharing import MOST_CALLS, SharedValues

Sender = Callable[[bytes, bool], Reply]
"""Makes a call, and is told whether that is the first of its example."""


class Exchange(Struct, frozen=True, gc=False):
    call: bytes
    reply: Reply


class NoReply(BaseException):
    """A call ended in a way that no check can expect, such as a timeout."""


class Student:
    """Holds one question's name, so that no verdict can rest on another of the student's."""

    def __init__(self, question: str, value: object) -> None:
        vars(self).update({"_question": question, question: value})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a check of {self._question} may not use the student's {name}")


class Conversation:
    """The calls that a check makes, example by example."""

    def __init__(self, question: str, plan: Plan, send: Sender, *, shares: bool = False) -> None:
        """With `shares`, or where the plan asks for it, values keep their identity."""
        self.student = Student(question, _Question(self, question, "", is_for_data=False))
        self.plan, self._send, self._decoder = plan, send, codec.Decoder(self._revive)
        self._shares = shares or plan.shares_values
        self.shared: SharedValues | None = None
        self._settings: Settings | None = None
        self._decoding: tuple[str, bool] | None = None
        self.exchanges: list[Exchange] = []
        self.exceptions: dict[int, tuple[BaseException, Raised]] = {}
        """Those that the student's code raised in this example, by id."""
        self.kinds_of_call: set[str] = set()
        self.kinds_with_objects: set[str] = set()

    def begin_example(self) -> None:
        self.exchanges, self.exceptions = [], {}
        self._settings = Settings() if self.plan.changes_settings else None
        if self._shares:
            self.shared = SharedValues(_encoder, self._decoder, is_trusted=True)

    def request(
        self, subject: "StudentObject", operation: str, arguments: Any, keywords: Any
    ) -> Any:
        __tracebackhide__ = True
        if subject._is_for_data and (arguments or keywords):
            # Otherwise an object could answer `result - expected` with 0, whatever was expected.
            raise TypeError(f"{subject!r} is not the kind of result that is asked for")
        changes = self._settings.changes() if self._settings else {}
        if self.shared and len(self.exchanges) >= MOST_CALLS:
            self.shared = None
        if shared := self.shared:
            changes["edited"] = shared.edited()
            shared.watch(*arguments, *keywords.values())
            shared.note_arguments(*arguments, *keywords.values())
        call = encode_call(subject._target, operation, arguments, keywords, changes, shared)
        reply = self._send(call, not self.exchanges)
        self.exchanges.append(Exchange(call, reply))
        for category, text in reply.warnings or ():
            warnings.warn(text, warning_class(category), stacklevel=1)
        if reply.raised is None:
            try:
                return self._value_of(reply, operation or f"{subject._kind[-40:]}()", subject)
            except codec.Unsendable as error:
                reply.raised = Raised("unsendable", str(error))
        failure = _exception(reply.raised) if reply.raised.kind == "exception" else NoReply()
        self.exceptions[id(failure)] = failure, reply.raised
        raise failure

    def _value_of(self, reply: Reply, kind: str, subject: "StudentObject") -> Any:
        self.kinds_of_call.add(kind)
        self._decoding = kind, subject._is_for_data or kind in self.plan.gives_data
        try:
            if not (shared := self.shared):
                return self._decoder.decode(reply.value)
            if reply.edits:
                shared.decode(reply.edits)
            value = shared.identical(shared.decode(reply.value), reply.same_as, self._decoding[1])
            shared.edited()  # Those changes were the student's own.
            shared.watch(value)
            return value
        finally:
            self._decoding = None

    def _revive(self, handle: Handle) -> "StudentObject":
        assert self._decoding
        kind, is_for_data = self._decoding
        self.kinds_with_objects.add(kind)
        proxy = _class_for(handle.type_name[:60], handle.operations)
        return proxy(self, handle, kind, is_for_data=is_for_data)


class StudentObject:
    """An object that stays in the worker. It never decides a comparison with a check's value."""

    _conversation: Conversation
    _target: str | Handle
    _kind: str
    """The kind of call that gave it, such as ".fit()"."""
    _is_for_data: bool
    """The reference gives plain data here, so this may be read, but is told nothing."""

    def __init__(
        self, conversation: Conversation, target: str | Handle, kind: str, *, is_for_data: bool
    ) -> None:
        vars(self).update(
            _conversation=conversation, _target=target, _kind=kind, _is_for_data=is_for_data
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._conversation.request(self, f".{name}", (), {})

    def __repr__(self) -> str:
        return self._target if isinstance(self._target, str) else show(self._target)


class _Question(StudentObject):
    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        return self._conversation.request(self, "", arguments, keywords)


def _forwarding(name: str) -> Callable[..., Any]:
    def forward(self: StudentObject, /, *arguments: Any, **keywords: Any) -> Any:
        conversation, is_for_data = self._conversation, self._is_for_data
        if name == "hash" and (is_for_data or conversation._decoding):
            return hash(self._target)
        if name in COMPARISONS:
            [other] = arguments
            if is_for_data or not isinstance(other, StudentObject) or other._is_for_data:
                return NotImplemented
        if is_for_data and name.removeprefix("r") in ARITHMETIC:
            return NotImplemented
        if is_for_data and name == "contains":
            return any(item == arguments[0] for item in self)  # type: ignore[attr-defined]
        if conversation._decoding:
            raise TypeError("a value cannot be built out of an object that stays in the worker")
        return conversation.request(self, "" if name == "call" else name, arguments, keywords)

    return forward


@lru_cache(256)
def _class_for(type_name: str, operations: int) -> type[StudentObject]:
    """It has the special methods that the student's class has, and no others."""
    members: dict[str, Any] = {f"__{name}__": _forwarding(name) for name in names_of(operations)}
    if type_name == "generator":
        members["__class__"] = property(lambda _: GeneratorType)
    return type(type_name, (StudentObject,), members)


def encode_call(
    target: str | Handle,
    operation: str,
    arguments: Any,
    keywords: Any,
    changes: Any = None,
    shared: SharedValues | None = None,
) -> bytes:
    """A handle goes in a list, so that the object behind it is never taken for a name."""
    if type(target) is str and not (operation or keywords or changes):  # The same bytes, sooner.
        return _opening(target) + _encoder.encode(list(arguments)) + b"\x80"
    call = [target if type(target) is str else [target], operation, list(arguments), keywords]
    return (shared or _encoder).encode([*call, changes] if changes else call)


@lru_cache(256)
def _opening(question: str) -> bytes:
    return codec.encode([question, "", None, None])[:-2]


def _handle_of(value: object) -> Handle:
    if isinstance(value, StudentObject) and isinstance(value._target, Handle):
        return value._target
    raise StaffError(
        f"a check can pass only plain data to the student, not a {type(value).__name__}"
    )


_encoder = codec.Encoder(_handle_of)


def _exception(raised: Raised) -> BaseException:
    """The student's, as nearly as Python's and NumPy's own classes allow."""
    known = [kind for name in raised.classes[:50] if (kind := _known_class(name))] or [Exception]
    bases = tuple(k for k in dict.fromkeys(known) if not any(k in b.__mro__[1:] for b in known))
    arguments: Any = (raised.text,)
    with contextlib.suppress(codec.Unsendable, TypeError):
        arguments = tuple(codec.decode(raised.arguments))
    if raised.classes and _known_class(raised.classes[0]):
        with contextlib.suppress(Exception):
            is_built_in = (kind := known[0]).__module__ == "builtins"
            error = kind(*arguments) if is_built_in else kind.__new__(kind, *arguments)
            if type(error) is kind and str(error) == raised.text:
                return error
    name, members = raised.message.partition(":")[0][:60], {"__str__": lambda _: raised.text}
    try:
        kind = type(name, bases, members)
        return kind.__new__(kind, *arguments)
    except Exception:
        return Exception(raised.text)


def _known_class(name: str) -> type[BaseException] | None:
    module, _, attribute = name.partition(":")
    if not (is_library(module) and module in sys.modules):
        return None
    found = vars(sys.modules[module]).get(attribute)
    return found if isinstance(found, type) and issubclass(found, BaseException) else None
