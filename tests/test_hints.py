"""Hints for slips that no catalogue lists, and for two mistakes at once. All work is synthetic."""

import pytest

from grader.diagnose.errors import plain_words
from grader.grade.rule import first_failure
from grader.report.view import student_view

from .support import REFERENCE, notebook, question, solution

LOSS = "def binary_loss(X, y, w, b, l2=0.0):\n    z = X @ w + b\n    return {}"
CASES = {
    "a mean, and no half": ("binary_loss", LOSS.format("np.mean(np.logaddexp(0, z) - y * z) + l2 * w @ w"), "not a mean"),
    "a factor, and no half": ("binary_loss", LOSS.format("3 * np.sum(np.logaddexp(0, z) - y * z) + l2 * w @ w"), "always 3 times"),
    "a lost parameter": ("softmax", "def softmax(z):\n    e = np.exp(z - z.max(-1, keepdims=True))\n    return e / e.sum(-1, keepdims=True)", "parameters are (z, temperature), and yours are (z)"),
    "no brackets": ("sigmoid", "def sigmoid(z): return 1 / 1 + np.exp(-z)", "divides 1 by 1"),
    "math on an array": ("sigmoid_derivative", "import math\ndef sigmoid_derivative(z): return math.cosh(z)", "takes one number"),
    "a sort that is kept": ("build_vocabulary", "def build_vocabulary(docs, min_count=1):\n    words = docs[0][:].sort()\n    return dict(enumerate(words))", "`sort` works in place"),
    "a misspelt variable": ("nb_log_prior", "def nb_log_prior(labels, n_classes): return lables", "Did you mean `labels`?"),
    "a global": ("binary_probability", "bias = 0.25\ndef binary_probability(X, w, b): return sigmoid(X @ w + bias)", "never uses its parameter `b`. It reads `bias`"),
    "a global of another shape": ("binary_probability", "X_all = np.ones((9, 9))\ndef binary_probability(X, w, b): return sigmoid(X_all @ w + b)", "never uses its parameter `X`. It reads `X_all`"),
    "a sorted list that is dropped": ("build_vocabulary", "def build_vocabulary(docs, min_count=1):\n    words = [*{w: 0 for d in docs for w in d if sum(docs, []).count(w) > min_count}]\n    sorted(words)\n    return {w: i for i, w in enumerate(words)}", "`sorted` gives a new value"),
    "a log and a second prior": ("nb_posterior", "def nb_posterior(c, p, l): return np.log(softmax(nb_log_joint(c, p, l) + 1.5 * p))", "is negative, and the right one never is"),
    "a row that is not normalised": ("softmax", "def softmax(z, temperature=1.0): return 2 + np.tanh(z / temperature)", "does not sum to 1"),
    "a wrong diagonal": ("softmax_jacobian", "def softmax_jacobian(z): return 3 * np.eye(len(z)) - np.outer(softmax(z), softmax(z))", "right off the diagonal"),
    "a lost default": ("softmax", "def softmax(z, temperature): return z / temperature", "leaves out 'temperature'"),
    "swapped axes and more": ("nb_log_joint", "def nb_log_joint(c, p, l): return (c @ l.T + 3 * p).T", "as many rows as it should have columns"),
    "another's line": ("nb_predict", "def nb_predict(c, p, l): return nb_log_joint(c, l, p).argmax(1)", "inside `nb_log_joint`"),
}  # fmt: skip


def leading(result, name):
    return first_failure(question(result, name).checks)


@pytest.mark.parametrize("case", CASES)
def test_a_slip_is_named_before_publication_and_after(grade, case):
    name, code, words = CASES[case]
    result = grade(solution(code), name)
    for published in (False, True):
        [entry] = student_view(result, published=published).entries
        assert words in entry.details
        assert entry.details.count("Likely cause") == 1


def test_of_two_mistakes_the_example_shows_the_one_that_is_named(grade):
    name, code, _ = CASES["a mean, and no half"]
    failure, names = leading(grade(solution(code), name), name), {}
    exec(solution("right = binary_loss", code), names)
    call = failure.message.partition("\n")[0]
    arguments = eval(f"(lambda *given: given){call.removeprefix(name)}", names)
    assert names[name](*arguments) == pytest.approx(names["right"](*arguments) / len(arguments[0]))


def test_work_that_seems_missing_is_pointed_to(grade):
    misspelt = REFERENCE.replace("def sigmoid_derivative(", "def sigmoid_derivitive(")
    assert (
        "There is a `sigmoid_derivitive`"
        in leading(grade(misspelt, "sigmoid_derivative"), "sigmoid_derivative").diagnosis
    )
    stopped = "def sigmoid(z):\n    raise NotImplementedError\n    return z"
    assert "on line 2 stops it" in leading(grade(stopped, "sigmoid"), "sigmoid").diagnosis
    assert (
        leading(grade("def sigmoid_derivative(z): return z", "sigmoid"), "sigmoid").diagnosis
        is None
    )


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("binary_probability", "import operator\ndef binary_probability(X, w, b):\n    z = operator.add(X @ w, b)\n    return np.sin(z)"),
        ("sigmoid", "import numpy as onp\ndef sigmoid(z):\n    y = onp.sort(z)\n    return np.sin(y)"),
    ],
)  # fmt: skip
def test_a_librarys_function_is_not_taken_for_a_method_that_works_in_place(grade, name, code):
    assert leading(grade(solution(code), name), name).diagnosis is None


def test_the_cell_that_rebinds_a_name_is_named(grade):
    cells = "import numpy as np", "def sigmoid(z):\n    return 1 / sum([1, np.exp(-z)])", "sum = 0"
    hint = leading(grade({"hw.ipynb": notebook(*cells)}, "sigmoid"), "sigmoid").diagnosis
    assert "`sum` no longer means what it did" in hint
    assert "cell 3, line 1, `sum = 0`" in hint


def test_the_example_can_be_worked_by_hand(grade):
    code = "def nb_log_likelihood(counts, labels, n_classes, alpha=1.0):\n    return np.eye(n_classes)[labels].T @ counts - alpha"
    failure = leading(grade(solution(code), "nb_log_likelihood"), "nb_log_likelihood")
    assert "by hand" in failure.name


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ("np.ones(2) ^ 2", "not a power"),
        ("np.zeros(2, 3)", "a tuple"),
        ("np.ones((2, 3)) / np.ones(2)", "(2,3) and (2,)"),
        ("np.ones((2, 3)) @ np.ones((2, 3))", "transpose"),
        ("max(np.ones(2), 0)", "one condition"),
        ("np.ones(2).sum(axis=1)", "axis 1"),
        ("np.ones(2).shape(0)", "square ones"),
        ("np.ones(2).sum + 1", "brackets of a call"),
        ("np.arange(2).__itruediv__(2)", "array of integers"),
        ("np.ones(2)[np.ones(2)]", "whole numbers"),
        ("[1] / 2", "on a list"),
        ("range(4 / 2)", "A float"),
        ("list(3)", "single number"),
        ("__import__('math').log(0)", "log of 0"),
    ],
)
def test_the_messages_of_this_python_and_numpy_are_known(slip, words):
    with pytest.raises(Exception, match=r"\w") as caught:
        eval(slip, {"np": __import__("numpy")})
    assert words in plain_words(f"{caught.type.__name__}: {caught.value}")
