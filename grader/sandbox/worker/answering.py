"""The reference's worker: it answers stand-ins, and never says why it could not."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from .decoder import Decoder
from .encoder import Encoder
from .handle import OPAQUE, REFERENCE, Handle
from .lending import Call, Lender
from .libraries import is_library
from .names import Names
from .operations import class_names
from .protocol import REFUSAL, Ask, Raised, Reply, Serve

_MOST_ASKERS = 8


class Repeats:
    """Both ends keep the last arguments, so that a training loop sends its matrix only once."""

    def __init__(self) -> None:
        self._last: dict[tuple[str | int, str], bytes] = {}

    def leave_out(self, ask: Ask) -> None:
        for key, argument in ask.arguments.items() if isinstance(ask.target, str) else ():
            if self._last.get((ask.target, key)) == argument:
                ask.arguments[key] = b""
            else:
                self._last[ask.target, key] = argument

    def put_back(self, ask: Ask) -> None:
        for key, argument in ask.arguments.items() if isinstance(ask.target, str) else ():
            place = ask.target, key
            ask.arguments[key] = self._last[place] = argument or self._last[place]


class Answering:
    def __init__(
        self,
        names: Names,
        variables: dict[str, Any],
        classes: list[str],
        is_supplied: Callable[[str], bool],
    ) -> None:
        """`variables` holds each one's value as it was when its own question was done."""
        self._names, self._variables = names, variables
        self._lender = Lender(
            REFERENCE, lambda name: not (is_library(name) or is_supplied(name)), is_supplied
        )
        self._decode = Decoder(self._revive).decode
        self._encoder = Encoder(self._lender.lend, "result", classes, lends=True)
        self._repeats: dict[int, Repeats] = {}

    def answer(self, request: Serve) -> Reply:
        ask = request.ask
        try:
            self._repeats_of(request.asker).put_back(ask)
            call = Call(ask, self._decode)
            for position, dtype in request.dtypes.items():
                if position < len(call.arguments):
                    call.arguments[position] = _as(dtype, call.arguments[position])
            try:
                value = self._perform(ask, call.arguments, call.keywords)
            except Exception as error:  # Its message might quote the reference.
                classes = [n for n in class_names(type(error)) if is_library(n.partition(":")[0])]
                return Reply(raised=Raised("exception", classes[0].partition(":")[2], classes))
            return call.reply(value, self._encoder, self._lender.lend)
        except Exception:
            return REFUSAL

    def _perform(self, ask: Ask, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if isinstance(ask.target, int):
            return self._lender.perform(ask.target, ask.operation, arguments, keywords)
        if ask.operation == "value":
            return copy.deepcopy(self._variables[ask.target])
        subject = self._names.unpatched(ask.target)
        if not ask.operation:
            return subject(*arguments, **keywords)
        lent: Any = self._lender.lend(subject)
        return self._lender.perform(lent.number, ask.operation, arguments, keywords)

    def _repeats_of(self, asker: int) -> Repeats:
        """The workers that asked longest ago have ended, and are forgotten."""
        self._repeats[asker] = repeats = self._repeats.pop(asker, None) or Repeats()
        if len(self._repeats) > _MOST_ASKERS:
            del self._repeats[next(iter(self._repeats))]
        return repeats

    def _revive(self, handle: Handle, _: list[Any]) -> Any:
        if handle.owner == REFERENCE:
            return self._lender.value_of(handle.number)
        if handle.type_name != OPAQUE:
            raise ValueError("the reference never calls student code")
        return handle


def _as(dtype: str, value: Any) -> Any:
    """The student's own function may take a list, or whole floats, where checks pass an array."""
    if (given := np.asarray(value)).dtype == dtype:
        return given
    converted = given.astype(dtype)
    return converted if np.array_equal(converted, given, equal_nan=True) else given
