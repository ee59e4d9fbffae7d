"""A synthetic right solution: plain loops and `math`, returning lists."""

import math

import numpy as np

PRONOUNS = ["i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "ourselves"]
PRONOUNS += ["you", "your", "yours", "yourself", "yourselves"]


def build_vocabulary(docs, min_count=1):
    seen = {}
    for doc in docs:
        for word in doc:
            seen[word] = seen.get(word, 0) + 1
    vocabulary = {}
    for word in sorted(seen):
        if seen[word] >= min_count:
            vocabulary[word] = len(vocabulary)
    return vocabulary


def bag_of_words(docs, vocabulary):
    rows = []
    for doc in docs:
        row = [0.0] * len(vocabulary)
        for word in doc:
            if word in vocabulary:
                row[vocabulary[word]] += 1
        rows.append(row)
    return rows


def sentiment_features(doc, positive, negative):
    features = [0.0] * 6
    for word in doc:
        if word in positive:
            features[0] += 1
        if word in negative:
            features[1] += 1
        if word == "no":
            features[2] = 1.0
        if word in PRONOUNS:
            features[3] += 1
        if word == "!":
            features[4] = 1.0
    if doc:
        features[5] = math.log(len(doc))
    return features


def squash(value):
    if value >= 0:
        return 1 / (1 + math.exp(-value))
    return math.exp(value) / (1 + math.exp(value))


def sigmoid(z):
    if np.ndim(z) == 0:
        return squash(z)
    return [sigmoid(item) for item in z]


def sigmoid_derivative(z):
    if np.ndim(z) == 0:
        return squash(z) * squash(-z)
    return [sigmoid_derivative(item) for item in z]


def softmax(z, temperature=1.0):
    if hasattr(z[0], "__len__"):
        return [softmax(row, temperature) for row in z]
    top = max(z)
    powers = [math.exp((score - top) / temperature) for score in z]
    total = sum(powers)
    return [power / total for power in powers]


def softmax_jacobian(z):
    p = softmax(z)
    rows = []
    for i in range(len(p)):
        row = [-p[i] * other for other in p]
        row[i] += p[i]
        rows.append(row)
    return rows


def nb_log_prior(labels, n_classes):
    sizes = [0] * n_classes
    for label in labels:
        sizes[label] += 1
    return [math.log(size / len(labels)) for size in sizes]


def nb_log_likelihood(counts, labels, n_classes, alpha=1.0):
    smoothed = [[alpha] * len(counts[0]) for _ in range(n_classes)]
    for i in range(len(counts)):
        for j in np.flatnonzero(counts[i]):
            smoothed[labels[i]][j] += counts[i][j]
    rows = []
    for row in smoothed:
        total = sum(row)
        rows.append([math.log(count / total) for count in row])
    return rows


def class_scores(x, rows, offsets):
    return [float(np.dot(x, rows[c]) + offsets[c]) for c in range(len(offsets))]


def nb_log_joint(counts, log_prior, log_likelihood):
    return [class_scores(row, log_likelihood, log_prior) for row in counts]


def nb_posterior(counts, log_prior, log_likelihood):
    return [softmax(row) for row in nb_log_joint(counts, log_prior, log_likelihood)]


def nb_predict(counts, log_prior, log_likelihood):
    predictions = []
    for row in nb_log_joint(counts, log_prior, log_likelihood):
        best = 0
        for c in range(1, len(row)):
            if row[c] > row[best]:
                best = c
        predictions.append(best)
    return predictions


def binary_probability(X, w, b):
    return [squash(np.dot(x, w) + b) for x in X]


def binary_loss(X, y, w, b, l2=0.0):
    loss = 0.0
    for i in range(len(X)):
        against = float(np.dot(X[i], w) + b)
        if y[i] == 1:
            against = -against
        loss += max(against, 0) + math.log1p(math.exp(-abs(against)))
    for weight in w:
        loss += l2 / 2 * weight**2
    return float(loss)


def binary_gradient(X, y, w, b, l2=0.0):
    p = binary_probability(X, w, b)
    dw, db = l2 * np.array(w, dtype=float), 0.0
    for i in range(len(X)):
        error = float(p[i] - y[i])
        dw += error * X[i]
        db += error
    return dw.tolist(), db


def train_binary(X, y, learning_rate, steps, l2=0.0):
    w, b = [0.0] * len(X[0]), 0.0
    for _ in range(steps):
        dw, db = binary_gradient(X, y, np.array(w), b, l2)
        for j in range(len(w)):
            w[j] -= learning_rate * dw[j]
        b -= learning_rate * db
    return w, b


def multinomial_probabilities(X, W, b):
    return [softmax(class_scores(x, W, b)) for x in X]


def multinomial_loss(X, y, W, b, l2=0.0):
    loss = 0.0
    for i in range(len(X)):
        z = class_scores(X[i], W, b)
        top = max(z)
        loss += top - z[y[i]] + math.log(sum(math.exp(score - top) for score in z))
    for row in W:
        loss += l2 / 2 * np.dot(row, row)
    return float(loss)


def multinomial_gradient(X, y, W, b, l2=0.0):
    p = multinomial_probabilities(X, W, b)
    dW, db = [], []
    for c in range(len(b)):
        errors = [row[c] for row in p]
        for i in range(len(X)):
            if y[i] == c:
                errors[i] -= 1
        dW.append((np.dot(errors, X) + l2 * W[c]).tolist())
        db.append(sum(errors))
    return dW, db


def train_multinomial(X, y, n_classes, learning_rate, steps, l2=0.0):
    W = [[0.0] * len(X[0]) for _ in range(n_classes)]
    b = [0.0] * n_classes
    for _ in range(steps):
        dW, db = multinomial_gradient(X, y, np.array(W), np.array(b), l2)
        for c in range(n_classes):
            for j in range(len(W[c])):
                W[c][j] -= learning_rate * dW[c][j]
            b[c] -= learning_rate * db[c]
    return W, b


def custom_features(doc):
    features = {}
    for word in doc:
        features[word] = 1.0
    return features
