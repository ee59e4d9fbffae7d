"""What a result says of the questions that its deadline left no time for."""

from ..kit.config import Config
from .record import CheckResult, Flag, Preview, QuestionResult

NOT_RUN = "Not graded"
_WHY = "the time for the whole submission ran out first"
OUT_OF_TIME = Flag("Ran out of time", "Some questions were not graded. Grade it again.")


def preview_not_run(config: Config, name: str) -> Preview:
    check = CheckResult(name=NOT_RUN, visibility="public", outcome="timeout", message=_WHY)
    bonus = config.bonus_of(name)
    return Preview(name=name, max_score=config.questions[name] - bonus, bonus=bonus, checks=[check])


def question_not_run(config: Config, name: str) -> QuestionResult:
    bonus = config.bonus_of(name)
    return QuestionResult(
        name=name,
        score=0,
        max_score=config.questions[name] - bonus,
        bonus=bonus,
        reason=f"not graded, as {_WHY}",
        checks=[],
        held=[f"{name} was not graded, as {_WHY}."],
    )
