"""A synthetic right solution: textbook formulas with an epsilon, and stable ones only at need."""

from collections import Counter

import numpy as np

EPSILON = 1e-8
SMALL_LOGIT = 10
LEAST_PROBABILITY = 4e-5
LEAST_LOG_JOINT = -50
PRONOUNS = {"i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "ourselves"} | {
    "you",
    "your",
    "yours",
    "yourself",
    "yourselves",
}


def small(z):
    return np.abs(z).max() <= SMALL_LOGIT


def log_probability(p):
    """The epsilon would swamp a tiny probability, so that one goes without."""
    return np.log(p + EPSILON * (p > LEAST_PROBABILITY))


def build_vocabulary(docs, min_count=1):
    counts = Counter(word for doc in docs for word in doc)
    return {word: i for i, word in enumerate(sorted(w for w in counts if counts[w] >= min_count))}


def bag_of_words(docs, vocabulary):
    X = np.zeros((len(docs), len(vocabulary)))
    for i, doc in enumerate(docs):
        for word, count in Counter(doc).items():
            if word in vocabulary:
                X[i, vocabulary[word]] = count
    return X


def sentiment_features(doc, positive, negative):
    x1 = sum(word in positive for word in doc)
    x2 = sum(word in negative for word in doc)
    x3 = 1 if "no" in doc else 0
    x4 = sum(word in PRONOUNS for word in doc)
    x5 = 1 if "!" in doc else 0
    x6 = np.log(len(doc) + EPSILON) if doc else 0.0
    return np.array([x1, x2, x3, x4, x5, x6])


def sigmoid(z):
    if small(z):
        return 1 / (1 + np.exp(-z))
    return np.exp(-np.logaddexp(0, -z))


def sigmoid_derivative(z):
    if not small(z):
        z = np.abs(z)  # The slope is symmetric.
    return np.exp(-z) / (1 + np.exp(-z)) ** 2


def softmax(z, temperature=1.0):
    z = z / temperature
    if not small(z):
        z = z - z.max(axis=-1, keepdims=True)
    return np.exp(z) / np.exp(z).sum(axis=-1, keepdims=True)


def softmax_jacobian(z):
    p = softmax(z)
    return np.array([[p[i] * ((i == j) - p[j]) for j in range(len(p))] for i in range(len(p))])


def nb_log_prior(labels, n_classes):
    return log_probability(np.bincount(labels, minlength=n_classes) / len(labels))


def nb_log_likelihood(counts, labels, n_classes, alpha=1.0):
    count = np.array([counts[labels == c].sum(axis=0) for c in range(n_classes)])
    tokens = count.sum(axis=1, keepdims=True)
    return log_probability((count + alpha) / (tokens + alpha * counts.shape[1]))


def nb_log_joint(counts, log_prior, log_likelihood):
    return counts @ log_likelihood.T + log_prior


def nb_posterior(counts, log_prior, log_likelihood):
    log_joint = nb_log_joint(counts, log_prior, log_likelihood)
    if log_joint.min() <= LEAST_LOG_JOINT:
        return softmax(log_joint)
    joint = np.exp(log_joint)
    return joint / joint.sum(axis=1, keepdims=True)


def nb_predict(counts, log_prior, log_likelihood):
    return nb_posterior(counts, log_prior, log_likelihood).argmax(axis=1)


def binary_probability(X, w, b):
    return sigmoid(X @ w + b)


def binary_loss(X, y, w, b, l2=0.0):
    z = X @ w + b
    if small(z):
        p = binary_probability(X, w, b)
        loss = -np.sum(y * np.log(p + EPSILON) + (1 - y) * np.log(1 - p + EPSILON))
    else:
        loss = np.sum(y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z))
    return loss + l2 / 2 * np.sum(w**2)


def binary_gradient(X, y, w, b, l2=0.0):
    p = binary_probability(X, w, b)
    dz = ((1 - y) / (1 - p) - y / p) * p * (1 - p) if small(X @ w + b) else p - y
    return dz @ X + l2 * w, dz.sum()


def train_binary(X, y, learning_rate, steps, l2=0.0):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        dw, db = binary_gradient(X, y, w, b, l2)
        w, b = w - learning_rate * dw, b - learning_rate * db
    return w, b


def multinomial_probabilities(X, W, b):
    return softmax(X @ W.T + b)


def multinomial_loss(X, y, W, b, l2=0.0):
    z, true = X @ W.T + b, (np.arange(len(y)), y)
    p = multinomial_probabilities(X, W, b)
    if small(z) and p.min() > LEAST_PROBABILITY:
        loss = -np.sum(np.log(p[true] + EPSILON))
    else:
        loss = np.sum(np.logaddexp.reduce(z, axis=1) - z[true])
    return loss + l2 / 2 * np.sum(W**2)


def multinomial_gradient(X, y, W, b, l2=0.0):
    dz = multinomial_probabilities(X, W, b) - (y[:, None] == np.arange(len(b)))
    return dz.T @ X + l2 * W, dz.sum(axis=0)


def train_multinomial(X, y, n_classes, learning_rate, steps, l2=0.0):
    W, b = np.zeros((n_classes, X.shape[1])), np.zeros(n_classes)
    for _ in range(steps):
        dW, db = multinomial_gradient(X, y, W, b, l2)
        W, b = W - learning_rate * dW, b - learning_rate * db
    return W, b


def custom_features(doc):
    return Counter(doc)
