"""Multinomial Naive Bayes, in log space."""

import numpy as np

from activations import softmax
from arrays import Floats, Labels


def nb_log_prior(labels: Labels, n_classes: int) -> Floats:
    """log P(c), shaped (K,): the log of each class's share of the documents."""
    raise NotImplementedError  # Replace this line with your code.


def nb_log_likelihood(counts: Floats, labels: Labels, n_classes: int, alpha: float = 1.0) -> Floats:
    """log P(w | c), shaped (K, V), with add-alpha smoothing. `counts` is (n, V)."""
    raise NotImplementedError  # Replace this line with your code.


def nb_log_joint(counts: Floats, log_prior: Floats, log_likelihood: Floats) -> Floats:
    """log P(d | c) + log P(c), shaped (n, K)."""
    raise NotImplementedError  # Replace this line with your code.


def nb_posterior(counts: Floats, log_prior: Floats, log_likelihood: Floats) -> Floats:
    """P(c | d), shaped (n, K)."""
    raise NotImplementedError  # Replace this line with your code.


def nb_predict(counts: Floats, log_prior: Floats, log_likelihood: Floats) -> Labels:
    """The most probable class of each document, shaped (n,)."""
    raise NotImplementedError  # Replace this line with your code.
