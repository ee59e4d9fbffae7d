"""Run once per version of the assignment: splits the corpora and records the public answers."""

import json
import random
from collections import Counter

import numpy as np

import reference
from grader import Case, Prepared, draw_examples

from ..public.feature_trial import FULL_CREDIT, accuracy
from ..supplied.helpers import Corpus
from . import corpora, oracles
from .calls import EXTREME, NB_CLASSIFIERS, PLAIN, SIGMOIDS, VARIED

REAL_DOCUMENTS = REAL_WORDS = 500
# Short enough that no joint probability underflows: that is for the stability checks to price.
REAL_TOKENS = 60
# Their counts take 140 MB as a dense matrix, so a student can build features on Naive Bayes within
# the limit of memory. The experiments, which keep few words, use the further sentences too.
TRAINING_SENTENCES = 2300
FINITE_DIFFERENCES = {
    "sigmoid_derivative": oracles.sigmoid_slope,
    "softmax_jacobian": oracles.softmax_slopes,
    "binary_gradient": oracles.binary_slopes,
    "multinomial_gradient": oracles.multinomial_slopes,
}
PUBLIC_ON_REAL_TEXT = "bag_of_words", "train_binary", "train_multinomial"
UNIGRAMS = Counter, lambda doc: dict.fromkeys(doc, 1)


def prepare(rng: random.Random) -> Prepared:
    train, dev, held_out = corpora.split_sentiment(corpora.reviews(), rng)
    speeches, dev_speeches = corpora.speeches()
    lexicon = corpora.lexicon()
    public_calls = _real_calls(train, speeches, lexicon, rng)
    public = {
        "development trial": _trial(train, dev, rng),
        **{f"{name} real": _cases(name, [public_calls[name]]) for name in PUBLIC_ON_REAL_TEXT},
    }
    for name, calls in VARIED.items():
        plain = draw_examples(PLAIN[name], 10, rng) if name in PLAIN else []
        varied = draw_examples(calls, 50, rng)
        public[name] = _cases(name, plain + varied, FINITE_DIFFERENCES.get(name))
    for name, calls in EXTREME.items():
        public[f"{name} extreme"] = _cases(name, draw_examples(calls, 30, rng))
    return Prepared(
        public=public,
        hidden={
            "real calls": _real_calls(train, speeches, lexicon, rng),
            "held-out trial": _trial(train, held_out, rng),
        },
        supplied={
            "data/lexicon.json": json.dumps(lexicon).encode(),
            "data/sentiment-train.json": _stored(train, stop=TRAINING_SENTENCES),
            "data/sentiment-more.json": _stored(train, start=TRAINING_SENTENCES),
            "data/sentiment-dev.json": _stored(dev),
            "data/speeches-train.json": _stored(speeches),
            "data/speeches-dev.json": _stored(dev_speeches),
        },
        secrets=[" ".join(doc) for doc in held_out.docs if len(doc) >= 15],
    )


def _stored(corpus: Corpus, start: int = 0, stop: int | None = None) -> bytes:
    docs = [" ".join(doc) for doc in corpus.docs[start:stop]]
    return json.dumps(
        {**corpus._asdict(), "docs": docs, "labels": corpus.labels[start:stop]}
    ).encode()


def _cases(name, calls, oracle=None):
    if name == "nb_predict":  # One recorded answer cannot stand for a tie.
        calls = [
            c for c in calls if oracles.best_classes(reference.nb_log_joint(*c)).sum(1).max() == 1
        ]
    return [Case(call, (oracle or getattr(reference, name))(*call)) for call in calls]


def _sample(corpus: Corpus, size: int, rng: random.Random):
    rows = rng.sample(range(len(corpus.docs)), min(size, len(corpus.docs)))
    return [corpus.docs[i] for i in rows], np.array(corpus.labels, dtype=np.int64)[rows]


def _trial(train: Corpus, test: Corpus, rng: random.Random):
    """The training sample moves accuracy by a point or two, so an unlucky one is drawn again."""
    trials = []
    for _ in range(20):
        docs, labels = _sample(train, corpora.SPLIT_SIZE, rng)
        everything = docs + test.docs
        order = np.array(rng.sample(range(len(everything)), len(everything)))
        trial = (
            [everything[i] for i in order],
            np.append(labels, test.labels)[order],
            order < len(docs),
        )
        trials.append(
            (min(accuracy(map(plain, trial[0]), *trial[1:]) for plain in UNIGRAMS), trial)
        )
        if trials[-1][0] >= FULL_CREDIT + 0.02:
            break
    return max(trials, key=lambda scored: scored[0])[1]


def _counted(corpus: Corpus, rng: random.Random):
    docs, labels = _sample(corpus, REAL_DOCUMENTS, rng)
    docs = [doc[:REAL_TOKENS] for doc in docs]
    commonest = Counter(word for doc in docs for word in doc).most_common(REAL_WORDS)
    vocabulary = {word: column for column, (word, _) in enumerate(commonest)}
    return docs, vocabulary, reference.bag_of_words(docs, vocabulary), labels


def _real_calls(reviews: Corpus, speeches: Corpus, lexicon, rng: random.Random):
    """The arguments of one real call of each function."""
    docs, vocabulary, X, y = _counted(reviews, rng)
    _, _, counts, authors = _counted(speeches, rng)
    n_authors = len(speeches.class_names)
    binary_training = X, y, _real_rate(X), 50, 1.0
    multinomial_training = counts, authors, n_authors, _real_rate(counts), 50, 1.0
    w, b = reference.train_binary(*binary_training)
    W, biases = reference.train_multinomial(*multinomial_training)
    nb_model = (
        reference.nb_log_prior(authors, n_authors),
        reference.nb_log_likelihood(counts, authors, n_authors),
    )
    logits = counts @ W.T + biases
    return {
        "build_vocabulary": (docs, 2),
        "bag_of_words": (docs, vocabulary),
        "sentiment_features": (
            [word for doc in docs[:50] for word in doc],
            {word for word, rating in lexicon.items() if rating > 0},
            {word for word, rating in lexicon.items() if rating < 0},
        ),
        **dict.fromkeys(SIGMOIDS, (X @ w + b,)),
        "softmax": (logits, 0.5),
        "softmax_jacobian": (logits[0],),
        "nb_log_prior": (authors, n_authors),
        "nb_log_likelihood": (counts, authors, n_authors, 0.5),
        **dict.fromkeys(NB_CLASSIFIERS, (counts, *nb_model)),
        "binary_probability": (X, w, b),
        **dict.fromkeys(["binary_loss", "binary_gradient"], (X, y, w, b, 1.0)),
        "train_binary": binary_training,
        "multinomial_probabilities": (counts, W, biases),
        **dict.fromkeys(
            ["multinomial_loss", "multinomial_gradient"], (counts, authors, W, biases, 1.0)
        ),
        "train_multinomial": multinomial_training,
    }


def _real_rate(X):
    """A stable step for any corpus, so that rounding differences die out instead of growing."""
    return float(f"{2 / (np.linalg.norm(X, 2) ** 2 + len(X)):.2g}")
