"""Multinomial Naive Bayes, in log space."""

import numpy as np

from .activations import softmax
from .arrays import Floats, Labels


def nb_log_prior(labels: Labels, n_classes: int) -> Floats:
    """log P(c), shaped (K,): the log of each class's share of the documents."""
    # BEGIN SOLUTION
    return np.log(np.bincount(labels, minlength=n_classes) / len(labels))
    # END SOLUTION


def nb_log_likelihood(counts: Floats, labels: Labels, n_classes: int, alpha: float = 1.0) -> Floats:
    """log P(w | c), shaped (K, V), with add-alpha smoothing. `counts` is (n, V)."""
    # BEGIN SOLUTION
    one_hot_labels = np.eye(n_classes)[labels]
    smoothed: Floats = one_hot_labels.T @ counts + alpha
    totals: Floats = smoothed.sum(axis=1, keepdims=True)
    return np.log(smoothed / totals)
    # END SOLUTION


def nb_log_joint(counts: Floats, log_prior: Floats, log_likelihood: Floats) -> Floats:
    """log P(d | c) + log P(c), shaped (n, K)."""
    # BEGIN SOLUTION
    return counts @ log_likelihood.T + log_prior
    # END SOLUTION


def nb_posterior(counts: Floats, log_prior: Floats, log_likelihood: Floats) -> Floats:
    """P(c | d), shaped (n, K)."""
    # BEGIN SOLUTION
    # Exponentiating and normalising is Bayes' rule, and softmax does it without underflow.
    return softmax(nb_log_joint(counts, log_prior, log_likelihood))
    # END SOLUTION


def nb_predict(counts: Floats, log_prior: Floats, log_likelihood: Floats) -> Labels:
    """The most probable class of each document, shaped (n,)."""
    # BEGIN SOLUTION
    best: Labels = nb_log_joint(counts, log_prior, log_likelihood).argmax(axis=1)
    return best
    # END SOLUTION
