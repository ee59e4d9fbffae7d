"""A synthetic right solution: decorators, generators, dataclasses and the standard library."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, wraps
from itertools import chain, count, islice, pairwise, product
from typing import NamedTuple

import helpers
import numpy as np

EXTRACTORS = []


class Parameters(NamedTuple):
    weights: np.ndarray
    bias: np.ndarray | float


@dataclass(frozen=True)
class Descent:
    gradient: Callable
    start: Parameters
    rate: float

    def __iter__(self):
        at = self.start
        while True:
            yield at
            slope = self.gradient(*at)
            at = Parameters(*(p - self.rate * g for p, g in zip(at, slope, strict=True)))

    def after(self, steps):
        return next(islice(self, steps, None))


def collect(into):
    """Gather whatever a generator yields."""

    def decorate(generator):
        @wraps(generator)
        def gathered(*args, **kwargs):
            return into(list(generator(*args, **kwargs)))

        return gathered

    return decorate


def rowwise(function):
    """Deliberately without `wraps`, so the result has another name and signature."""

    def each_row(array, *args, **kwargs):
        return np.apply_along_axis(function, -1, array, *args, **kwargs)

    return each_row


def extractor(function):
    EXTRACTORS.append(function)
    return function


@cache
def pronouns():
    singular = {"i", "me", "my", "mine", "myself", "you", "your", "yours", "yourself"}
    return frozenset(chain(singular, ["we", "us", "our", "ours", "ourselves", "yourselves"]))


def log_sum_exp(scores):
    top = max(scores)
    return top + math.log(math.fsum(math.exp(score - top) for score in scores))


@collect(dict)
def build_vocabulary(docs, min_count=1):
    totals = Counter(chain.from_iterable(docs))
    yield from zip(sorted(word for word, n in totals.items() if n >= min_count), count())


@collect(np.array)
def bag_of_words(docs, vocabulary):
    columns = sorted(vocabulary, key=vocabulary.get)
    for totals in map(Counter, docs):
        yield [float(totals.get(word, 0)) for word in columns]


@collect(np.array)
def sentiment_features(doc, positive, negative):
    totals = Counter(doc)
    for lexicon in positive, negative:
        yield sum(n for word, n in totals.items() if word in lexicon)
    yield min(totals["no"], 1)
    yield sum(totals[word] for word in pronouns())
    yield min(totals["!"], 1)
    yield math.log(totals.total() or 1)


@np.vectorize
def sigmoid(z):
    try:
        return 1 / (1 + math.exp(-z))
    except OverflowError:
        return 0.0


@np.errstate(over="ignore")
def sigmoid_derivative(z):
    return 0.5 / (1 + np.cosh(z))


@rowwise
@collect(np.array)
def softmax(z, temperature=1.0):
    scores = (z / temperature).tolist()
    total = log_sum_exp(scores)
    yield from (math.exp(score - total) for score in scores)


def softmax_jacobian(z):
    entries = (p * ((i == j) - q) for (i, p), (j, q) in product(enumerate(softmax(z)), repeat=2))
    return np.fromiter(entries, float).reshape(len(z), -1)


@collect(np.array)
def nb_log_prior(labels, n_classes):
    sizes = Counter(map(int, labels))
    for c in range(n_classes):
        yield math.log(Fraction(sizes[c], sizes.total()))


@collect(np.vstack)
def nb_log_likelihood(counts, labels, n_classes, alpha=1.0):
    for c in range(n_classes):
        totals = counts.compress(labels == c, axis=0).sum(axis=0) + alpha
        yield np.log(totals / math.fsum(totals))


@rowwise
def nb_log_joint(counts, log_prior, log_likelihood):
    return log_likelihood @ counts + log_prior


def nb_posterior(counts, log_prior, log_likelihood):
    return softmax(nb_log_joint(counts, log_prior, log_likelihood))


@collect(np.array)
def nb_predict(counts, log_prior, log_likelihood):
    for joint in nb_log_joint(counts, log_prior, log_likelihood):
        yield max(range(len(joint)), key=joint.__getitem__)


def binary_probability(X, w, b):
    return sigmoid(X @ w + b)


@collect(math.fsum)
def binary_loss(X, y, w, b, l2=0.0):
    for z, label in zip(X @ w + b, y, strict=True):
        yield log_sum_exp([0, -z if label else z])
    yield from l2 / 2 * w**2


@collect(Parameters._make)
def binary_gradient(X, y, w, b, l2=0.0):
    error = binary_probability(X, w, b) - y
    yield error @ X + l2 * w
    yield math.fsum(error)


def train_binary(X, y, learning_rate, steps, l2=0.0):
    start = Parameters(np.zeros(X.shape[1]), 0.0)
    return Descent(lambda *at: binary_gradient(X, y, *at, l2), start, learning_rate).after(steps)


def multinomial_probabilities(X, W, b):
    return softmax(X @ W.T + b)


@collect(math.fsum)
def multinomial_loss(X, y, W, b, l2=0.0):
    for z, label in zip(X @ W.T + b, y, strict=True):
        yield log_sum_exp(z - z[label])
    yield from (l2 / 2 * W**2).flat


@collect(Parameters._make)
def multinomial_gradient(X, y, W, b, l2=0.0):
    error = multinomial_probabilities(X, W, b) - np.eye(len(b))[y]
    yield error.T @ X + l2 * W
    yield np.apply_along_axis(math.fsum, 0, error)


def train_multinomial(X, y, n_classes, learning_rate, steps, l2=0.0):
    start = Parameters(np.zeros((n_classes, X.shape[1])), np.zeros(n_classes))
    descent = Descent(lambda *at: multinomial_gradient(X, y, *at, l2), start, learning_rate)
    return descent.after(steps)


@extractor
def words(doc):
    for word in doc:
        yield f"word {word}", 1.0


@extractor
def ratings(doc):
    lexicon = helpers.load_lexicon()
    signed = [
        lexicon.get(word, 0.0) * (-1 if before in {"no", "not", "never"} else 1)
        for before, word in pairwise(["", *doc])
    ]
    yield "praise", math.fsum(rating for rating in signed if rating > 0)
    yield "blame", -math.fsum(rating for rating in signed if rating < 0)


@collect(dict)
def custom_features(doc):
    for extract in EXTRACTORS:
        yield from extract(doc)
