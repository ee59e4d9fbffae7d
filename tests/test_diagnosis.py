import pytest

from grader.grade.rule import first_failure

from .support import question, solution

CASES = [
    # Catalogued, and written quite unlike the catalogue's.
    (
        "nb_log_joint",
        "lambda c, p, l: [[sum(a * b for a, b in zip(doc, row)) for row in l] for doc in c]",
        "The prior is left out.",
    ),
    ("softmax", "lambda z, t=1: np.exp(z / t) / np.exp(z / t).sum(0)", "down the columns"),
    # General.
    ("nb_log_joint", "lambda *a: right(*a) * 3", "always 3 times the right one"),
    ("nb_log_joint", "lambda *a: right(*a) / len(a[0])", "divided by the number of rows"),
    ("nb_log_joint", "lambda *a: -right(*a)", "has the wrong sign"),
    ("nb_log_joint", "lambda *a: right(*a).T", "is transposed"),
    ("nb_predict", "lambda *a: right(*a)[:, None]", "right values in the wrong shape"),
    ("nb_log_joint", "lambda *a: right(*a) * np.nan", "NaN or infinity"),
    ("nb_log_joint", "lambda *a: None", "returns None"),
    ("nb_log_joint", "lambda *a: right(*a).round(3)", "close, but outside the tolerance"),
    ("nb_log_joint", "lambda *a: (right(*a), a[1].fill(0))[0]", "changes an argument in place"),
    ("nb_log_joint", "lambda *a: right(*a) + np.random.rand()", "different answers"),
    ("nb_log_joint", "lambda *a: right(*a).clip(-999)", "wrong on extreme ones"),
    ("nb_log_joint", "lambda *a: right(*a) * a[0].any(1)[:, None]", "counts has a row of zeros"),
    ("binary_gradient", "lambda *a: right(*a)[::-1]", "in the wrong order"),
    ("softmax", "lambda z, t=3.0: right(z, t)", "temperature is left to its default"),
    # Nothing fits, so nothing is said.
    ("nb_log_joint", "lambda *a: np.sin(right(*a))", None),
    ("nb_log_joint", "lambda *a: int('x')", None),
]


@pytest.mark.parametrize(("name", "wrong", "words"), CASES)
def test_diagnosis(grade, name, wrong, words):
    result = grade(solution(f"right = {name}\n{name} = {wrong}"), name)
    diagnosis = first_failure(question(result, name).checks).diagnosis
    assert diagnosis is None if words is None else words in diagnosis


def test_functions_that_behave_alike_share_a_fingerprint(grade):
    def behaviour(body):
        return (
            grade(f"import numpy as np\nsigmoid = lambda z: {body}", "sigmoid")
            .questions[0]
            .behaviour
        )

    assert (
        behaviour("np.sin(z) ** 2")
        == behaviour("list(1 - np.cos(z) ** 2)")
        != behaviour("np.sin(z)")
    )
