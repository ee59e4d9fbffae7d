"""Why points that a question lost may be the grader's doing. Such a score waits for a TA."""

from collections.abc import Iterator, Sequence

from ..run.tries import Try
from ..sandbox.worker.obstacles import STAND_IN
from ..sandbox.worker.wire import TOO_DEEP
from ..text import one_line
from .record import Flag

UNSERVED = "A stand-in could not serve a call"
_MOST_PER_QUESTION = 5
_NEEDS_THE_OUTSIDE = "ModuleNotFoundError", "FileNotFoundError", "PermissionError", "EOFError"


def doubts_about(tries: Sequence[Try]) -> list[Flag]:
    found = dict[str, dict[Flag, None]]()
    for flag in (flag for made in tries for flag in _doubts(made)):
        found.setdefault(flag.cause, {})[flag] = None
    statements = found.pop("Needs a statement that could not run", {})
    return [*list(statements)[:_MOST_PER_QUESTION], *(next(iter(each)) for each in found.values())]


def _doubts(made: Try) -> Iterator[Flag]:
    name = made.question
    for setback in (each for each in made.setbacks if each.is_graders_doing):
        if setback.is_in_a_call and STAND_IN in setback.message:
            yield Flag(UNSERVED, f"{name}: {setback.message.partition(STAND_IN)[2]}.")
        elif setback.is_in_a_call:
            yield Flag("Needs something outside the submission", setback.message)
        else:
            yield Flag("Needs a statement that could not run", f"{name} needs {setback.message}")
    for verdict in made.verdicts:
        raised, message = verdict.raised, one_line(verdict.raised.message if verdict.raised else "")
        if raised and raised.kind == "stall":
            yield Flag("Stopped by the clock", f"{name} {message}.")
        elif raised and raised.kind == "unserved":
            yield Flag(UNSERVED, f"{name}: {message}.")
        elif raised and raised.kind == "unsendable" and message == TOO_DEEP:
            yield Flag("A result could not be checked", f"{name} gave a result, but {message}.")
        elif raised and raised.builtin in _NEEDS_THE_OUTSIDE:
            yield Flag("Needs something outside the submission", f"{name} raised {message}")
        elif (
            not raised
            and verdict.failure
            and isinstance(error := verdict.failure.error, NameError | MemoryError)
        ):
            check = verdict.check.function
            yield Flag("A check may be at fault", f"{name}: {check} itself raised {error!r}.")
