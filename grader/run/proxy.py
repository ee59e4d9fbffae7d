"""The `student` that a check receives. Calls go out as bytes, and plain data comes back."""

import builtins
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from ..authoring.showing import show, show_result
from ..errors import StaffError
from ..text import one_line
from ..worker import codec
from ..worker.codec import Handle
from ..worker.protocol import Raised, Reply


@dataclass
class Exchange:
    call: bytes
    reply: Reply


class CallFailed(BaseException):
    """A call gave no value. Where the student's code raised, so is a built-in class."""

    exchange: Exchange


@cache
def _failure_class(builtin: str) -> type[CallFailed]:
    base = getattr(builtins, builtin, None)
    is_ordinary = isinstance(base, type) and issubclass(base, Exception)
    # A StopIteration would end a generator in the check, and a group needs members.
    if not is_ordinary or "Group" in builtin or builtin.startswith("Stop"):
        return CallFailed
    return type(builtin, (CallFailed, ValueError if "Unicode" in builtin else base), {})  # type: ignore[arg-type]


class Student:
    def __init__(
        self,
        question: str,
        send: Callable[[bytes], Reply],
        sent_ahead: Callable[[], Exchange | None] = lambda: None,
    ) -> None:
        """`sent_ahead` gives the check's next call with its reply, where that was planned."""
        self._question, self._send, self._sent_ahead = question, send, sent_ahead
        self._exchanges: list[Exchange] = []
        setattr(self, question, partial(self._call, question, ""))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a check of {self._question} may not use the student's {name}")

    def _call(
        self, target: str | Handle, attribute: str, /, *arguments: Any, **keywords: Any
    ) -> Any:
        __tracebackhide__ = True
        if (exchange := self._sent_ahead()) is None:
            call = encode_call(target, attribute, arguments, keywords)
            exchange = Exchange(call, self._send(call))
        self._exchanges.append(exchange)
        reply = exchange.reply
        if reply.raised is None:
            try:
                value = codec.decode(reply.value)
            except codec.Unsendable as error:
                reply.raised = Raised("unsendable", str(error))
            else:
                return StudentObject(self, value) if type(value) is Handle else value
        is_exception = reply.raised.kind == "exception"
        failure = _failure_class(reply.raised.builtin if is_exception else "")(reply.raised.message)
        failure.exchange = exchange
        raise failure


class StudentObject:
    """An object that stays in the worker. It equals nothing and converts to nothing."""

    def __init__(self, student: Student, handle: Handle) -> None:
        self._student, self._handle = student, handle

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._student._call(self._handle, name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._student._call(self._handle, "", *arguments, **keywords)

    def __repr__(self) -> str:
        return show(self._handle)


def encode_call(target: str | Handle, attribute: str, arguments: Any, keywords: Any) -> bytes:
    return _encode([target, attribute, list(arguments), keywords])


def _handle_of(value: object) -> Handle:
    if isinstance(value, StudentObject):
        return value._handle
    raise StaffError(
        f"a check can pass only plain data to the student, not a {type(value).__name__}"
    )


_encode = codec.Encoder(_handle_of).encode


def take_exchanges(student: Student) -> list[Exchange]:
    """The calls made since the last time."""
    exchanges, student._exchanges = student._exchanges, []
    return exchanges


def narrate(exchanges: list[Exchange]) -> list[str]:
    """The calls as lines of Python, each followed by what came of it."""
    lines: list[str] = []
    names: dict[Handle, str] = {}
    for exchange in exchanges:
        target, attribute, arguments, keywords = codec.decode(exchange.call)
        given = [names[a] if isinstance(a, Handle) and a in names else show(a) for a in arguments]
        given += [f"{keyword}={show(value)}" for keyword, value in keywords.items()]
        subject = target if isinstance(target, str) else names.get(target, "it")
        source = f"{subject}.{attribute}" if attribute else f"{subject}({', '.join(given)})"
        if exchange.reply.raised:
            lines += [source, f"  {_what_happened(exchange.reply.raised)}"]
        elif not isinstance(value := codec.decode(exchange.reply.value), Handle):
            lines += [source, f"  returned {show_result(value)}"]
        elif attribute:
            names[value] = source
        elif value.type_name == target or any(_uses(later, value) for later in exchanges):
            names[value] = f"instance{len(lines) or ''}"
            lines.append(f"{names[value]} = {source}")
        else:
            lines += [source, f"  returned {show_result(value)}"]
    return lines


def _uses(exchange: Exchange, handle: Handle) -> bool:
    return bool(codec.decode(exchange.call)[0] == handle)


def _what_happened(raised: Raised) -> str:
    message = one_line(raised.message, 600)
    where = f" ({one_line(str(raised.location))})" if raised.location else ""
    return {
        "exception": f"raised {message}{where}",
        "barred": f"used {message}{where}. That library is barred: work the answer out yourself.",
        "unserved": f"could not be tried with a right function in place of yours: {message}",
        "unsendable": f"returned something that cannot be checked: {message}",
    }.get(raised.kind, message)
