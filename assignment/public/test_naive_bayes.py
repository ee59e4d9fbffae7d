"""Public checks: Naive Bayes."""

import numpy as np
import pytest
from hypothesis import given

from grader import as_array, assert_close, recorded

from . import strategies as inputs

# Two classes and three words.
LOG_PRIOR = np.log([0.25, 0.75])
LOG_LIKELIHOOD = np.log([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]])
MODEL = LOG_PRIOR, LOG_LIKELIHOOD


@pytest.mark.graded("nb_log_prior", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((np.array([0, 1]), 2), np.log([0.5, 0.5])),
        ((np.array([0, 1, 1, 1]), 2), np.log([0.25, 0.75])),
    ],
)
def test_nb_log_prior_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.nb_log_prior(*arguments), expected)


@pytest.mark.graded("nb_log_prior", values=True)
@given(case=recorded("nb_log_prior"))
def test_nb_log_prior_cases(student, case):
    """Gives the recorded answers on varied inputs."""
    assert_close(student.nb_log_prior(*case.arguments), case.expected)


@pytest.mark.graded("nb_log_prior")
@given(call=inputs.labelled())
def test_priors_sum_to_one(student, call):
    """The priors sum to 1."""
    log_prior = as_array(student.nb_log_prior(*call), (call[1],))
    assert_close(np.exp(log_prior).sum(), 1, "the sum of the priors")


@pytest.mark.graded("nb_log_likelihood", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            (np.array([[2.0, 0, 0], [0, 1, 0]]), np.array([0, 1]), 2),
            np.log([[0.6, 0.2, 0.2], [0.25, 0.5, 0.25]]),
        ),
        (
            (np.array([[1.0, 0], [2, 0], [1, 1]]), np.array([0, 0, 1]), 2),
            np.log([[0.8, 0.2], [0.5, 0.5]]),
        ),
    ],
)
def test_nb_log_likelihood_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.nb_log_likelihood(*arguments), expected)


@pytest.mark.graded("nb_log_likelihood", values=True)
@given(case=recorded("nb_log_likelihood"))
def test_nb_log_likelihood_cases(student, case):
    """Gives the recorded answers, for any alpha."""
    assert_close(student.nb_log_likelihood(*case.arguments), case.expected)


@pytest.mark.graded("nb_log_likelihood")
@given(call=inputs.labelled_counts())
def test_word_distributions_sum_to_one(student, call):
    """Each class's word probabilities sum to 1."""
    counts, _, n_classes = call
    log_likelihood = as_array(student.nb_log_likelihood(*call), (n_classes, counts.shape[1]))
    assert_close(np.exp(log_likelihood).sum(axis=1), np.ones(n_classes), "the sums")


@pytest.mark.graded("nb_log_joint", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((np.array([[1.0, 0, 0]]), *MODEL), np.log([[0.175, 0.075]])),
        ((np.array([[0.0, 2, 0], [0, 0, 1]]), *MODEL), np.log([[0.01, 0.03], [0.025, 0.525]])),
    ],
)
def test_nb_log_joint_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.nb_log_joint(*arguments), expected)


@pytest.mark.graded("nb_log_joint", values=True)
@given(case=recorded("nb_log_joint"))
def test_nb_log_joint_cases(student, case):
    """Gives the recorded answers on varied inputs."""
    assert_close(student.nb_log_joint(*case.arguments), case.expected)


@pytest.mark.graded("nb_log_joint", tier="stability")
@given(case=recorded("nb_log_joint extreme"))
def test_nb_log_joint_extremes(student, case):
    """Stays finite and right for documents of 10,000 tokens."""
    assert_close(student.nb_log_joint(*case.arguments), case.expected)


@pytest.mark.graded("nb_posterior", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((np.array([[1.0, 0, 0]]), *MODEL), [[0.7, 0.3]]),
        ((np.array([[0.0, 2, 0], [0, 0, 1]]), *MODEL), [[0.25, 0.75], [1 / 22, 21 / 22]]),
    ],
)
def test_nb_posterior_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.nb_posterior(*arguments), expected)


@pytest.mark.graded("nb_posterior", values=True)
@given(case=recorded("nb_posterior"))
def test_nb_posterior_cases(student, case):
    """Gives the recorded answers on varied inputs."""
    assert_close(student.nb_posterior(*case.arguments), case.expected)


@pytest.mark.graded("nb_posterior")
@given(call=inputs.nb_calls())
def test_empty_document_posterior(student, call):
    """For an empty document, the posterior is the prior."""
    counts, log_prior, log_likelihood = call
    posterior = student.nb_posterior(0 * counts, log_prior, log_likelihood)
    assert_close(posterior, np.tile(np.exp(log_prior), (len(counts), 1)))


@pytest.mark.graded("nb_posterior", tier="stability")
@given(case=recorded("nb_posterior extreme"))
def test_nb_posterior_extremes(student, case):
    """Stays finite and right for documents of 10,000 tokens."""
    assert_close(student.nb_posterior(*case.arguments), case.expected)


@pytest.mark.graded("nb_predict", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((np.array([[1.0, 0, 0], [0, 0, 1]]), *MODEL), [0, 1]),
        ((np.array([[0.0, 0, 2], [0, 2, 0], [3, 0, 1]]), *MODEL), [1, 1, 0]),
    ],
)
def test_nb_predict_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.nb_predict(*arguments), expected)


@pytest.mark.graded("nb_predict", values=True)
@given(case=recorded("nb_predict"))
def test_nb_predict_cases(student, case):
    """Gives the recorded answers on varied inputs."""
    assert_close(student.nb_predict(*case.arguments), case.expected)


@pytest.mark.graded("nb_predict", tier="stability")
@given(case=recorded("nb_predict extreme"))
def test_nb_predict_extremes(student, case):
    """Stays finite and right for documents of 10,000 tokens."""
    assert_close(student.nb_predict(*case.arguments), case.expected)
