"""A function that replaces a wrong one, by asking the trusted side for each answer."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from . import codec
from .protocol import Ask, Raised, Reply, Serve

Asker = Callable[[Ask], Reply]
REFUSAL = Reply(raised=Raised("unserved", ""))


class Unserved(BaseException):
    """The right function has no counterpart of this call."""


class StandIn:
    """It accepts what the original accepts. Defaults are the reference's: its own may be wrong."""

    def __init__(self, name: str, parameters: list[str], original: object, ask: Asker) -> None:
        self.__name__, self._original, self._ask = name, original, ask
        self._declared, self._count = _parameters_of(original), len(parameters)
        self._names = [p.name for p in self._declared] + parameters[len(self._declared) :]

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return getattr(self._original, attribute)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        name, given = self.__name__, self._by_position(arguments, keywords)
        try:
            encoded = {position: codec.encode(value) for position, value in given.items()}
        except codec.Unsendable as error:
            raise Unserved(f"{name} was given something unusual: {error}") from None
        if sum(map(len, encoded.values())) > codec.LARGEST_VALUE:
            raise Unserved(f"{name} was given more than {codec.LARGEST_VALUE >> 20} MB")
        if (reply := self._ask(Ask(name, encoded))).raised:
            raise Unserved(f"the right {name} cannot take the arguments that it was given")
        return codec.decode(reply.value)

    def _by_position(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[int, Any]:
        """The arguments that the reference has a parameter for. Any other must be its default."""
        name, given, order = self.__name__, dict(enumerate(arguments)), list(self._names)
        for keyword, value in keywords.items():
            if keyword not in order and not self._declared:  # A decorator hides the names.
                order[len(given) : len(given) + 1] = [keyword]
            if keyword not in order:
                raise Unserved(f"{name} was given {keyword}=, which the handout's does not take")
            given[order.index(keyword)] = value
        for position in [position for position in given if position >= self._count]:
            extra = order[position] if position < len(order) else "a further argument"
            defaults = {p.name: p.default for p in self._declared}
            value, default = given.pop(position), defaults.get(extra, inspect.Parameter.empty)
            if extra == "axis" and default == -1 and value == np.ndim(given.get(0, 0)) - 1:
                continue  # The last axis, counted from the front.
            if type(value) is not type(default) or repr(value) != repr(default):
                raise Unserved(f"{name} was given {extra}, which the handout's does not take")
        return given


def _parameters_of(function: Any) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


class Repeats:
    """Both ends keep the last arguments, so that a training loop sends its matrix only once."""

    def __init__(self) -> None:
        self._last: dict[tuple[str, int], bytes] = {}

    def leave_out(self, ask: Ask) -> None:
        for position, argument in ask.arguments.items():
            if self._last.get((ask.function, position)) == argument:
                ask.arguments[position] = b""
            else:
                self._last[ask.function, position] = argument

    def put_back(self, ask: Ask) -> None:
        for position, argument in ask.arguments.items():
            place = ask.function, position
            ask.arguments[position] = self._last[place] = argument or self._last.get(place, b"")


def answer(function: Callable[..., Any], request: Serve, repeats: Repeats) -> Reply:
    """The other end. It says nothing of a failure, whose message might quote the reference."""
    try:
        repeats.put_back(request.ask)
        keywords = {
            request.parameters[position]: _as(request.dtypes.get(position), codec.decode(argument))
            for position, argument in request.ask.arguments.items()
        }
        return Reply(codec.encode(function(**keywords)))
    except Exception:
        return REFUSAL


def _as(dtype: str | None, value: Any) -> Any:
    """The student's own function may take a list, or whole floats, where checks pass an array."""
    if dtype is None or (type(value) is np.ndarray and value.dtype == dtype):
        return value
    given = np.asarray(value)
    converted = given.astype(dtype)
    return converted if np.array_equal(converted, given, equal_nan=True) else given
