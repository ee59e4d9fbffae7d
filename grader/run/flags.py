"""What a TA should look at, because the score alone may not be fair."""

from collections.abc import Iterator, Sequence

from ..kit.config import Leaderboard
from ..load.program import Program
from ..score.record import Flag, QuestionResult
from ..text import one_line
from .attempt import Attempt

_NEEDS_THE_OUTSIDE = "ModuleNotFoundError", "FileNotFoundError", "PermissionError", "EOFError"


def _first_raised(attempts: Sequence[Attempt], kind: str) -> list[str]:
    return [
        one_line(raised.message)
        for attempt in attempts
        for verdict in attempt.verdicts
        if verdict.failure and (raised := verdict.failure.raised) and raised.kind == kind
    ][:1]


def stalls(attempts: Sequence[Attempt]) -> Iterator[Flag]:
    for message in _first_raised(attempts, "stall"):
        yield Flag("Stopped by the clock", f"{attempts[0].question} {message}.")


def unserved(attempts: Sequence[Attempt]) -> Iterator[Flag]:
    for message in _first_raised(attempts, "unserved"):
        yield Flag("A stand-in could not serve a call", f"{attempts[0].question}: {message}.")


def needs_more(attempt: Attempt) -> Iterator[Flag]:
    name = attempt.question
    for statement in attempt.skipped[:5]:
        yield Flag("Needs a statement that could not run", f"{name} needs {statement}")
    if attempt.absence and attempt.absence.is_rebound:
        yield Flag("A function's name is rebound to data", attempt.absence.message)
    for message in _first_raised([attempt], "exception"):
        if message.startswith(_NEEDS_THE_OUTSIDE):
            yield Flag("Needs something outside the submission", f"{name} raised {message}")


def about_files(program: Program, questions: list[QuestionResult]) -> Iterator[Flag]:
    yield from (Flag("Conflicting attempts", conflict) for conflict in program.conflicts)
    yield from (Flag("An unreadable file", cause) for cause in program.unreadable)
    if not any(program.location(question.name) for question in questions):
        yield Flag("No graded function found", "Is this the right file?")


def too_good(leaderboard: Leaderboard | None, questions: list[QuestionResult]) -> Iterator[Flag]:
    for check in (check for question in questions for check in question.checks):
        if leaderboard and check.visibility == "hidden":
            reached = check.measures.get(leaderboard.measure)
            if reached is not None and reached > leaderboard.implausible_above:
                cause = f"Implausibly high held-out {leaderboard.measure}"
                yield Flag(cause, f"It is {reached:.4g}. Has the student seen the labels?")
