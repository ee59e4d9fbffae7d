"""The ways in which work stops short. Each message is written for the person who reads it."""


class StaffError(Exception):
    """The command, the assignment or the machine needs fixing. Never a student's fault."""


class Rejected(Exception):
    """A submission is unreadable, ambiguous or over a limit."""


class CannotConfine(StaffError):
    """This machine is not one to run students' code on."""
