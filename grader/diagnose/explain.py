"""Finds a failed try's likely cause, and a smaller example of it."""

from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from ..kit.kit import TIERS, Check, Kit, Tier
from ..run.loading import Sessions
from ..run.runner import Caller, Failure, Verdict, allowance_for, replies_to
from ..run.tries import Try
from ..sandbox.worker.settings import quiet_defaults
from .behaviour import DIAGNOSED_TIERS, diagnose, fingerprint_of, same_behaviour, sample
from .shrink import can_shrink, is_worked_by_hand, shrink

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


@dataclass(frozen=True)
class Explanation:
    diagnoses: dict[Tier, str | None] = field(default_factory=dict)
    shrunk: dict[Check, Failure] = field(default_factory=dict)
    behaviour: str | None = None
    """The same for two functions that give the same replies."""
    is_catalogued: bool = False
    """Its diagnosis names a catalogued mistake, and is not a general hint."""


def explain(kit: Kit, made: Try, sessions: Sessions, public: Try | None = None) -> Explanation:
    """Looks into the first tier that failed. Later ones may only be failing because of it.

    With a hidden try comes the `public` one, which may already have an example to show.
    """
    failing = [verdict for verdict in made.verdicts if not verdict.passed]
    if made.absence or not failing:
        return Explanation()
    tier = min((verdict.tier for verdict in failing), key=TIERS.index)
    found = Explanation()
    with suppress(Exception):  # A better message is never worth losing the grade for.
        shown = (v for v in failing + (public.verdicts if public else []) if v.tier == tier)
        shrinks = not any(v.failure and is_worked_by_hand(kit, v.check, v.failure) for v in shown)
        first = [each for each in failing if each.tier == tier]
        found = _investigate(kit, made, first, sessions, shrinks=shrinks)
    diagnoses = {each.tier: found.diagnoses.get(each.tier) for each in failing}
    diagnoses |= {"arguments": CHANGED_ARGUMENT} if "arguments" in diagnoses else {}
    return replace(found, diagnoses=diagnoses)


def _investigate(
    kit: Kit, made: Try, failing: list[Verdict], sessions: Sessions, *, shrinks: bool
) -> Explanation:
    question, visibility, tier = made.question, made.visibility, failing[0].tier
    if any(verdict.outcome == "timeout" for verdict in failing):
        return Explanation({tier: TOO_SLOW if tier == "real_data" else None})
    if tier not in DIAGNOSED_TIERS or any(verdict.barred for verdict in failing):
        return Explanation()
    failures = [(verdict.check, verdict.failure) for verdict in failing if verdict.failure]
    with closing(sessions.fresh(made.left_out)) as session:
        if (sampled := sample(kit, question, visibility, tier, session)) is None:
            return Explanation()
        with quiet_defaults():
            behaviour = fingerprint_of(sampled)
            diagnosis = diagnose(kit, question, visibility, tier, sampled)
        recordings = kit.recordings(visibility, question, tier)
        is_catalogued = bool(recordings and diagnosis in dict(recordings.wrong))
        if _is_fickle(kit, *failures[0], session):
            # Its calls would not fail in the same way when pasted, so there is nothing to shrink.
            diagnosis = diagnosis if is_catalogued else KEPT_STATE
            return Explanation({tier: diagnosis}, {}, behaviour, is_catalogued)
        shrinkable = [each for each in failures if shrinks and can_shrink(kit, *each)][:1]
        shrunk = {check: shrink(kit, check, failure, session) for check, failure in shrinkable}
    diagnosis = diagnosis or (UNSTABLE if tier == "stability" else None)
    return Explanation({tier: diagnosis}, shrunk, behaviour, is_catalogued)


def _is_fickle(kit: Kit, check: Check, failure: Failure, caller: Caller) -> bool:
    """Whether the failing example gives other replies after other calls, or when it is repeated."""
    if kit.plan(check).lends:
        return False
    seen = [exchange.reply for exchange in failure.last_exchanges]
    caller.allow(allowance_for(kit, check))
    again = (replies_to(caller, failure.calls)[-len(seen) :] for _ in range(2))
    with quiet_defaults():
        return not all(same_behaviour([replies], [seen]) for replies in again)
