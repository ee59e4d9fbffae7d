"""The rule book: what a mistake costs, and that it costs only once."""

import os
import subprocess
import sys

import pytest

import reference
from grader.authoring.showing import show
from grader.sandbox.worker import codec

from .support import (
    REFERENCE,
    ROOT,
    cli,
    failures,
    losses,
    question,
    scores,
    solution,
    stored,
    write,
)

WRONG = "def sigmoid(z):\n    return 1 / (1 + np.exp(z))\n"
CALLER = "def binary_probability(X, w, b):\n    return {}(X @ w + b)\n"
NUMPY = "import numpy as np\n"
BOTH = "sigmoid", "binary_probability"


def test_a_constant_earns_nothing(grade):
    result = grade(
        NUMPY
        + """
def build_vocabulary(docs, min_count=1): return {}
def sigmoid(z): return np.full(z.shape, 0.5)
def softmax(z, temperature=1): return np.full(z.shape, 1 / z.shape[-1])
def nb_log_prior(labels, k): return np.full(k, -np.log(k))
def nb_predict(counts, *model): return np.zeros(len(counts))
def binary_loss(X, y, *model): return len(y) * np.log(2)
def binary_gradient(X, y, w, *rest): return 0 * w, 0
def train_binary(X, *rest): return np.zeros(X.shape[1]), 0
def custom_features(doc): return {"bias": 1.0}
"""
    )
    assert result.score == 0


def test_an_ordinary_failure_leaves_half_times_the_share_passed(grade):
    result = grade(solution("_right = softmax\nsoftmax = lambda z, t=1: _right(z)"), "softmax")
    ordinary = [c for c in question(result, "softmax").checks if c.tier == "ordinary"]
    passed = sum(check.passed for check in ordinary)
    assert 0 < passed < len(ordinary)
    assert scores(result)["softmax"] == pytest.approx(5 / 2 * passed / len(ordinary), abs=1e-4)


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("return np.exp(z) / (1 + np.exp(z))", 7 / 8),
        ("z *= -1; return 1 / (1 + np.exp(z))", 7 / 8),
        ("assert len(z) < 400; return 1 / (1 + np.exp(-z))", 7 / 8),
        ("np.exp(z, out=z); return z / (1 + z)", 6 / 8),
        ("assert len(z) < 400; np.exp(z, out=z); return z / (1 + z)", 5 / 8),
    ],
)
def test_instability_real_data_and_a_changed_argument_cost_an_eighth_each(grade, body, kept):
    assert losses(grade(f"{NUMPY}def sigmoid(z): {body}", "sigmoid")) == {"sigmoid": kept}


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("dict.fromkeys(doc, 1)", 1),
        ("{word: doc.count(word) for word in doc}", 1),
        ("{s: sum(s * load_lexicon().get(w, 0) > 0 for w in doc) for s in (1, -1)}", 0),
        ("{str(s): sum(s * load_lexicon().get(w, 0) > 0 for w in doc) for s in (1, -1)}", 0.5),
        ("{'length': len(doc)}", 0),
    ],
)
def test_own_features_earn_by_accuracy(grade, body, kept):
    code = f"from helpers import load_lexicon\ndef custom_features(doc): return {body}"
    assert scores(grade(code, "custom_features")) == {"custom_features": 7 * kept}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "{'x': float('nan') if len(doc) > 35 else 1}",
            "the feature 'x' is nan, which is not finite",
        ),
        ("{f'{hash(tuple(doc))} {i}': 1 for i in range(130)}", "too many: the limit is 500,000"),
    ],
)
def test_unusable_features_get_a_clear_message(grade, body, message):
    result = grade(f"def custom_features(doc): return {body}", "custom_features")
    assert message in failures(result, "custom_features")[-1].message


def test_the_features_trial_sends_its_calls_together(kit):
    trial = kit.checks("hidden", "custom_features")[-1]
    assert len(kit.plan(trial).calls) == 4000


REACHES = {
    "the same file": NUMPY + WRONG + CALLER.format("sigmoid"),
    "an alias": NUMPY + WRONG + "squash = sigmoid\n" + CALLER.format("squash"),
    "the name that it is an alias of": NUMPY
    + WRONG.replace("sigmoid", "squash")
    + "sigmoid = squash\n"
    + CALLER.format("squash"),
    "a partial": "import functools\n"
    + NUMPY
    + WRONG
    + "squash = functools.partial(sigmoid)\n"
    + CALLER.format("squash"),
    "a default argument": NUMPY
    + WRONG
    + "def binary_probability(X, w, b, f=sigmoid): return f(X @ w + b)",
    "a table": NUMPY + WRONG + "TABLE = {'s': sigmoid}\n" + CALLER.format("TABLE['s']"),
    "a renamed keyword": NUMPY
    + "def sigmoid(scores, gain=1): return -scores\n"
    + "def binary_probability(X, w, b): return sigmoid(gain=1, scores=list(X @ w + b))",
    "a method": NUMPY
    + "class Maths:\n    def squash(self, z): return z\nmaths = Maths()\nsigmoid = maths.squash\n"
    + CALLER.format("sigmoid"),
    "from another module": {
        "a.py": NUMPY + WRONG,
        "b.py": "from a import sigmoid as s\n" + CALLER.format("s"),
    },
    "a module's attribute": {
        "a.py": NUMPY + WRONG,
        "b.py": "import a\n" + CALLER.format("a.sigmoid"),
    },
    "a star": {"a.py": NUMPY + WRONG, "b.py": "from a import *\n" + CALLER.format("sigmoid")},
    "an import inside the function": {
        "a.py": NUMPY + WRONG,
        "b.py": "def binary_probability(X, w, b):\n    from a import sigmoid\n    return sigmoid(X @ w + b)",
    },
    "nothing": CALLER.format("sigmoid"),
    "a stub": "def sigmoid(z):\n    raise NotImplementedError\n" + CALLER.format("sigmoid"),
    "a syntax error": "def sigmoid(z)\n    return z\n" + CALLER.format("sigmoid"),
    "a module that was not handed in": "from activations import sigmoid\n"
    + CALLER.format("sigmoid"),
    "a barred library": "from scipy.special import expit as sigmoid\n" + CALLER.format("sigmoid"),
}


@pytest.mark.parametrize("way", REACHES)
def test_one_mistake_costs_once_through(grade, way):
    result = grade(REACHES[way], *BOTH)
    assert losses(result) == {"sigmoid": 0}
    assert question(result, "binary_probability").reason.endswith(
        "with a right sigmoid in place of yours"
    )


def test_an_unstable_function_is_replaced_through_a_chain(grade):
    result = grade(solution("def sigmoid(z): return np.exp(z) / (1 + np.exp(z))"))
    assert losses(result) == {"sigmoid": 7 / 8}


def test_a_function_of_its_own_making_is_not_excused(grade):
    result = grade(NUMPY + WRONG + "def binary_probability(X, w, b): return sigmoid(X @ w)", *BOTH)
    assert losses(result) == {"sigmoid": 0, "binary_probability": 0}
    assert failures(result, "binary_probability")[0].diagnosis.startswith("The bias is left out")


def test_nothing_is_replaced_by_a_later_function_or_by_itself(grade):
    code = """
        import numpy as np
        def softmax(z, temperature=1): raise NotImplementedError
        def sigmoid(z): return softmax(np.stack([z, 0 * z], -1))[..., 0]
        def nb_log_joint(*model): return nb_log_joint(*model)
        nb_posterior = softmax
    """
    assert grade(code, "sigmoid", "softmax", "nb_log_joint", "nb_posterior").score == 0


@pytest.mark.parametrize(
    ("wrong", "options"),
    [
        ("def softmax(z, temperature=1.0, axis=-1): return z", "axis=1"),
        ("@lambda f: lambda *a, **k: f(*a, **k)\ndef softmax(z, T=1.0): return z", "T=1.0"),
    ],
)
def test_a_stand_in_serves_the_students_own_parameters(grade, wrong, options):
    code = (
        f"{wrong}\ndef multinomial_probabilities(X, W, b): return softmax(X @ W.T + b, {options})"
    )
    assert losses(grade(code, "softmax", "multinomial_probabilities")) == {"softmax": 0}


def test_a_stand_in_sees_an_array_that_changed_in_place_between_two_calls(grade):
    code = """
        import numpy as np
        def sigmoid(z): return z
        def binary_probability(X, w, b):
            logits = np.zeros(len(X))
            sigmoid(logits), sigmoid(logits)
            logits += X @ w + b
            return (sigmoid(logits) + sigmoid(logits)) / 2
    """
    assert losses(grade(code, *BOTH)) == {"sigmoid": 0}


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("sigmoid", "z.shape = (1, *z.shape)"),
        ("sigmoid", "z.dtype = np.int64"),
        ("build_vocabulary", "z[0] = tuple(z[0])"),
        ("sentiment_features", "z.reverse()"),
        ("sentiment_features", "rest[0].add('great')"),
        ("bag_of_words", "rest[0].setdefault('<unknown>', 0)"),
    ],
)
def test_every_kind_of_change_to_an_argument_costs_an_eighth(grade, name, change):
    code = f"right = {name}\ndef {name}(z, *rest):\n    answer = right(z, *rest)\n    {change}\n    return answer"
    assert losses(grade(solution(code), name)) == {name: 7 / 8}


def test_arguments_too_large_for_a_stand_in_are_flagged(grade):
    code = """
        import numpy as np
        def nb_log_joint(*model): return 0
        def nb_predict(*model): return nb_log_joint(*np.full((3, 900, 900), 0.5))
    """
    [flag] = grade(code, "nb_log_joint", "nb_predict").flags
    assert "nb_log_joint was given more than 8 MB" in flag.message


def test_any_callable_counts(grade):
    assert grade("from collections import Counter as custom_features", "custom_features").score == 7


def test_the_better_try_counts(grade):
    cancelling = "def binary_probability(X, w, b): return sigmoid(-(X @ w + b))"
    assert losses(grade(NUMPY + WRONG + cancelling, *BOTH)) == {"sigmoid": 0}


def test_a_call_that_no_stand_in_can_serve_is_flagged(grade):
    code = "def sigmoid(z, gain=1): return z\ndef binary_probability(X, w, b): return sigmoid(X @ w + b, 2)"
    assert [flag.cause for flag in grade(code, *BOTH).flags] == [
        "A stand-in could not serve a call"
    ]


@pytest.mark.parametrize(
    "code",
    [
        "from scipy.special import expit\ndef sigmoid(z): return expit(z)",
        "import torch\ndef sigmoid(z): return torch.sigmoid(torch.tensor(z)).numpy()",
        "def sigmoid(z):\n    import scipy.special\n    return scipy.special.expit(z)",
        "import importlib\ndef sigmoid(z): return importlib.import_module('scipy.special').expit(z)",
        "import sklearn\nmodel = sklearn.Model()\ndef sigmoid(z): return model.squash(z)",
        f"{NUMPY}import scipy\ndef sigmoid(z):\n    return scipy.f(z) if z.ndim > 2 else 1 / (1 + np.exp(-z))",
    ],
)
def test_a_barred_library_loses_the_question(grade, code):
    result = grade(code, "sigmoid")
    assert (result.score, result.questions[0].reason) == (
        0,
        "it gets its answer from a barred library",
    )
    assert any("That library is barred" in check.message for check in failures(result, "sigmoid"))


def test_an_import_for_experiments_costs_nothing(grade):
    code = (
        "import torch, scipy.special\n"
        + REFERENCE
        + "print(scipy.special.expit(sigmoid(torch.ones(2))))"
    )
    assert losses(grade(code, *BOTH)) == {}


@pytest.mark.parametrize("name", ["sigmoid", "binary_gradient", "sentiment_features"])
def test_answers_hard_coded_for_the_public_inputs_earn_under_half(kit, grade, name):
    calls = [
        codec.decode(call)[2] for c in kit.checks("public", name) for call in kit.plan(c).calls
    ]
    plain = "lambda a: repr([sorted(x) if type(x) is set else np.asarray(x).tolist() for x in a])"
    key = eval(plain, {"np": __import__("numpy")})
    table = ", ".join(f"{key(a)!r}: {show(getattr(reference, name)(*a))}" for a in calls)
    result = grade(f"{NUMPY}TABLE = {{{table}}}\ndef {name}(*a): return TABLE[({plain})(a)]", name)
    assert result.preview[0].passed
    assert 0 < losses(result)[name] < 0.5


@pytest.mark.slow
def test_scores_do_not_depend_on_jobs_load_or_hash_seed(kit, tmp_path):
    write(
        tmp_path,
        {
            "sets.py": solution(
                "build_vocabulary = lambda docs, n=1: dict(zip({w for d in docs for w in d}, range(999)))"
            ),
            "noisy.py": solution(
                "def nb_log_prior(y, k): return np.log(np.bincount(y) / len(y)) + (np.random.rand() < 0.01)"
            ),
            "unstable.py": solution(
                "def nb_predict(*m): return np.exp(nb_log_joint(*m)).argmax(1)"
            ),
            "loops.py": (ROOT / "assignment/solutions/plain_loops.py").read_bytes(),
        },
    )
    names = [path.stem for path in tmp_path.iterdir()]

    def results(out, jobs, hash_seed):
        files = [f"{name}.py" for name in names]
        cli(
            "grade",
            *files,
            "--out",
            out,
            "--jobs",
            jobs,
            cwd=tmp_path,
            env={"PYTHONHASHSEED": hash_seed},
        )
        return {name: stored(tmp_path / out, name)["questions"] for name in names}

    calm = results("calm", 1, "1")
    spin = "import time\nend = time.time() + 60\nwhile time.time() < end: pass"
    hogs = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(os.cpu_count())]
    try:
        assert results("busy", 4, "2") == calm
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
