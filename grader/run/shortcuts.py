"""Two cases in which a check's own code need not run, since it would pass.

A check is a pure function of the replies. So it passes on replies that it has passed before, and
on replies that are the reference's but for rounding.
"""

import hashlib

import numpy as np
from msgspec import msgpack

from ..authoring.assertions import numbers_in
from ..kit.kit import Check, Outline, Plan
from ..worker import codec
from ..worker.protocol import Reply

# A hundred thousand times tighter than the tolerance of the checks.
ROUNDING_RTOL, ROUNDING_ATOL = 1e-9, 1e-11
MOST_REMEMBERED = 200
_DIGESTED_AT_ONCE = 500


def digest_of(replies: list[Reply]) -> bytes:
    digest = hashlib.sha256()
    for start in range(0, len(replies), _DIGESTED_AT_ONCE):
        some = replies[start : start + _DIGESTED_AT_ONCE]
        digest.update(msgpack.encode([(each.value, each.raised, each.changed) for each in some]))
    return digest.digest()


def outline_of(replies: list[Reply]) -> Outline | None:
    """None unless every reply is an array, a number or a tuple of them."""
    shapes: list[object] = []
    numbers = []
    for reply in replies:
        if reply.raised or reply.changed is not None:
            return None
        try:
            value = codec.decode(reply.value)
        except codec.Unsendable:
            return None
        is_tuple = type(value) is tuple
        shapes.append(is_tuple and len(value))
        for part in value if is_tuple else (value,):
            if (array := numbers_in(part)) is None:
                return None
            shapes.append(array.shape)
            numbers.append(array)
    return Outline(shapes, np.concatenate(numbers, axis=None)) if numbers else None


def is_the_references(plan: Plan, replies: list[Reply]) -> bool:
    right = plan.outline
    if right is None or (ours := outline_of(replies)) is None or ours.shapes != right.shapes:
        return False
    gaps = np.abs(ours.numbers - right.numbers)
    return bool((gaps <= ROUNDING_ATOL + ROUNDING_RTOL * np.abs(right.numbers)).all())


def remember(check: Check, digest: bytes, measures: dict[str, float]) -> None:
    if len(check.passing) < MOST_REMEMBERED:
        check.passing[digest] = measures
