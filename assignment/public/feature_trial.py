"""How `custom_features` is judged: a fixed sparse classifier is trained on what it returns."""

import math
from array import array
from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from itertools import count
from numbers import Real

import numpy as np

from grader import Shortfall, each_result

HALF_CREDIT, FULL_CREDIT = 0.60, 0.68
MOST_FEATURES = 500_000
STEPS, RATE, L2 = 30, 0.3, 1.0
BIAS = 0  # The column of an unpenalised feature that every document has.


def assert_features(features):
    assert isinstance(features, Mapping), "expected a dict from feature names to numbers"
    for name, value in features.items():
        assert isinstance(name, str), f"the feature name {name!r:.60} is not a string"
        assert isinstance(value, Real | Decimal | np.bool_), (
            f"the feature {name!r:.60} is not a number"
        )
        assert math.isfinite(value), f"the feature {name!r:.60} is {value}, which is not finite"


class _Matrix:
    """Sparse, and filled a document at a time, so that no document's dict need be kept."""

    def __init__(self):
        self.columns, self.values, self.lengths = array("q"), array("d"), []

    def add(self, features, column_of):
        try:
            self.values.fromlist([*features.values(), 1.0])
        except (AttributeError, TypeError):
            assert_features(features)
            raise
        self.columns.fromlist([*map(column_of, features), BIAS])
        self.lengths.append(len(features) + 1)

    def entries(self, names):
        """Each document's number of features, and the column and value of every feature."""
        columns, values = np.asarray(self.columns), np.asarray(self.values)
        for culprit in np.flatnonzero(~np.isfinite(values))[:1]:
            assert_features({names[columns[culprit] - 1]: float(values[culprit])})
        return np.array(self.lengths), columns, values


def _matrices(features, is_training):
    """The training and the test documents, and the name of each column after the bias."""
    training, test, numbering = _Matrix(), _Matrix(), defaultdict(count(BIAS + 1).__next__)
    for each, is_seen in zip(features, is_training.tolist(), strict=True):
        (training if is_seen else test).add(each, numbering.__getitem__)
        assert len(numbering) <= MOST_FEATURES, (
            f"the different features are too many: the limit is {MOST_FEATURES:,}"
        )
    if not {*map(type, numbering)} <= {str}:
        assert_features(numbering)
    return training, test, list(numbering)


def _times(lengths, columns, values, weights):
    """The matrix times a vector. Thanks to the bias, no row is empty."""
    return np.add.reduceat(values * weights.take(columns), lengths.cumsum() - lengths)


def _train(lengths, columns, values, labels, width):
    """The weights, and what each feature is divided by."""
    largest = np.zeros(width)
    np.maximum.at(largest, columns, np.abs(values))
    scales = np.where(largest > 0, largest, np.inf)
    values /= scales[columns]
    values *= (2.0 * labels - 1).repeat(lengths)
    weights, history, penalty = np.zeros(width), np.zeros(width), np.full(width, L2)
    penalty[BIAS] = 0
    for _ in range(STEPS):
        margins = _times(lengths, columns, values, weights)
        doubt = (1 - np.tanh(margins / 2)) / 2
        pull = np.bincount(columns, values * doubt.repeat(lengths), width) - penalty * weights
        history += pull**2
        weights += RATE * pull / (np.sqrt(history) + 1e-8)
    return weights, scales


def accuracy(features, labels, is_training):
    """Train on the marked documents, and return the accuracy on the others."""
    training, test, names = _matrices(features, is_training)
    weights, scales = _train(*training.entries(names), labels[is_training], len(names) + 1)
    lengths, columns, values = test.entries(names)
    values /= scales[columns]
    predictions = _times(lengths, columns, values, weights) > 0
    return float((predictions == labels[~is_training]).mean())


def hold_trial(custom_features, trial, record_property):
    """`trial` is documents, labels and which of them are for training, shuffled together."""
    docs, labels, is_training = trial
    reached = accuracy(each_result(custom_features, docs), labels, is_training)
    record_property("accuracy", reached)
    if reached < FULL_CREDIT:
        raise Shortfall(
            f"your features reach {reached:.2%} accuracy; "
            f"half credit starts at {HALF_CREDIT:.0%} and full credit at {FULL_CREDIT:.0%}",
            credit=0.5 if reached >= HALF_CREDIT else 0.0,
        )
