"""Hidden checks: Naive Bayes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reference
from grader import as_array, assert_close, prepared

from ..public import strategies as inputs
from . import oracles
from .calls import EXTREME, LARGER, PLAIN, VARIED


@pytest.mark.graded("nb_log_prior", values=True)
@given(call=VARIED["nb_log_prior"])
def test_nb_log_prior_varied(student, call):
    """Is right on varied inputs."""
    assert_close(student.nb_log_prior(*call), reference.nb_log_prior(*call))


@pytest.mark.graded("nb_log_prior", values=True)
@given(call=LARGER["nb_log_prior"])
def test_nb_log_prior_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.nb_log_prior(*call), reference.nb_log_prior(*call))


@pytest.mark.graded("nb_log_prior", tier="real_data")
def test_nb_log_prior_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["nb_log_prior"]
    assert_close(student.nb_log_prior(*call), reference.nb_log_prior(*call))


@pytest.mark.graded("nb_log_likelihood", values=True)
@given(call=PLAIN["nb_log_likelihood"])
def test_nb_log_likelihood_plain(student, call):
    """Is right with the default alpha."""
    assert_close(student.nb_log_likelihood(*call), reference.nb_log_likelihood(*call))


@pytest.mark.graded("nb_log_likelihood", values=True)
@given(call=VARIED["nb_log_likelihood"])
def test_nb_log_likelihood_varied(student, call):
    """Is right for any alpha."""
    assert_close(student.nb_log_likelihood(*call), reference.nb_log_likelihood(*call))


@pytest.mark.graded("nb_log_likelihood", values=True)
@given(call=LARGER["nb_log_likelihood"])
def test_nb_log_likelihood_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.nb_log_likelihood(*call), reference.nb_log_likelihood(*call))


@pytest.mark.graded("nb_log_likelihood")
@given(call=inputs.labelled_counts(), alpha=inputs.alphas)
def test_class_without_tokens(student, call, alpha):
    """A class whose documents are all empty gets a uniform distribution."""
    counts, labels, n_classes = call
    reply = student.nb_log_likelihood(counts * (labels > 0)[:, None], labels, n_classes, alpha)
    n_words = counts.shape[1]
    first_row = as_array(reply, (n_classes, n_words))[0]
    assert_close(first_row, np.full(n_words, -np.log(n_words)), "the first row")


@pytest.mark.graded("nb_log_likelihood", tier="real_data")
def test_nb_log_likelihood_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["nb_log_likelihood"]
    assert_close(student.nb_log_likelihood(*call), reference.nb_log_likelihood(*call))


@pytest.mark.graded("nb_log_joint", values=True)
@given(call=VARIED["nb_log_joint"])
def test_nb_log_joint_varied(student, call):
    """Is right on varied inputs."""
    assert_close(student.nb_log_joint(*call), reference.nb_log_joint(*call))


@pytest.mark.graded("nb_log_joint", values=True)
@given(call=LARGER["nb_log_joint"])
def test_nb_log_joint_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.nb_log_joint(*call), reference.nb_log_joint(*call))


@pytest.mark.graded("nb_log_joint")
@given(call=inputs.nb_calls())
def test_duplicated_word_counts_twice(student, call):
    """A duplicated feature is counted twice."""
    counts, log_prior, log_likelihood = call
    counts = counts.clip(max=2)
    twice = oracles.first_column_twice
    once = student.nb_log_joint(counts, log_prior, log_likelihood)
    again = student.nb_log_joint(twice(counts), log_prior, twice(log_likelihood))
    evidence = np.outer(counts[:, 0], log_likelihood[:, 0])
    assert_close(again, as_array(once, evidence.shape) + evidence)


@pytest.mark.graded("nb_log_joint", tier="stability")
@given(call=EXTREME["nb_log_joint"])
def test_nb_log_joint_extremes(student, call):
    """Stays finite and right for documents of 10,000 tokens."""
    assert_close(student.nb_log_joint(*call), reference.nb_log_joint(*call))


@pytest.mark.graded("nb_log_joint", tier="real_data")
def test_nb_log_joint_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["nb_log_joint"]
    assert_close(student.nb_log_joint(*call), reference.nb_log_joint(*call))


@pytest.mark.graded("nb_posterior", values=True)
@given(call=VARIED["nb_posterior"])
def test_nb_posterior_varied(student, call):
    """Is right on varied inputs."""
    assert_close(student.nb_posterior(*call), reference.nb_posterior(*call))


@pytest.mark.graded("nb_posterior", values=True)
@given(call=LARGER["nb_posterior"])
def test_nb_posterior_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.nb_posterior(*call), reference.nb_posterior(*call))


@pytest.mark.graded("nb_posterior")
@given(call=inputs.nb_calls(), occurrences=st.integers(1, 3))
def test_neutral_word(student, call, occurrences):
    """A word that is equally likely in all classes changes no posterior."""
    counts, log_prior, log_likelihood = call
    more_counts = np.insert(counts, 0, occurrences, axis=1)
    more_words = np.insert(log_likelihood + np.log(0.75), 0, np.log(0.25), axis=1)
    before = student.nb_posterior(*call)
    after = student.nb_posterior(more_counts, log_prior, more_words)
    assert_close(after, as_array(before, (len(counts), len(log_prior))))


@pytest.mark.graded("nb_posterior", tier="stability")
@given(call=EXTREME["nb_posterior"])
def test_nb_posterior_extremes(student, call):
    """Stays finite and right for documents of 10,000 tokens."""
    assert_close(student.nb_posterior(*call), reference.nb_posterior(*call))


@pytest.mark.graded("nb_posterior", tier="real_data")
def test_nb_posterior_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["nb_posterior"]
    assert_close(student.nb_posterior(*call), reference.nb_posterior(*call))


@pytest.mark.graded("nb_predict", values=True)
@given(call=VARIED["nb_predict"])
def test_nb_predict_varied(student, call):
    """Is right on varied inputs."""
    oracles.assert_best_classes(student.nb_predict(*call), reference.nb_log_joint(*call))


@pytest.mark.graded("nb_predict", values=True)
@given(call=LARGER["nb_predict"])
def test_nb_predict_larger(student, call):
    """Is right on larger inputs."""
    oracles.assert_best_classes(student.nb_predict(*call), reference.nb_log_joint(*call))


@pytest.mark.graded("nb_predict")
@given(call=inputs.nb_calls())
def test_prior_decides(student, call):
    """The prior decides when likelihoods are close, and for an empty document."""
    counts, log_prior, log_likelihood = call
    counts = np.insert(counts, 0, 0, axis=0)
    alike = np.log(reference.softmax(log_likelihood[0] + 1e-6 * log_likelihood))
    predicted = student.nb_predict(counts, log_prior, alike)
    assert_close(predicted, np.full(len(counts), log_prior.argmax()))


@pytest.mark.graded("nb_predict")
@given(call=inputs.nb_calls())
def test_tied_classes(student, call):
    """Where classes are tied, any one of them is returned."""
    counts, log_prior, log_likelihood = call
    tied = counts, np.full_like(log_prior, -np.log(len(log_prior))), log_likelihood.copy()
    tied[2][-1] = log_likelihood[0]
    oracles.assert_best_classes(student.nb_predict(*tied), reference.nb_log_joint(*tied))


@pytest.mark.graded("nb_predict", tier="stability")
@given(call=EXTREME["nb_predict"])
def test_nb_predict_extremes(student, call):
    """Stays finite and right for documents of 10,000 tokens."""
    oracles.assert_best_classes(student.nb_predict(*call), reference.nb_log_joint(*call))


@pytest.mark.graded("nb_predict", tier="real_data")
def test_nb_predict_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["nb_predict"]
    oracles.assert_best_classes(student.nb_predict(*call), reference.nb_log_joint(*call))
