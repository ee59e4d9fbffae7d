"""Known mistakes in binary logistic regression."""

import numpy as np

import reference
from grader import mistake

NO_BIAS = "The bias is left out of the logits."
MEAN = "The loss is a sum over the documents, not a mean."
PENALISED_BIAS = "The bias is penalised. Only the weights are."
NO_PENALTY = "l2 has no effect."
CLIPPED = "A clipped probability caps the loss. Work from the logits instead."
LOG_OF_ZERO = "A probability rounds to 0, and its log is infinite. Work from the logits."


def with_penalty(penalty, X, y, w, b):
    return reference.binary_loss(X, y, w, b) + penalty


def with_pull(pull, X, y, w, b):
    dw, db = reference.binary_gradient(X, y, w, b)
    return dw + pull, db


def from_errors(errors, X, w, l2):
    return X.T @ errors + l2 * w, errors.sum(axis=0)


def descend(step, X, steps, start=0.0):
    w, b = np.full(X.shape[1], start), 0.0
    for number in range(steps):
        w, b = step(w, b, number)
    return w, b


def update(X, y, w, b, l2, weight_rate, bias_rate):
    dw, db = reference.binary_gradient(X, y, w, b, l2)
    return w - weight_rate * dw, b - bias_rate * db


def cross_entropy(p, y, w, l2):
    return -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p)) + l2 / 2 * np.sum(w**2)


@mistake("binary_probability", NO_BIAS)
def no_bias(X, w, b):
    return reference.binary_probability(X, w, 0 * b)


@mistake("binary_probability", "The bias is added, not subtracted.")
def minus_bias(X, w, b):
    return reference.binary_probability(X, w, -b)


@mistake("binary_probability", "The bias is added to the probability. It belongs in the logits.")
def bias_outside(X, w, b):
    return reference.binary_probability(X, w, 0 * b) + b


@mistake("binary_probability", "The bias is added for every feature. It counts once.")
def bias_per_feature(X, w, b):
    return reference.binary_probability(X, w, b * X.shape[1])


@mistake("binary_probability", "These are logits. Turn them into probabilities.")
def logits(X, w, b):
    return X @ w + b


@mistake("binary_probability", "With one document, the result still has a row for it.")
def squeezed(X, w, b):
    return reference.binary_probability(X, w, b).squeeze()


@mistake("binary_probability", "That is the probability of class 0. Check the sign.")
def other_class(X, w, b):
    return 1 - reference.binary_probability(X, w, b)


@mistake("binary_probability", "These are decisions. Return the probabilities.")
def thresholded(X, w, b):
    return reference.binary_probability(X, w, b) > 0.5


@mistake("binary_probability", "The bias is added to the weights. Add it after the product.")
def bias_in_weights(X, w, b):
    return reference.sigmoid(X @ (w + b))


@mistake("binary_probability", "A logit sums over the features, and * alone does not.")
def elementwise(X, w, b):
    return reference.sigmoid(X * w + b)


@mistake(
    "binary_probability", "exp overflows, and infinity over infinity is NaN.", costs="stability"
)
def overflows(X, w, b):
    return np.exp(X @ w + b) / (1 + np.exp(X @ w + b))


@mistake("binary_loss", MEAN)
def mean_loss(X, y, w, b, l2=0.0):
    return reference.binary_loss(X, y, w, b) / len(y) + l2 / 2 * np.sum(w**2)


@mistake("binary_loss", MEAN)
def mean_of_everything(X, y, w, b, l2=0.0):
    return reference.binary_loss(X, y, w, b, l2) / len(y)


@mistake("binary_loss", "A minus sign is lost: that is the log-likelihood.")
def log_likelihood(X, y, w, b, l2=0.0):
    return l2 / 2 * np.sum(w**2) - reference.binary_loss(X, y, w, b)


@mistake("binary_loss", "The minus sign covers the penalty too, which should add to the loss.")
def penalty_subtracted(X, y, w, b, l2=0.0):
    return with_penalty(-l2 / 2 * np.sum(w**2), X, y, w, b)


@mistake("binary_loss", NO_PENALTY)
def unpenalised_loss(X, y, w, b, l2=0.0):
    return reference.binary_loss(X, y, w, b)


@mistake("binary_loss", "The penalty is twice too large: it has a factor of one half.")
def unhalved(X, y, w, b, l2=0.0):
    return reference.binary_loss(X, y, w, b, 2 * l2)


@mistake("binary_loss", PENALISED_BIAS)
def bias_in_penalty(X, y, w, b, l2=0.0):
    return with_penalty(l2 / 2 * np.sum(w**2) + l2 / 2 * np.sum(b**2), X, y, w, b)


@mistake("binary_loss", "The penalty is added for every document. It counts once.")
def penalty_per_document(X, y, w, b, l2=0.0):
    return reference.binary_loss(X, y, w, b, l2 * len(y))


@mistake("binary_loss", "The penalty is not divided by the number of documents.")
def penalty_over_n(X, y, w, b, l2=0.0):
    return reference.binary_loss(X, y, w, b, l2 / len(y))


@mistake("binary_loss", "The penalty uses the squared norm, not the norm.")
def norm(X, y, w, b, l2=0.0):
    return with_penalty(l2 / 2 * np.linalg.norm(w), X, y, w, b)


@mistake("binary_loss", "Square each weight, then add. You square their sum.")
def square_of_sum(X, y, w, b, l2=0.0):
    return with_penalty(l2 / 2 * w.sum() ** 2, X, y, w, b)


@mistake("binary_loss", "The penalty squares the weights. Absolute values are L1.")
def absolute_weights(X, y, w, b, l2=0.0):
    return with_penalty(l2 / 2 * np.abs(w).sum(), X, y, w, b)


@mistake("binary_loss", NO_BIAS)
def loss_without_bias(X, y, w, b, l2=0.0):
    return reference.binary_loss(X, y, w, 0 * b, l2)


@mistake("binary_loss", "Logs are natural, to base e.")
def bits(X, y, w, b, l2=0.0):
    return reference.binary_loss(X, y, w, b) / np.log(2) + l2 / 2 * np.sum(w**2)


@mistake("binary_loss", "Only the first document is used. Is the return inside the loop?")
def first_document(X, y, w, b, l2=0.0):
    return reference.binary_loss(X[:1], y[:1], w, b, l2)


@mistake("binary_loss", "Only the last document is used. Add each one's loss to the total.")
def last_document(X, y, w, b, l2=0.0):
    return reference.binary_loss(X[-1:], y[-1:], w, b, l2)


@mistake("binary_loss", "l2 is 0 by default.")
def penalised_by_default(X, y, w, b, l2=1.0):
    return reference.binary_loss(X, y, w, b, l2)


@mistake("binary_loss", "Documents of class 0 add nothing. They have a term of their own.")
def positives_only(X, y, w, b, l2=0.0):
    return reference.binary_loss(X[y == 1], y[y == 1], w, b, l2)


@mistake("binary_loss", "The two terms have changed places: p belongs with y = 1.")
def swapped_labels(X, y, w, b, l2=0.0):
    return reference.binary_loss(X, 1 - y, w, b, l2)


@mistake("binary_loss", "That form is for labels of -1 and 1. These are 0 and 1.")
def margin_form(X, y, w, b, l2=0.0):
    return np.logaddexp(0, -y * (X @ w + b)).sum() + l2 / 2 * np.sum(w**2)


@mistake("binary_loss", "That is squared error, not cross-entropy.")
def squared_error(X, y, w, b, l2=0.0):
    return np.sum((reference.binary_probability(X, w, b) - y) ** 2) + l2 / 2 * np.sum(w**2)


@mistake("binary_loss", "exp overflows before the log can undo it.", costs="stability")
def log_of_overflow(X, y, w, b, l2=0.0):
    z = X @ w + b
    return np.sum(np.log(1 + np.exp(z)) - y * z) + l2 / 2 * np.sum(w**2)


@mistake("binary_loss", LOG_OF_ZERO, costs="stability")
def textbook_loss(X, y, w, b, l2=0.0):
    return cross_entropy(reference.binary_probability(X, w, b), y, w, l2)


@mistake("binary_loss", CLIPPED, costs="stability")
def clipped_loss(X, y, w, b, l2=0.0):
    p = reference.binary_probability(X, w, b).clip(1e-15, 1 - 1e-15)
    return cross_entropy(p, y, w, l2)


@mistake("binary_loss", CLIPPED, costs="stability")
def clipped_earlier(X, y, w, b, l2=0.0):
    p = reference.binary_probability(X, w, b).clip(1e-12, 1 - 1e-12)
    return cross_entropy(p, y, w, l2)


@mistake("binary_gradient", "The error has the wrong sign: it is prediction minus truth.")
def truth_minus_prediction(X, y, w, b, l2=0.0):
    return from_errors(y - reference.binary_probability(X, w, b), X, w, l2)


@mistake("binary_gradient", MEAN)
def mean_gradient(X, y, w, b, l2=0.0):
    return from_errors((reference.binary_probability(X, w, b) - y) / len(y), X, w, l2)


@mistake("binary_gradient", MEAN)
def mean_bias_gradient(X, y, w, b, l2=0.0):
    dw, db = reference.binary_gradient(X, y, w, b, l2)
    return dw, db / len(y)


@mistake("binary_gradient", "You add the penalty's value. The gradient needs its derivative.")
def penalty_value(X, y, w, b, l2=0.0):
    return with_pull(l2 / 2 * np.sum(w**2), X, y, w, b)


@mistake("binary_gradient", "You add the penalty's value. The gradient needs its derivative.")
def penalty_values(X, y, w, b, l2=0.0):
    return with_pull(l2 / 2 * w**2, X, y, w, b)


@mistake("binary_gradient", NO_PENALTY)
def unpenalised_gradient(X, y, w, b, l2=0.0):
    return reference.binary_gradient(X, y, w, b)


@mistake("binary_gradient", "The penalty's half cancels the 2 from the square. You have a 2 left.")
def doubled_pull(X, y, w, b, l2=0.0):
    return with_pull(2 * l2 * w, X, y, w, b)


@mistake(
    "binary_gradient", "The penalty's half cancels the 2 from the square. You have a half left."
)
def halved_pull(X, y, w, b, l2=0.0):
    return with_pull(l2 / 2 * w, X, y, w, b)


@mistake("binary_gradient", "The penalty's term has the wrong sign: it should pull towards 0.")
def pushes_outwards(X, y, w, b, l2=0.0):
    return with_pull(-l2 * w, X, y, w, b)


@mistake("binary_gradient", "The penalty is added for every document. It counts once.")
def pull_per_document(X, y, w, b, l2=0.0):
    return with_pull(len(y) * l2 * w, X, y, w, b)


@mistake("binary_gradient", "The penalty is not divided by the number of documents.")
def pull_over_n(X, y, w, b, l2=0.0):
    return with_pull(l2 * w / len(y), X, y, w, b)


@mistake("binary_gradient", "Each weight's penalty depends on that weight alone.")
def summed_pull(X, y, w, b, l2=0.0):
    return with_pull(l2 * w.sum(), X, y, w, b)


@mistake("binary_gradient", PENALISED_BIAS)
def penalised_bias(X, y, w, b, l2=0.0):
    dw, db = reference.binary_gradient(X, y, w, b, l2)
    return dw, db + l2 * b


@mistake("binary_gradient", NO_BIAS)
def gradient_without_bias(X, y, w, b, l2=0.0):
    return reference.binary_gradient(X, y, w, 0 * b, l2)


@mistake("binary_gradient", "The bias's gradient sums the errors over the documents.")
def unsummed_errors(X, y, w, b, l2=0.0):
    return reference.binary_gradient(X, y, w, b, l2)[0], reference.binary_probability(X, w, b) - y


@mistake("binary_gradient", "The errors come from logits. They need probabilities.")
def logit_errors(X, y, w, b, l2=0.0):
    return from_errors(X @ w + b - y, X, w, l2)


@mistake("binary_gradient", "Only the first document is used. Is the return inside the loop?")
def first_gradient(X, y, w, b, l2=0.0):
    return reference.binary_gradient(X[:1], y[:1], w, b, l2)


@mistake("binary_gradient", "Only the last document is used. Add each one's gradient to the total.")
def last_gradient(X, y, w, b, l2=0.0):
    return reference.binary_gradient(X[-1:], y[-1:], w, b, l2)


@mistake("binary_gradient", "It scales w in place.", costs="arguments")
def scales_weights(X, y, w, b, l2=0.0):
    dw, db = reference.binary_gradient(X, y, w, b)
    w *= l2
    return dw + w, db


@mistake("binary_gradient", "The sigmoid's slope has already cancelled against the log's.")
def extra_slope(X, y, w, b, l2=0.0):
    p = reference.binary_probability(X, w, b)
    return from_errors((p - y) * p * (1 - p), X, w, l2)


@mistake(
    "binary_gradient", "The errors come from decisions, as in a perceptron. Use probabilities."
)
def perceptron(X, y, w, b, l2=0.0):
    return from_errors((reference.binary_probability(X, w, b) > 0.5) - 1.0 * y, X, w, l2)


@mistake("binary_gradient", "The errors are per document, so X needs transposing.")
def untransposed_features(X, y, w, b, l2=0.0):
    errors = reference.binary_probability(X, w, b) - y
    return X @ errors + l2 * w, errors.sum()


@mistake("train_binary", "You climb the loss. Step against the gradient.")
def ascent(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X, y, -learning_rate, steps, l2)


@mistake("train_binary", "Only one step is taken. Is the return inside the loop?")
def one_step(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X, y, learning_rate, min(steps, 1), l2)


@mistake("train_binary", "You take one step too many.")
def one_more(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X, y, learning_rate, steps + 1, l2)


@mistake("train_binary", "You take one step too few.")
def one_fewer(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X, y, learning_rate, steps - 1, l2)


@mistake("train_binary", "With steps = 0, no step is taken.")
def at_least_one(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X, y, learning_rate, max(steps, 1), l2)


@mistake("train_binary", "l2 is not passed on to the gradient.")
def drops_l2(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X, y, learning_rate, steps, 0.0)


@mistake("train_binary", "The penalty is applied twice: the gradient already holds it.")
def decays_twice(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X, y, learning_rate, steps, 2 * l2)


@mistake("train_binary", "The learning rate has no effect.")
def unit_rate(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X, y, 1.0, steps, l2)


@mistake("train_binary", "The step is divided by the number of documents. The loss is a sum.")
def mean_step(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X, y, learning_rate / len(y), steps, l2)


@mistake("train_binary", "The gradient is taken once. It changes at every step.")
def stale_gradient(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X, y, learning_rate * steps, 1, l2)


@mistake("train_binary", "The bias is never updated.")
def frozen_bias(X, y, learning_rate, steps, l2=0.0):
    def step(w, b, number):
        return update(X, y, w, b, l2, learning_rate, 0)

    return descend(step, X, steps)


@mistake("train_binary", "The bias's step needs the learning rate too.")
def unscaled_bias(X, y, learning_rate, steps, l2=0.0):
    def step(w, b, number):
        return update(X, y, w, b, l2, learning_rate, 1)

    return descend(step, X, steps)


@mistake("train_binary", "The bias climbs the loss. Both step against the gradient.")
def bias_ascent(X, y, learning_rate, steps, l2=0.0):
    def step(w, b, number):
        return update(X, y, w, b, l2, learning_rate, -learning_rate)

    return descend(step, X, steps)


@mistake("train_binary", "Take both gradients before either update.")
def one_after_the_other(X, y, learning_rate, steps, l2=0.0):
    def step(w, b, number):
        w, b = update(X, y, w, b, l2, learning_rate, 0)
        return update(X, y, w, b, l2, 0, learning_rate)

    return descend(step, X, steps)


@mistake("train_binary", "The learning rate stays the same at every step.")
def decaying_rate(X, y, learning_rate, steps, l2=0.0):
    def step(w, b, number):
        return update(X, y, w, b, l2, *[learning_rate / (number + 1)] * 2)

    return descend(step, X, steps)


@mistake("train_binary", "You update after each document. One step uses them all.")
def stochastic(X, y, learning_rate, steps, l2=0.0):
    def step(w, b, number):
        for i in range(len(y)):
            w, b = update(X[[i]], y[[i]], w, b, l2, learning_rate, learning_rate)
        return w, b

    return descend(step, X, steps)


@mistake("train_binary", "Training starts from zeros.")
def starts_at_one(X, y, learning_rate, steps, l2=0.0):
    def step(w, b, number):
        return update(X, y, w, b, l2, learning_rate, learning_rate)

    return descend(step, X, steps, start=1.0)


@mistake("train_binary", "Training stops early. Take exactly the steps asked for.")
def stops_early(X, y, learning_rate, steps, l2=0.0):
    def step(w, b, number):
        moved = update(X, y, w, b, l2, learning_rate, learning_rate)
        return moved if np.abs(moved[0] - w).max() > 1e-4 else (w, b)

    return descend(step, X, steps)


@mistake("train_binary", "The weights survive from one call to the next.")
def warm_start(X, y, learning_rate, steps, l2=0.0, trained={}):
    w, b = trained.get((X.shape[1],)) or reference.train_binary(X, y, 0.0, 0)
    for _ in range(steps):
        w, b = update(X, y, w, b, l2, learning_rate, learning_rate)
    trained[X.shape[1],] = w, b
    return w, b


@mistake("train_binary", "Only the first 100 documents are used.", costs="real_data")
def first_hundred(X, y, learning_rate, steps, l2=0.0):
    return reference.train_binary(X[:100], y[:100], learning_rate, steps, l2)
