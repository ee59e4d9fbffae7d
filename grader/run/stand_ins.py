"""Answers a stand-in's calls with the reference, which runs in a confined worker of its own.

The arguments come from student code and may ask for a trillion steps, so the trusted process
does not compute on them. The student's worker sees only the answers.
"""

from typing import Any

import numpy as np

from ..authoring.assertions import numbers_in
from ..kit.kit import Kit
from ..worker import codec
from ..worker.protocol import Ask, Raised, Reply
from .remote import Allowance
from .session import WorkerSession, Workshop

_REFUSAL = Reply(raised=Raised("unserved", ""))


class StandIns:
    def __init__(self, kit: Kit, reference: Workshop, names: list[str]) -> None:
        self._kit, self._names = kit, names
        self._session = WorkerSession(reference, names)
        self._allowance = Allowance(*[kit.config.limits.call_seconds] * 2)
        self._has_hung = False

    def answer(self, ask: Ask) -> Reply:
        if ask.function not in self._names or self._has_hung:
            return _REFUSAL
        try:
            call = self._call(ask.function, codec.decode(ask.arguments))
        except (codec.Unsendable, TypeError, AttributeError, IndexError):
            return _REFUSAL
        [reply] = self._session.call([call], self._allowance)
        if reply.raised:  # Its message might quote the reference.
            self._has_hung = reply.raised.kind in ("timeout", "stall")
            return _REFUSAL
        return Reply(reply.value)

    def _call(self, function: str, given: dict[int, Any]) -> bytes:
        parameters, usual = self._kit.parameters[function], self._kit.array_parameters(function)
        keywords = {
            parameters[position]: _like(usual.get(position), value)
            for position, value in given.items()
        }
        return codec.encode([function, "", [], keywords])

    def close(self) -> None:
        self._session.close()


def _like(dtype: str | None, value: Any) -> Any:
    """The student's own function may take a list, or whole floats, where checks pass an array."""
    if dtype is None or (type(value) is np.ndarray and value.dtype == dtype):
        return value
    numbers = numbers_in(value)
    if numbers is None:
        return value
    with np.errstate(all="ignore"):
        converted = numbers.astype(dtype)
    return converted if np.array_equal(converted, numbers, equal_nan=True) else numbers
