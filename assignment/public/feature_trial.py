"""How `custom_features` is judged: a fixed sparse classifier is trained on what it returns."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, count

import numpy as np

from grader import Shortfall

HALF_CREDIT, FULL_CREDIT = 0.60, 0.68
MOST_FEATURES = 500_000
STEPS, RATE, L2 = 30, 0.3, 1.0


def assert_features(features):
    assert isinstance(features, Mapping), "expected a dict from feature names to numbers"
    for name, value in features.items():
        assert isinstance(name, str), f"the feature name {name!r:.60} is not a string"
        assert isinstance(value, int | float | np.number | np.bool_), (
            f"the feature {name!r:.60} is not a number"
        )
        assert math.isfinite(value), f"the feature {name!r:.60} is {value}, which is not finite"


def _entries(features):
    """The row, column and value of every feature, and the number of columns."""
    numbering = defaultdict(count().__next__)
    try:
        columns = np.fromiter(map(numbering.__getitem__, chain.from_iterable(features)), np.intp)
        values = np.fromiter(chain.from_iterable(map(dict.values, features)), float, len(columns))
        is_usable = np.isfinite(values).all() and {*map(type, numbering)} <= {str}
    except (TypeError, ValueError):
        is_usable = False
    if not is_usable:
        for each in features:  # Slow, so only run to name the culprit.
            assert_features(each)
    assert len(numbering) <= MOST_FEATURES, (
        f"{len(numbering):,} different features are too many: the limit is {MOST_FEATURES:,}"
    )
    rows = np.repeat(np.arange(len(features)), list(map(len, features)))
    return rows, columns, values, len(numbering)


def accuracy(features, labels, is_training):
    """Train on the marked documents, and return the accuracy on the others."""
    rows, columns, values, width = _entries(features)
    n, signs, seen = len(features), 2.0 * labels - 1, is_training[rows]
    largest = np.zeros(width)
    np.maximum.at(largest, columns[seen], np.abs(values[seen]))
    values = values / np.where(largest > 0, largest, np.inf)[columns]
    # The bias is a last, unpenalised feature that every document has.
    rows, columns = np.append(rows, np.arange(n)), np.append(columns, np.full(n, width))
    values, penalty = np.append(values, np.ones(n)), np.append(np.full(width, L2), 0.0)

    seen = is_training[rows]
    seen_rows, seen_columns, signed = rows[seen], columns[seen], values[seen] * signs[rows[seen]]
    weights, history = np.zeros(width + 1), np.zeros(width + 1)
    for _ in range(STEPS):
        margins = np.bincount(seen_rows, signed * weights[seen_columns], n)
        doubt = (1 - np.tanh(margins / 2)) / 2
        pull = np.bincount(seen_columns, signed * doubt[seen_rows], width + 1) - penalty * weights
        history += pull**2
        weights += RATE * pull / (np.sqrt(history) + 1e-8)
    predictions = np.bincount(rows, values * weights[columns], n) > 0
    return float((predictions == labels)[~is_training].mean())


def hold_trial(custom_features, trial, record_property):
    """`trial` is documents, labels and which of them are for training, shuffled together."""
    docs, labels, is_training = trial
    reached = accuracy([custom_features(doc) for doc in docs], labels, is_training)
    record_property("accuracy", reached)
    if reached < FULL_CREDIT:
        raise Shortfall(
            f"your features reach {reached:.2%} accuracy; "
            f"half credit starts at {HALF_CREDIT:.0%} and full credit at {FULL_CREDIT:.0%}",
            credit=0.5 if reached >= HALF_CREDIT else 0.0,
        )
