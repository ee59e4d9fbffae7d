"""The record's entries for one try, made once from its verdicts and their explanation."""

from ..diagnose.explain import Explanation
from ..diagnose.narration import describe_change, describe_failure, shown_exchanges
from ..kit.kit import Kit
from ..run.runner import Verdict
from ..run.tries import Try
from ..text import printable
from .record import CheckResult
from .rule import NOT_RUN

MOST_SETBACKS = 5


def check_results(kit: Kit, made: Try, explanation: Explanation) -> list[CheckResult]:
    return [_check_result(kit, made, verdict, explanation) for verdict in made.verdicts]


def _check_result(kit: Kit, made: Try, verdict: Verdict, explanation: Explanation) -> CheckResult:
    check, absence = verdict.check, made.absence
    failure = explanation.shrunk.get(check, verdict.failure)
    message, location, printed = "", None, verdict.printed
    if absence:
        message, location = absence.message, absence.location
    elif failure and check.tier == "arguments":
        message = describe_change(failure, kit.parameters)
    elif failure:
        message = describe_failure(failure)
        location = failure.raised.location if failure.raised else None
        printed = "".join(exchange.reply.printed for exchange in shown_exchanges(failure))
    if message:
        causes = list(dict.fromkeys(setback.message for setback in made.setbacks))
        message += "".join(f"\nThis may be why: {cause}" for cause in causes[:MOST_SETBACKS])
    hint = explanation.hints.get(check) or explanation.diagnoses.get(check.tier)
    return CheckResult(
        name=check.title,
        visibility=check.visibility,
        outcome=verdict.outcome,
        message="" if verdict.passed else printable(message) or NOT_RUN,
        diagnosis=None if verdict.passed or not hint else printable(hint),
        tier=check.tier,
        judges_values=check.judges_values,
        location=location,
        printed=printable(printed, 4000),
        credit=verdict.credit,
        measures=verdict.measures,
        barred=verdict.barred,
        points=check.points,
    )
