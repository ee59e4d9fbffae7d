"""Public checks: logistic regression."""

import numpy as np
import pytest
from hypothesis import given

from grader import assert_close, recorded

X = np.array([[1.0, 0.0], [0.0, 2.0], [1.0, 1.0]])
BINARY_LABELS, CLASS_LABELS = np.array([1, 0, 1]), np.array([0, 1, 3])
# Under these weights the three documents have P(y = 1) = 3/4, 1/10 and 1/2.
BINARY_MODEL = np.log([3, 1 / 3]), 0.0
# Under these the first document has probabilities 1/8, 2/8, 4/8 and 1/8.
CLASS_MODEL = np.log([[1, 1], [2, 1], [4, 1], [1, 1]]), np.zeros(4)


@pytest.mark.graded("binary_probability", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((X, *BINARY_MODEL), [0.75, 0.1, 0.5]),
        ((X, np.zeros(2), float(np.log(4))), [0.8, 0.8, 0.8]),
    ],
)
def test_binary_probability_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.binary_probability(*arguments), expected)


@pytest.mark.graded("binary_probability", values=True)
@given(case=recorded("binary_probability"))
def test_binary_probability_cases(student, case):
    """Gives the recorded answers on varied inputs."""
    assert_close(student.binary_probability(*case.arguments), case.expected)


@pytest.mark.graded("binary_probability", tier="stability")
@given(case=recorded("binary_probability extreme"))
def test_binary_probability_extremes(student, case):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.binary_probability(*case.arguments), case.expected)


@pytest.mark.graded("binary_loss", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((X, BINARY_LABELS, np.zeros(2), 0.0), np.log(8)),
        ((X, BINARY_LABELS, *BINARY_MODEL), -np.log(0.75 * 0.9 * 0.5)),
    ],
)
def test_binary_loss_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.binary_loss(*arguments), expected)


@pytest.mark.graded("binary_loss", values=True)
@given(case=recorded("binary_loss"))
def test_binary_loss_cases(student, case):
    """Gives the recorded answers, with and without a penalty."""
    assert_close(student.binary_loss(*case.arguments), case.expected)


@pytest.mark.graded("binary_loss", tier="stability")
@given(case=recorded("binary_loss extreme"))
def test_binary_loss_extremes(student, case):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.binary_loss(*case.arguments), case.expected)


@pytest.mark.graded("binary_gradient", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((X, BINARY_LABELS, np.zeros(2), 0.0), ([-1, 0.5], -0.5)),
        ((X, BINARY_LABELS, *BINARY_MODEL), ([-0.75, -0.3], -0.65)),
    ],
)
def test_binary_gradient_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.binary_gradient(*arguments), expected)


@pytest.mark.graded("binary_gradient", values=True)
@given(case=recorded("binary_gradient"))
def test_binary_gradient_cases(student, case):
    """Matches recorded finite differences of the loss."""
    assert_close(student.binary_gradient(*case.arguments), case.expected)


@pytest.mark.graded("binary_gradient", tier="stability")
@given(case=recorded("binary_gradient extreme"))
def test_binary_gradient_extremes(student, case):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.binary_gradient(*case.arguments), case.expected)


@pytest.mark.graded("train_binary", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((X, BINARY_LABELS, 0.1, 1), ([0.1, -0.05], 0.05)),
        ((X, 1 - BINARY_LABELS, 0.5, 1), ([-0.5, 0.25], -0.25)),
    ],
)
def test_train_binary_by_hand(student, arguments, expected):
    """Matches a first step that you can work by hand."""
    assert_close(student.train_binary(*arguments), expected)


@pytest.mark.graded("train_binary", values=True)
@given(case=recorded("train_binary"))
def test_train_binary_cases(student, case):
    """Gives the recorded weights after any number of steps, 0 included."""
    assert_close(student.train_binary(*case.arguments), case.expected)


@pytest.mark.graded("train_binary", tier="real_data", seconds=10)
@given(case=recorded("train_binary real"))
def test_train_binary_on_real_text(student, case):
    """Is right, and fast enough, on real text."""
    assert_close(student.train_binary(*case.arguments), case.expected)


@pytest.mark.graded("multinomial_probabilities", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((X[:2], *CLASS_MODEL), [[1 / 8, 2 / 8, 4 / 8, 1 / 8], [0.25] * 4]),
        ((X, np.zeros((2, 2)), np.log([1, 3])), [[0.25, 0.75]] * 3),
    ],
)
def test_multinomial_probabilities_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.multinomial_probabilities(*arguments), expected)


@pytest.mark.graded("multinomial_probabilities", values=True)
@given(case=recorded("multinomial_probabilities"))
def test_multinomial_probabilities_cases(student, case):
    """Gives the recorded answers on varied inputs."""
    assert_close(student.multinomial_probabilities(*case.arguments), case.expected)


@pytest.mark.graded("multinomial_probabilities", tier="stability")
@given(case=recorded("multinomial_probabilities extreme"))
def test_multinomial_probabilities_extremes(student, case):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.multinomial_probabilities(*case.arguments), case.expected)


@pytest.mark.graded("multinomial_loss", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((X, CLASS_LABELS, np.zeros((4, 2)), np.zeros(4)), np.log(64)),
        ((X, CLASS_LABELS, *CLASS_MODEL), np.log(8 * 4 * 8)),
    ],
)
def test_multinomial_loss_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.multinomial_loss(*arguments), expected)


@pytest.mark.graded("multinomial_loss", values=True)
@given(case=recorded("multinomial_loss"))
def test_multinomial_loss_cases(student, case):
    """Gives the recorded answers, with and without a penalty."""
    assert_close(student.multinomial_loss(*case.arguments), case.expected)


@pytest.mark.graded("multinomial_loss", tier="stability")
@given(case=recorded("multinomial_loss extreme"))
def test_multinomial_loss_extremes(student, case):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.multinomial_loss(*case.arguments), case.expected)


@pytest.mark.graded("multinomial_gradient", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((X, BINARY_LABELS, np.zeros((2, 2)), np.zeros(2)), ([[1, -0.5], [-1, 0.5]], [0.5, -0.5])),
        (
            (X, CLASS_LABELS, *CLASS_MODEL),
            (np.array([[-6, 5], [4, -10], [8, 8], [-6, -3]]) / 8, [-0.5, -0.25, 1.25, -0.5]),
        ),
    ],
)
def test_multinomial_gradient_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.multinomial_gradient(*arguments), expected)


@pytest.mark.graded("multinomial_gradient", values=True)
@given(case=recorded("multinomial_gradient"))
def test_multinomial_gradient_cases(student, case):
    """Matches recorded finite differences of the loss."""
    assert_close(student.multinomial_gradient(*case.arguments), case.expected)


@pytest.mark.graded("multinomial_gradient", tier="stability")
@given(case=recorded("multinomial_gradient extreme"))
def test_multinomial_gradient_extremes(student, case):
    """Stays finite and right for logits up to 10,000."""
    assert_close(student.multinomial_gradient(*case.arguments), case.expected)


@pytest.mark.graded("train_multinomial", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((X, BINARY_LABELS, 2, 0.1, 1), ([[-0.1, 0.05], [0.1, -0.05]], [-0.05, 0.05])),
        ((X, np.array([0, 1, 2]), 3, 0.3, 1), ([[0.1, -0.3], [-0.2, 0.3], [0.1, 0]], [0, 0, 0])),
    ],
)
def test_train_multinomial_by_hand(student, arguments, expected):
    """Matches a first step that you can work by hand."""
    assert_close(student.train_multinomial(*arguments), expected)


@pytest.mark.graded("train_multinomial", values=True)
@given(case=recorded("train_multinomial"))
def test_train_multinomial_cases(student, case):
    """Gives the recorded weights after any number of steps, 0 included."""
    assert_close(student.train_multinomial(*case.arguments), case.expected)


@pytest.mark.graded("train_multinomial", tier="real_data", seconds=10)
@given(case=recorded("train_multinomial real"))
def test_train_multinomial_on_real_text(student, case):
    """Is right, and fast enough, on real text."""
    assert_close(student.train_multinomial(*case.arguments), case.expected)
