"""From scores to probabilities."""

import numpy as np

from arrays import Floats


def sigmoid(z: Floats) -> Floats:
    """1 / (1 + e^-z), elementwise, in the shape of `z`."""
    raise NotImplementedError  # Replace this line with your code.


def sigmoid_derivative(z: Floats) -> Floats:
    """The slope of the sigmoid at `z`, elementwise."""
    raise NotImplementedError  # Replace this line with your code.


def softmax(z: Floats, temperature: float = 1.0) -> Floats:
    """Softmax of `z / temperature` along the last axis. `z` is (K,) or (n, K)."""
    raise NotImplementedError  # Replace this line with your code.


def softmax_jacobian(z: Floats) -> Floats:
    """Shaped (K, K) for `z` (K,): entry i, j is the slope of probability i along score j."""
    raise NotImplementedError  # Replace this line with your code.
