"""Binary and multinomial logistic regression, trained by gradient descent."""

import numpy as np

from activations import sigmoid, softmax
from arrays import Floats, Labels


def binary_probability(X: Floats, w: Floats, b: float) -> Floats:
    """P(y = 1 | x) for each row of `X`, shaped (n,). `X` is (n, d) and `w` is (d,)."""
    raise NotImplementedError  # Replace this line with your code.


def binary_loss(X: Floats, y: Labels, w: Floats, b: float, l2: float = 0.0) -> float:
    """Cross-entropy summed over the documents, plus the L2 penalty on `w`."""
    raise NotImplementedError  # Replace this line with your code.


def binary_gradient(
    X: Floats, y: Labels, w: Floats, b: float, l2: float = 0.0
) -> tuple[Floats, float]:
    """The gradient of the binary loss, as (dw, db): shaped (d,), and a float."""
    raise NotImplementedError  # Replace this line with your code.


def train_binary(
    X: Floats, y: Labels, learning_rate: float, steps: int, l2: float = 0.0
) -> tuple[Floats, float]:
    """(w, b) after exactly `steps` full-batch gradient steps from zeros."""
    raise NotImplementedError  # Replace this line with your code.


def multinomial_probabilities(X: Floats, W: Floats, b: Floats) -> Floats:
    """P(y = c | x), shaped (n, K). `X` is (n, d), `W` is (K, d) and `b` is (K,)."""
    raise NotImplementedError  # Replace this line with your code.


def multinomial_loss(X: Floats, y: Labels, W: Floats, b: Floats, l2: float = 0.0) -> float:
    """Cross-entropy summed over the documents, plus the L2 penalty on `W`."""
    raise NotImplementedError  # Replace this line with your code.


def multinomial_gradient(
    X: Floats, y: Labels, W: Floats, b: Floats, l2: float = 0.0
) -> tuple[Floats, Floats]:
    """The gradient of the multinomial loss, as (dW, db): shaped (K, d) and (K,)."""
    raise NotImplementedError  # Replace this line with your code.


def train_multinomial(
    X: Floats, y: Labels, n_classes: int, learning_rate: float, steps: int, l2: float = 0.0
) -> tuple[Floats, Floats]:
    """(W, b) after exactly `steps` full-batch gradient steps from zeros."""
    raise NotImplementedError  # Replace this line with your code.
