"""What a TA should look at in a submission as a whole."""

from collections.abc import Iterator, Sequence

from ..kit.config import Leaderboard
from ..submission.program import Program
from .public import PublicTry
from .record import Flag, QuestionResult


def about_files(program: Program, tries: Sequence[PublicTry]) -> Iterator[Flag]:
    yield from (Flag("Conflicting attempts", conflict) for conflict in program.conflicts)
    yield from (Flag("An unreadable file", cause) for cause in program.unreadable)
    if tries and all(each.made.absence and not each.preview.location for each in tries):
        yield Flag("No graded function found", "Is this the right file?")
    for absence in (each.made.absence for each in tries):
        if absence and absence.is_rebound:
            yield Flag("A function's name is rebound to data", absence.message)


def too_good(leaderboard: Leaderboard | None, questions: list[QuestionResult]) -> Iterator[Flag]:
    for check in (check for question in questions for check in question.checks):
        if leaderboard and check.visibility == "hidden":
            reached = check.measures.get(leaderboard.measure)
            if reached is not None and reached > leaderboard.implausible_above:
                cause = f"Implausibly high held-out {leaderboard.measure}"
                yield Flag(cause, f"It is {reached:.4g}. Has the student seen the labels?")
