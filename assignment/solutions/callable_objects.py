"""A synthetic right solution: callable instances and bound methods."""

from abc import ABC, abstractmethod

import numpy as np


class Text:
    pronouns = frozenset(
        {
            "i",
            "me",
            "my",
            "mine",
            "myself",
            "we",
            "us",
            "our",
            "ours",
            "ourselves",
            "you",
            "your",
            "yours",
            "yourself",
            "yourselves",
        }
    )

    @staticmethod
    def vocabulary(docs, min_count=1):
        totals = {}
        for doc in docs:
            for word in doc:
                totals[word] = totals.get(word, 0) + 1
        return {w: i for i, w in enumerate(sorted(w for w in totals if totals[w] >= min_count))}

    @staticmethod
    def counts(docs, vocabulary):
        table = np.zeros((len(docs), len(vocabulary)))
        for row, doc in zip(table, docs, strict=True):
            np.add.at(row, [vocabulary[word] for word in doc if word in vocabulary], 1)
        return table

    @classmethod
    def sentiment(cls, doc, positive, negative):
        good, bad, personal = (sum(w in s for w in doc) for s in (positive, negative, cls.pronouns))
        return np.array([good, bad, "no" in doc, personal, "!" in doc, np.log(len(doc) or 1)])


class Sigmoid:
    def __call__(self, z):
        small = np.exp(-np.abs(z))
        return np.where(z < 0, small, 1) / (1 + small)

    def derivative(self, z):
        return self(z) * self(-z)


class Softmax:
    __slots__ = ("axis",)

    def __init__(self, axis):
        self.axis = axis

    def __call__(self, z, temperature=1.0):
        return np.exp(self.log(z / temperature))

    def log(self, z):
        z = z - z.max(self.axis, keepdims=True)
        return z - np.log(np.exp(z).sum(self.axis, keepdims=True))

    def derivative(self, z):
        p = self(z)
        return p[:, None] * (np.eye(p.size) - p)


class NaiveBayes:
    def __init__(self, normalise):
        self.normalise = normalise

    def prior(self, labels, n_classes):
        return np.log([np.mean(labels == c) for c in range(n_classes)])

    def likelihood(self, counts, labels, n_classes, alpha=1.0):
        table = np.full((n_classes, counts.shape[1]), float(alpha))
        np.add.at(table, labels, counts)
        return np.log(table / table.sum(1, keepdims=True))

    def __call__(self, counts, log_prior, log_likelihood):
        return np.inner(counts, log_likelihood) + log_prior

    def posterior(self, *args, **kwargs):
        return self.normalise(self(*args, **kwargs))

    def predict(self, *args, **kwargs):
        return self(*args, **kwargs).argmax(1)


class LinearModel(ABC):
    def __init__(self, link):
        self.link = link

    @abstractmethod
    def targets(self, y, b):
        """The probabilities that a perfect model would give."""

    @abstractmethod
    def surprise(self, z, y):
        """Minus the log probability of each label."""

    def __call__(self, X, W, b):
        return self.link(np.inner(X, W) + b)

    def loss(self, X, y, W, b, l2=0.0):
        return self.surprise(np.inner(X, W) + b, y).sum() + l2 / 2 * np.square(W).sum()

    def gradient(self, X, y, W, b, l2=0.0):
        error = self(X, W, b) - self.targets(y, b)
        return error.T @ X + l2 * W, error.sum(0)

    def descend(self, X, y, W, b, rate, steps, l2):
        for _ in range(steps):
            dW, db = self.gradient(X, y, W, b, l2)
            W, b = W - rate * dW, b - rate * db
        return W, b


class Binary(LinearModel):
    def targets(self, y, b):
        return y

    def surprise(self, z, y):
        return np.logaddexp(0, np.where(y == 1, -z, z))

    def fit(self, X, y, learning_rate, steps, l2=0.0):
        return self.descend(X, y, np.zeros(X.shape[1]), 0.0, learning_rate, steps, l2)


class Multinomial(LinearModel):
    def targets(self, y, b):
        return np.eye(len(b))[y]

    def surprise(self, z, y):
        return -np.take_along_axis(Softmax(axis=1).log(z), y[:, None], axis=1)

    def fit(self, X, y, n_classes, learning_rate, steps, l2=0.0):
        start = np.zeros((n_classes, X.shape[1])), np.zeros(n_classes)
        return self.descend(X, y, *start, learning_rate, steps, l2)


class Ngrams:
    def __init__(self):
        self.sizes = []

    def include(self, size):
        self.sizes.append(size)

    def __call__(self, doc):
        return {" ".join(doc[i : i + n]): 1.0 for n in self.sizes for i in range(len(doc) - n + 1)}


build_vocabulary, bag_of_words, sentiment_features = Text.vocabulary, Text().counts, Text.sentiment

sigmoid = Sigmoid()
sigmoid_derivative = sigmoid.derivative
softmax = Softmax(axis=-1)
softmax_jacobian = softmax.derivative

nb_log_joint = bayes = NaiveBayes(softmax)
nb_log_prior, nb_log_likelihood = bayes.prior, bayes.likelihood
nb_posterior, nb_predict = bayes.posterior, bayes.predict

binary_probability = binary = Binary(sigmoid)
binary_loss, binary_gradient, train_binary = binary.loss, binary.gradient, binary.fit

multinomial = Multinomial(softmax)
multinomial_probabilities = multinomial.__call__
multinomial_loss = multinomial.loss
multinomial_gradient = multinomial.gradient
train_multinomial = multinomial.fit

custom_features = Ngrams()
custom_features.include(1)
custom_features.include(2)
