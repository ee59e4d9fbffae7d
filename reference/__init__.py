"""The model answer: Naive Bayes and logistic regression for text."""

from .activations import sigmoid, sigmoid_derivative, softmax, softmax_jacobian
from .features import bag_of_words, build_vocabulary, sentiment_features
from .logistic import (
    binary_gradient,
    binary_loss,
    binary_probability,
    multinomial_gradient,
    multinomial_loss,
    multinomial_probabilities,
    train_binary,
    train_multinomial,
)
from .naive_bayes import nb_log_joint, nb_log_likelihood, nb_log_prior, nb_posterior, nb_predict
from .own_features import custom_features

__all__ = [
    "bag_of_words",
    "binary_gradient",
    "binary_loss",
    "binary_probability",
    "build_vocabulary",
    "custom_features",
    "multinomial_gradient",
    "multinomial_loss",
    "multinomial_probabilities",
    "nb_log_joint",
    "nb_log_likelihood",
    "nb_log_prior",
    "nb_posterior",
    "nb_predict",
    "sentiment_features",
    "sigmoid",
    "sigmoid_derivative",
    "softmax",
    "softmax_jacobian",
    "train_binary",
    "train_multinomial",
]
