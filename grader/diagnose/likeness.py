"""Tells which wrong answers fail alike, so that staff can price their mistake once."""

from contextlib import suppress

from ..files import fingerprint
from ..run.runner import Verdict
from ..sandbox.worker.settings import quiet_defaults
from .behaviour import fingerprint_of
from .explain import Explanation


def group_of(verdicts: list[Verdict], explanation: Explanation) -> str | None:
    """Equal where the verdicts are, and so are either the replies or the catalogued mistake.

    None for an exception or a timeout that the catalogue lacks: unlike mistakes share those.
    """
    failing = [verdict for verdict in verdicts if not verdict.passed]
    outcomes = [(each.check.key, each.outcome, each.credit) for each in failing]
    if any(each.outcome in ("timeout", "missing") or each.barred for each in failing):
        return None
    if explanation.is_catalogued:
        return _digest(outcomes, sorted(explanation.diagnoses.values()))
    if not failing or any(each.outcome == "error" for each in failing):
        return None
    # The sample behind `behaviour` may miss the few examples that fail, so these count too.
    failures = [each.failure for each in failing if each.failure]
    with suppress(Exception), quiet_defaults():  # A group is never worth losing the grade for.
        replies = fingerprint_of([failure.last_exchanges for failure in failures])
        changes = [exchange.reply.changed for each in failures for exchange in each.last_exchanges]
        examples = [each.example for each in failures]
        return _digest(outcomes, explanation.behaviour, examples, replies, changes)
    return None


def _digest(*parts: object) -> str:
    return fingerprint({"": repr(parts).encode()})[:16]
