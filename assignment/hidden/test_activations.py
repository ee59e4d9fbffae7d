"""Hidden checks: from scores to probabilities."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reference
from grader import as_array, assert_at_most, assert_close, prepared

from ..public import strategies as inputs
from . import oracles
from .calls import EXTREME, LARGER, PLAIN, VARIED


@pytest.mark.graded("sigmoid", values=True)
@given(call=PLAIN["sigmoid"])
def test_sigmoid_plain(student, call):
    """Is right for vectors."""
    assert_close(student.sigmoid(*call), reference.sigmoid(*call))


@pytest.mark.graded("sigmoid", values=True)
@given(call=VARIED["sigmoid"])
def test_sigmoid_varied(student, call):
    """Is right for arrays of any shape."""
    assert_close(student.sigmoid(*call), reference.sigmoid(*call))


@pytest.mark.graded("sigmoid")
@given(z=inputs.logits(inputs.vector_shapes()).map(np.sort))
def test_sigmoid_rises_within_bounds(student, z):
    """Stays between 0 and 1, and never falls as z rises."""
    p = as_array(student.sigmoid(z), z.shape)
    assert_at_most(np.append(0, p), np.append(p, 1), "each value, against the next")


@pytest.mark.graded("sigmoid", tier="stability")
@given(call=EXTREME["sigmoid"])
def test_sigmoid_extremes(student, call):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.sigmoid(*call), reference.sigmoid(*call))


@pytest.mark.graded("sigmoid", tier="real_data")
def test_sigmoid_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["sigmoid"]
    assert_close(student.sigmoid(*call), reference.sigmoid(*call))


@pytest.mark.graded("sigmoid_derivative", values=True)
@given(call=PLAIN["sigmoid_derivative"])
def test_sigmoid_derivative_plain(student, call):
    """Is right for vectors."""
    assert_close(student.sigmoid_derivative(*call), reference.sigmoid_derivative(*call))


@pytest.mark.graded("sigmoid_derivative", values=True)
@given(call=VARIED["sigmoid_derivative"])
def test_sigmoid_derivative_varied(student, call):
    """Matches finite differences of the sigmoid."""
    assert_close(student.sigmoid_derivative(*call), oracles.sigmoid_slope(*call))


@pytest.mark.graded("sigmoid_derivative", tier="stability")
@given(call=EXTREME["sigmoid_derivative"])
def test_sigmoid_derivative_extremes(student, call):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.sigmoid_derivative(*call), reference.sigmoid_derivative(*call))


@pytest.mark.graded("sigmoid_derivative", tier="real_data")
def test_sigmoid_derivative_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["sigmoid_derivative"]
    assert_close(student.sigmoid_derivative(*call), reference.sigmoid_derivative(*call))


@pytest.mark.graded("softmax", values=True)
@given(call=PLAIN["softmax"])
def test_softmax_plain(student, call):
    """Is right for vectors and matrices at the default temperature."""
    assert_close(student.softmax(*call), reference.softmax(*call))


@pytest.mark.graded("softmax", values=True)
@given(call=VARIED["softmax"])
def test_softmax_varied(student, call):
    """Is right at any temperature."""
    assert_close(student.softmax(*call), reference.softmax(*call))


@pytest.mark.graded("softmax", values=True)
@given(call=LARGER["softmax"])
def test_softmax_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.softmax(*call), reference.softmax(*call))


@pytest.mark.graded("softmax")
@given(z=inputs.logits(inputs.row_shapes()), shift=st.integers(-5, 5))
def test_softmax_shift(student, z, shift):
    """Adding a constant to every score changes nothing."""
    before, after = student.softmax(z / 2), student.softmax(z / 2 + shift)
    assert_close(after, as_array(before, z.shape))


@pytest.mark.graded("softmax")
@given(z=inputs.logits(inputs.row_shapes()), shuffle=st.permutations(range(4)))
def test_softmax_permutes(student, z, shuffle):
    """Reordering the scores reorders the probabilities."""
    order = [column for column in shuffle if column < z.shape[-1]]
    before, after = student.softmax(z), student.softmax(z[..., order])
    assert_close(after, as_array(before, z.shape)[..., order])


@pytest.mark.graded("softmax")
@given(z=inputs.logits(st.just((2,))))
def test_softmax_of_two(student, z):
    """For two classes it is the sigmoid of the difference."""
    assert_close(student.softmax(z), reference.sigmoid(z - z[::-1]))


@pytest.mark.graded("softmax")
@given(z=inputs.logits(inputs.vector_shapes()), hot=st.sampled_from([2.0, 5.0, 50.0]))
def test_lower_temperature_is_sharper(student, z, hot):
    """A lower temperature keeps the best class, and gives it more."""
    replies = student.softmax(z / 2, 0.5), student.softmax(z / 2, hot)
    sharp, flat = (as_array(reply, z.shape) for reply in replies)
    best = z.argmax()
    assert_close([sharp[best], flat[best]], [sharp.max(), flat.max()], "the best class's share")
    assert_at_most(flat[best], sharp[best], "the best class's share when hot, against when cold")


@pytest.mark.graded("softmax", tier="stability")
@given(call=EXTREME["softmax"])
def test_softmax_extremes(student, call):
    """Stays finite and right for logits up to 10,000 and temperatures down to 0.001."""
    assert_close(student.softmax(*call), reference.softmax(*call))


@pytest.mark.graded("softmax", tier="real_data")
def test_softmax_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["softmax"]
    assert_close(student.softmax(*call), reference.softmax(*call))


@pytest.mark.graded("softmax_jacobian", values=True)
@given(call=VARIED["softmax_jacobian"])
def test_softmax_jacobian_varied(student, call):
    """Matches finite differences of the softmax."""
    assert_close(student.softmax_jacobian(*call), oracles.softmax_slopes(*call))


@pytest.mark.graded("softmax_jacobian", values=True)
@given(call=LARGER["softmax_jacobian"])
def test_softmax_jacobian_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.softmax_jacobian(*call), reference.softmax_jacobian(*call))


@pytest.mark.graded("softmax_jacobian")
@given(z=inputs.logits(inputs.vector_shapes()))
def test_jacobian_columns(student, z):
    """Each column sums to 0, since the probabilities always sum to 1."""
    jacobian = as_array(student.softmax_jacobian(z), (len(z), len(z)))
    assert_close(jacobian.sum(axis=0), np.zeros(len(z)), "the column sums")


@pytest.mark.graded("softmax_jacobian", tier="stability")
@given(call=EXTREME["softmax_jacobian"])
def test_softmax_jacobian_extremes(student, call):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.softmax_jacobian(*call), reference.softmax_jacobian(*call))


@pytest.mark.graded("softmax_jacobian", tier="real_data")
def test_softmax_jacobian_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["softmax_jacobian"]
    assert_close(student.softmax_jacobian(*call), reference.softmax_jacobian(*call))
