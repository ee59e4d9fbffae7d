"""A function that replaces a wrong one, by asking the trusted side for each answer."""

import inspect
from collections.abc import Callable
from typing import Any

from . import codec
from .protocol import Ask, Reply

Asker = Callable[[Ask], Reply]
_MARK = "__stands_in_for__"


class Unserved(BaseException):
    """The right function has no counterpart of this call."""


def stand_in(name: str, parameters: list[str], original: object, ask: Asker) -> Any:
    """It accepts what `original` accepts. Defaults are the reference's: its own may be wrong."""
    if getattr(original, _MARK, None) == name:
        return original
    declared = _parameters_of(original)
    order = [p.name for p in declared] + parameters[len(declared) :]
    defaults = {p.name: p.default for p in declared}

    def replacement(*arguments: Any, **keywords: Any) -> Any:
        given = dict(enumerate(arguments))
        for keyword, value in keywords.items():
            if keyword not in order:
                raise Unserved(f"{name} was given {keyword}=, which the handout's does not take")
            given[order.index(keyword)] = value
        for position in [position for position in given if position >= len(parameters)]:
            extra = order[position] if position < len(order) else "a further argument"
            value, default = given.pop(position), defaults.get(extra, inspect.Parameter.empty)
            if type(value) is not type(default) or repr(value) != repr(default):
                raise Unserved(f"{name} was given {extra}, which the handout's does not take")
        try:
            reply = ask(Ask(name, codec.encode(given)))
        except codec.Unsendable as error:
            raise Unserved(f"{name} was given something unusual: {error}") from None
        if reply.raised:
            raise Unserved(f"the right {name} cannot take the arguments that it was given")
        return codec.decode(reply.value)

    replacement.__name__ = name
    setattr(replacement, _MARK, name)
    return replacement


def _parameters_of(function: Any) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
