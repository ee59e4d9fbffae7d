"""Diagnoses that name what is so of every right result, and of none of the wrong ones."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..authoring.assertions import numbers_in
from .symptoms import ENOUGH, Sample


def broken_invariant(samples: list[Sample]) -> str | None:
    answered = [sample for sample in samples if not sample.has_raised]
    if len(wrong := [sample for sample in answered if sample.is_wrong]) < ENOUGH:
        return None
    if all(isinstance(each.got, dict) and isinstance(each.expected, dict) for each in wrong):
        return _about_keys(wrong)
    if any(isinstance(each.expected, tuple) for each in answered):
        return None
    right: list[Any] = [numbers_in(each.expected) for each in answered]
    pairs: list[Any] = [(numbers_in(each.got), numbers_in(each.expected)) for each in wrong]
    if any(each is None for each in right) or any(
        got is None or got.shape != expected.shape for got, expected in pairs
    ):
        return None
    with np.errstate(all="ignore"):
        return (finding := _about_numbers(right, pairs)) and f"The result {finding}"


def _about_keys(wrong: list[Sample]) -> str | None:
    if all(each.got.keys() == each.expected.keys() for each in wrong):
        return "The result has the right keys, so look at how their values are worked out."
    if all(each.got.keys() < each.expected.keys() for each in wrong):
        return "The result lacks keys. Look at what decides which ones are left out."
    if all(each.got.keys() > each.expected.keys() for each in wrong):
        return "The result has keys that should be left out."
    return None


def _sums_to_one(values: np.ndarray, axis: int | None = -1) -> bool:
    return values.ndim > 0 and np.allclose(values.sum(axis), 1)


def _about_numbers(right: list[np.ndarray], pairs: list[tuple[Any, Any]]) -> str | None:
    wrong = [got for got, _ in pairs]

    def breaks(rule: Callable[[np.ndarray], Any]) -> bool:
        return all(map(rule, right)) and not any(map(rule, wrong))

    if all((each <= 0).all() for each in wrong) and breaks(lambda each: (each >= 0).all()):
        return "is negative, and the right one never is. Look at the signs, and at any log."
    if breaks(_sums_to_one):
        if all(each.ndim == 2 and _sums_to_one(each, 0) for each in wrong):
            return "sums to 1 down each column. The right one does so along each row."
        if all(_sums_to_one(each, None) for each in wrong):
            return "sums to 1 as a whole. The right one does so along each row."
        return "does not sum to 1 along its last axis, as the right one does."
    if breaks(lambda each: _sums_to_one(np.exp(each))):
        return (
            "should be the natural logs of probabilities that sum to 1, and is not. "
            "Look at what is divided by, and at which log is taken."
        )
    are_counts = all(np.array_equal(each, each.round()) for each in right)
    if are_counts and all(got.any() and (got <= expected).all() for got, expected in pairs):
        return "is too low wherever it is wrong, and never too high."
    return None
