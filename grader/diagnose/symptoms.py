"""Diagnoses that fit any function: how its results differ from the right ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..authoring.assertions import is_sequence, mismatch, numbers_in

# A pattern must hold on this many wrong results before it is more than chance.
ENOUGH = 5
NEAR_MISS = 1e-3


@dataclass
class Sample:
    """One call: its arguments, what came back and what was expected."""

    arguments: list[Any]
    got: Any
    expected: Any
    has_raised: bool = False

    @cached_property
    def is_wrong(self) -> bool:
        return self.has_raised or mismatch(self.got, self.expected) is not None


@dataclass
class _Pair:
    arguments: list[Any]
    got: np.ndarray
    expected: np.ndarray


def symptom(samples: list[Sample], *, extreme: bool) -> str | None:
    samples = [sample for sample in samples if not sample.has_raised]
    if not (wrong := [sample for sample in samples if sample.is_wrong]):
        return None
    if all(sample.got is None for sample in wrong):
        when = "" if len(wrong) == len(samples) else " for some inputs"
        return f"It returns None{when}. Does every path through it end in a return?"
    if not all(isinstance(sample.expected, tuple) for sample in samples):
        return _numeric_symptom(samples, "The result", extreme)
    size = len(samples[0].expected)
    if not all(is_sequence(s.got) and len(s.got) == len(s.expected) == size for s in samples):
        return (
            f"It should return {size} values, and does not." if len(wrong) == len(samples) else None
        )
    if size == 2 and not any(mismatch(list(s.got)[::-1], s.expected) for s in samples):
        return "The two values are right, but in the wrong order."
    findings = []
    for index, ordinal in zip(range(size), ("first", "second", "third", "fourth"), strict=False):
        parts = [Sample(s.arguments, s.got[index], s.expected[index]) for s in samples]
        if any(mismatch(part.got, part.expected) for part in parts):
            findings.append(_numeric_symptom(parts, f"The {ordinal} value returned", extreme))
    return " ".join(filter(None, findings)) or None


def _numeric_symptom(samples: list[Sample], subject: str, extreme: bool) -> str | None:
    pairs = []
    for sample in samples:
        got, expected = numbers_in(sample.got), numbers_in(sample.expected)
        if got is None or expected is None:
            return None
        pairs.append(_Pair(sample.arguments, got, expected))
    wrong = [pair for pair in pairs if mismatch(pair.got, pair.expected)]
    with np.errstate(all="ignore"):
        finding = _shape_symptom(pairs, wrong) or _finite_symptom(wrong, extreme)
        if (
            not finding
            and len(wrong) >= ENOUGH
            and all(p.got.shape == p.expected.shape for p in pairs)
        ):
            finding = _scale_symptom(pairs, wrong) or _place_symptom(pairs, wrong)
    return finding and f"{subject} {finding}"


def _shape_symptom(pairs: list[_Pair], wrong: list[_Pair]) -> str | None:
    if not any(mismatch(pair.got.T, pair.expected) for pair in pairs):
        return "is transposed: its rows should be its columns."
    if all(p.got.shape == p.expected.shape[::-1] for p in pairs) and any(
        pair.got.shape != pair.expected.shape for pair in wrong
    ):
        return "has as many rows as it should have columns, and the other way round."
    if any(pair.got.shape == pair.expected.shape for pair in wrong):
        return None
    shapes = f"shape {wrong[0].got.shape} where {wrong[0].expected.shape} is expected"
    if any(mismatch(pair.got.ravel(), pair.expected.ravel()) for pair in wrong):
        return f"has the wrong shape: for instance {shapes}."
    return f"has the right values in the wrong shape: for instance {shapes}."


def _finite_symptom(wrong: list[_Pair], extreme: bool) -> str | None:
    broken = sum(not np.isfinite(pair.got).all() for pair in wrong)
    if extreme and broken:
        return (
            "holds NaN or infinity on extreme inputs, though it is right on ordinary ones. "
            "Look for an exponential that overflows, or a value that underflows to 0 "
            "before a log or a division."
        )
    if broken == len(wrong):
        return "holds NaN or infinity. Look for a division by zero, or the log of zero or less."
    return None


def _scale_symptom(pairs: list[_Pair], wrong: list[_Pair]) -> str | None:
    def fits(transform: Callable[[_Pair], Any]) -> bool:
        return not any(mismatch(pair.got, transform(pair)) for pair in pairs)

    def rows(pair: _Pair) -> int:
        first: Any = pair.arguments[0] if pair.arguments else None
        return len(first) if isinstance(first, list) or np.ndim(first) else 1

    if len({pair.got.flat[0] for pair in wrong if pair.got.size}) < 2:
        return None  # A constant fits too many patterns.
    if fits(lambda pair: -pair.expected):
        return "has the wrong sign: it is exactly minus the right one."
    if fits(lambda pair: pair.expected / max(rows(pair), 1)):
        return "is the right one divided by the number of rows: a mean where a sum is expected."
    if fits(lambda pair: pair.expected * rows(pair)):
        return "is the right one multiplied by the number of rows."
    for base in (2, 10):
        if fits(lambda pair, base=base: pair.expected / math.log(base)):  # type: ignore[misc]
            return f"is off by the factor between natural logs and logs to base {base}."
    if fits(lambda pair: np.exp(pair.expected)):
        return "is the exponential of the right one: a log is missing."
    if fits(lambda pair: np.log(pair.expected)):
        return "is the log of the right one."
    largest = max(wrong, key=lambda pair: np.abs(pair.expected).max(initial=0))
    if largest.expected.size:
        entry = np.abs(largest.expected).argmax()
        got, expected = largest.got.flat[entry], largest.expected.flat[entry]
        if got and expected and fits(lambda pair: pair.expected * got / expected):
            return f"is always {got / expected:.4g} times the right one."
        if fits(lambda pair: pair.expected + (got - expected)):
            return f"is always off by {got - expected:+.4g}."
    return None


def _place_symptom(pairs: list[_Pair], wrong: list[_Pair]) -> str | None:
    if max(np.abs(pair.got - pair.expected).max(initial=0) for pair in wrong) < NEAR_MISS:
        return "is close, but outside the tolerance: the difference lies in something small."
    if not any(mismatch(np.sort(p.got, None), np.sort(p.expected, None)) for p in wrong):
        return "has the right values, in the wrong places."
    if all(pair.expected.ndim == 2 and len({*pair.expected.shape}) == 1 for pair in pairs):
        if not any(mismatch(pair.got.diagonal(), pair.expected.diagonal()) for pair in wrong):
            return "is right on the diagonal, and wrong off it."
        errors = (pair.got - pair.expected for pair in wrong)
        if all(np.allclose(error, np.diag(error.diagonal())) for error in errors):
            return "is right off the diagonal, and wrong on it."
    if len({pair.expected.shape for pair in pairs}) == 1 and pairs[0].expected.ndim == 1:
        entries = {
            i
            for p in wrong
            for i, expected in enumerate(p.expected)
            if mismatch(p.got[i], expected)
        }
        if len(entries) == 1 < pairs[0].expected.size:
            return f"is wrong only at index {entries.pop()}."
    return None
