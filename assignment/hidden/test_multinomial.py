"""Hidden checks: multinomial logistic regression."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reference
from grader import as_array, assert_at_most, assert_close, prepared

from ..public import strategies as inputs
from . import oracles
from .calls import EXTREME, LARGER, PLAIN, VARIED


@pytest.mark.graded("multinomial_probabilities", values=True)
@given(call=VARIED["multinomial_probabilities"])
def test_multinomial_probabilities_varied(student, call):
    """Is right on varied inputs."""
    assert_close(
        student.multinomial_probabilities(*call), reference.multinomial_probabilities(*call)
    )


@pytest.mark.graded("multinomial_probabilities", values=True)
@given(call=LARGER["multinomial_probabilities"])
def test_multinomial_probabilities_larger(student, call):
    """Is right on larger inputs."""
    assert_close(
        student.multinomial_probabilities(*call), reference.multinomial_probabilities(*call)
    )


@pytest.mark.graded("multinomial_probabilities")
@given(call=inputs.binary_calls())
def test_two_class_probabilities(student, call):
    """With two classes it agrees with the binary model."""
    X, _, w, b = call
    p = reference.binary_probability(X, w, b)
    reply = student.multinomial_probabilities(X, *oracles.as_two_classes(w, b))
    assert_close(reply, np.column_stack([1 - p, p]))


@pytest.mark.graded("multinomial_probabilities", tier="stability")
@given(call=EXTREME["multinomial_probabilities"])
def test_multinomial_probabilities_extremes(student, call):
    """Stays finite and right for logits up to 10,000."""
    assert_close(
        student.multinomial_probabilities(*call), reference.multinomial_probabilities(*call)
    )


@pytest.mark.graded("multinomial_probabilities", tier="real_data")
def test_multinomial_probabilities_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["multinomial_probabilities"]
    assert_close(
        student.multinomial_probabilities(*call), reference.multinomial_probabilities(*call)
    )


@pytest.mark.graded("multinomial_loss", values=True)
@given(call=PLAIN["multinomial_loss"])
def test_multinomial_loss_plain(student, call):
    """With no penalty, it is minus the log-likelihood of the labels."""
    assert_close(student.multinomial_loss(*call), oracles.multinomial_surprise(*call))


@pytest.mark.graded("multinomial_loss", values=True)
@given(call=VARIED["multinomial_loss"])
def test_multinomial_loss_varied(student, call):
    """Is right for any penalty."""
    assert_close(student.multinomial_loss(*call), reference.multinomial_loss(*call))


@pytest.mark.graded("multinomial_loss", values=True)
@given(call=LARGER["multinomial_loss"])
def test_multinomial_loss_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.multinomial_loss(*call), reference.multinomial_loss(*call))


@pytest.mark.graded("multinomial_loss")
@given(call=inputs.multinomial_calls(), l2=inputs.penalties)
def test_multinomial_loss_at_zero(student, call, l2):
    """At zero weights the loss is n log K."""
    X, y, weights, b = call
    loss = student.multinomial_loss(X, y, 0 * weights, 0 * b, l2)
    assert_close(loss, len(y) * np.log(len(b)))


@pytest.mark.graded("multinomial_loss")
@given(call=inputs.multinomial_calls(), far=st.sampled_from([-1.0, -0.5, 0.0]))
def test_multinomial_loss_is_convex(student, call, far):
    """The loss is convex: halfway between two models it is at most their mean."""
    X, y, weights, b = call
    scales = 1.0, far, (1 + far) / 2
    losses = [student.multinomial_loss(X, y, scale * weights, scale * b) for scale in scales]
    first, second, halfway = as_array(losses, (3,))
    assert_at_most(halfway, (first + second) / 2, "the loss halfway")


@pytest.mark.graded("multinomial_loss")
@given(call=inputs.binary_calls())
def test_two_class_loss(student, call):
    """With two classes it agrees with the binary loss."""
    X, y, w, b = call
    loss = student.multinomial_loss(X, y, *oracles.as_two_classes(w, b))
    assert_close(loss, reference.binary_loss(*call))


@pytest.mark.graded("multinomial_loss", tier="stability")
@given(call=EXTREME["multinomial_loss"])
def test_multinomial_loss_extremes(student, call):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.multinomial_loss(*call), reference.multinomial_loss(*call))


@pytest.mark.graded("multinomial_loss", tier="real_data")
def test_multinomial_loss_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["multinomial_loss"]
    assert_close(student.multinomial_loss(*call), reference.multinomial_loss(*call))


@pytest.mark.graded("multinomial_gradient", values=True)
@given(call=PLAIN["multinomial_gradient"])
def test_multinomial_gradient_plain(student, call):
    """Is right with no penalty."""
    assert_close(student.multinomial_gradient(*call), reference.multinomial_gradient(*call))


@pytest.mark.graded("multinomial_gradient", values=True)
@given(call=VARIED["multinomial_gradient"])
def test_multinomial_gradient_varied(student, call):
    """Matches central finite differences of the loss."""
    assert_close(student.multinomial_gradient(*call), oracles.multinomial_slopes(*call))


@pytest.mark.graded("multinomial_gradient", values=True)
@given(call=LARGER["multinomial_gradient"])
def test_multinomial_gradient_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.multinomial_gradient(*call), reference.multinomial_gradient(*call))


@pytest.mark.graded("multinomial_gradient")
@given(call=inputs.multinomial_calls())
def test_multinomial_step_lowers_loss(student, call):
    """A small step against the gradient lowers the loss."""
    gradient = student.multinomial_gradient(*call)
    oracles.assert_step_descends(reference.multinomial_loss, call, gradient)


@pytest.mark.graded("multinomial_gradient", tier="stability")
@given(call=EXTREME["multinomial_gradient"])
def test_multinomial_gradient_extremes(student, call):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.multinomial_gradient(*call), reference.multinomial_gradient(*call))


@pytest.mark.graded("multinomial_gradient", tier="real_data")
def test_multinomial_gradient_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["multinomial_gradient"]
    assert_close(student.multinomial_gradient(*call), reference.multinomial_gradient(*call))


@pytest.mark.graded("train_multinomial", values=True)
@given(call=PLAIN["train_multinomial"])
def test_train_multinomial_plain(student, call):
    """Is right with no penalty."""
    assert_close(student.train_multinomial(*call), reference.train_multinomial(*call))


@pytest.mark.graded("train_multinomial", values=True)
@given(call=VARIED["train_multinomial"])
def test_train_multinomial_varied(student, call):
    """Is right for any penalty and number of steps."""
    assert_close(student.train_multinomial(*call), reference.train_multinomial(*call))


@pytest.mark.graded("train_multinomial", values=True)
@given(call=LARGER["train_multinomial"])
def test_train_multinomial_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.train_multinomial(*call), reference.train_multinomial(*call))


@pytest.mark.graded("train_multinomial")
@given(case=oracles.solved_problems(multinomial=True))
def test_train_multinomial_approaches_optimum(student, case):
    """Training approaches the optimum as fast as gradient descent must."""
    oracles.assert_near_optimum(student.train_multinomial(*case.call), case)


@pytest.mark.graded("train_multinomial", values=True)
@pytest.mark.parametrize(
    ("rate", "steps", "l2"), [(1e-5, 120, 0.0), (0.05, 260, 0.1), (1.5, 2, 0.5)]
)
def test_train_multinomial_takes_every_step(student, rate, steps, l2):
    """Takes exactly the steps asked for, however little or much each one changes."""
    call = *oracles.OVERLAPPING_CLASSES, 3, rate, steps, l2
    assert_close(student.train_multinomial(*call), reference.train_multinomial(*call))


@pytest.mark.graded("train_multinomial", tier="real_data", seconds=10)
def test_train_multinomial_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["train_multinomial"]
    assert_close(student.train_multinomial(*call), reference.train_multinomial(*call))
