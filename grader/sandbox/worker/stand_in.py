"""A function or class that replaces a wrong one, by asking the reference for each answer."""

import inspect
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

from .borrowing import Borrower, Unserved, cannot_serve
from .operations import supported_by
from .protocol import Replacement


class StandIn:
    """It accepts what the original accepts. Defaults are the reference's: its own may be wrong."""

    def __init__(self, name: str, right: Replacement, original: object, borrower: Borrower) -> None:
        self.__name__, self._original, self._borrower = name, original, borrower
        self._parameters, self._is_class = right.parameters, right.is_class
        self._is_shared = right.is_class or right.is_in_place
        self._declared = _parameters_of(original)
        self._names = [p.name for p in self._declared] + self._parameters[len(self._declared) :]
        self._takes_anything = any(each.startswith("*") for each in self._parameters)

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        if self._is_class:
            return self._borrower.attribute(self.__name__, attribute)
        return getattr(self._original, attribute)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if not self._takes_anything and (keywords or len(arguments) > len(self._parameters)):
            given = self._by_position(arguments, keywords)
            count = next(n for n in range(len(given) + 1) if n not in given)
            arguments = tuple(given.pop(n) for n in range(count))
            keywords = {self._parameters[n]: value for n, value in given.items()}
        # A generator cannot cross, but what it yields can.
        arguments = tuple(list(each) if isinstance(each, Iterator) else each for each in arguments)
        value = self._borrower.request(
            self.__name__, "", arguments, keywords, is_shared=self._is_shared
        )
        if self._is_class and isinstance(self._original, type):
            self._note_what_it_lacks(self._original, value)
        return value

    def _note_what_it_lacks(self, original: type, instance: Any) -> None:
        handle = self._borrower.handle_of(instance)
        needed = supported_by(original) & ~supported_by(object)
        if handle is None or handle.bases or needed & ~handle.operations:
            cannot_serve(f"what stands in for {self.__name__} cannot do all that it does")

    def __instancecheck__(self, value: Any) -> bool:
        is_lent = self._borrower.handle_of(value) is not None
        return is_lent and self._borrower.request(self.__name__, "instancecheck", [value], {})

    def __mro_entries__(self, _: object) -> NoReturn:
        raise Unserved(f"no class can derive from what stands in for {self.__name__}")

    def _by_position(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[int, Any]:
        """The arguments that the reference has a parameter for. Any other must be its default."""
        name, given, order = self.__name__, dict(enumerate(arguments)), list(self._names)
        for keyword, value in keywords.items():
            if keyword not in order and not self._declared:  # A decorator hides the names.
                order[len(given) : len(given) + 1] = [keyword]
            if keyword not in order:
                raise Unserved(f"{name} was given {keyword}=, which the handout's does not take")
            given[order.index(keyword)] = value
        for position in [position for position in given if position >= len(self._parameters)]:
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
