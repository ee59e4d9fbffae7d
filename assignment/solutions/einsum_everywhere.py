"""A synthetic right solution: every sum and product is an einsum."""

import numpy as np
from numpy import einsum

PRONOUNS = {"i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "ourselves"}
PRONOUNS |= {"you", "your", "yours", "yourself", "yourselves"}


def one_hot(labels, size):
    return np.equal.outer(labels, np.arange(size)).astype(float)


def build_vocabulary(docs, min_count=1):
    tokens = np.array([token for doc in docs for token in doc], dtype=object)
    words, counts = np.unique(tokens, return_counts=True)
    return {word: i for i, word in enumerate(words[counts >= min_count])}


def bag_of_words(docs, vocabulary):
    columns = ([vocabulary.get(token, -1) for token in doc] for doc in docs)
    return np.stack([einsum("tv->v", one_hot(ids, len(vocabulary))) for ids in columns])


def sentiment_features(doc, positive, negative):
    groups = positive, negative, {"no"}, PRONOUNS, {"!"}
    hits = np.array([[token in group for token in doc] for group in groups], dtype=float)
    totals = np.minimum(einsum("gt->g", hits), [np.inf, np.inf, 1, np.inf, 1])
    return np.append(totals, np.log(max(len(doc), 1)))


def sigmoid(z):
    return einsum("...,...->...", np.exp(np.minimum(z, 0)), 1 / (1 + np.exp(-np.abs(z))))


def sigmoid_derivative(z):
    return einsum("...,...->...", sigmoid(z), sigmoid(-z))


def softmax(z, temperature=1.0):
    e = np.exp((z - z.max(axis=-1, keepdims=True)) / temperature)
    return einsum("...k,...->...k", e, 1 / einsum("...k->...", e))


def softmax_jacobian(z):
    p = softmax(z)
    return einsum("i,ij->ij", p, np.eye(len(p))) - einsum("i,j->ij", p, p)


def nb_log_prior(labels, n_classes):
    return np.log(einsum("nk->k", one_hot(labels, n_classes)) / len(labels))


def nb_log_likelihood(counts, labels, n_classes, alpha=1.0):
    table = einsum("nk,nv->kv", one_hot(labels, n_classes), counts) + alpha
    return np.log(einsum("kv,k->vk", table, 1 / einsum("kv->k", table))).T


def nb_log_joint(counts, log_prior, log_likelihood):
    return einsum("nv,kv->nk", counts, log_likelihood, optimize=True) + log_prior


def nb_posterior(counts, log_prior, log_likelihood):
    return softmax(nb_log_joint(counts, log_prior, log_likelihood))


def nb_predict(counts, log_prior, log_likelihood):
    return einsum("nk->kn", nb_log_joint(counts, log_prior, log_likelihood)).argmax(axis=0)


def binary_probability(X, w, b):
    return sigmoid(einsum("nd,d->n", X, w) + b)


def binary_loss(X, y, w, b, l2=0.0):
    z = einsum("nd,d->n", X, w) + b
    costs = np.logaddexp(0, einsum("n,k->nk", z, [1.0, -1.0]))
    return einsum("nk,nk->", one_hot(y, 2), costs) + einsum(",d,d->", l2 / 2, w, w)


def binary_gradient(X, y, w, b, l2=0.0):
    error = binary_probability(X, w, b) - y
    return einsum("n,nd->d", error, X) + l2 * w, einsum("n->", error)


def train_binary(X, y, learning_rate, steps, l2=0.0):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        dw, db = binary_gradient(X, y, w, b, l2)
        w, b = w - einsum(",d->d", learning_rate, dw), b - learning_rate * db
    return w, b


def multinomial_probabilities(X, W, b):
    return softmax(einsum("nd,kd->nk", X, W) + b)


def multinomial_loss(X, y, W, b, l2=0.0):
    z = einsum("nd,kd->nk", X, W) + b
    z -= z.max(axis=1, keepdims=True)
    normalisers = einsum("n->", np.log(einsum("nk->n", np.exp(z))))
    return normalisers - einsum("nk,nk", one_hot(y, len(b)), z) + l2 / 2 * einsum("kd,kd", W, W)


def multinomial_gradient(X, y, W, b, l2=0.0):
    error = multinomial_probabilities(X, W, b) - one_hot(y, len(b))
    return einsum("nk,nd->kd", error, X) + l2 * W, einsum("nk->k", error)


def train_multinomial(X, y, n_classes, learning_rate, steps, l2=0.0):
    W, b = np.zeros((n_classes, X.shape[1])), np.zeros(n_classes)
    for _ in range(steps):
        dW, db = multinomial_gradient(X, y, W, b, l2)
        W -= einsum(",kd->kd", learning_rate, dW)
        b -= einsum(",k->k", learning_rate, db)
    return W, b


def custom_features(doc):
    vocabulary = build_vocabulary([doc])
    if not vocabulary:
        return {}
    present = einsum("nv->v", bag_of_words([doc], vocabulary)).clip(max=1)
    return {word: present[column] for word, column in vocabulary.items()}
