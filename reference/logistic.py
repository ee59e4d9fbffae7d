"""Binary and multinomial logistic regression, trained by gradient descent."""

import numpy as np

from .activations import sigmoid, softmax
from .arrays import Floats, Labels


def binary_probability(X: Floats, w: Floats, b: float) -> Floats:
    """P(y = 1 | x) for each row of `X`, shaped (n,). `X` is (n, d) and `w` is (d,)."""
    # BEGIN SOLUTION
    return sigmoid(X @ w + b)
    # END SOLUTION


def binary_loss(X: Floats, y: Labels, w: Floats, b: float, l2: float = 0.0) -> float:
    """Cross-entropy summed over the documents, plus the L2 penalty on `w`."""
    # BEGIN SOLUTION
    logits = X @ w + b
    # Working from the logits avoids the log of a probability that has rounded to 0.
    cross_entropy = np.logaddexp(0.0, logits) - y * logits
    return float(cross_entropy.sum() + l2 / 2 * (w**2).sum())
    # END SOLUTION


def binary_gradient(
    X: Floats, y: Labels, w: Floats, b: float, l2: float = 0.0
) -> tuple[Floats, float]:
    """The gradient of the binary loss, as (dw, db): shaped (d,), and a float."""
    # BEGIN SOLUTION
    errors = binary_probability(X, w, b) - y
    return X.T @ errors + l2 * w, float(errors.sum())
    # END SOLUTION


def train_binary(
    X: Floats, y: Labels, learning_rate: float, steps: int, l2: float = 0.0
) -> tuple[Floats, float]:
    """(w, b) after exactly `steps` full-batch gradient steps from zeros."""
    # BEGIN SOLUTION
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        dw, db = binary_gradient(X, y, w, b, l2)
        w -= learning_rate * dw
        b -= learning_rate * db
    return w, b
    # END SOLUTION


def multinomial_probabilities(X: Floats, W: Floats, b: Floats) -> Floats:
    """P(y = c | x), shaped (n, K). `X` is (n, d), `W` is (K, d) and `b` is (K,)."""
    # BEGIN SOLUTION
    return softmax(X @ W.T + b)
    # END SOLUTION


def multinomial_loss(X: Floats, y: Labels, W: Floats, b: Floats, l2: float = 0.0) -> float:
    """Cross-entropy summed over the documents, plus the L2 penalty on `W`."""
    # BEGIN SOLUTION
    logits = X @ W.T + b
    cross_entropy = np.logaddexp.reduce(logits, axis=1) - logits[np.arange(len(y)), y]
    return float(cross_entropy.sum() + l2 / 2 * (W**2).sum())
    # END SOLUTION


def multinomial_gradient(
    X: Floats, y: Labels, W: Floats, b: Floats, l2: float = 0.0
) -> tuple[Floats, Floats]:
    """The gradient of the multinomial loss, as (dW, db): shaped (K, d) and (K,)."""
    # BEGIN SOLUTION
    errors = multinomial_probabilities(X, W, b) - np.eye(len(b))[y]
    return errors.T @ X + l2 * W, errors.sum(axis=0)
    # END SOLUTION


def train_multinomial(
    X: Floats, y: Labels, n_classes: int, learning_rate: float, steps: int, l2: float = 0.0
) -> tuple[Floats, Floats]:
    """(W, b) after exactly `steps` full-batch gradient steps from zeros."""
    # BEGIN SOLUTION
    W, b = np.zeros((n_classes, X.shape[1])), np.zeros(n_classes)
    for _ in range(steps):
        dW, db = multinomial_gradient(X, y, W, b, l2)
        W -= learning_rate * dW
        b -= learning_rate * db
    return W, b
    # END SOLUTION
