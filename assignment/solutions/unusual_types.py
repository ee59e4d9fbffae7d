"""A synthetic right solution: renamed and extra parameters, and unusual return types."""

from collections import Counter, OrderedDict, deque
from types import MappingProxyType

import numpy as np

PERSONAL = ("i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "ourselves")
PERSONAL += ("you", "your", "yours", "yourself", "yourselves")


def frozen(array):
    """Nested tuples of NumPy scalars."""
    return tuple(map(frozen, array)) if array.ndim > 1 else tuple(array)


def build_vocabulary(corpus, threshold=1, first=0):
    totals = Counter(token for text in corpus for token in text)
    kept = sorted(token for token in totals if totals[token] >= threshold)
    return OrderedDict((token, np.int32(i)) for i, token in reversed(list(enumerate(kept, first))))


def bag_of_words(corpus, columns, dtype=np.uint32):
    table = np.zeros((len(corpus), len(columns)), dtype, order="F")
    for row, text in enumerate(corpus):
        for token in filter(columns.__contains__, text):
            table[row, columns[token]] += 1
    return table


def sentiment_features(text, good, bad, personal=PERSONAL, *, denial="no"):
    up, down, people = (sum(token in group for token in text) for group in (good, bad, personal))
    size = np.float32(np.log(len(text))) if text else 0
    return up, np.int64(down), int(denial in text), people, np.uint8("!" in text), size


def sigmoid(logits, gain=1):
    return frozen(np.exp(-np.logaddexp(0, -gain * logits)))


def sigmoid_derivative(logits, /, dtype=np.float32):
    return np.multiply(sigmoid(logits), sigmoid(-logits)).astype(dtype)


def softmax(logits, tau=1, axis=-1):
    powers = np.exp((logits - np.max(logits, axis, keepdims=True)) / tau)
    return frozen(powers / powers.sum(axis, keepdims=True))


def softmax_jacobian(logits, tau=1):
    p = softmax(logits, tau)
    return list((np.diag(p) - np.outer(p, p)) / tau)


def nb_log_prior(classes, k, weights=None):
    sizes = np.bincount(classes, weights, k)
    return frozen(np.log(sizes / sizes.sum()))


def nb_log_likelihood(table, classes, k, smoothing=1, *, log=np.log):
    totals = np.array([table[classes == c].sum(0) for c in range(k)]) + smoothing
    return frozen(log(totals) - log(totals.sum(1, keepdims=True)))


def nb_log_joint(table, prior, likelihood, prior_weight=1):
    return frozen(table @ np.transpose(likelihood) + np.multiply(prior_weight, prior))


def nb_posterior(table, prior, likelihood, tau=1):
    joint = np.array(nb_log_joint(table, prior, likelihood))
    return [tuple(row) for row in softmax(joint, tau)]


def nb_predict(table, prior, likelihood, cast=float):
    """Of equally good classes, the last."""
    joint = np.array(nb_log_joint(table, prior, likelihood))
    return tuple(map(cast, len(prior) - 1 - joint[:, ::-1].argmax(1)))


def binary_probability(data, theta, intercept=0):
    return sigmoid(data @ theta + intercept)


def binary_loss(data, gold, theta, intercept, decay=0, reduction=np.sum):
    costs = np.logaddexp(0, (data @ theta + intercept) * (1 - 2 * gold))
    return np.longdouble(reduction(costs) + decay / 2 * (theta @ theta))


def binary_gradient(data, gold, theta, intercept, decay=0, *, scale=1):
    miss = scale * np.subtract(binary_probability(data, theta, intercept), gold)
    return [frozen(miss @ data + decay * theta), miss.sum()]


def train_binary(data, gold, eta, epochs, decay=0, callback=None):
    theta, intercept = np.zeros(data.shape[1], int), 0
    for _ in range(epochs):
        slope, tilt = binary_gradient(data, gold, theta, intercept, decay)
        theta, intercept = theta - np.multiply(eta, slope), intercept - eta * tilt
        if callback:
            callback(theta, intercept)
    return [frozen(theta), intercept]


def multinomial_probabilities(data, thetas, intercepts, tau=1):
    return softmax(data @ thetas.T + intercepts, tau)


def multinomial_loss(data, gold, thetas, intercepts, decay=0, reduction=np.sum):
    logits = data @ thetas.T + intercepts
    costs = np.logaddexp.reduce(logits - logits[range(len(gold)), gold, None], axis=1)
    return np.float32(reduction(costs) + decay / 2 * np.sum(thetas**2))


def multinomial_gradient(data, gold, thetas, intercepts, decay=0, **_options):
    miss = np.array(multinomial_probabilities(data, thetas, intercepts))
    miss[range(len(gold)), gold] -= 1
    return deque([frozen(miss.T @ data + decay * thetas), frozen(miss.sum(0))])


def train_multinomial(data, gold, k, eta, epochs, decay=0, start=0):
    thetas, intercepts = np.full((k, data.shape[1]), start), np.full(k, start)
    for _ in range(epochs):
        slope, tilt = map(np.array, multinomial_gradient(data, gold, thetas, intercepts, decay))
        thetas, intercepts = thetas - eta * slope, intercepts - eta * tilt
    return [frozen(thetas), frozen(intercepts)]


def custom_features(text, prefix="has "):
    return MappingProxyType({prefix + token: np.int8(1) for token in reversed(text)})
