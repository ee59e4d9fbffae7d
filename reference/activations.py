"""From scores to probabilities."""

import numpy as np

from .arrays import Floats


def sigmoid(z: Floats) -> Floats:
    """1 / (1 + e^-z), elementwise, in the shape of `z`."""
    # BEGIN SOLUTION
    # logaddexp(0, -z) is log(1 + e^-z), without the overflow.
    return np.exp(-np.logaddexp(0.0, -z))
    # END SOLUTION


def sigmoid_derivative(z: Floats) -> Floats:
    """The slope of the sigmoid at `z`, elementwise."""
    # BEGIN SOLUTION
    probability = sigmoid(z)
    return probability * (1.0 - probability)
    # END SOLUTION


def softmax(z: Floats, temperature: float = 1.0) -> Floats:
    """Softmax of `z / temperature` along the last axis. `z` is (K,) or (n, K)."""
    # BEGIN SOLUTION
    scaled = z / temperature
    # With each row's largest score at 0, nothing overflows and the sum is at least 1.
    weights: Floats = np.exp(scaled - scaled.max(axis=-1, keepdims=True))
    totals: Floats = weights.sum(axis=-1, keepdims=True)
    return weights / totals
    # END SOLUTION


def softmax_jacobian(z: Floats) -> Floats:
    """Shaped (K, K) for `z` (K,): entry i, j is the slope of probability i along score j."""
    # BEGIN SOLUTION
    probabilities = softmax(z)
    return np.diag(probabilities) - np.outer(probabilities, probabilities)
    # END SOLUTION
