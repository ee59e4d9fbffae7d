"""The calls that a check makes, example by example. They go out as bytes, and values come back."""

import sys
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from msgspec import Struct

from ..authoring.showing import show
from ..errors import StaffError
from ..kit.kit import Check, Plan
from ..sandbox.worker import codec
from ..sandbox.worker.decoder import Decoder
from ..sandbox.worker.encoder import Encoder
from ..sandbox.worker.exceptions import rebuilt
from ..sandbox.worker.handle import CHECK, OPAQUE, PULL, STUDENT, Copy, Handle
from ..sandbox.worker.memo import Memo
from ..sandbox.worker.names import ABSENT
from ..sandbox.worker.protocol import Raised, Reply
from ..sandbox.worker.settings import Settings, warning_class
from ..sandbox.worker.sharing import SharedValues
from ..sandbox.worker.wire import Unsendable
from .callbacks import Callbacks
from .student import Named, Standing, Student, StudentObject, proxy_for

Sender = Callable[[bytes, bool, Callbacks | None], Reply]
"""Makes a call, and is told whether that is the first of its example."""
# Each call looks over all that has crossed before it. A check that needs that gets more calls.
_CALLS_SHARED, _CALLS_SHARED_IF_NEEDED = 50, 1000


class Exchange(Struct, frozen=True, gc=False):
    call: bytes
    reply: Reply


class NoReply(BaseException):
    """A call ended in a way that no check can expect, such as a timeout."""


class Conversation:
    def __init__(self, check: Check, plan: Plan, send: Sender, *, shares: bool = False) -> None:
        """With `shares`, or where the plan asks for it, values keep their identity."""
        self.plan, self._send = plan, send
        self._is_in_place = check.is_in_place
        self._calls_shared = (
            _CALLS_SHARED_IF_NEEDED if plan.shares_values else _CALLS_SHARED * shares
        )
        self._encoder = Encoder(self._handle_of, "argument", lends=True)
        self._decoder = Decoder(self._revive)
        self._named: dict[str, Any] = {
            name: Named(self, name, name, "object")
            for name, kind in plan.names.items()
            if kind in ("function", "class")
        }
        self._exception_classes = {
            name: type(name, (Exception,), {})
            for name in plan.names
            if plan.names[name] == "exception"
        }
        self._named |= self._exception_classes
        self._decoding: tuple[str, Standing] | None = None
        self.is_under_way = False
        self.kinds_of_call: set[str] = set()
        self.kinds_with_objects: set[str] = set()
        self.names_used: set[str] = set()
        self.has_lent = self.has_copied = False

    def begin_example(self) -> None:
        self.exchanges: list[Exchange] = []
        self.exceptions: dict[int, tuple[BaseException, Raised]] = {}
        """Those that the student's code raised in this example, by id."""
        self._settings = Settings() if self.plan.changes_settings else None
        self._callbacks: Callbacks | None = None
        self.student, self._deleted = Student(self), set[str]()
        self._streams, self._is_first, self.is_under_way = (sys.stdout, sys.stderr), True, True
        self.shared: SharedValues | None = None
        if self._calls_shared:
            protect = None if self._is_in_place else lambda v: codec.fingerprint(v, "value")
            self._memo = Memo(is_trusted=True, protect=protect)
            self.shared = SharedValues(self._encoder, self._decoder, self._memo)

    def end_example(self) -> None:
        if self._calls_shared:
            self._memo.undo()

    @property
    def is_decoding(self) -> bool:
        return self._decoding is not None

    def look_up(self, name: str) -> Any:
        __tracebackhide__ = True
        self.names_used.add(name)
        if name in self._deleted:
            raise AttributeError(name)
        if name in self._named:
            return self._named[name]
        return self.request(Named(self, name, name, "object"), "value", (), {})

    def patch(self, name: str, value: Any = ABSENT) -> None:
        """A patch lies over the student's own value, so deleting it brings that back.

        The worker undoes whatever is left before the next example.
        """
        patches, subject = vars(self.student), Named(self, name, name, "object")
        is_undone = name in patches if value is ABSENT else value is self._named.get(name, ABSENT)
        patches.pop(name, None)
        self._deleted.discard(name)
        if not self.is_under_way:
            return
        if is_undone:
            self.request(subject, "restore", (), {})
        elif value is ABSENT:
            self._deleted.add(name)
            self.request(subject, "patch", (), {})
        else:
            patches[name] = value
            self.request(subject, "patch", [value], {})

    def request(self, subject: StudentObject, operation: str, arguments: Any, keywords: Any) -> Any:
        __tracebackhide__ = True
        kind = operation or f"{subject._kind[-40:]}()"
        if operation == "value":
            kind = subject._kind
        if subject._standing != "object" and (arguments or keywords):
            self._refuse_to_tell(subject, kind)
        call = self._encoded(subject._target, operation, arguments, keywords)
        is_first, self._is_first = self._is_first, False
        reply = self._send(call, is_first, self._callbacks)
        if self.is_under_way:
            self.exchanges.append(Exchange(call, reply))
        if reply.warnings or reply.streams:
            self._pass_on(reply)
        if reply.raised is None:
            try:
                return self._value_of(reply, kind, subject._standing)
            except Unsendable as error:
                reply.raised = Raised("unsendable", str(error))
        raise self._failure(reply.raised)

    def _refuse_to_tell(self, subject: StudentObject, kind: str) -> None:
        """Otherwise an object could answer `result - expected` with 0, whatever was expected."""
        known = self.plan.gives_data | self.plan.gives_objects
        if subject._standing == "data" or (known and kind not in known):
            raise TypeError(f"{show(subject)} is not the kind of result that is asked for")

    def _encoded(
        self, target: str | Handle, operation: str, arguments: Any, keywords: Any
    ) -> bytes:
        changes = self._settings.changes() if self._settings else {}
        if self._streams != (sys.stdout, sys.stderr):
            changes["streams"] = True
        if self.shared and len(self.exchanges) >= self._calls_shared:
            self.shared = None
        if shared := self.shared:
            changes["edited"] = shared.edited()
            shared.watch(*arguments, *keywords.values())
            shared.note_arguments(*arguments, *keywords.values())
        if self._is_in_place:
            changes["in place"] = True
        try:
            return encode_call(
                shared or self._encoder, target, operation, arguments, keywords, changes
            )
        except Unsendable as error:
            if self.exchanges:  # It may be handing on what the student's code returned.
                raise TypeError(f"an argument cannot be sent: {error}") from None
            raise StaffError(f"passes an argument that cannot be sent: {error}") from None

    def _pass_on(self, reply: Reply) -> None:
        for category, text in reply.warnings or ():
            warnings.warn(text, warning_class(category), stacklevel=1)
        for stream, usual, text in zip(
            (sys.stdout, sys.stderr), self._streams, reply.streams or ("", ""), strict=True
        ):
            if stream is not usual:
                stream.write(text)

    def _failure(self, raised: Raised) -> BaseException:
        failure = self._callbacks.exception(raised.origin) if self._callbacks else None
        if failure is None:
            is_exception = raised.kind == "exception"
            failure = rebuilt(raised, self._exception_classes) if is_exception else NoReply()
        elif isinstance(failure, AssertionError) or not isinstance(failure, Exception):
            return failure  # The callback's own verdict.
        self.exceptions.setdefault(id(failure), (failure, raised))
        return failure

    def _value_of(self, reply: Reply, kind: str, standing: Standing) -> Any:
        self.kinds_of_call.add(kind)
        is_data = standing == "data" or kind in self.plan.gives_data
        self._decoding = kind, "data" if is_data else "either"
        try:
            if not (shared := self.shared):
                value = self._decoder.decode(reply.value)
            else:
                if reply.edits:
                    shared.decode(reply.edits)
                value = shared.identical(shared.decode(reply.value), reply.same_as, is_data)
                shared.edited()  # Those changes were the student's own.
                shared.watch(value)
        finally:
            self._decoding = None
        # Inside a container, the reference may have had an object in one place and data in another.
        is_whole = not is_data and issubclass(type(value), StudentObject)
        if is_whole and (standing == "object" or kind in self.plan.gives_objects):
            object.__setattr__(value, "_standing", "object")
        return value

    def _callback_argument(self, data: bytes, memo: Memo | None) -> Any:
        self.kinds_of_call.add(kind := "a callback's argument")
        self._decoding = kind, "data" if kind in self.plan.gives_data else "either"
        try:
            return self._decoder.decode(data, memo)
        finally:
            self._decoding = None

    def _revive(self, handle: Handle, _: list[Any]) -> Any:
        assert self._decoding
        if handle.owner == CHECK and self._callbacks:
            return self._callbacks.value_of(handle.number)
        handle = Handle(handle.number, handle.type_name, handle.operations, STUDENT, handle.bases)
        if handle.type_name == OPAQUE:
            return handle
        kind, standing = self._decoding
        if handle.type_name == PULL:  # It is given gradients, but never what was expected.
            return proxy_for(self, handle, "gradient", "object")
        self.kinds_with_objects.add(kind)
        return proxy_for(self, handle, kind, standing)

    def _handle_of(self, value: Any) -> Handle | Copy:
        if issubclass(type(value), StudentObject):
            target = value._target
            return target if isinstance(target, Handle) else Handle(0, "function", name=target)
        if self._callbacks is None:
            self._callbacks = Callbacks(self._callback_argument, self._handle_of)
        lent, self.has_lent = self._callbacks.lend(value), True
        if isinstance(lent, Copy) and lent.parts:
            self.has_copied = True
            if self.shared:
                self.shared.watch(*lent.parts)
        return lent


def encode_call(
    encoder: Encoder | SharedValues,
    target: str | Handle,
    operation: str,
    arguments: Any,
    keywords: Any,
    changes: Any = None,
) -> bytes:
    """A handle goes in a list, so that the object behind it is never taken for a name."""
    if type(target) is str and not (operation or keywords or changes):  # The same bytes, sooner.
        return _opening(target) + encoder.encode(list(arguments)) + b"\x80"
    call = [target if type(target) is str else [target], operation, list(arguments), keywords]
    return encoder.encode([*call, changes] if changes else call)


@lru_cache(256)
def _opening(name: str) -> bytes:
    return codec.encode([name, "", None, None])[:-2]
