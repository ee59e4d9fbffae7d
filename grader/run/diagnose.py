"""Names a misconception from behaviour alone: the same replies to the same calls.

No diagnosis is better than a wrong one, so a catalogued mistake must match on every probe.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..authoring.assertions import mismatch, numbers_in
from ..authoring.showing import show
from ..kit.kit import Kit, Tier, Transcripts, Visibility
from ..worker import codec
from ..worker.codec import Handle
from ..worker.protocol import Reply
from .conditions import condition
from .proxy import Exchange
from .replay import Replay
from .session import Session
from .symptoms import Sample, symptom

PROBES_PER_CHECK = 34
DIAGNOSED_TIERS: tuple[Tier, ...] = ("ordinary", "stability")

Probed = list[list[Exchange]]


def probe(
    kit: Kit, question: str, visibility: Visibility, tier: Tier, session: Session
) -> Probed | None:
    """The exchanges on a fixed spread of examples, or None where they cannot all be had."""
    probed = []
    with np.errstate(all="ignore"):
        # Properties leave room for choice, as among ties, so they serve only as a last resort.
        checks = [check for check in kit.checks(visibility, question) if check.tier == tier]
        for check in [check for check in checks if check.judges_values] or checks:
            count = len(kit.plan(check).starts) - 1
            spread = range(0, count, -(-count // PROBES_PER_CHECK))
            for exchanges in Replay(kit, check, session, spread).exchanges():
                for raised in filter(None, (exchange.reply.raised for exchange in exchanges)):
                    if raised.kind != "exception" or raised.builtin == "MemoryError":
                        return None
                probed.append(exchanges)
    return probed


def transcripts(probed: Probed) -> Transcripts:
    return [[exchange.reply for exchange in exchanges] for exchanges in probed]


def same_behaviour(ours: Transcripts, theirs: Transcripts) -> bool:
    return len(ours) == len(theirs) and all(
        len(a) == len(b) and all(map(_same_reply, a, b)) for a, b in zip(ours, theirs, strict=True)
    )


def _same_reply(ours: Reply, theirs: Reply) -> bool:
    if ours.raised or theirs.raised:
        return bool(ours.raised and theirs.raised and ours.raised.builtin == theirs.raised.builtin)
    if ours.value == theirs.value:
        return True
    got, due = codec.decode(ours.value), codec.decode(theirs.value)
    return (isinstance(got, Handle) and isinstance(due, Handle)) or mismatch(got, due) is None


def diagnose(
    kit: Kit, question: str, visibility: Visibility, tier: Tier, probed: Probed
) -> str | None:
    recordings = kit.recordings(visibility, question, tier)
    ours = transcripts(probed)
    if recordings is None or same_behaviour(ours, recordings.right):
        return None
    hints = {hint for hint, theirs in recordings.wrong if same_behaviour(ours, theirs)}
    if len(hints) == 1:
        return hints.pop()
    samples = list(_samples(probed, recordings.right))
    if found := symptom(samples, extreme=tier == "stability"):
        return found
    is_plain_function = all(codec.decode(e.call)[0] == question for each in probed for e in each)
    is_telling = tier == "ordinary" and is_plain_function
    return condition(samples, kit.parameters[question]) if is_telling else None


def _samples(probed: Probed, right: Transcripts) -> Iterator[Sample]:
    for exchanges, replies in zip(probed, right, strict=False):
        for exchange, reply in zip(exchanges, replies, strict=False):
            if not reply.raised and not isinstance(due := codec.decode(reply.value), Handle):
                has_raised = exchange.reply.raised is not None
                got = None if has_raised else codec.decode(exchange.reply.value)
                yield Sample(codec.decode(exchange.call)[2], got, due, has_raised)


def behaviour_of(probed: Probed) -> str:
    """The same for two functions that give the same replies, to four decimals."""
    digest = hashlib.sha256()
    for reply in (reply for replies in transcripts(probed) for reply in replies):
        digest.update(
            reply.raised.builtin.encode() if reply.raised else _rounded(codec.decode(reply.value))
        )
    return digest.hexdigest()[:12]


def _rounded(value: Any) -> bytes:
    pieces = []
    for part in value if isinstance(value, tuple) else [value]:
        numbers = numbers_in(part)
        if numbers is None:
            pieces.append("".join(sorted(show(part))).encode(errors="replace"))  # In any order.
        else:
            # The offset keeps round numbers away from the edge between two roundings.
            with np.errstate(all="ignore"):
                steps = np.floor(np.nan_to_num(numbers, nan=np.pi) * 1e4 + 0.371)
            pieces.append(str(numbers.shape).encode() + steps.tobytes())
    return b"|".join(pieces)
