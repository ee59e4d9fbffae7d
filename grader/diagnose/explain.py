"""Finds a failed try's likely cause, and a smaller example of it."""

import pickle
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from ..kit.kit import TIERS, Check, Kit, Tier
from ..run.conversation import Conversation
from ..run.runner import (
    Caller,
    Failure,
    Verdict,
    allowance_for,
    one_at_a_time,
    replies_to,
    run_example,
)
from ..run.sessions import Sessions
from ..run.tries import Try
from ..sandbox.worker import codec
from ..sandbox.worker.settings import quiet_defaults
from ..submission.program import Program
from . import slips
from .behaviour import (
    DIAGNOSED_TIERS,
    Clue,
    Sampled,
    diagnose,
    fingerprint_of,
    same_behaviour,
    sample,
    sampled_checks,
    spread_of,
)
from .partial import partial_match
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
    diagnoses: dict[Tier, str] = field(default_factory=dict)
    """What is true of the function as a whole, and so of any failure of that tier."""
    hints: dict[Check, str] = field(default_factory=dict)
    """What is true of the example that one check shows."""
    shrunk: dict[Check, Failure] = field(default_factory=dict)
    """A better example than the one that failed first."""
    behaviour: str | None = None
    """The same for two functions that give the same replies."""
    is_catalogued: bool = False
    """Its diagnosis names a catalogued mistake, and is not a general hint."""


def explain(kit: Kit, made: Try, sessions: Sessions, public: Try | None = None) -> Explanation:
    """Looks into the first tier that failed. Later ones may only be failing because of it.

    With a hidden try comes the `public` one, which may already have an example to show.
    """
    failing, program = (
        [verdict for verdict in made.verdicts if not verdict.passed],
        sessions.program,
    )
    if not failing:
        return Explanation()
    tier = min((verdict.tier for verdict in failing), key=TIERS.index)
    first, found = [each for each in failing if each.tier == tier], Explanation()
    with suppress(Exception):  # A better message is never worth losing the grade for.
        if made.absence:
            hint = slips.about_absence(kit, program, made.question, made.absence)
            return Explanation({tier: hint} if hint else {})
        shown = (v for v in first + (public.verdicts if public else []) if v.tier == tier)
        shrinks = not any(v.failure and is_worked_by_hand(kit, v.check, v.failure) for v in shown)
        found = _investigate(kit, made, first, sessions, shrinks=shrinks)
        if not found.is_catalogued:
            found = replace(found, hints=dict(_hints(kit, program, made.question, first, found)))
    if any(each.tier == "arguments" for each in failing) and not made.absence:
        return replace(found, diagnoses=found.diagnoses | {"arguments": CHANGED_ARGUMENT})
    return found


def _hints(
    kit: Kit, program: Program, question: str, failing: list[Verdict], found: Explanation
) -> Iterator[tuple[Check, str]]:
    """An exception speaks for itself. A wrong result is told by the text and by its pattern."""
    for verdict in failing:
        if not (failure := found.shrunk.get(verdict.check, verdict.failure)):
            continue
        if failure.raised:
            parts = [slips.about_exception(kit, program, question, failure.raised)]
        else:
            given = _parameters_given(kit, question, failure)
            is_ordinary = verdict.tier == "ordinary"
            in_the_text = slips.about_text(kit, program, question, given) if is_ordinary else None
            pattern = found.hints.get(verdict.check, "")
            parts = [
                in_the_text,
                None if in_the_text and isinstance(pattern, Clue) else pattern,
            ]
        if hint := " ".join(filter(None, parts)):
            yield verdict.check, str(hint)


def _parameters_given(kit: Kit, question: str, failure: Failure) -> set[str]:
    calls = (codec.decode(exchange.call) for exchange in failure.last_exchanges)
    own = (call[2:4] for call in calls if call[:2] == [question, ""])
    names = kit.parameters.get(question, [])
    return {name for arguments, keywords in own for name in (*names[: len(arguments)], *keywords)}


def _investigate(
    kit: Kit, made: Try, failing: list[Verdict], sessions: Sessions, *, shrinks: bool
) -> Explanation:
    question, visibility, tier = made.question, made.visibility, failing[0].tier
    if any(verdict.outcome == "timeout" for verdict in failing):
        return Explanation({tier: TOO_SLOW} if tier == "real_data" else {})
    if tier not in DIAGNOSED_TIERS or any(verdict.barred for verdict in failing):
        return Explanation()
    failures = [(verdict.check, verdict.failure) for verdict in failing if verdict.failure]
    left_out = made.left_out | sessions.experiments_beside(kit.names_used(question, visibility))
    with closing(sessions.fresh(left_out)) as session, quiet_defaults():
        if (sampled := sample(kit, question, visibility, tier, session)) is None:
            return Explanation()
        pattern = diagnose(kit, question, visibility, tier, sampled)
        found = _first_reading(kit, made, tier, sampled, pattern)
        if _is_fickle(kit, *failures[0], session):
            # Its calls would not fail in the same way when pasted, so there is nothing to shrink.
            diagnoses = found.diagnoses if found.is_catalogued else {tier: KEPT_STATE}
            return replace(found, diagnoses=diagnoses, hints={})
        is_vague = not found.diagnoses and (pattern is None or isinstance(pattern, Clue))
        if is_vague and (alone := _mistake_that_shows_alone(kit, made, sampled, session)):
            check, hint, failure = alone
            return replace(found, hints={check: hint}, shrunk={check: failure})
        shrinkable = [each for each in failures if shrinks and can_shrink(kit, *each)][:1]
        return replace(found, shrunk={c: shrink(kit, c, f, session) for c, f in shrinkable})


def _first_reading(
    kit: Kit, made: Try, tier: Tier, sampled: Sampled, pattern: str | None
) -> Explanation:
    found = Explanation(behaviour=fingerprint_of(sampled))
    recordings = kit.recordings(made.visibility, made.question, tier)
    known = [*dict(recordings.wrong), *recordings.hints.values()] if recordings else []
    if pattern and pattern in known:
        return replace(found, diagnoses={tier: pattern}, is_catalogued=True)
    if tier == "stability":
        return replace(found, diagnoses={tier: pattern or UNSTABLE})
    # A pattern in the sample says nothing of the checks that were not sampled.
    checks = sampled_checks(kit, made.question, made.visibility, tier)
    return replace(found, hints=dict.fromkeys(checks, pattern) if pattern else {})


def _mistake_that_shows_alone(
    kit: Kit, made: Try, sampled: Sampled, caller: Caller
) -> tuple[Check, str, Failure] | None:
    """Its hint, with the shortest of the examples that the hint is true of."""
    recordings = kit.recordings(made.visibility, made.question, "ordinary")
    if not (partial := recordings and partial_match(kit, made.question, sampled, recordings)):
        return None
    checks = sampled_checks(kit, made.question, made.visibility, "ordinary")
    places = [(check, index) for check in checks for index in spread_of(kit, check)]
    check, index = places[min(partial.examples, key=lambda i: sum(len(e.call) for e in sampled[i]))]
    caller.allow(allowance_for(kit, check))
    conversation = Conversation(check, kit.plan(check), one_at_a_time(caller))
    example = pickle.loads(kit.examples(check)[index])
    run = run_example(check, kit.test_function(check), conversation, example)
    return (check, partial.hint, Failure.of(index, run)) if run.error else None


def _is_fickle(kit: Kit, check: Check, failure: Failure, caller: Caller) -> bool:
    """Whether the failing example gives other replies after other calls, or when it is repeated."""
    if kit.plan(check).lends:
        return False
    seen = [exchange.reply for exchange in failure.last_exchanges]
    caller.allow(allowance_for(kit, check))
    again = (replies_to(caller, failure.calls)[-len(seen) :] for _ in range(2))
    return not all(same_behaviour([replies], [seen]) for replies in again)
