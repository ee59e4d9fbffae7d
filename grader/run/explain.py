"""Improves the messages of a failed try. It runs after the verdicts, and changes none of them."""

from ..kit.kit import TIERS, Kit, Tier
from .attempt import Attempt
from .diagnose import CHANGED_ARGUMENT, DIAGNOSED_TIERS, KEPT_STATE, behaviour_of, diagnose, probe
from .replay import Replay, Verdict
from .session import Session
from .shrink import can_shrink, shrink


def explain(kit: Kit, attempt: Attempt, session: Session) -> None:
    is_right_so_far = True
    for tier in TIERS:
        failures = [v for v in attempt.verdicts if v.check.tier == tier and not v.result.passed]
        if not failures:
            continue
        diagnosis = CHANGED_ARGUMENT if tier == "arguments" else None
        is_plain = all(v.result.outcome != "timeout" and not v.result.barred for v in failures)
        if is_right_so_far and is_plain and tier in DIAGNOSED_TIERS:
            diagnosis = _investigate(kit, attempt, tier, failures, session)
        for verdict in failures:
            verdict.result.diagnosis = diagnosis
        is_right_so_far = False


def _investigate(
    kit: Kit, attempt: Attempt, tier: Tier, failures: list[Verdict], session: Session
) -> str | None:
    if session.load():
        return None
    probed = probe(kit, attempt.question, attempt.visibility, tier, session)
    if probed is None:
        return None
    attempt.behaviour = behaviour_of(probed)
    diagnosis = diagnose(kit, attempt.question, attempt.visibility, tier, probed)
    if _passes_alone(kit, failures[0], session):
        # Its calls would not fail when pasted, so there is nothing to shrink.
        return diagnosis if _is_catalogued(kit, attempt, tier, diagnosis) else KEPT_STATE
    if shrinkable := next((verdict for verdict in failures if can_shrink(kit, verdict)), None):
        shrink(kit, shrinkable, session)
    return diagnosis


def _passes_alone(kit: Kit, verdict: Verdict, session: Session) -> bool:
    if session.load():
        return False
    [trial] = Replay(kit, verdict.check, session, [verdict.example]).trials()
    return trial.error is None


def _is_catalogued(kit: Kit, attempt: Attempt, tier: Tier, diagnosis: str | None) -> bool:
    recordings = kit.recordings(attempt.visibility, attempt.question, tier)
    return bool(recordings and diagnosis in dict(recordings.wrong))
