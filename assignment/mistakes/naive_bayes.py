"""Known mistakes in Naive Bayes."""

from collections import Counter

import numpy as np

import reference
from grader import mistake

NO_PRIOR = "The prior is left out. It decides close calls, and empty documents."
PRESENCE = "A word counts once however often it occurs. Here every token is evidence."
UNDERFLOW = "A long document's probability underflows to 0. Stay with logs for longer."
BY_APPEARANCE = "Classes come in the order that they first appear. Entry c is for class c."
PRIOR_NOT_LOGGED = "The prior is added as a probability. Logs add to logs."
TWO_CLASSES = "There can be more than two classes."


def totals(counts, labels, n_classes):
    return np.eye(n_classes)[labels].T @ counts


def row_sums(matrix):
    return matrix.sum(axis=1, keepdims=True)


def smoothed(table, alpha, denominator):
    return np.log((table + alpha) / denominator)


@mistake("nb_log_prior", "These are the shares themselves. Return their logs.")
def shares(labels, n_classes):
    return np.bincount(labels) / len(labels)


@mistake("nb_log_prior", "These are logs of counts. Divide by the number of documents first.")
def log_counts(labels, n_classes):
    return np.log(np.bincount(labels))


@mistake("nb_log_prior", "Divide by the number of documents, not by the number of classes.")
def over_classes(labels, n_classes):
    return np.log(np.bincount(labels) / n_classes)


@mistake("nb_log_prior", "The prior is not smoothed: every class has a document.")
def smoothed_prior(labels, n_classes):
    return np.log((np.bincount(labels) + 1) / (len(labels) + n_classes))


@mistake("nb_log_prior", "Classes are not equally common. Count each one's documents.")
def uniform_prior(labels, n_classes):
    return np.full(n_classes, -np.log(n_classes))


@mistake("nb_log_prior", BY_APPEARANCE)
def prior_by_appearance(labels, n_classes):
    return np.log(np.array(list(Counter(labels).values())) / len(labels))


@mistake("nb_log_prior", TWO_CLASSES)
def binary_prior(labels, n_classes):
    return np.log([np.mean(labels == 0), np.mean(labels == 1)])


@mistake("nb_log_prior", "The log of a ratio is a difference of logs, not a ratio of them.")
def ratio_of_logs(labels, n_classes):
    return np.log(np.bincount(labels)) / np.log(len(labels))


@mistake("nb_log_prior", "It sorts the labels in place.", costs="arguments")
def sorts_labels(labels, n_classes):
    labels.sort()
    return reference.nb_log_prior(labels, n_classes)


@mistake("nb_log_likelihood", "The denominator is not smoothed, so a class sums to more than 1.")
def bare_denominator(counts, labels, n_classes, alpha=1.0):
    table = totals(counts, labels, n_classes)
    return smoothed(table, alpha, row_sums(table))


@mistake("nb_log_likelihood", "Every word gains alpha, so the denominator gains it once a word.")
def alpha_once(counts, labels, n_classes, alpha=1.0):
    table = totals(counts, labels, n_classes)
    return smoothed(table, alpha, row_sums(table) + alpha)


@mistake("nb_log_likelihood", "The denominator gains V, which is right only when alpha is 1.")
def plus_v(counts, labels, n_classes, alpha=1.0):
    table = totals(counts, labels, n_classes)
    return smoothed(table, alpha, row_sums(table) + counts.shape[1])


@mistake("nb_log_likelihood", "The denominator gains alpha for each word, not for each class.")
def alpha_per_class(counts, labels, n_classes, alpha=1.0):
    table = totals(counts, labels, n_classes)
    return smoothed(table, alpha, row_sums(table) + alpha * n_classes)


@mistake("nb_log_likelihood", "V is the number of columns, not the number of documents.")
def alpha_per_document(counts, labels, n_classes, alpha=1.0):
    table = totals(counts, labels, n_classes)
    return smoothed(table, alpha, row_sums(table) + alpha * len(counts))


@mistake("nb_log_likelihood", "V is the whole vocabulary, not the words seen in the class.")
def class_vocabulary(counts, labels, n_classes, alpha=1.0):
    table = totals(counts, labels, n_classes)
    return smoothed(table, alpha, row_sums(table) + alpha * row_sums(table > 0))


@mistake("nb_log_likelihood", "The denominator is smoothed twice.")
def smoothed_twice(counts, labels, n_classes, alpha=1.0):
    table = totals(counts, labels, n_classes)
    return smoothed(table, alpha, row_sums(table + 2 * alpha))


@mistake("nb_log_likelihood", "alpha has no effect: you always add 1.")
def always_add_one(counts, labels, n_classes, alpha=1.0):
    return reference.nb_log_likelihood(counts, labels, n_classes)


@mistake("nb_log_likelihood", "There is no smoothing, so one unseen word rules a class out.")
def unsmoothed(counts, labels, n_classes, alpha=1.0):
    return reference.nb_log_likelihood(counts, labels, n_classes, 0.0)


@mistake("nb_log_likelihood", "alpha is added to each document. Add it once, to the class's total.")
def smooths_each_document(counts, labels, n_classes, alpha=1.0):
    return reference.nb_log_likelihood(counts + alpha, labels, n_classes, 0.0)


@mistake("nb_log_likelihood", "The denominator counts the class's documents. Count its tokens.")
def over_documents(counts, labels, n_classes, alpha=1.0):
    denominator = np.bincount(labels)[:, None] + alpha * counts.shape[1]
    return smoothed(totals(counts, labels, n_classes), alpha, denominator)


@mistake("nb_log_likelihood", "The denominator counts the tokens of all classes, not of one.")
def over_all_tokens(counts, labels, n_classes, alpha=1.0):
    denominator = counts.sum() + alpha * counts.shape[1]
    return smoothed(totals(counts, labels, n_classes), alpha, denominator)


@mistake("nb_log_likelihood", "Each word sums to 1 over classes. Each class should, over words.")
def over_classes_not_words(counts, labels, n_classes, alpha=1.0):
    table = totals(counts, labels, n_classes) + alpha
    return np.log(table / table.sum(axis=0))


@mistake("nb_log_likelihood", PRESENCE)
def binarised_training(counts, labels, n_classes, alpha=1.0):
    return reference.nb_log_likelihood(counts > 0, labels, n_classes, alpha)


@mistake("nb_log_likelihood", "Only a class's last document counts. Add its documents up.")
def repeated_index(counts, labels, n_classes, alpha=1.0):
    table = np.zeros((n_classes, counts.shape[1]))
    table[labels] += counts
    return smoothed(table, alpha, row_sums(table + alpha))


@mistake("nb_log_likelihood", BY_APPEARANCE)
def rows_by_appearance(counts, labels, n_classes, alpha=1.0):
    return reference.nb_log_likelihood(counts, labels, n_classes, alpha)[list(Counter(labels))]


@mistake("nb_log_joint", NO_PRIOR)
def joint_without_prior(counts, log_prior, log_likelihood):
    return counts @ log_likelihood.T


@mistake("nb_log_joint", "A product of probabilities is a sum of logs: add the log prior.")
def times_log_prior(counts, log_prior, log_likelihood):
    return counts @ log_likelihood.T * log_prior


@mistake("nb_log_joint", "The log prior is added, not subtracted.")
def minus_log_prior(counts, log_prior, log_likelihood):
    return counts @ log_likelihood.T - log_prior


@mistake("nb_log_joint", PRIOR_NOT_LOGGED)
def plain_prior(counts, log_prior, log_likelihood):
    return counts @ log_likelihood.T + np.exp(log_prior)


@mistake("nb_log_joint", "The prior is added for every token. It counts once a document.")
def prior_per_token(counts, log_prior, log_likelihood):
    return counts @ (log_likelihood.T + log_prior)


@mistake("nb_log_joint", "The prior is added for every word. It counts once a document.")
def prior_per_word(counts, log_prior, log_likelihood):
    return counts @ log_likelihood.T + log_prior * counts.shape[1]


@mistake("nb_log_joint", PRESENCE)
def binarised_joint(counts, log_prior, log_likelihood):
    return (counts > 0) @ log_likelihood.T + log_prior


@mistake("nb_log_joint", "log_likelihood has a row for each class, so it needs transposing.")
def untransposed(counts, log_prior, log_likelihood):
    return counts @ log_likelihood + log_prior


@mistake("nb_log_joint", "That is the log posterior. The joint is not normalised.")
def normalised_joint(counts, log_prior, log_likelihood):
    joint = counts @ log_likelihood.T + log_prior
    return joint - np.logaddexp.reduce(joint, axis=1, keepdims=True)


@mistake("nb_log_joint", "Scores carry over from one document to the next.")
def running_joint(counts, log_prior, log_likelihood):
    return counts.cumsum(axis=0) @ log_likelihood.T + log_prior


@mistake("nb_log_joint", UNDERFLOW, costs="stability")
def log_of_product(counts, log_prior, log_likelihood):
    return np.log((np.exp(log_likelihood) ** counts[:, None]).prod(axis=2)) + log_prior


@mistake("nb_posterior", "That is the joint. Divide by its sum over the classes.")
def joint_for_posterior(*model):
    return np.exp(reference.nb_log_joint(*model))


@mistake("nb_posterior", "That is the log joint. The posterior is a probability.")
def log_joint_for_posterior(*model):
    return reference.nb_log_joint(*model)


@mistake("nb_posterior", "You normalise the logs. Normalise the probabilities.")
def normalises_logs(*model):
    joint = reference.nb_log_joint(*model)
    return joint / row_sums(joint)


@mistake("nb_posterior", "You normalise over the documents. Each row should sum to 1.")
def over_documents_not_classes(*model):
    return reference.softmax(reference.nb_log_joint(*model).T).T


@mistake("nb_posterior", "The whole matrix sums to 1. Each document's row should.")
def over_everything(*model):
    joint = reference.nb_log_joint(*model)
    return reference.softmax(joint.ravel()).reshape(joint.shape)


@mistake("nb_posterior", "The joint is exponentiated twice: softmax takes logs.")
def exponentiated_twice(*model):
    return reference.softmax(np.exp(reference.nb_log_joint(*model)))


@mistake("nb_posterior", NO_PRIOR)
def posterior_without_prior(counts, log_prior, log_likelihood):
    return reference.softmax(counts @ log_likelihood.T)


@mistake("nb_posterior", "The prior is counted twice: the log joint already holds it.")
def prior_twice(counts, log_prior, log_likelihood):
    return reference.nb_posterior(counts, 2 * log_prior, log_likelihood)


@mistake("nb_posterior", UNDERFLOW, costs="stability")
def underflowing_posterior(*model):
    joint = np.exp(reference.nb_log_joint(*model))
    return joint / row_sums(joint)


@mistake("nb_posterior", "One maximum cannot serve all documents.", costs="stability")
def one_shift_for_all_documents(*model):
    joint = reference.nb_log_joint(*model)
    return np.exp(joint - joint.max()) / row_sums(np.exp(joint - joint.max()))


@mistake("nb_predict", "You pick the least probable class. The best log is the largest.")
def least_probable(*model):
    return reference.nb_log_joint(*model).argmin(axis=1)


@mistake("nb_predict", "You pick the best document for each class. Take the other axis.")
def best_document(*model):
    return reference.nb_log_joint(*model).argmax(axis=0)


@mistake("nb_predict", "That is the best score. Return the class that has it.")
def best_score(*model):
    return reference.nb_log_joint(*model).max(axis=1)


@mistake("nb_predict", NO_PRIOR)
def maximum_likelihood(counts, log_prior, log_likelihood):
    return (counts @ log_likelihood.T).argmax(axis=1)


@mistake("nb_predict", "The prior is counted twice: the log joint already holds it.")
def predicts_with_prior_twice(counts, log_prior, log_likelihood):
    return reference.nb_predict(counts, 2 * log_prior, log_likelihood)


@mistake("nb_predict", PRESENCE)
def binarised_prediction(counts, log_prior, log_likelihood):
    return reference.nb_predict(counts > 0, log_prior, log_likelihood)


@mistake("nb_predict", TWO_CLASSES)
def first_two_classes(*model):
    return reference.nb_log_joint(*model)[:, :2].argmax(axis=1)


@mistake("nb_predict", "With more than two classes, the best may be below one half.")
def above_one_half(*model):
    return (reference.nb_posterior(*model) > 0.5).argmax(axis=1)


@mistake("nb_predict", "It is always class 0. Log probabilities are negative, so none beats 0.")
def best_starts_at_zero(counts, log_prior, log_likelihood):
    return np.zeros(len(counts))


@mistake("nb_predict", UNDERFLOW, costs="stability")
def underflowing_prediction(*model):
    return np.exp(reference.nb_log_joint(*model)).argmax(axis=1)
