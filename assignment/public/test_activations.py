"""Public checks: from scores to probabilities."""

import numpy as np
import pytest
from hypothesis import given

from grader import as_array, assert_close, recorded

from . import strategies as inputs


@pytest.mark.graded("sigmoid", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((np.array([0.0]),), [0.5]),
        ((np.log([3, 1 / 3, 9]),), [0.75, 0.25, 0.9]),
    ],
)
def test_sigmoid_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.sigmoid(*arguments), expected)


@pytest.mark.graded("sigmoid", values=True)
@given(case=recorded("sigmoid"))
def test_sigmoid_cases(student, case):
    """Gives the recorded answers, for arrays of any shape."""
    assert_close(student.sigmoid(*case.arguments), case.expected)


@pytest.mark.graded("sigmoid")
@given(z=inputs.logits(inputs.any_shapes))
def test_sigmoid_symmetry(student, z):
    """sigmoid(z) and sigmoid(-z) add up to 1."""
    plus, minus = student.sigmoid(z), student.sigmoid(-z)
    assert_close(as_array(plus, z.shape) + as_array(minus, z.shape), np.ones(z.shape), "their sum")


@pytest.mark.graded("sigmoid", tier="stability")
@given(case=recorded("sigmoid extreme"))
def test_sigmoid_extremes(student, case):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.sigmoid(*case.arguments), case.expected)


@pytest.mark.graded("sigmoid_derivative", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((np.array([0.0]),), [0.25]),
        ((np.log([3, 1 / 9]),), [3 / 16, 0.09]),
    ],
)
def test_sigmoid_derivative_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.sigmoid_derivative(*arguments), expected)


@pytest.mark.graded("sigmoid_derivative", values=True)
@given(case=recorded("sigmoid_derivative"))
def test_sigmoid_derivative_cases(student, case):
    """Matches recorded finite differences of the sigmoid."""
    assert_close(student.sigmoid_derivative(*case.arguments), case.expected)


@pytest.mark.graded("sigmoid_derivative", tier="stability")
@given(case=recorded("sigmoid_derivative extreme"))
def test_sigmoid_derivative_extremes(student, case):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.sigmoid_derivative(*case.arguments), case.expected)


@pytest.mark.graded("softmax", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((np.array([0.0, 0.0]),), [0.5, 0.5]),
        ((np.log([1, 2, 5]),), [1 / 8, 2 / 8, 5 / 8]),
    ],
)
def test_softmax_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.softmax(*arguments), expected)


@pytest.mark.graded("softmax", values=True)
@given(case=recorded("softmax"))
def test_softmax_cases(student, case):
    """Gives the recorded answers, for vectors and matrices, at any temperature."""
    assert_close(student.softmax(*case.arguments), case.expected)


@pytest.mark.graded("softmax")
@given(z=inputs.logits(inputs.row_shapes()))
def test_rows_sum_to_one(student, z):
    """Each row of probabilities sums to 1."""
    sums = as_array(student.softmax(z), z.shape).sum(axis=-1)
    assert_close(sums, np.ones(z.shape[:-1]), "the row sums")


@pytest.mark.graded("softmax", tier="stability")
@given(case=recorded("softmax extreme"))
def test_softmax_extremes(student, case):
    """Stays finite and right for logits up to 10,000 and temperatures down to 0.001."""
    assert_close(student.softmax(*case.arguments), case.expected)


@pytest.mark.graded("softmax_jacobian", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((np.array([0.0, 0.0]),), [[0.25, -0.25], [-0.25, 0.25]]),
        ((np.log([1, 9]),), [[0.09, -0.09], [-0.09, 0.09]]),
    ],
)
def test_softmax_jacobian_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.softmax_jacobian(*arguments), expected)


@pytest.mark.graded("softmax_jacobian", values=True)
@given(case=recorded("softmax_jacobian"))
def test_softmax_jacobian_cases(student, case):
    """Matches recorded finite differences of the softmax."""
    assert_close(student.softmax_jacobian(*case.arguments), case.expected)


@pytest.mark.graded("softmax_jacobian", tier="stability")
@given(case=recorded("softmax_jacobian extreme"))
def test_softmax_jacobian_extremes(student, case):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.softmax_jacobian(*case.arguments), case.expected)
