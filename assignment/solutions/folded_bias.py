"""A synthetic right solution: the bias as a column, a tanh sigmoid and log-sum-exp."""

from collections import defaultdict

import numpy as np

SINGULAR = {"i", "me", "my", "mine", "myself", "you", "your", "yours", "yourself"}
PLURAL = {"we", "us", "our", "ours", "ourselves", "yourselves"}


def _lse(z):
    top = z.max(-1, keepdims=True)
    return top + np.log(np.exp(z - top).sum(-1, keepdims=True))


def _pad(X):
    return np.c_[X, np.ones(len(X))]


def _fold(W, b):
    return np.concatenate([W, np.expand_dims(b, -1)], -1)


def _logits(X, W, b):
    return _pad(X) @ _fold(W, b).T


def _slope(A, error, theta, l2):
    return error.T @ A + l2 * theta * (np.arange(A.shape[1]) < A.shape[1] - 1)


def build_vocabulary(docs, min_count=1):
    tokens = sorted(token for doc in docs for token in doc)
    # In a sorted list, a frequent word is still there min_count - 1 places on.
    later = tokens[max(min_count - 1, 0) :]
    kept = dict.fromkeys(a for a, b in zip(tokens, later, strict=False) if a == b)
    return {word: i for i, word in enumerate(kept)}


def bag_of_words(docs, vocabulary):
    table = np.zeros((len(docs), len(vocabulary) + 1))  # The last column takes unknown words.
    for i, doc in enumerate(docs):
        for token in doc:
            table[i, vocabulary.get(token, -1)] += 1
    return table[:, :-1]


def sentiment_features(doc, positive, negative):
    groups = positive, negative, {"no"}, SINGULAR | PLURAL, {"!"}
    x = np.r_[[sum(t in group for t in doc) for group in groups], np.log(max(1, len(doc)))]
    x[[2, 4]] = np.sign(x[[2, 4]])
    return x


def sigmoid(z):
    return 0.5 + 0.5 * np.tanh(z / 2)


def sigmoid_derivative(z):
    return (1 - np.tanh(z / 2) ** 2) / 4


def softmax(z, temperature=1.0):
    return np.exp(z / temperature - _lse(z / temperature))


def softmax_jacobian(z):
    log_p = z - _lse(z)
    return np.diag(np.exp(log_p)) - np.exp(np.add.outer(log_p, log_p))


def nb_log_prior(labels, n_classes):
    return np.log(np.bincount(labels, minlength=n_classes)) - np.log(labels.size)


def nb_log_likelihood(counts, labels, n_classes, alpha=1.0):
    logs = np.log((np.arange(n_classes)[:, None] == labels) @ counts + alpha)
    return logs - _lse(logs)


def nb_log_joint(counts, log_prior, log_likelihood):
    return _logits(counts, log_likelihood, log_prior)


def nb_posterior(counts, log_prior, log_likelihood):
    joint = nb_log_joint(counts, log_prior, log_likelihood)
    return np.exp(joint - _lse(joint))


def nb_predict(counts, log_prior, log_likelihood):
    return np.argsort(-nb_log_joint(counts, log_prior, log_likelihood))[:, 0]


def binary_probability(X, w, b):
    return sigmoid(_logits(X, w, b))


def binary_loss(X, y, w, b, l2=0.0):
    z = _logits(X, w, b)
    return np.sum(_lse(np.c_[np.zeros_like(z), z])[:, 0] - y * z) + l2 / 2 * w @ w


def binary_gradient(X, y, w, b, l2=0.0):
    g = _slope(_pad(X), binary_probability(X, w, b) - y, _fold(w, b), l2)
    return g[:-1], g[-1]


def train_binary(X, y, learning_rate, steps, l2=0.0):
    A, theta = _pad(X), np.zeros(X.shape[1] + 1)
    for _ in range(steps):
        theta -= learning_rate * _slope(A, sigmoid(A @ theta) - y, theta, l2)
    return theta[:-1], theta[-1]


def multinomial_probabilities(X, W, b):
    return softmax(_logits(X, W, b))


def multinomial_loss(X, y, W, b, l2=0.0):
    z = _logits(X, W, b)
    return (_lse(z) - z)[np.arange(len(y)), y].sum() + l2 / 2 * np.linalg.norm(W) ** 2


def multinomial_gradient(X, y, W, b, l2=0.0):
    G = _slope(_pad(X), multinomial_probabilities(X, W, b) - np.eye(len(b))[y], _fold(W, b), l2)
    return G[:, :-1], G[:, -1]


def train_multinomial(X, y, n_classes, learning_rate, steps, l2=0.0):
    A, Y, theta = _pad(X), np.eye(n_classes)[y], np.zeros((n_classes, X.shape[1] + 1))
    for _ in range(steps):
        theta -= learning_rate * _slope(A, softmax(A @ theta.T) - Y, theta, l2)
    return theta[:, :-1], theta[:, -1]


def custom_features(doc):
    features = defaultdict(float, {"<constant bias>": 1.0})
    for token in doc:
        features[token] = 1.0
    return features
