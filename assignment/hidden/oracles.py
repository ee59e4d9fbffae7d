"""Second opinions on the right answer. All rest on the reference, none on the student's code."""

from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

import reference
from grader import as_array, assert_at_most

from ..public import strategies as inputs

# Central differences at this step are off by about 1e-9, far inside the tolerance.
STEP = 1e-5
TIE = 1e-9
OVERLAPPING_CLASSES = (
    np.array([[1.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]]),
    np.array([0, 1, 0, 1, 1, 1]),
)


def slopes(function, point):
    """Central finite differences, with one entry (or array) for each entry of the point."""
    nudges = STEP * np.eye(np.size(point)).reshape(-1, *np.shape(point))
    differences = np.array([function(point + h) - function(point - h) for h in nudges])
    return (differences / (2 * STEP)).reshape(np.shape(point) + differences.shape[1:])


def sigmoid_slope(z):
    return (reference.sigmoid(z + STEP) - reference.sigmoid(z - STEP)) / (2 * STEP)


def softmax_slopes(z):
    return slopes(reference.softmax, z).T


def _loss_slopes(loss, X, y, weights, bias, l2):
    return (
        slopes(lambda moved: loss(X, y, moved, bias, l2), weights),
        slopes(lambda moved: loss(X, y, weights, moved, l2), bias),
    )


def binary_slopes(X, y, w, b, l2=0.0):
    return _loss_slopes(reference.binary_loss, X, y, w, b, l2)


def multinomial_slopes(X, y, W, b, l2=0.0):
    return _loss_slopes(reference.multinomial_loss, X, y, W, b, l2)


def binary_surprise(X, y, w, b):
    p = reference.binary_probability(X, w, b)
    return -np.log(np.where(y == 1, p, 1 - p).prod())


def multinomial_surprise(X, y, W, b):
    return -np.log(reference.multinomial_probabilities(X, W, b)[np.arange(len(y)), y].prod())


def as_two_classes(w, b):
    return np.array([-w, w]) / 2, np.array([-b, b]) / 2


def first_column_twice(matrix):
    return np.column_stack([matrix, matrix[:, 0]])


def best_classes(log_joint):
    """For each document, which classes are tied for the best."""
    return log_joint >= log_joint.max(axis=1, keepdims=True) - TIE


def assert_best_classes(predicted, log_joint):
    labels, best = as_array(predicted, log_joint.shape[:1]), best_classes(log_joint)
    right = (best & (labels[:, None] == np.arange(best.shape[1]))).any(axis=1)
    row = right.argmin()
    due = " or ".join(map(str, np.flatnonzero(best[row])))
    assert right.all(), f"expected class {due} for document {row}, not {labels[row]:g}"


def _parameters_like(pair, weights, bias):
    first, second = pair
    return as_array(first, np.shape(weights)), as_array(second, np.shape(bias))


def assert_step_descends(loss, call, gradient):
    X, y, weights, bias = call
    dw, db = _parameters_like(gradient, weights, bias)
    rate = inputs.safe_rate(X)
    after = loss(X, y, weights - rate * dw, bias - rate * db)
    # A step this small gains at least half of what the slope promises.
    promised = loss(*call) - rate / 2 * (np.sum(dw**2) + np.sum(db**2))
    assert_at_most(after, promised, f"the loss after a step of {rate}")


class SolvedProblem(NamedTuple):
    call: tuple
    optimum: tuple


@st.composite
def solved_problems(draw, *, multinomial):
    """A training call, and the optimum of its loss."""
    y, n_classes = draw(inputs.labelled(inputs.SMALL._replace(classes=st.just(2 + multinomial))))
    X, l2 = draw(inputs.float_arrays((len(y), 2), 1)), draw(st.sampled_from([1.0, 2.0]))
    train = reference.train_multinomial if multinomial else reference.train_binary
    problem = X, y, *([n_classes] if multinomial else []), 2 * inputs.safe_rate(X, 2 * l2)
    return SolvedProblem((*problem, 12, l2), train(*problem, 120, l2))


def assert_near_optimum(trained, problem):
    X, y, *_, rate, steps, l2 = problem.call
    loss = reference.multinomial_loss if problem.optimum[0].ndim == 2 else reference.binary_loss
    # On a convex loss, t safe steps from zero end within |optimum|^2 / (2 rate t) of its minimum.
    allowance = sum(np.sum(part**2) for part in problem.optimum) / (2 * rate * steps)
    reached = loss(X, y, *_parameters_like(trained, *problem.optimum), l2)
    assert_at_most(reached, loss(X, y, *problem.optimum, l2) + allowance, "the loss after training")
