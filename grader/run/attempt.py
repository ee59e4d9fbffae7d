"""One try at one question: its checks of one visibility, tier by tier."""

from dataclasses import dataclass, field

from ..kit.kit import Check, Kit, Tier, Visibility
from ..load.program import Absence
from ..score.record import CheckResult
from ..score.rule import NOT_RUN
from ..text import printable
from ..worker import codec
from .proxy import Exchange, narrate
from .replay import Replay, Verdict, blank_result, judge
from .session import Session

ARGUMENTS_CHECK = "Leaves its arguments unchanged."


@dataclass
class Attempt:
    question: str
    visibility: Visibility
    verdicts: list[Verdict] = field(default_factory=list)
    absence: Absence | None = None
    timed_out: set[Tier] = field(default_factory=set)
    skipped: list[str] = field(default_factory=list)
    behaviour: str | None = None

    @property
    def results(self) -> list[CheckResult]:
        return [verdict.result for verdict in self.verdicts]

    @property
    def passed(self) -> bool:
        return all(result.passed for result in self.results)


def make_attempt(
    kit: Kit,
    question: str,
    visibility: Visibility,
    session: Session,
    *,
    timed_out: frozenset[Tier] = frozenset(),
    until_failure: bool = False,
) -> Attempt:
    """The session must be loaded. `timed_out` holds the tiers that have already hung once."""
    attempt = Attempt(question, visibility, timed_out=set(timed_out), skipped=session.skipped())
    for check in kit.checks(visibility, question):
        # After an ordinary failure the other tiers cannot alter the score, so none is waited for.
        if attempt.timed_out & {check.tier, "ordinary"}:
            result = blank_result(check, "timeout", NOT_RUN)
            attempt.verdicts.append(Verdict(check, result))
            continue
        verdict = judge(kit, check, Replay(kit, check, session))
        attempt.verdicts.append(verdict)
        if verdict.result.outcome == "timeout":
            attempt.timed_out.add(check.tier)
        if until_failure and (verdict.change or not verdict.result.passed):
            break
    change = next((verdict.change for verdict in attempt.verdicts if verdict.change), None)
    check = _arguments_check(question, visibility)
    result = blank_result(check, "failed" if change else "passed")
    if change:
        result.message = _describe_change(kit, question, change)
    attempt.verdicts.append(Verdict(check, result, change=change))
    return attempt


def absent_attempt(
    kit: Kit, question: str, visibility: Visibility, absence: Absence, skipped: list[str]
) -> Attempt:
    attempt = Attempt(question, visibility, absence=absence, skipped=skipped)
    for check in [*kit.checks(visibility, question), _arguments_check(question, visibility)]:
        result = blank_result(check, absence.outcome, printable(absence.message))
        result.location = absence.location
        attempt.verdicts.append(Verdict(check, result))
    return attempt


def _arguments_check(question: str, visibility: Visibility) -> Check:
    """The grader's own check, which watches every call that the others make."""
    return Check("", "", ARGUMENTS_CHECK, question, visibility, "arguments", False, None, 0)


def _describe_change(kit: Kit, question: str, change: Exchange) -> str:
    position, parameters = change.reply.changed or 0, kit.parameters[question]
    is_named = codec.decode(change.call)[0] == question and 0 <= position < len(parameters)
    which = f"its argument {parameters[position]}" if is_named else "an argument"
    return printable(f"{narrate([change])[0]}\n  changed {which}")
