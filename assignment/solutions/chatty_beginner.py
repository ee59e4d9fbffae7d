"""A synthetic right solution: a beginner's prints, warnings, asserts, masks and first drafts."""

# ruff: noqa: F811

import warnings

import numpy as np

print("Starting the assignment!")

pronouns = ["i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "ourselves"]
for ending in ["", "r", "rs", "rself", "rselves"]:
    pronouns.append("you" + ending)


def build_vocabulary(docs, min_count=1):
    assert isinstance(docs, list), "docs should be a list"
    counts = {}
    for doc in docs:
        for word in doc:
            try:
                counts[word] += 1
            except KeyError:
                counts[word] = 1
    words = [word for word in counts if counts[word] >= min_count]
    words.sort()
    print("kept", len(words), "of", len(counts), "words")
    return {words[i]: i for i in range(len(words))}


def bag_of_words(docs, vocabulary):
    result = np.zeros((len(docs), len(vocabulary)))
    for i in range(len(docs)):
        if len(docs[i]) == 0:
            warnings.warn(f"document {i} is empty!", stacklevel=1)
        for word in docs[i]:
            if word in vocabulary:
                result[i][vocabulary[word]] += 1
            else:
                print("never seen", repr(word))
    return result


def sentiment_features(doc, positive, negative):
    result = np.zeros(6)
    result[0] = len([word for word in doc if word in positive])
    result[1] = len([word for word in doc if word in negative])
    result[2] = doc.count("no") > 0
    result[3] = len([word for word in doc if word in pronouns])
    result[4] = doc.count("!") > 0
    result[5] = np.where(len(doc) > 0, np.log(len(doc)), 0)
    print("features:", result)
    return result


def sigmoid(z):
    return np.exp(z) / (1 + np.exp(z))


print("this should be 1:", sigmoid(np.array([1000.0])))


# That gave nan, so second try. It still warns, but the numbers are right.
def sigmoid(z):
    assert isinstance(z, np.ndarray), "z should be an array"
    return np.where(z >= 0, 1 / (1 + np.exp(-z)), np.exp(z) / (1 + np.exp(z)))


def sigmoid_derivative(z):
    s = sigmoid(z)
    print("sigmoid is", s)
    return s * (1 - s)


def softmax(z):
    return np.exp(z) / np.sum(np.exp(z))


def softmax_jacobian(z):
    assert z.ndim == 1
    p = softmax(z)
    result = -np.outer(p, p)
    result[np.eye(len(p), dtype=bool)] = p * (1 - p)
    return result


# I forgot the temperature, and that z can have rows.
def softmax(z, temperature=1.0):
    assert temperature > 0, "the temperature has to be positive"
    assert z.ndim in (1, 2)
    rows = np.atleast_2d(z) / temperature
    if rows.max() > 700:
        warnings.warn("these scores are huge", RuntimeWarning, stacklevel=1)
    rows = np.exp(rows - rows.max(axis=1).reshape(-1, 1))
    return (rows / rows.sum(axis=1).reshape(-1, 1)).reshape(z.shape)


def nb_log_prior(labels, n_classes):
    result = np.zeros(n_classes)
    for c in range(n_classes):
        mask = labels == c
        assert mask.any(), "every class needs a document"
        print("class", c, "has", mask.sum(), "documents")
        result[c] = np.log(mask.sum() / len(labels))
    return result


def nb_log_likelihood(counts, labels, n_classes, alpha=1.0):
    assert alpha > 0
    assert (counts >= 0).all(), "counts cannot be negative"
    V = counts.shape[1]
    result = np.zeros((n_classes, V))
    for c in range(n_classes):
        mine = counts[labels == c]
        result[c] = np.log((mine.sum(axis=0) + alpha) / (mine.sum() + alpha * V))
    return result


def nb_log_joint(counts, log_prior, log_likelihood):
    print("shapes:", counts.shape, log_prior.shape, log_likelihood.shape)
    assert log_likelihood.shape == (len(log_prior), counts.shape[1])
    return np.dot(counts, log_likelihood.T) + log_prior


def nb_posterior(counts, log_prior, log_likelihood):
    result = softmax(nb_log_joint(counts, log_prior, log_likelihood))
    assert np.allclose(result.sum(axis=1), 1)
    return result


def nb_predict(counts, log_prior, log_likelihood):
    result = np.argmax(nb_log_joint(counts, log_prior, log_likelihood), axis=1)
    print("I predict", result, "\N{PARTY POPPER}")
    return result


def binary_probability(X, w, b):
    assert X.shape[1] == len(w), "one weight per feature"
    return sigmoid(np.dot(X, w) + b)


def binary_loss(X, y, w, b, l2=0.0):
    p = binary_probability(X, w, b)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


# Oops: a sum, with the penalty, and without log(0).
def binary_loss(X, y, w, b, l2=0.0):
    assert np.isin(y, [0, 1]).all(), "labels should be 0 or 1"
    z = np.dot(X, w) + b
    z[y == 1] *= -1
    losses = np.where(z > 30, z, np.log(1 + np.exp(z)))
    return losses.sum() + l2 / 2 * np.sum(w**2)


def binary_gradient(X, y, w, b, l2=0.0):
    assert l2 >= 0
    error = binary_probability(X, w, b) - y
    return np.dot(X.T, error) + l2 * w, np.sum(error)


def train_binary(X, y, learning_rate, steps, l2=0.0):
    if steps == 0:
        warnings.warn("no steps, so nothing is learned", stacklevel=1)
    w = np.zeros(X.shape[1])
    b = 0
    for step in range(steps):
        dw, db = binary_gradient(X, y, w, b, l2)
        w -= learning_rate * dw
        b -= learning_rate * db
        print(f"step {step}: loss {binary_loss(X, y, w, b, l2):.3f}")
    return w, b


def multinomial_probabilities(X, W, b):
    assert W.shape == (len(b), X.shape[1])
    return softmax(np.dot(X, W.T) + b)


def multinomial_loss(X, y, W, b, l2=0.0):
    z = np.dot(X, W.T) + b
    z = z - z.max(axis=1).reshape(-1, 1)
    loss = np.log(np.exp(z).sum(axis=1)).sum()
    for c in range(len(b)):
        loss -= z[y == c, c].sum()
    return loss + l2 / 2 * np.sum(W**2)


def multinomial_gradient(X, y, W, b, l2=0.0):
    error = multinomial_probabilities(X, W, b)
    for c in range(len(b)):
        if c not in y:
            warnings.warn(f"class {c} has no documents", stacklevel=1)
        error[y == c, c] -= 1
    return np.dot(error.T, X) + l2 * W, error.sum(axis=0)


def train_multinomial(X, y, n_classes, learning_rate, steps, l2=0.0):
    assert y.max() < n_classes
    W = np.zeros((n_classes, X.shape[1]))
    b = np.zeros(n_classes)
    for step in range(steps):
        print(f"\r[{'#' * (20 * step // steps):20}]", end="", flush=True)
        dW, db = multinomial_gradient(X, y, W, b, l2)
        W -= learning_rate * dW
        b -= learning_rate * db
    print(" done!")
    return W, b


def custom_features(doc):
    return {"length": len(doc)}


# The length was no use at all.
def custom_features(doc):
    print("looking at", doc)
    return {"word=" + word: 1 for word in doc}


print("All done, I hope.")
