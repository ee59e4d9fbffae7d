"""Answers a stand-in's calls with the reference, which runs in a confined worker of its own.

The arguments come from student code and may ask for a trillion steps, so the trusted process
only passes them on. The student's worker sees only the answers.
"""

from ..kit.kit import Kit
from ..worker.protocol import Ask, Reply, Serve
from ..worker.stand_in import REFUSAL
from .remote import Allowance, RemoteWorker, Stopped
from .session import Workshop


class StandIns:
    def __init__(self, kit: Kit, reference: Workshop, names: list[str]) -> None:
        self._reference = reference
        self._worker: RemoteWorker | None = None
        self._signatures = {
            name: (kit.parameters[name], kit.array_parameters(name)) for name in names
        }
        self._allowance = Allowance(*[kit.config.limits.call_seconds] * 2)

    def answer(self, ask: Ask) -> Reply:
        if ask.function not in self._signatures:
            return REFUSAL
        if self._worker is None:
            self._worker = self._reference.shared_worker()
            loading = Allowance(*[self._reference.limits.statement_seconds] * 2)
            try:
                self._worker.load(self._reference.program.recipe(self._signatures), loading)
            except Stopped as stop:  # It must not pass for the student's worker stopping.
                raise RuntimeError(f"loading the reference {stop.raised.message}") from None
        if not self._worker.is_alive:  # One call that hangs it is enough.
            return REFUSAL
        try:
            return self._worker.serve(Serve(ask, *self._signatures[ask.function]), self._allowance)
        except Stopped:
            return REFUSAL
