"""Answers a stand-in's calls with the reference, which runs in a confined worker of its own.

The arguments come from student code and may ask for a trillion steps, so the trusted process
only passes them on. The student's worker sees only the answers.
"""

from collections.abc import Collection

from ..kit.kit import Kit
from ..run.loading import Answerer, Loader
from ..sandbox.connection import Allowance, Connection
from ..sandbox.worker.protocol import Ask, Reply, Serve
from ..sandbox.worker.stand_in import REFUSAL, Repeats

_MOST_HANGS = 3


class StandIns:
    """For one submission."""

    def __init__(self, kit: Kit, reference: Loader) -> None:
        self._kit, self._reference = kit, reference
        self._worker: Connection | None = None
        self._repeats, self._hangs = Repeats(), 0
        self.asked: set[str] = set()
        """The stand-ins that have been called."""

    def answerer(self, names: Collection[str]) -> Answerer:
        """For one worker, which may ask for these names and no others."""
        repeats = Repeats()

        def answer(ask: Ask) -> Reply:
            if ask.function not in names or self._hangs == _MOST_HANGS:
                return REFUSAL
            if not ask.arguments.keys() <= {*range(len(self._kit.parameters[ask.function]))}:
                return REFUSAL
            self.asked.add(ask.function)
            repeats.put_back(ask)
            return self._serve(ask)

        return answer

    def _serve(self, ask: Ask) -> Reply:
        kit, name = self._kit, ask.function
        if not (self._worker and self._worker.is_alive):
            session = self._reference.shared()
            if absence := session.absence(name):
                raise RuntimeError(f"the reference could not be loaded: {absence.message}")
            self._worker, self._repeats = session.worker, Repeats()
        self._repeats.leave_out(ask)
        self._worker.allow(Allowance(*[kit.config.limits.call_seconds] * 2))
        [reply] = self._worker.call(Serve(ask, kit.parameters[name], kit.array_parameters(name)))
        self._hangs += not self._worker.is_alive
        return REFUSAL if reply.raised else reply
