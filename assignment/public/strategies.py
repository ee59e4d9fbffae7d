"""Inputs for the checks. Most strategies give a tuple: the arguments of one call.

Ordinary inputs keep the handout's promises by construction, so textbook formulas pass on them.
Numbers have few digits, so that a failing call is easy to read and to paste. Strategies that
others draw from are cached, as building one costs more than drawing from it.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

PRONOUNS = "i me my mine myself we us our ours ourselves you your yours yourself yourselves".split()
WORDS = ["a", "b", "the", "film", "films", "good", "bad", "no", "!", "10", "9", "été", "don't"]
LOOKALIKES = ["not", "know", "none", "!!", "?", "he", "they", "it", "i'm", "goodness", "hour"]
LONGEST_DOCUMENT = 30
LONG_DOCUMENT = 10_000
LARGEST_LOGIT = 10
EXTREME_LOGIT = 10_000


class Sizes(NamedTuple):
    documents: st.SearchStrategy
    features: st.SearchStrategy
    classes: st.SearchStrategy


SMALL = Sizes(st.integers(1, 5), st.integers(1, 4), st.integers(2, 4))
LARGER = Sizes(st.integers(12, 70), st.integers(5, 14), st.integers(2, 12))

penalties = st.sampled_from([0.5, 1.0, 0.0, 2.0, 0.01, 0.1, 5.0])
alphas = st.sampled_from([0.5, 1.0, 2.0, 0.1, 0.05, 1.5, 7.0])
temperatures = st.sampled_from([2.0, 0.5, 1.0, 0.1, 0.01, 1.5, 10.0, 100.0])


@cache
@st.composite
def integer_arrays(draw, shape, low, high):
    size = math.prod(shape)
    if size > 20:  # Too many entries to read, so not worth drawing and shrinking one by one.
        return np.random.default_rng(draw(st.integers(0, 2**16))).integers(low, high + 1, shape)
    entries = draw(st.lists(st.integers(low, high), min_size=size, max_size=size))
    return np.array(entries, dtype=np.int64).reshape(shape)


@cache
def float_arrays(shape, bound):
    """Multiples of 0.1 between -bound and bound."""
    return integer_arrays(shape, -10 * bound, 10 * bound).map(lambda tenths: tenths / 10)


@st.composite
def followed_by(draw, calls, option):
    """Calls with their optional last argument given."""
    return (*draw(calls), draw(option))


# Text


def documents(words=WORDS, min_size=0):
    return st.lists(st.sampled_from(words), min_size=min_size, max_size=LONGEST_DOCUMENT)


def corpora(words=WORDS, min_tokens=0):
    return st.lists(documents(words, min_tokens), min_size=1, max_size=5)


def vocabulary_calls():
    return st.tuples(corpora(), st.integers(1, 5))


@st.composite
def counting_calls(draw):
    """A vocabulary's order, its numbering and the alphabet are all unrelated."""
    words = draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8, unique=True))
    columns = draw(st.permutations(range(len(words))))
    return draw(corpora()), dict(zip(words, columns, strict=True))


@st.composite
def known_word_calls(draw):
    words = sorted(WORDS[: draw(st.integers(2, 6))])
    return draw(corpora(words, min_tokens=1)), {word: i for i, word in enumerate(words)}


@st.composite
def sentiment_calls(draw):
    """The two word lists may be empty, overlap, or hold "no", "!" and pronouns."""
    common = ["good", "bad", "no", "!", "i", "you"]
    words = st.sampled_from(common) | st.sampled_from(PRONOUNS + LOOKALIKES)
    doc = draw(st.lists(words, max_size=8) | st.lists(words, min_size=9, max_size=LONGEST_DOCUMENT))
    word_lists = st.sets(st.sampled_from(common))
    return doc, draw(word_lists), draw(word_lists)


def plain_sentiment_calls():
    doc = documents(["good", "bad", "film", "no", "!", "we"], min_size=1)
    return st.tuples(doc, st.just({"good"}), st.just({"bad"}))


# Scores


def vector_shapes(sizes=SMALL):
    return st.tuples(sizes.classes)


def row_shapes(sizes=SMALL):
    return vector_shapes(sizes) | st.tuples(sizes.documents, sizes.classes)


any_shapes = st.lists(st.integers(1, 3), min_size=1, max_size=3).map(tuple)


def logits(shapes):
    return shapes.flatmap(lambda shape: float_arrays(shape, LARGEST_LOGIT))


@st.composite
def extreme_logits(draw, shapes):
    """Far from 0: all on one side, a side for each row, or mixed within a row."""
    shape = draw(shapes)
    centres = np.array([0, 1000, -1000, 40, -40, 710, -750, 9990, -9990])
    spread = draw(st.sampled_from([shape, (*shape[:-1], 1), (1,)]))
    return centres[draw(integer_arrays(spread, 0, len(centres) - 1))] + draw(float_arrays(shape, 3))


@st.composite
def tempered(draw, scores, temperatures=temperatures):
    """Scores and a temperature, such that the drawn scores are those after temperature."""
    temperature = draw(temperatures)
    return np.round(draw(scores) * temperature, 6), temperature


def extreme_softmax_calls():
    return tempered(extreme_logits(row_shapes()), st.sampled_from([1.0, 1e-3, 0.01, 0.5, 10.0]))


# Naive Bayes


@cache
@st.composite
def labelled(draw, sizes=SMALL):
    """Labels in any order, with every class present, and the number of classes."""
    n_classes = draw(sizes.classes)
    further = draw(integer_arrays((draw(sizes.documents) - 1,), 0, n_classes - 1))
    labels = np.concatenate([np.arange(n_classes), further])
    return labels[np.argsort(draw(integer_arrays(labels.shape, 0, 9)), kind="stable")], n_classes


@cache
@st.composite
def word_counts(draw, n_documents, n_words, most_tokens):
    """Counts with many zeros, and now and then an empty document."""
    most = max(1, min(6, most_tokens // n_words))
    counts = draw(integer_arrays((n_documents, n_words), -1, most)).clip(0).astype(float)
    return counts * (draw(integer_arrays((n_documents, 1), -1, 4)) >= 0)


@st.composite
def labelled_counts(draw, sizes=SMALL):
    labels, n_classes = draw(labelled(sizes))
    counts = draw(word_counts(len(labels), draw(sizes.features), LONGEST_DOCUMENT))
    return counts, labels, n_classes


@cache
@st.composite
def log_distributions(draw, shape, most=4):
    weights = draw(integer_arrays(shape, 1, most)) + np.arange(shape[-1]) / 97  # Keeps ties rare.
    return np.log(weights / weights.sum(axis=-1, keepdims=True))


@st.composite
def nb_calls(draw, sizes=SMALL):
    """Counts, a log prior and a log likelihood. Every log joint stays above -50."""
    n, n_words, n_classes = (draw(size) for size in sizes)
    n_words = min(n_words, 12)
    return (
        draw(word_counts(n, n_words, 12)),
        draw(log_distributions((n_classes,), most=9)),
        draw(log_distributions((n_classes, n_words))),
    )


@st.composite
def long_document_calls(draw):
    """Up to 10,000 tokens beside short documents, some of them close calls."""
    n, n_words, n_classes = draw(SMALL.documents), draw(st.integers(2, 5)), draw(SMALL.classes)
    shares = draw(integer_arrays((n, n_words), 1, 9))
    lengths = np.array([LONG_DOCUMENT, 1500, 10])[draw(integer_arrays((n, 1), 0, 2))]
    counts = np.floor(lengths * shares / shares.sum(axis=1, keepdims=True))
    contrast = draw(st.sampled_from([1.0, 1e-3]))
    weights = 1 + contrast * draw(integer_arrays((n_classes, n_words), 0, 9))
    log_likelihood = np.log(weights / weights.sum(axis=1, keepdims=True))
    return counts, draw(log_distributions((n_classes,), most=9)), log_likelihood


# Logistic regression


def within(bound, X, weights, bias):
    """The parameters, halved until no logit can exceed the bound."""
    while (np.abs(X) @ np.abs(weights).T + np.abs(bias)).max() > bound:
        weights, bias = weights / 2, bias / 2
    return weights, bias


@cache
@st.composite
def design_matrices(draw, sizes=SMALL):
    """Features that are negative and fractional as well as counts."""
    return draw(float_arrays((draw(sizes.documents), draw(sizes.features)), 3))


@st.composite
def binary_calls(draw, sizes=SMALL):
    """X, y, w and b."""
    X = draw(design_matrices(sizes))
    w, b = draw(float_arrays(X.shape[1:], 3)), draw(st.integers(-30, 30)) / 10
    return X, draw(integer_arrays(X.shape[:1], 0, 1)), *within(LARGEST_LOGIT, X, w, b)


@st.composite
def multinomial_calls(draw, sizes=SMALL):
    """X, y, W and b. A class may have no document. Every probability is above 4e-5."""
    X, n_classes = draw(design_matrices(sizes)), draw(sizes.classes)
    W, b = draw(float_arrays((n_classes, X.shape[1]), 3)), draw(float_arrays((n_classes,), 3))
    bound = -math.log(4e-5 * n_classes) / 2
    return X, draw(integer_arrays(X.shape[:1], 0, n_classes - 1)), *within(bound, X, W, b)


@st.composite
def overconfident(draw, calls):
    """The same model with logits of up to 10,000, on the right and on the wrong side."""
    X, y, weights, bias = draw(calls)
    scale = draw(st.sampled_from([1000, 100, 300, 10]))
    shift = draw(st.sampled_from([0, 2000, -2000]))
    return X, y, *within(EXTREME_LOGIT, X, weights * scale, bias * scale + shift)


def without_labels(calls):
    return calls.map(lambda call: (call[0], *call[2:]))


def safe_rate(X, l2=0.0):
    """A step that lowers the loss: one over a bound on its curvature, to two digits."""
    return float(f"{1 / ((X**2).sum() + len(X) + l2):.2g}")


@st.composite
def training_calls(draw, *, multinomial, steps, l2=None, sizes=SMALL):
    """The arguments of train_binary or train_multinomial; without `l2`, the default is used."""
    X = draw(design_matrices(sizes))
    n_classes = draw(sizes.classes) if multinomial else 2
    y = draw(integer_arrays(X.shape[:1], 0, n_classes - 1))
    penalty = () if l2 is None else (draw(l2),)
    rate = safe_rate(X, *penalty) * draw(st.sampled_from([1, 2, 0.5, 0.01]))
    return X, y, *([n_classes] if multinomial else []), rate, draw(steps), *penalty
