"""Names a misconception from behaviour alone: the same replies to the same calls.

No diagnosis is better than a wrong one, so a catalogued mistake must match on every sampled call.
"""

import hashlib
import pickle
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..authoring.assertions import mismatch, numbers_in
from ..authoring.showing import show
from ..kit.kit import Check, Kit, Tier, Transcripts, Visibility
from ..run.conversation import Conversation, Exchange
from ..run.runner import Caller, allowance_for, one_at_a_time, replies_to, run_example
from ..sandbox.worker import codec
from ..sandbox.worker.decoder import Decoder
from ..sandbox.worker.handle import Handle
from ..sandbox.worker.libraries import adapter_for
from ..sandbox.worker.protocol import Reply
from ..sandbox.worker.settings import quiet_defaults
from .conditions import condition
from .invariants import broken_invariant
from .symptoms import Sample, symptom

SAMPLES_PER_CHECK = 34
DIAGNOSED_TIERS: tuple[Tier, ...] = ("ordinary", "stability")
_AN_OBJECT = Handle(0, "")

Sampled = list[list[Exchange]]


class Clue(str):
    """A hint that only narrows the search, and so gives way to one that names a cause."""


def sampled_checks(kit: Kit, question: str, visibility: Visibility, tier: Tier) -> list[Check]:
    """Properties leave room for choice, as among ties, so they serve only as a last resort."""
    checks = [check for check in kit.checks(visibility, question) if check.tier == tier]
    return [check for check in checks if check.judges_values] or checks


def sample(
    kit: Kit, question: str, visibility: Visibility, tier: Tier, caller: Caller
) -> Sampled | None:
    """The exchanges on a fixed spread of examples, or None where they cannot all be had."""
    sampled = []
    for check in sampled_checks(kit, question, visibility, tier):
        caller.allow(allowance_for(kit, check))
        for exchanges in _exchanges(kit, check, caller):
            for raised in filter(None, (exchange.reply.raised for exchange in exchanges)):
                if raised.kind != "exception" or raised.builtin == "MemoryError":
                    return None
            sampled.append(exchanges)
    return sampled


def spread_of(kit: Kit, check: Check) -> range:
    """The examples that are sampled."""
    count = kit.plan(check).count
    return range(0, count, -(-count // SAMPLES_PER_CHECK))


def _exchanges(kit: Kit, check: Check, caller: Caller) -> Iterator[list[Exchange]]:
    plan = kit.plan(check)
    spread = spread_of(kit, check)
    if plan.starts == list(range(plan.count + 1)):  # With one call each, the check need not run.
        calls = [plan.calls[index] for index in spread]
        yield from ([each] for each in map(Exchange, calls, replies_to(caller, calls)))
        return
    test, examples = kit.test_function(check), kit.examples(check)
    conversation = Conversation(check, plan, one_at_a_time(caller))
    for index in spread:
        with quiet_defaults():
            run = run_example(check, test, conversation, pickle.loads(examples[index]))
        yield run.exchanges


def transcripts(sampled: Sampled) -> Transcripts:
    return [[exchange.reply for exchange in exchanges] for exchanges in sampled]


def same_behaviour(ours: Transcripts, theirs: Transcripts) -> bool:
    return len(ours) == len(theirs) and all(
        len(a) == len(b) and all(map(_same_reply, a, b)) for a, b in zip(ours, theirs, strict=True)
    )


def _same_reply(ours: Reply, theirs: Reply) -> bool:
    if ours.raised or theirs.raised:
        return bool(ours.raised and theirs.raised and ours.raised.builtin == theirs.raised.builtin)
    if ours.value == theirs.value and ours.edits == theirs.edits and ours.streams == theirs.streams:
        return True
    return mismatch(_data_in(ours), _data_in(theirs)) is None


def _data_in(reply: Reply) -> Any:
    """Objects that stay in the worker are all alike here. What they do shows in later replies."""
    decode = Decoder(lambda *_: _AN_OBJECT).decode
    if reply.edits or reply.streams:
        return decode(reply.value), *(decode(reply.edits) if reply.edits else ()), reply.streams
    return decode(reply.value)


def diagnose(
    kit: Kit, question: str, visibility: Visibility, tier: Tier, sampled: Sampled
) -> str | None:
    recordings = kit.recordings(visibility, question, tier)
    if recordings and not recordings.right:
        return recordings.hints.get(fingerprint_of(sampled))
    ours = transcripts(sampled)
    if recordings is None or same_behaviour(ours, recordings.right):
        return None
    hints = {hint for hint, theirs in recordings.wrong if same_behaviour(ours, theirs)}
    if len(hints) == 1:
        return hints.pop()
    samples = list(samples_of(sampled, recordings.right))
    if found := symptom(samples, extreme=tier == "stability"):
        return found
    calls = (codec.decode(exchange.call) for each in sampled for exchange in each)
    is_plain_function = all(call[:2] == [question, ""] for call in calls)
    if tier != "ordinary" or not is_plain_function:
        return None
    found = condition(samples, kit.parameters[question]) or broken_invariant(samples)
    return found and Clue(found)


def samples_of(sampled: Sampled, right: Transcripts) -> Iterator[Sample]:
    for exchanges, replies in zip(sampled, right, strict=False):
        for exchange, reply in zip(exchanges, replies, strict=False):
            if not reply.raised and not isinstance(expected := codec.decode(reply.value), Handle):
                has_raised = exchange.reply.raised is not None
                got = None if has_raised else codec.decode(exchange.reply.value)
                yield Sample(codec.decode(exchange.call)[2], got, expected, has_raised)


def fingerprint_of(sampled: Sampled) -> str:
    """The same for two functions that give the same replies, to four decimals."""
    digest = hashlib.sha256()
    for reply in (reply for replies in transcripts(sampled) for reply in replies):
        digest.update(reply.raised.builtin.encode() if reply.raised else _rounded(_data_in(reply)))
    return digest.hexdigest()[:12]


def _rounded(value: Any) -> bytes:
    pieces = []
    for part in value if isinstance(value, tuple) else [value]:
        numbers = numbers_in(part)
        if numbers is None and (adapter := adapter_for(type(part))):
            pieces.append(_rounded(tuple(np.ravel(np.array(adapter.plain(part), object))[:2000])))
        elif numbers is None:
            text = show(part, digits=5)
            pieces.append(
                "".join(sorted(text) if isinstance(part, Mapping) else text).encode(
                    errors="replace"
                )
            )
        else:
            # The offset keeps round numbers away from the edge between two roundings.
            with np.errstate(all="ignore"):
                steps = np.floor(np.nan_to_num(numbers, nan=np.pi) * 1e4 + 0.371)
            pieces.append(str(numbers.shape).encode() + steps.tobytes())
    return b"|".join(pieces)
