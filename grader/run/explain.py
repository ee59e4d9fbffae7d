"""Improves the messages of a failed try. It runs after the verdicts, and changes none of them."""

from contextlib import suppress

from ..kit.kit import TIERS, Kit, Tier
from .attempt import Attempt
from .diagnose import DIAGNOSED_TIERS, behaviour_of, diagnose, probe, same_behaviour, transcripts
from .replay import Replay, Verdict
from .session import Session
from .shrink import can_shrink, shrink

KEPT_STATE = (
    "The same call gives different answers. Either something is random, or something survives "
    "between calls: a global variable, a mutable default argument or a cache."
)
CHANGED_ARGUMENT = (
    "It changes an argument in place, so the caller's data is different afterwards. "
    "Operators such as -= and /=, and methods such as sort, work on the original."
)
TOO_SLOW = (
    "It is right on small inputs, and too slow on real ones. Look for a loop over every entry, "
    "or for work that is repeated inside a loop."
)
UNSTABLE = (
    "It is right on ordinary inputs, and wrong on extreme ones. Look for a value that overflows "
    "or underflows, or for a clip, a floor or a fixed bound that cuts one off."
)


def explain(kit: Kit, attempt: Attempt, session: Session) -> None:
    is_right_so_far = True
    for tier in TIERS:
        failures = [v for v in attempt.verdicts if v.check.tier == tier and not v.result.passed]
        if not failures:
            continue
        diagnosis = CHANGED_ARGUMENT if tier == "arguments" else None
        if is_right_so_far:
            with suppress(Exception):  # A better message is never worth losing the grade for.
                diagnosis = diagnosis or _investigate(kit, attempt, tier, failures, session)
        for verdict in failures:
            verdict.result.diagnosis = diagnosis
        is_right_so_far = False


def _investigate(
    kit: Kit, attempt: Attempt, tier: Tier, failures: list[Verdict], session: Session
) -> str | None:
    if any(verdict.result.outcome == "timeout" for verdict in failures):
        return TOO_SLOW if tier == "real_data" else None
    if tier not in DIAGNOSED_TIERS or any(v.result.barred for v in failures) or session.load():
        return None
    probed = probe(kit, attempt.question, attempt.visibility, tier, session)
    if probed is None:
        return None
    attempt.behaviour = behaviour_of(probed)
    diagnosis = diagnose(kit, attempt.question, attempt.visibility, tier, probed)
    if _is_fickle(kit, failures[0], session):
        # Its calls would not fail in the same way when pasted, so there is nothing to shrink.
        recordings = kit.recordings(attempt.visibility, attempt.question, tier)
        return diagnosis if recordings and diagnosis in dict(recordings.wrong) else KEPT_STATE
    if shrinkable := next((verdict for verdict in failures if can_shrink(kit, verdict)), None):
        shrink(kit, shrinkable, session)
    return diagnosis or (UNSTABLE if tier == "stability" else None)


def _is_fickle(kit: Kit, verdict: Verdict, session: Session) -> bool:
    """Whether the failing example gives other replies alone, or when it is repeated."""
    if verdict.failure is None or session.load():
        return False
    seen = transcripts([verdict.failure.exchanges])
    again = Replay(kit, verdict.check, session, [verdict.example] * 2).trials()
    return not all(same_behaviour(transcripts([trial.exchanges]), seen) for trial in again)
