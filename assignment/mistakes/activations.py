"""Known mistakes in turning scores into probabilities."""

import math

import numpy as np

import reference
from grader import mistake

NO_SHIFT = "Large scores overflow in exp. Shifting a row by a constant leaves its softmax the same."
INFINITY_OVER_INFINITY = "One exponential overflows, and infinity over infinity is NaN."
ANY_SHAPE = "z can have more than one dimension, and the result keeps its shape."


def normalised(weights, axis=-1):
    return weights / weights.sum(axis=axis, keepdims=True)


def shifted(z):
    return z - z.max(axis=-1, keepdims=True)


@mistake("sigmoid", "A minus sign is lost: your curve falls, where the sigmoid rises.")
def mirrored(z):
    return reference.sigmoid(-z)


@mistake(
    "sigmoid", "Without brackets round the whole denominator, Python divides 1 by 1 and then adds."
)
def no_brackets(z):
    return 1 + np.exp(-z)


@mistake("sigmoid", "The denominator adds the exponential. It does not subtract it.")
def subtracts(z):
    return 1 / (1 - np.exp(-z))


@mistake("sigmoid", "Negative scores get the value of positive ones. Check that branch.")
def absolute_value(z):
    return reference.sigmoid(np.abs(z))


@mistake("sigmoid", "In the tanh form, the score is halved.")
def tanh_unhalved(z):
    return (1 + np.tanh(z)) / 2


@mistake("sigmoid", "z is an array, and math.exp or an `if` takes one number at a time.")
def scalar_only(z):
    return np.full(z.shape, 1 / (1 + math.exp(-z.item())))


@mistake("sigmoid", ANY_SHAPE)
def flattened(z):
    return reference.sigmoid(z).ravel()


@mistake("sigmoid", "A score of exactly 0 falls between your two cases.")
def forgets_zero(z):
    return np.where(z == 0, 0, reference.sigmoid(z))


@mistake("sigmoid", "Shifting by the maximum is for softmax. It changes a sigmoid.")
def shifted_sigmoid(z):
    return reference.sigmoid(z - z.max())


@mistake("sigmoid", "Clipping z this tightly changes the answer for ordinary scores.")
def clipped_tightly(z):
    return reference.sigmoid(z.clip(-5, 5))


@mistake("sigmoid", INFINITY_OVER_INFINITY, costs="stability")
def overflowing_ratio(z):
    return np.exp(z) / (1 + np.exp(z))


@mistake("sigmoid", "math.exp raises on a large argument. Keep it negative.", costs="stability")
def math_overflow(z):
    return np.vectorize(lambda score: 1 / (1 + math.exp(-score)))(z)


@mistake("sigmoid", "It negates z in place.", costs="arguments")
def negates_in_place(z):
    z *= -1
    return reference.sigmoid(-z)


@mistake("sigmoid_derivative", "z is a score, not yet a probability. Apply the sigmoid first.")
def takes_z_as_probability(z):
    return z * (1 - z)


@mistake("sigmoid_derivative", "The second factor is 1 minus the sigmoid, not a sigmoid of 1 - z.")
def one_minus_inside(z):
    return reference.sigmoid(z) * reference.sigmoid(1 - z)


@mistake("sigmoid_derivative", "The second factor is 1 minus the sigmoid, not 1 plus it.")
def one_plus(z):
    return reference.sigmoid(z) * (1 + reference.sigmoid(z))


@mistake("sigmoid_derivative", "Without brackets round the second factor, the terms cancel.")
def cancels(z):
    return reference.sigmoid(z) * 1 - reference.sigmoid(z)


@mistake("sigmoid_derivative", "That is the form of tanh's derivative, not the sigmoid's.")
def tanh_form(z):
    return 1 - reference.sigmoid(z) ** 2


@mistake("sigmoid_derivative", "Only one of the two factors is there. Is a square missing?")
def one_factor(z):
    return 1 - reference.sigmoid(z)


@mistake("sigmoid_derivative", "The sigmoid is applied twice.")
def sigmoid_twice(z):
    return reference.sigmoid_derivative(reference.sigmoid(z))


@mistake("sigmoid_derivative", INFINITY_OVER_INFINITY, costs="stability")
def quotient_rule(z):
    return np.exp(-z) / (1 + np.exp(-z)) ** 2


@mistake("softmax", "You normalise down the columns. Each row is one document.")
def down_the_columns(z, temperature=1.0):
    return reference.softmax(z.T, temperature).T


@mistake("softmax", "You normalise down the columns. Each row is one document.")
def sums_down_the_columns(z, temperature=1.0):
    return normalised(np.exp(shifted(z / temperature)), axis=0)


@mistake("softmax", "The whole matrix sums to 1. Each row should.")
def whole_matrix(z, temperature=1.0):
    return reference.softmax(z.ravel(), temperature).reshape(z.shape)


@mistake("softmax", "The whole matrix sums to 1. Each row should.")
def sums_whole_matrix(z, temperature=1.0):
    return normalised(np.exp(shifted(z / temperature)), axis=None)


@mistake("softmax", "A single vector has no axis 1. The last axis is always -1.")
def matrices_only(z, temperature=1.0):
    return normalised(np.exp(shifted(z / temperature)), axis=1)


@mistake("softmax", "A vector comes back as a matrix of one row. Keep the shape of z.")
def always_a_matrix(z, temperature=1.0):
    return reference.softmax(np.atleast_2d(z), temperature)


@mistake("softmax", "A matrix of one row comes back as a vector. Keep the shape of z.")
def squeezed_softmax(z, temperature=1.0):
    return reference.softmax(z, temperature).squeeze()


@mistake("softmax", "The row sums lose their axis, and so are spread across the wrong one.")
def no_keepdims(z, temperature=1.0):
    weights = np.exp(shifted(z / temperature))
    return weights / weights.sum(axis=-1)


@mistake("softmax", "The row maxima lose their axis, and so are spread across the wrong one.")
def maximum_without_keepdims(z, temperature=1.0):
    return reference.softmax(z - z.max(axis=-1), temperature)


@mistake("softmax", "The temperature has no effect.")
def ignores_temperature(z, temperature=1.0):
    return reference.softmax(z)


@mistake("softmax", "The scores are divided by the temperature, not multiplied.")
def times_temperature(z, temperature=1.0):
    return reference.softmax(z * temperature)


@mistake("softmax", "The temperature divides the scores, before exp and normalising.")
def temperature_last(z, temperature=1.0):
    return reference.softmax(z) / temperature


@mistake("softmax", "The denominator needs the temperature too.")
def temperature_on_top_only(z, temperature=1.0):
    return np.exp(shifted(z) / temperature) / np.exp(shifted(z)).sum(axis=-1, keepdims=True)


@mistake("softmax", "The numerator is shifted by the maximum and the denominator is not.")
def shift_on_top_only(z, temperature=1.0):
    return np.exp(shifted(z / temperature)) / np.exp(z / temperature).sum(axis=-1, keepdims=True)


@mistake("softmax", "The scores are normalised as they are. Exponentiate them first.")
def no_exponential(z, temperature=1.0):
    return normalised(z / temperature)


@mistake("softmax", NO_SHIFT, costs="stability")
def no_max_shift(z, temperature=1.0):
    return normalised(np.exp(z / temperature))


@mistake("softmax", "One maximum cannot serve all rows: the low ones vanish.", costs="stability")
def one_shift_for_all_rows(z, temperature=1.0):
    return normalised(np.exp((z - z.max()) / temperature))


@mistake("softmax", "Clipping makes different large scores equal. Shift them.", costs="stability")
def clipped_scores(z, temperature=1.0):
    return normalised(np.exp((z / temperature).clip(-500, 500)))


@mistake("softmax", "It shifts z in place.", costs="arguments")
def shifts_in_place(z, temperature=1.0):
    z -= z.max(axis=-1, keepdims=True)
    return reference.softmax(z, temperature)


@mistake(
    "softmax_jacobian", "Off the diagonal the sign is lost: one class's gain is another's loss."
)
def positive_off_diagonal(z):
    return np.abs(reference.softmax_jacobian(z))


@mistake("softmax_jacobian", "Every probability depends on every score, not only on its own.")
def diagonal_only(z):
    return np.diag(reference.softmax_jacobian(z).diagonal())


@mistake("softmax_jacobian", "That is only the diagonal. Every pair of classes has an entry.")
def diagonal_as_vector(z):
    return reference.softmax_jacobian(z).diagonal()


@mistake("softmax_jacobian", "The diagonal has a further term, from the delta.")
def no_delta(z):
    return -np.outer(reference.softmax(z), reference.softmax(z))


@mistake("softmax_jacobian", "The product of the probabilities is subtracted, not added.")
def adds_outer_product(z):
    p = reference.softmax(z)
    return np.diag(p) + np.outer(p, p)


@mistake("softmax_jacobian", "Transposing a vector does nothing, so that is not an outer product.")
def inner_product(z):
    p = reference.softmax(z)
    return np.diag(p) - p @ p.T


@mistake("softmax_jacobian", "Both factors have the same index. One is p_i and the other p_j.")
def same_index(z):
    p = reference.softmax(z)
    return np.diag(p) - p * p


@mistake("softmax_jacobian", "Both factors have the same index. One is p_i and the other p_j.")
def same_row_index(z):
    p = reference.softmax(z)[:, None]
    return p * (np.eye(len(z)) - p)


@mistake("softmax_jacobian", "The delta is multiplied by p_i as well.")
def bare_identity(z):
    return np.eye(len(z)) - np.outer(reference.softmax(z), reference.softmax(z))


@mistake("softmax_jacobian", "z holds scores. The formula needs their probabilities.")
def scores_as_probabilities(z):
    return np.diag(z) - np.outer(z, z)


@mistake("softmax_jacobian", NO_SHIFT, costs="stability")
def own_unstable_softmax(z):
    p = normalised(np.exp(z))
    return np.diag(p) - np.outer(p, p)
