"""Bounds the work of following names, which code can make grow far faster than its size."""

from ..errors import Rejected

# Counted and not timed, so that every machine refuses the same code.
MOST_STEPS = 100_000_000
KEPT = 10
"""The steps that a name costs where it is stored or followed, and not merely compared."""


class Budget:
    def __init__(self) -> None:
        self.left: float = MOST_STEPS

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise Rejected(
                "Too many of the code's names depend on each other for it to be read. "
                "Move generated or experimental code out of the files that you hand in."
            )
