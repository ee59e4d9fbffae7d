"""A synthetic right solution: lambdas, partials, aliases and folds."""

# ruff: noqa: E731

from functools import partial, reduce
from operator import add, iadd

import numpy as np

compose = lambda *fs: reduce(lambda f, g: lambda *a, **k: f(g(*a, **k)), fs)
flatten = lambda lists: reduce(iadd, lists, [])
number = lambda items: {item: i for i, item in enumerate(items)}
tally = lambda words: zip(*np.unique(np.array(words, object), return_counts=True), strict=True)
hits = lambda doc, group: reduce(add, map(group.__contains__, doc), 0)
softplus = partial(np.logaddexp, 0)
log_total = partial(np.logaddexp.reduce, axis=-1, keepdims=True)
log_normalise = lambda z: z - log_total(z)
log_shares = compose(log_normalise, np.log)
indicators = lambda labels, size: np.identity(size)[labels]
affine = lambda X, W, b: X @ W.T + b
penalty = lambda W, l2: l2 * np.vdot(W, W) / 2
pull_back = lambda error, X, W, l2: (error.T @ X + l2 * W, error.sum(0))
move = lambda rate, at, slope: tuple(map(lambda p, g: p - rate * g, at, slope))
descend = lambda slope, start, rate, steps: reduce(
    lambda at, _: move(rate, at, slope(*at)), range(steps), start
)

PRONOUNS = {"i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "ourselves"}.union(
    ["you", "your", "yours", "yourself", "yourselves"]
)

build_vocabulary = lambda docs, min_count=1: number(
    w for w, n in tally(flatten(docs)) if n >= min_count
)
bag_of_words = lambda docs, vocabulary: np.array(
    [
        np.bincount(
            np.array([vocabulary[w] for w in doc if w in vocabulary], int),
            minlength=len(vocabulary),
        )
        for doc in docs
    ],
    float,
)
sentiment_features = lambda doc, positive, negative: np.array(
    [
        *map(partial(hits, doc), (positive, negative)),
        "no" in doc,
        hits(doc, PRONOUNS),
        "!" in doc,
        np.log(len(doc) or 1),
    ]
)

sigmoid = logistic = compose(np.exp, np.negative, softplus, np.negative)
sigmoid_derivative = lambda z: logistic(z) * logistic(-z)
softmax = lambda z, temperature=1.0: np.exp(log_normalise(z / temperature))
softmax_jacobian = compose(lambda p: np.diag(p) - np.outer(p, p), softmax)

nb_log_prior = lambda labels, n_classes: log_shares(indicators(labels, n_classes).sum(0))
nb_log_likelihood = lambda counts, labels, n_classes, alpha=1.0: log_shares(
    indicators(labels, n_classes).T @ counts + alpha
)
nb_log_joint = lambda counts, log_prior, log_likelihood: affine(counts, log_likelihood, log_prior)
nb_posterior, nb_predict = (
    compose(last, nb_log_joint) for last in (softmax, partial(np.argmax, axis=1))
)

through = lambda link, X, W, b: link(affine(X, W, b))
gradient = lambda predict, target, X, y, W, b, l2=0.0: pull_back(
    predict(X, W, b) - target(y, b), X, W, l2
)

binary_probability = partial(through, sigmoid)
binary_loss = lambda X, y, w, b, l2=0.0: reduce(
    add, softplus((1 - 2 * y) * affine(X, w, b)), penalty(w, l2)
)
binary_gradient = partial(gradient, binary_probability, lambda y, _: y)
train_binary = lambda X, y, learning_rate, steps, l2=0.0: descend(
    partial(binary_gradient, X, y, l2=l2), (np.zeros(X.shape[1]), 0.0), learning_rate, steps
)

multinomial_probabilities = partial(through, softmax)
multinomial_loss = lambda X, y, W, b, l2=0.0: (
    penalty(W, l2) - np.vdot(indicators(y, len(b)), through(log_normalise, X, W, b))
)
multinomial_gradient = partial(
    gradient, multinomial_probabilities, lambda y, b: indicators(y, len(b))
)
train_multinomial = lambda X, y, n_classes, learning_rate, steps, l2=0.0: descend(
    partial(multinomial_gradient, X, y, l2=l2),
    (np.zeros((n_classes, X.shape[1])), np.zeros(n_classes)),
    learning_rate,
    steps,
)

presence = lambda value, names: dict.fromkeys(names, value)
custom_features = partial(presence, 1.0)
