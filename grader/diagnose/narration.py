"""A failure in words: the calls as lines of Python, and what came of them."""

from typing import Any

from ..authoring.showing import show, show_result
from ..run.conversation import Exchange
from ..run.runner import MOST_CALLS_SHOWN, Failure
from ..sandbox.worker import codec
from ..sandbox.worker.handle import Handle
from ..sandbox.worker.operations import ARITHMETIC, COMPARISONS
from ..sandbox.worker.protocol import Raised
from ..sandbox.worker.wire import Unsendable
from ..text import one_line, printable

_LONGEST_STORY = 200
_SPELLINGS = {
    **{name: f"({{0}} {sign} {{1}})" for name, sign in (ARITHMETIC | COMPARISONS).items()},
    **{f"r{name}": f"({{1}} {sign} {{0}})" for name, sign in ARITHMETIC.items()},
    "getitem": "{0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
    "delitem": "del {0}[{1}]",
    "contains": "{1} in {0}",
    "neg": "-{0}",
    "pos": "+{0}",
    "invert": "~{0}",
    "iadd": "{0} += {1}",
    "isub": "{0} -= {1}",
    "imul": "{0} *= {1}",
    "instancecheck": "isinstance({1}, {0})",
    "value": "{0}",
}


def shown_exchanges(failure: Failure) -> list[Exchange]:
    if len(failure.calls) <= MOST_CALLS_SHOWN:
        return failure.last_exchanges
    if failure.raised:
        return failure.last_exchanges[-1:]
    # The last call of a long story is usually the one that is judged. That of a survey is not.
    return failure.last_exchanges[-2:] if len(failure.calls) <= _LONGEST_STORY else []


def describe_failure(failure: Failure) -> str:
    lines, error = narrate(shown_exchanges(failure)), failure.error
    if lines and not failure.raised and len(failure.calls) > MOST_CALLS_SHOWN:
        lines.insert(0, f"The last of {len(failure.calls)} steps:")
    if not failure.raised:
        # Other errors arise where the check's code meets a value of the wrong form. Their text
        # would tell of the check, not of the mistake.
        is_message = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
        complaint = str(error) if is_message else "that is not the form of result that is asked for"
        indent = "  " if lines else ""
        lines += [indent + line for line in (complaint or "that breaks this check").splitlines()]
    return printable("\n".join(lines))


def describe_change(change: Failure, parameters_of: dict[str, list[str]]) -> str:
    exchange = change.last_exchanges[-1]
    position, target = exchange.reply.changed or 0, codec.decode(exchange.call)[0]
    parameters = parameters_of.get(target, []) if isinstance(target, str) else []
    which = (
        f"its argument {parameters[position]}" if 0 <= position < len(parameters) else "an argument"
    )
    return printable(f"{narrate([exchange])[0]}\n  changed {which}")


def narrate(exchanges: list[Exchange]) -> list[str]:
    lines: list[str] = []
    names: dict[Handle, str] = {}
    calls = [codec.decode(exchange.call) for exchange in exchanges]
    for exchange, (target, operation, *given) in zip(exchanges, calls, strict=True):
        subject = target if isinstance(target, str) else names.get(target[0], "it")
        source = _spelt(subject, operation, given[0], given[1], names)
        if operation in ("patch", "restore"):
            lines += [f"{subject} = {show(given[0][0])}" if given[0] else f"del {subject}"] * (
                operation == "patch"
            )
        elif exchange.reply.raised:
            lines += [source, f"  {_what_happened(exchange.reply.raised)}"]
        elif not isinstance(value := _result(exchange), Handle):
            is_read = operation == "value" or operation.startswith(".")
            lines += [source, f"  {'is' if is_read else 'returned'} {show_result(value)}"]
            if exchange.reply.streams and exchange.reply.streams[0]:
                lines.append(f"  and printed {exchange.reply.streams[0][:600]!r}")
        elif operation and (operation != "value" or any(call[0] == [value] for call in calls)):
            names[value] = source
        elif value.type_name == target or any(call[0] == [value] for call in calls):
            names[value] = f"instance{len(lines) or ''}"
            lines.append(f"{names[value]} = {source}")
        else:
            lines += [source, f"  {'is' if operation else 'returned'} {show_result(value)}"]
    return lines


def _result(exchange: Exchange) -> Any:
    try:
        return codec.decode(exchange.reply.value)
    except Unsendable:
        return Handle(-1, "unreadable")


def _spelt(
    subject: str, operation: str, arguments: list[Any], keywords: Any, names: dict[Handle, str]
) -> str:
    named = {handle.number: name for handle, name in names.items()}
    given = [
        named[a.number]
        if isinstance(a, Handle) and not (a.owner or a.name) and a.number in named
        else show(a)
        for a in arguments
    ]
    given += [f"{keyword}={show(value)}" for keyword, value in keywords.items()]
    if operation in _SPELLINGS and len(given) >= _SPELLINGS[operation].count("{") - 1:
        return _SPELLINGS[operation].format(subject, *given)
    if operation.startswith("."):
        return subject + operation
    function, given = (operation, [subject, *given]) if operation else (subject, given)
    return f"{function}({', '.join(given)})"


def _what_happened(raised: Raised) -> str:
    message = one_line(raised.message, 600)
    where = f" ({one_line(str(raised.location))})" if raised.location else ""
    return {
        "exception": f"raised {message}{where}",
        "barred": f"used {message}{where}. That library is barred: work the answer out yourself.",
        "unserved": f"could not be tried with a right answer in place of yours: {message}",
        "unsendable": f"returned something that cannot be checked: {message}",
    }.get(raised.kind, message)
