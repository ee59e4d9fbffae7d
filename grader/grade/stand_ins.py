"""Answers a stand-in's calls with the reference, which runs in a confined worker of its own.

The arguments come from student code and may ask for a trillion steps, so the trusted process
only passes them on. The student's worker sees only the answers.
"""

import itertools
from collections.abc import Collection
from functools import cache

from ..kit.kit import Kit
from ..run.loading import Loader
from ..sandbox.connection import Allowance, Answerer, Connection
from ..sandbox.worker.handle import REFERENCE
from ..sandbox.worker.protocol import REFUSAL, Ask, Reply, Serve

_MOST_HANGS = 3


class StandIns:
    """For one submission."""

    def __init__(self, kit: Kit, reference: Loader) -> None:
        self._kit, self._reference = kit, reference
        self._allowance = Allowance(*[kit.config.limits.call_seconds] * 2)
        self._worker: Connection | None = None
        self._askers, self._hangs = itertools.count(1), 0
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
            return self._serve(Serve(ask, asker, {} if ask.is_shared else self._dtypes(ask.target)))

        return answer

    def call(self, name: str, ask: Ask) -> Reply:
        return self._serve(Serve(Ask(REFERENCE, name, "", ask.arguments, ask.is_shared), 0))

    def _serve(self, request: Serve) -> Reply:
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
