"""Diagnoses that say when a function goes wrong, where one plain condition tells."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .symptoms import ENOUGH, Sample

# The condition must hold on every wrong call, and this share of the calls that meet it be wrong.
TELLING_SHARE = 0.7


def condition(samples: list[Sample], parameters: list[str]) -> str | None:
    wrong = [sample.is_wrong for sample in samples]
    if sum(wrong) < ENOUGH or len(wrong) - sum(wrong) < 2 * ENOUGH:
        return None
    found = [list(traits(sample.arguments, parameters)) for sample in samples]
    of_wrong = [each for each, is_wrong in zip(found, wrong, strict=True) if is_wrong]
    shared = [trait for trait in of_wrong[0] if all(trait in each for each in of_wrong)]
    meeting = {trait: sum(trait in each for each in found) for trait in shared}
    best = min(meeting, key=meeting.__getitem__, default=None)
    if (
        best is None
        or sum(wrong) < TELLING_SHARE * meeting[best]
        or meeting[best] > len(wrong) - ENOUGH
    ):
        return None
    return f"It goes wrong only when {best}."


def traits(arguments: list[Any], parameters: list[str]) -> Iterator[str]:
    for name in parameters[len(arguments) :]:
        yield f"{name} is left to its default. Compare that default with the stub's"
    for name, value in zip(parameters, arguments, strict=False):
        yield from (f"{name} {trait}" for trait in _traits_of(value))


def _traits_of(value: Any) -> list[str]:
    holding: dict[str, Any] = {}
    if isinstance(value, int | float):
        holding = {
            "is 0": value == 0,
            "is not 0": value != 0,
            "is 1": value == 1,
            "is given, and is not 1": value != 1,
            "is not a whole number": value % 1,
            "is above 2": value > 2,
        }
    elif isinstance(value, list):
        lists = [item for item in value if isinstance(item, list)]
        holding = {"is empty": not value, "holds an empty list": not all(lists)}
    elif isinstance(value, np.ndarray) and value.ndim and value.size:
        is_matrix, item = value.ndim == 2, "row" if value.ndim > 1 else "entry"
        is_square = is_matrix and value.shape[0] == value.shape[1]
        holding = {
            "has one dimension": value.ndim == 1,
            "has more than one dimension": value.ndim > 1,
            f"has a single {item}": len(value) == 1,
            f"has more than one {item}": len(value) > 1,
            "is square": is_square and len(value) > 1,
            "is not square": is_matrix and not is_square,
            "has a row of zeros": is_matrix and not value.any(axis=1).all(),
            "has a column of zeros": is_matrix and not value.any(axis=0).all(),
            "holds the same value twice": value.ndim == 1 and len(set(value.tolist())) < len(value),
        }
    return [trait for trait, holds in holding.items() if holds]
