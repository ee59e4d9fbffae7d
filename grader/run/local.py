"""Runs a function in this very process: for trusted code, plain pytest and debuggers."""

from ..load.program import Absence, Program
from ..worker.executor import Executor
from ..worker.protocol import Reply
from ..worker.stand_in import REFUSAL
from .remote import Allowance
from .session import skipped_statements, uncallable


class LocalSession:
    """Nothing limits or confines it."""

    def __init__(self, program: Program, name: str) -> None:
        self._program, self._name = program, name
        self.executor = Executor()
        self._failures: dict[str, str] = {}

    def load(self) -> Absence | None:
        if absence := self._program.absence(self._name):
            return absence
        recipe = self._program.recipe([self._name], careful=False)
        loaded = self.executor.load(recipe, lambda _: REFUSAL, lambda _: None)
        self._failures = loaded.skipped
        return uncallable(self._name, loaded)

    def call(self, calls: list[bytes], allowance: Allowance) -> list[Reply]:
        return [reply for batch in self.executor.perform_all(calls) for reply in batch]

    def skipped(self) -> list[str]:
        return skipped_statements(self._program, self._name, self._failures)

    def close(self) -> None:
        """There is no process to end."""
