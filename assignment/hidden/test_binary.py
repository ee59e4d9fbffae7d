"""Hidden checks: binary logistic regression."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reference
from grader import as_array, assert_at_most, assert_close, prepared

from ..public import strategies as inputs
from . import oracles
from .calls import EXTREME, LARGER, PLAIN, VARIED


@pytest.mark.graded("binary_probability", values=True)
@given(call=VARIED["binary_probability"])
def test_binary_probability_varied(student, call):
    """Is right on varied inputs."""
    assert_close(student.binary_probability(*call), reference.binary_probability(*call))


@pytest.mark.graded("binary_probability", values=True)
@given(call=LARGER["binary_probability"])
def test_binary_probability_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.binary_probability(*call), reference.binary_probability(*call))


@pytest.mark.graded("binary_probability", tier="stability")
@given(call=EXTREME["binary_probability"])
def test_binary_probability_extremes(student, call):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.binary_probability(*call), reference.binary_probability(*call))


@pytest.mark.graded("binary_probability", tier="real_data")
def test_binary_probability_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["binary_probability"]
    assert_close(student.binary_probability(*call), reference.binary_probability(*call))


@pytest.mark.graded("binary_loss", values=True)
@given(call=PLAIN["binary_loss"])
def test_binary_loss_plain(student, call):
    """With no penalty, it is minus the log-likelihood of the labels."""
    assert_close(student.binary_loss(*call), oracles.binary_surprise(*call))


@pytest.mark.graded("binary_loss", values=True)
@given(call=VARIED["binary_loss"])
def test_binary_loss_varied(student, call):
    """Is right for any penalty."""
    assert_close(student.binary_loss(*call), reference.binary_loss(*call))


@pytest.mark.graded("binary_loss", values=True)
@given(call=LARGER["binary_loss"])
def test_binary_loss_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.binary_loss(*call), reference.binary_loss(*call))


@pytest.mark.graded("binary_loss")
@given(call=inputs.binary_calls(), l2=inputs.penalties)
def test_binary_loss_at_zero(student, call, l2):
    """At zero weights the loss is n log 2."""
    X, y, weights, b = call
    loss = student.binary_loss(X, y, 0 * weights, 0 * b, l2)
    assert_close(loss, len(y) * np.log(2))


@pytest.mark.graded("binary_loss")
@given(call=inputs.binary_calls(), far=st.sampled_from([-1.0, -0.5, 0.0]))
def test_binary_loss_is_convex(student, call, far):
    """The loss is convex: halfway between two models it is at most their mean."""
    X, y, weights, b = call
    scales = 1.0, far, (1 + far) / 2
    losses = [student.binary_loss(X, y, scale * weights, scale * b) for scale in scales]
    first, second, halfway = as_array(losses, (3,))
    assert_at_most(halfway, (first + second) / 2, "the loss halfway")


@pytest.mark.graded("binary_loss", tier="stability")
@given(call=EXTREME["binary_loss"])
def test_binary_loss_extremes(student, call):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.binary_loss(*call), reference.binary_loss(*call))


@pytest.mark.graded("binary_loss", tier="real_data")
def test_binary_loss_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["binary_loss"]
    assert_close(student.binary_loss(*call), reference.binary_loss(*call))


@pytest.mark.graded("binary_gradient", values=True)
@given(call=PLAIN["binary_gradient"])
def test_binary_gradient_plain(student, call):
    """Is right with no penalty."""
    assert_close(student.binary_gradient(*call), reference.binary_gradient(*call))


@pytest.mark.graded("binary_gradient", values=True)
@given(call=VARIED["binary_gradient"])
def test_binary_gradient_varied(student, call):
    """Matches central finite differences of the loss."""
    assert_close(student.binary_gradient(*call), oracles.binary_slopes(*call))


@pytest.mark.graded("binary_gradient", values=True)
@given(call=LARGER["binary_gradient"])
def test_binary_gradient_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.binary_gradient(*call), reference.binary_gradient(*call))


@pytest.mark.graded("binary_gradient")
@given(call=inputs.binary_calls())
def test_binary_step_lowers_loss(student, call):
    """A small step against the gradient lowers the loss."""
    gradient = student.binary_gradient(*call)
    oracles.assert_step_descends(reference.binary_loss, call, gradient)


@pytest.mark.graded("binary_gradient", tier="stability")
@given(call=EXTREME["binary_gradient"])
def test_binary_gradient_extremes(student, call):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.binary_gradient(*call), reference.binary_gradient(*call))


@pytest.mark.graded("binary_gradient", tier="real_data")
def test_binary_gradient_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["binary_gradient"]
    assert_close(student.binary_gradient(*call), reference.binary_gradient(*call))


@pytest.mark.graded("train_binary", values=True)
@given(call=PLAIN["train_binary"])
def test_train_binary_plain(student, call):
    """Is right with no penalty."""
    assert_close(student.train_binary(*call), reference.train_binary(*call))


@pytest.mark.graded("train_binary", values=True)
@given(call=VARIED["train_binary"])
def test_train_binary_varied(student, call):
    """Is right for any penalty and number of steps."""
    assert_close(student.train_binary(*call), reference.train_binary(*call))


@pytest.mark.graded("train_binary", values=True)
@given(call=LARGER["train_binary"])
def test_train_binary_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.train_binary(*call), reference.train_binary(*call))


@pytest.mark.graded("train_binary")
@given(case=oracles.solved_problems(multinomial=False))
def test_train_binary_approaches_optimum(student, case):
    """Training approaches the optimum as fast as gradient descent must."""
    oracles.assert_near_optimum(student.train_binary(*case.call), case)


@pytest.mark.graded("train_binary", values=True)
@pytest.mark.parametrize(
    ("rate", "steps", "l2"), [(1e-5, 120, 0.0), (0.05, 260, 0.1), (1.5, 2, 0.5)]
)
def test_train_binary_takes_every_step(student, rate, steps, l2):
    """Takes exactly the steps asked for, however little or much each one changes."""
    call = *oracles.OVERLAPPING_CLASSES, rate, steps, l2
    assert_close(student.train_binary(*call), reference.train_binary(*call))


@pytest.mark.graded("train_binary")
@given(sizes=st.tuples(*[st.integers(1, 2)] * 4))
def test_duplicated_feature_changes_nothing(student, sizes):
    """Without a penalty, a duplicated feature leaves the optimum's predictions unchanged."""
    # Both labels occur at both values of the feature, so the optimum is each value's own rate.
    X = np.repeat([[-1.0, -1.0], [-1.0, -1.0], [1.0, 1.0], [1.0, 1.0]], sizes, axis=0)
    y = np.repeat([0, 1, 0, 1], sizes)
    w, b = student.train_binary(X, y, 2.5 / len(y), 40)
    predictions = reference.binary_probability(X[[0, -1]], as_array(w, (2,)), as_array(b, ()))
    rates = [sizes[1] / sum(sizes[:2]), sizes[3] / sum(sizes[2:])]
    assert_close(predictions, rates, "the predictions for the first and the last document")


@pytest.mark.graded("train_binary", tier="real_data", seconds=10)
def test_train_binary_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["train_binary"]
    assert_close(student.train_binary(*call), reference.train_binary(*call))
