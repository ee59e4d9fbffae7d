"""The reference against scikit-learn, on real text."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

import reference


@pytest.fixture(scope="module")
def real_calls(kit):
    return kit.store("hidden", "data")["real calls"]


@pytest.mark.parametrize("alpha", [1.0, 0.1])
def test_naive_bayes_log_probabilities(real_calls, alpha):
    counts, labels, n_classes, _ = real_calls["nb_log_likelihood"]
    theirs = MultinomialNB(alpha=alpha).fit(counts, labels)
    model = (
        reference.nb_log_prior(labels, n_classes),
        reference.nb_log_likelihood(counts, labels, n_classes, alpha),
    )
    for ours, due in [
        (model[0], theirs.class_log_prior_),
        (model[1], theirs.feature_log_prob_),
        (reference.nb_log_joint(counts, *model), theirs.predict_joint_log_proba(counts)),
        (np.log(reference.nb_posterior(counts, *model)), theirs.predict_log_proba(counts)),
        (reference.nb_predict(counts, *model), theirs.predict(counts)),
    ]:
        np.testing.assert_allclose(ours, due, rtol=0, atol=1e-9)


def optimum(X, y, l2):
    return LogisticRegression(C=1 / l2, tol=1e-10, max_iter=10_000).fit(X, y)


def test_binary_training_reaches_the_optimum(real_calls):
    X, y, rate, *_ = real_calls["train_binary"]
    theirs = optimum(X, y, 2.0)
    least = reference.binary_loss(X, y, theirs.coef_[0], theirs.intercept_[0], 2.0)
    reached = reference.binary_loss(X, y, *reference.train_binary(X, y, 2 * rate, 1500, 2.0), 2.0)
    assert least <= reached + 1e-6 <= least * 1.001


def test_multinomial_training_reaches_the_optimum(real_calls):
    X, y, n_classes, rate, *_ = real_calls["train_multinomial"]
    theirs = optimum(X, y, 5.0)
    least = reference.multinomial_loss(X, y, theirs.coef_, theirs.intercept_, 5.0)
    trained = reference.train_multinomial(X, y, n_classes, 2 * rate, 5000, 5.0)
    assert least <= reference.multinomial_loss(X, y, *trained, 5.0) + 1e-6 <= least * 1.001
