"""Answers a stand-in's calls with the reference, which runs in a confined worker of its own.

The arguments come from student code and may ask for a trillion steps, so the trusted process
only passes them on. The student's worker sees only the answers.
"""

import itertools
from collections.abc import Collection
from contextlib import suppress
from functools import cache

from ..kit.kit import Kit
from ..run.loading import Loader
from ..sandbox.connection import Allowance, Answerer, Connection
from ..sandbox.worker import codec
from ..sandbox.worker.handle import REFERENCE
from ..sandbox.worker.protocol import REFUSAL, Ask, Reply, Serve

_MOST_HANGS = 3


class StandIns:
    """For one submission."""

    def __init__(self, kit: Kit, reference: Loader, values: dict[str, Reply]) -> None:
        """`values` keeps right variables for later submissions, which may then need no worker."""
        self._reference, self.program, self._values = reference, reference.program, values
        self._allowance = Allowance(*[kit.config.limits.call_seconds] * 2)
        self._worker: Connection | None = None
        self._askers, self._hangs = itertools.count(1), 0
        self._was_called = False
        """The reference has had a student's arguments, so what it says serves no one else."""
        self._dtypes = cache(kit.array_parameters)
        self.asked: set[str] = set()
        """The stand-ins that have been called."""

    def answerer(self, names: Collection[str]) -> Answerer:
        asker, hangs = next(self._askers), self._hangs

        def answer(ask: Ask) -> Reply:
            if hangs != self._hangs:  # What it had been lent is gone.
                return REFUSAL
            if isinstance(ask.target, int):
                return self._serve(Serve(ask, asker)) if self._worker else REFUSAL
            if ask.target not in names:
                return REFUSAL
            self.asked.add(ask.target)
            if ask.operation == "value":
                return self._value(ask.target)
            return self._serve(Serve(ask, asker, {} if ask.is_shared else self._dtypes(ask.target)))

        return answer

    def call(self, name: str, ask: Ask) -> Reply:
        return self._serve(Serve(Ask(REFERENCE, name, "", ask.arguments, ask.is_shared), 0))

    def _value(self, name: str) -> Reply:
        if name in self._values:
            return self._values[name]
        is_untouched = not self._was_called
        reply = self._serve(Serve(Ask(REFERENCE, name, "value", {}), 0))
        if is_untouched and not reply.raised and _lends_nothing(reply.value):
            self._values[name] = reply
        return reply

    def _serve(self, request: Serve) -> Reply:
        self._was_called |= request.ask.operation != "value" or isinstance(request.ask.target, int)
        if self._hangs == _MOST_HANGS:
            return REFUSAL
        if not (self._worker and self._worker.is_alive):
            if (session := self._reference.shared()).failure:
                raise RuntimeError(f"the reference could not be loaded, as it {session.failure}")
            self._worker = session.worker
        self._worker.allow(self._allowance)
        [reply] = self._worker.call(request)
        self._hangs += not self._worker.is_alive
        return REFUSAL if reply.raised and reply.raised.kind != "exception" else reply


def _lends_nothing(value: bytes) -> bool:
    """A loan ends with its worker."""
    loans: list[object] = []
    with suppress(codec.Unsendable):
        codec.Decoder(lambda handle, _: loans.append(handle)).decode(value)
        return not loans
    return False
