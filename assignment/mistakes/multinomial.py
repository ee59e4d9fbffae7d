"""Known mistakes in multinomial logistic regression."""

import numpy as np

import reference
from grader import mistake

NO_BIAS = "The bias is left out of the logits."
MEAN = "The loss is a sum over the documents, not a mean."
PENALISED_BIAS = "The bias is penalised. Only the weights are."
NO_PENALTY = "l2 has no effect."
CLIPPED = "A clipped probability caps the loss. Work from the logits instead."
LOG_OF_ZERO = "A probability rounds to 0, and its log is infinite. Work from the logits."


def with_penalty(penalty, X, y, W, b):
    return reference.multinomial_loss(X, y, W, b) + penalty


def with_pull(pull, X, y, W, b):
    dW, db = reference.multinomial_gradient(X, y, W, b)
    return dW + pull, db


def from_errors(errors, X, W, l2):
    return errors.T @ X + l2 * W, errors.sum(axis=0)


def descend(step, X, n_classes, steps, start=0.0):
    W, b = np.full((n_classes, X.shape[1]), start), np.zeros(n_classes)
    for number in range(steps):
        W, b = step(W, b, number)
    return W, b


def update(X, y, W, b, l2, weight_rate, bias_rate):
    dW, db = reference.multinomial_gradient(X, y, W, b, l2)
    return W - weight_rate * dW, b - bias_rate * db


def cross_entropy(p, y, W, l2):
    return -np.log(p[np.arange(len(y)), y]).sum() + l2 / 2 * np.sum(W**2)


def unshifted_softmax(z):
    return np.exp(z) / np.exp(z).sum(axis=1, keepdims=True)


@mistake("multinomial_probabilities", NO_BIAS)
def no_bias(X, W, b):
    return reference.multinomial_probabilities(X, W, 0 * b)


@mistake("multinomial_probabilities", "The bias is added, not subtracted.")
def minus_bias(X, W, b):
    return reference.multinomial_probabilities(X, W, -b)


@mistake(
    "multinomial_probabilities", "The bias is added to the probability. It belongs in the logits."
)
def bias_outside(X, W, b):
    return reference.multinomial_probabilities(X, W, 0 * b) + b


@mistake("multinomial_probabilities", "The bias is added for every feature. It counts once.")
def bias_per_feature(X, W, b):
    return reference.multinomial_probabilities(X, W, b * X.shape[1])


@mistake("multinomial_probabilities", "These are logits. Turn them into probabilities.")
def logits(X, W, b):
    return X @ W.T + b


@mistake("multinomial_probabilities", "With one document, the result still has a row for it.")
def squeezed(X, W, b):
    return reference.multinomial_probabilities(X, W, b).squeeze()


@mistake("multinomial_probabilities", "W has a row for each class, so it needs transposing.")
def untransposed(X, W, b):
    return reference.softmax(X @ W + b)


@mistake("multinomial_probabilities", "Reshaping W is not transposing it.")
def reshaped(X, W, b):
    return reference.softmax(X @ W.reshape(W.T.shape) + b)


@mistake("multinomial_probabilities", "You normalise over the documents. Each row should sum to 1.")
def wrong_axis(X, W, b):
    return reference.softmax((X @ W.T + b).T).T


@mistake("multinomial_probabilities", "Separate sigmoids do not sum to 1. The classes compete.")
def sigmoids(X, W, b):
    return reference.sigmoid(X @ W.T + b)


@mistake(
    "multinomial_probabilities",
    "Large logits overflow in exp. Your softmax can prevent that.",
    costs="stability",
)
def overflows(X, W, b):
    return unshifted_softmax(X @ W.T + b)


@mistake("multinomial_loss", MEAN)
def mean_loss(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X, y, W, b) / len(y) + l2 / 2 * np.sum(W**2)


@mistake("multinomial_loss", MEAN)
def mean_of_everything(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X, y, W, b, l2) / len(y)


@mistake("multinomial_loss", "A minus sign is lost: that is the log-likelihood.")
def log_likelihood(X, y, W, b, l2=0.0):
    return l2 / 2 * np.sum(W**2) - reference.multinomial_loss(X, y, W, b)


@mistake("multinomial_loss", "The minus sign covers the penalty too, which should add to the loss.")
def penalty_subtracted(X, y, W, b, l2=0.0):
    return with_penalty(-l2 / 2 * np.sum(W**2), X, y, W, b)


@mistake("multinomial_loss", NO_PENALTY)
def unpenalised_loss(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X, y, W, b)


@mistake("multinomial_loss", "The penalty is twice too large: it has a factor of one half.")
def unhalved(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X, y, W, b, 2 * l2)


@mistake("multinomial_loss", PENALISED_BIAS)
def bias_in_penalty(X, y, W, b, l2=0.0):
    return with_penalty(l2 / 2 * np.sum(W**2) + l2 / 2 * np.sum(b**2), X, y, W, b)


@mistake("multinomial_loss", "The penalty is added for every document. It counts once.")
def penalty_per_document(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X, y, W, b, l2 * len(y))


@mistake("multinomial_loss", "The penalty is not divided by the number of documents.")
def penalty_over_n(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X, y, W, b, l2 / len(y))


@mistake("multinomial_loss", "The penalty uses the squared norm, not the norm.")
def norm(X, y, W, b, l2=0.0):
    return with_penalty(l2 / 2 * np.linalg.norm(W), X, y, W, b)


@mistake("multinomial_loss", "Square each weight, then add. You square their sum.")
def square_of_sum(X, y, W, b, l2=0.0):
    return with_penalty(l2 / 2 * W.sum() ** 2, X, y, W, b)


@mistake("multinomial_loss", "The penalty squares the weights. Absolute values are L1.")
def absolute_weights(X, y, W, b, l2=0.0):
    return with_penalty(l2 / 2 * np.abs(W).sum(), X, y, W, b)


@mistake("multinomial_loss", NO_BIAS)
def loss_without_bias(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X, y, W, 0 * b, l2)


@mistake("multinomial_loss", "Logs are natural, to base e.")
def bits(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X, y, W, b) / np.log(2) + l2 / 2 * np.sum(W**2)


@mistake("multinomial_loss", "Only the first document is used. Is the return inside the loop?")
def first_document(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X[:1], y[:1], W, b, l2)


@mistake("multinomial_loss", "Only the last document is used. Add each one's loss to the total.")
def last_document(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X[-1:], y[-1:], W, b, l2)


@mistake("multinomial_loss", "l2 is 0 by default.")
def penalised_by_default(X, y, W, b, l2=1.0):
    return reference.multinomial_loss(X, y, W, b, l2)


@mistake("multinomial_loss", "Every class's probability is counted. Only the true class's is.")
def all_classes(X, y, W, b, l2=0.0):
    return -np.log(reference.multinomial_probabilities(X, W, b)).sum() + l2 / 2 * np.sum(W**2)


@mistake("multinomial_loss", "Every document is scored on every label. Pair each row with its own.")
def unpaired(X, y, W, b, l2=0.0):
    return -np.log(reference.multinomial_probabilities(X, W, b)[:, y]).sum() + l2 / 2 * np.sum(W**2)


@mistake("multinomial_loss", "The loss is about the true class, not the predicted one.")
def predicted_class(X, y, W, b, l2=0.0):
    return -np.log(
        reference.multinomial_probabilities(X, W, b).max(axis=1)
    ).sum() + l2 / 2 * np.sum(W**2)


@mistake("multinomial_loss", "A class may have no document. Take K from W, not from y.")
def classes_from_labels(X, y, W, b, l2=0.0):
    one_hot = np.eye(y.max() + 1)[y]
    return -np.sum(
        one_hot * np.log(reference.multinomial_probabilities(X, W, b).clip(1e-300))
    ) + l2 / 2 * np.sum(W**2)


@mistake("multinomial_loss", "The maximum is taken out of the log-sum, and never put back.")
def shift_not_undone(X, y, W, b, l2=0.0):
    return reference.multinomial_loss(X, y, W, b, l2) - (X @ W.T + b).max(axis=1).sum()


@mistake("multinomial_loss", "exp overflows before the log can undo it.", costs="stability")
def log_of_overflow(X, y, W, b, l2=0.0):
    z = X @ W.T + b
    return np.sum(np.log(np.exp(z).sum(axis=1)) - z[np.arange(len(y)), y]) + l2 / 2 * np.sum(W**2)


@mistake("multinomial_loss", LOG_OF_ZERO, costs="stability")
def textbook_loss(X, y, W, b, l2=0.0):
    return cross_entropy(reference.multinomial_probabilities(X, W, b), y, W, l2)


@mistake("multinomial_loss", CLIPPED, costs="stability")
def clipped_loss(X, y, W, b, l2=0.0):
    p = reference.multinomial_probabilities(X, W, b).clip(1e-15, 1 - 1e-15)
    return cross_entropy(p, y, W, l2)


@mistake("multinomial_loss", CLIPPED, costs="stability")
def clipped_earlier(X, y, W, b, l2=0.0):
    p = reference.multinomial_probabilities(X, W, b).clip(1e-12, 1 - 1e-12)
    return cross_entropy(p, y, W, l2)


@mistake("multinomial_gradient", "The error has the wrong sign: it is prediction minus truth.")
def truth_minus_prediction(X, y, W, b, l2=0.0):
    return from_errors(np.eye(len(b))[y] - reference.multinomial_probabilities(X, W, b), X, W, l2)


@mistake("multinomial_gradient", MEAN)
def mean_gradient(X, y, W, b, l2=0.0):
    return from_errors(
        (reference.multinomial_probabilities(X, W, b) - np.eye(len(b))[y]) / len(y), X, W, l2
    )


@mistake("multinomial_gradient", MEAN)
def mean_bias_gradient(X, y, W, b, l2=0.0):
    dW, db = reference.multinomial_gradient(X, y, W, b, l2)
    return dW, db / len(y)


@mistake("multinomial_gradient", "You add the penalty's value. The gradient needs its derivative.")
def penalty_value(X, y, W, b, l2=0.0):
    return with_pull(l2 / 2 * np.sum(W**2), X, y, W, b)


@mistake("multinomial_gradient", "You add the penalty's value. The gradient needs its derivative.")
def penalty_values(X, y, W, b, l2=0.0):
    return with_pull(l2 / 2 * W**2, X, y, W, b)


@mistake("multinomial_gradient", NO_PENALTY)
def unpenalised_gradient(X, y, W, b, l2=0.0):
    return reference.multinomial_gradient(X, y, W, b)


@mistake(
    "multinomial_gradient", "The penalty's half cancels the 2 from the square. You have a 2 left."
)
def doubled_pull(X, y, W, b, l2=0.0):
    return with_pull(2 * l2 * W, X, y, W, b)


@mistake(
    "multinomial_gradient",
    "The penalty's half cancels the 2 from the square. You have a half left.",
)
def halved_pull(X, y, W, b, l2=0.0):
    return with_pull(l2 / 2 * W, X, y, W, b)


@mistake("multinomial_gradient", "The penalty's term has the wrong sign: it should pull towards 0.")
def pushes_outwards(X, y, W, b, l2=0.0):
    return with_pull(-l2 * W, X, y, W, b)


@mistake("multinomial_gradient", "The penalty is added for every document. It counts once.")
def pull_per_document(X, y, W, b, l2=0.0):
    return with_pull(len(y) * l2 * W, X, y, W, b)


@mistake("multinomial_gradient", "The penalty is not divided by the number of documents.")
def pull_over_n(X, y, W, b, l2=0.0):
    return with_pull(l2 * W / len(y), X, y, W, b)


@mistake("multinomial_gradient", "Each weight's penalty depends on that weight alone.")
def summed_pull(X, y, W, b, l2=0.0):
    return with_pull(l2 * W.sum(), X, y, W, b)


@mistake("multinomial_gradient", PENALISED_BIAS)
def penalised_bias(X, y, W, b, l2=0.0):
    dW, db = reference.multinomial_gradient(X, y, W, b, l2)
    return dW, db + l2 * b


@mistake("multinomial_gradient", NO_BIAS)
def gradient_without_bias(X, y, W, b, l2=0.0):
    return reference.multinomial_gradient(X, y, W, 0 * b, l2)


@mistake("multinomial_gradient", "The bias's gradient sums the errors over the documents.")
def unsummed_errors(X, y, W, b, l2=0.0):
    return reference.multinomial_gradient(X, y, W, b, l2)[0], reference.multinomial_probabilities(
        X, W, b
    ) - np.eye(len(b))[y]


@mistake("multinomial_gradient", "The errors come from logits. They need probabilities.")
def logit_errors(X, y, W, b, l2=0.0):
    return from_errors(X @ W.T + b - np.eye(len(b))[y], X, W, l2)


@mistake("multinomial_gradient", "Only the first document is used. Is the return inside the loop?")
def first_gradient(X, y, W, b, l2=0.0):
    return reference.multinomial_gradient(X[:1], y[:1], W, b, l2)


@mistake(
    "multinomial_gradient", "Only the last document is used. Add each one's gradient to the total."
)
def last_gradient(X, y, W, b, l2=0.0):
    return reference.multinomial_gradient(X[-1:], y[-1:], W, b, l2)


@mistake("multinomial_gradient", "It scales W in place.", costs="arguments")
def scales_weights(X, y, W, b, l2=0.0):
    dW, db = reference.multinomial_gradient(X, y, W, b)
    W *= l2
    return dW + W, db


@mistake(
    "multinomial_gradient", "Every row uses the true class's probability. Row i needs class i's."
)
def true_class_everywhere(X, y, W, b, l2=0.0):
    p = reference.multinomial_probabilities(X, W, b)[np.arange(len(y)), y]
    return from_errors(p[:, None] - np.eye(len(b))[y], X, W, l2)


@mistake("multinomial_gradient", "Only the true class's row moves. Every class has an error.")
def true_row_only(X, y, W, b, l2=0.0):
    return from_errors(
        (reference.multinomial_probabilities(X, W, b) - 1) * np.eye(len(b))[y], X, W, l2
    )


@mistake(
    "multinomial_gradient", "1 is subtracted at every document's label, in all rows. Pair them up."
)
def unpaired_labels(X, y, W, b, l2=0.0):
    errors = reference.multinomial_probabilities(X, W, b)
    errors[:, y] -= 1
    return from_errors(errors, X, W, l2)


@mistake("multinomial_gradient", "The label is subtracted as a number. It marks a column.")
def label_as_number(X, y, W, b, l2=0.0):
    return from_errors(reference.multinomial_probabilities(X, W, b) - y[:, None], X, W, l2)


@mistake("multinomial_gradient", "A class may have no document. Take K from W, not from y.")
def one_hot_from_labels(X, y, W, b, l2=0.0):
    return from_errors(
        reference.multinomial_probabilities(X, W, b) - np.eye(y.max() + 1)[y], X, W, l2
    )


@mistake(
    "multinomial_gradient", "The bias's gradient sums over the documents, not over the classes."
)
def bias_over_classes(X, y, W, b, l2=0.0):
    return reference.multinomial_gradient(X, y, W, b, l2)[0], np.zeros(len(y))


@mistake(
    "multinomial_gradient",
    "Large logits overflow in exp. Your softmax can prevent that.",
    costs="stability",
)
def gradient_overflows(X, y, W, b, l2=0.0):
    return from_errors(unshifted_softmax(X @ W.T + b) - np.eye(len(b))[y], X, W, l2)


@mistake("train_multinomial", "You climb the loss. Step against the gradient.")
def ascent(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, n_classes, -learning_rate, steps, l2)


@mistake("train_multinomial", "Only one step is taken. Is the return inside the loop?")
def one_step(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, n_classes, learning_rate, min(steps, 1), l2)


@mistake("train_multinomial", "You take one step too many.")
def one_more(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, n_classes, learning_rate, steps + 1, l2)


@mistake("train_multinomial", "You take one step too few.")
def one_fewer(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, n_classes, learning_rate, steps - 1, l2)


@mistake("train_multinomial", "With steps = 0, no step is taken.")
def at_least_one(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, n_classes, learning_rate, max(steps, 1), l2)


@mistake("train_multinomial", "l2 is not passed on to the gradient.")
def drops_l2(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, n_classes, learning_rate, steps, 0.0)


@mistake("train_multinomial", "The penalty is applied twice: the gradient already holds it.")
def decays_twice(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, n_classes, learning_rate, steps, 2 * l2)


@mistake("train_multinomial", "The learning rate has no effect.")
def unit_rate(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, n_classes, 1.0, steps, l2)


@mistake("train_multinomial", "The step is divided by the number of documents. The loss is a sum.")
def mean_step(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, n_classes, learning_rate / len(y), steps, l2)


@mistake("train_multinomial", "The gradient is taken once. It changes at every step.")
def stale_gradient(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, n_classes, learning_rate * steps, 1, l2)


@mistake("train_multinomial", "The bias is never updated.")
def frozen_bias(X, y, n_classes, learning_rate, steps, l2=0.0):
    def step(W, b, number):
        return update(X, y, W, b, l2, learning_rate, 0)

    return descend(step, X, n_classes, steps)


@mistake("train_multinomial", "The bias's step needs the learning rate too.")
def unscaled_bias(X, y, n_classes, learning_rate, steps, l2=0.0):
    def step(W, b, number):
        return update(X, y, W, b, l2, learning_rate, 1)

    return descend(step, X, n_classes, steps)


@mistake("train_multinomial", "The bias climbs the loss. Both step against the gradient.")
def bias_ascent(X, y, n_classes, learning_rate, steps, l2=0.0):
    def step(W, b, number):
        return update(X, y, W, b, l2, learning_rate, -learning_rate)

    return descend(step, X, n_classes, steps)


@mistake("train_multinomial", "Take both gradients before either update.")
def one_after_the_other(X, y, n_classes, learning_rate, steps, l2=0.0):
    def step(W, b, number):
        W, b = update(X, y, W, b, l2, learning_rate, 0)
        return update(X, y, W, b, l2, 0, learning_rate)

    return descend(step, X, n_classes, steps)


@mistake("train_multinomial", "The learning rate stays the same at every step.")
def decaying_rate(X, y, n_classes, learning_rate, steps, l2=0.0):
    def step(W, b, number):
        return update(X, y, W, b, l2, *[learning_rate / (number + 1)] * 2)

    return descend(step, X, n_classes, steps)


@mistake("train_multinomial", "You update after each document. One step uses them all.")
def stochastic(X, y, n_classes, learning_rate, steps, l2=0.0):
    def step(W, b, number):
        for i in range(len(y)):
            W, b = update(X[[i]], y[[i]], W, b, l2, learning_rate, learning_rate)
        return W, b

    return descend(step, X, n_classes, steps)


@mistake("train_multinomial", "Training starts from zeros.")
def starts_at_one(X, y, n_classes, learning_rate, steps, l2=0.0):
    def step(W, b, number):
        return update(X, y, W, b, l2, learning_rate, learning_rate)

    return descend(step, X, n_classes, steps, start=1.0)


@mistake("train_multinomial", "Training stops early. Take exactly the steps asked for.")
def stops_early(X, y, n_classes, learning_rate, steps, l2=0.0):
    def step(W, b, number):
        moved = update(X, y, W, b, l2, learning_rate, learning_rate)
        return moved if np.abs(moved[0] - W).max() > 1e-4 else (W, b)

    return descend(step, X, n_classes, steps)


@mistake("train_multinomial", "The weights survive from one call to the next.")
def warm_start(X, y, n_classes, learning_rate, steps, l2=0.0, trained={}):
    W, b = trained.get(
        (
            X.shape[1],
            n_classes,
        )
    ) or reference.train_multinomial(X, y, n_classes, 0.0, 0)
    for _ in range(steps):
        W, b = update(X, y, W, b, l2, learning_rate, learning_rate)
    trained[
        X.shape[1],
        n_classes,
    ] = W, b
    return W, b


@mistake("train_multinomial", "A class may have no document. Use n_classes.")
def classes_in_labels(X, y, n_classes, learning_rate, steps, l2=0.0):
    return reference.train_multinomial(X, y, y.max() + 1, learning_rate, steps, l2)
