"""What is being checked: a submission's program in workers, or a notebook's live functions."""

from collections.abc import Collection
from typing import Protocol

from ..kit.kit import Kit
from ..load.program import Absence, Program
from ..worker.protocol import Location
from .launcher import Launcher
from .session import GlanceSession, Session, WorkerSession, Workshop


class Subject(Protocol):
    def absence(self, name: str) -> Absence | None: ...

    def location(self, name: str) -> Location | None: ...

    def reaches(self, name: str, other: str) -> bool: ...

    def session(self, name: str) -> Session: ...

    def glance(self, name: str) -> Session | None:
        """A quicker session, in which only a pass can be believed."""


class ProgramSubject:
    def __init__(self, program: Program, kit: Kit, launcher: Launcher) -> None:
        self.workshop = Workshop(program, launcher, kit.config.limits)
        self.absence, self.location, self.reaches = (
            program.absence,
            program.location,
            program.reaches,
        )

    def session(self, name: str) -> Session:
        return WorkerSession(self.workshop, name)

    def glance(self, name: str) -> Session | None:
        return GlanceSession(self.workshop, name)

    def close(self) -> None:
        self.workshop.close()


def earlier(kit: Kit, name: str) -> Collection[str]:
    names = list(kit.config.questions)
    return names[: names.index(name)]
