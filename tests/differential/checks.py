"""Generated checks and near misses: each verdict of `grader grade`, against plain pytest's."""

import json
import random
import re
import sys
import textwrap
import warnings

from ..support import run, stored, write

IMPORTS = """
import math, random, types, warnings
from collections import Counter, OrderedDict, UserList, defaultdict, deque, namedtuple
from collections.abc import Iterable, Sized
from decimal import Decimal
from fractions import Fraction
import numpy as np
"""
CHECK_IMPORTS = f"""{IMPORTS}
import pytest
from hypothesis import HealthCheck, Phase, example, given, settings, strategies as st
from grader import assert_close, each_result
"""
MODEL = """
def reused(memo, r):
    kept = memo.setdefault(len(r), r)
    kept[:] = r
    return kept

class Tally:
    def __init__(self, n): self.n, self.items = n, list(range(n))
    def add(self, k): self.items.append(k)
    def total(self): return sum(self.items)
    def __len__(self): return len(self.items)
    def __getitem__(self, i): return self.items[i]
    def __contains__(self, k): return k in self.items
    def __add__(self, k): return Tally(self.n + k)
"""
# The body of a right function of x, and the inputs that checks give it.
SMALL = ["1", "2", "3", "5"]
FUNCTIONS = [
    ("x + 1", SMALL), ("x / 4", SMALL), ("math.exp(-10.0 * x)", SMALL), ("x > 2", SMALL),
    ("np.float64(x) / 2", SMALL), ("np.arange(x + 1)", SMALL), ("np.arange(x + 1) / 8", SMALL),
    ("np.eye(x + 1, 2, dtype=np.float32)", SMALL), ("[x, x + 1]", SMALL), ("(x, x / 2)", SMALL),
    ("[np.int64(x), np.float64(2)]", SMALL), ("{'a': x, 'b': 2}", SMALL), ("{x, 9}", SMALL),
    ("'ab' * x", SMALL), ("Counter('aab' * x)", SMALL), ("Fraction(x, 3)", SMALL), ("2**70 + x", SMALL),
    ("(k * x for k in range(3))", SMALL), ("Tally(x)", SMALL), ("complex(x, 1)", SMALL),
    ("namedtuple('Pair', 'low high')(x, 9)", SMALL), ("defaultdict(int, a=x)", SMALL),
    ("[[x, 0], [x, 0]]", SMALL), ("[list(row) for row in x]", ["[[1], [2]]", "[[3, 4]]"]), ("x.copy()", ["np.array([1, 2])", "np.eye(2)"]),
    ("list(x)", ["[2, 1]", "[3]", "[4, 4, 1]"]), ("x * 2", ["np.array([1, 2])", "np.array([0.5, 3.0])"]),
    ("np.char.upper(x)", ["np.array(['ab', 'cd'])", "np.array(['e'])"]),
    ("[type(x).__name__, len(x)]", ["(1, 2)", "deque([1])", "range(3)", "Counter('ab')", "np.array(['a'])", "frozenset([1])"]),
    ("np.exp(-np.logaddexp(0.0, -x * 100.0))", SMALL), ("x + np.random.randint(10**6)", SMALL),
]  # fmt: skip
# How the right function treats None.
EDGES = [
    "pass", "if x is None: raise ValueError('x is None')", "if x is None: raise KeyError('x')",
    "if x is None: raise np.linalg.LinAlgError('singular')", "if x is None: return warnings.warn('no x', UserWarning)",
]  # fmt: skip
# A check's body. R is the right result, T its type, and X another input.
BODIES = [
    "assert_close(student.Q(x), R)", "assert student.Q(x) == R", "assert not student.Q(x) != R",
    "assert type(student.Q(x)) is T", "assert type(student.Q(x)).__name__ == T.__name__", "assert isinstance(student.Q(x), T)",
    "r = student.Q(x)\nassert type(r) is not list\nassert_close(r, R)", "assert student.Q(x) > 0", "assert student.Q(x)",
    "assert student.Q(x).dtype == R.dtype", "assert student.Q(x).dtype.kind == 'i'", "assert np.array_equal(student.Q(x), R)",
    "np.testing.assert_allclose(student.Q(x), R, rtol=1e-13)", "assert student.Q(x) == pytest.approx(R)",
    "assert repr(student.Q(x)) == repr(R)", "assert list(student.Q(x)) == list(R)", "assert len(student.Q(x)) == len(R)",
    "assert [type(v) for v in student.Q(x)] == [type(v) for v in R]", "assert all(isinstance(v, int) for v in student.Q(x))",
    "assert student.Q(x)[0] == R[0]", "assert student.Q(x)['absent'] == 0", "assert 9 in student.Q(x)", "assert student.Q(x).high == 9",
    "assert student.Q(x) is not x", "assert student.Q(x) is R", "assert isinstance(student.Q(x), Sized)", "assert student.Q(x).flags.writeable",
    "assert isinstance(student.Q(x), types.GeneratorType)", "assert not hasattr(student.Q(x), 'shape')", "assert abs(student.Q(x) - R) < 1e-13",
    "assert student.Q(x).most_common(1)[0][0] == 'a'", "first, second = student.Q(x)\nassert first == R[0]",
    "t = student.Q(x)\nt.add(7)\nassert (t.total(), len(t), t[-1], 7 in t, len(t + 1)) == (R.total() + 7, len(R) + 1, 7, True, len(R) + 1)",
    # Branches on a reply.
    "first = student.Q(x)\nk = 5 if isinstance(first, float) else 7\nassert student.Q(k) == RIGHT(k)\nassert student.Q(first) == RIGHT(first)",
    "first = student.Q(x)\nif type(first) is not T:\n    assert_close(student.Q(X), RIGHT(X))\nassert_close(student.Q(x), R)",
    "if type(student.Q(x)) in (float, list, tuple):\n    return\nassert_close(student.Q(X), RIGHT(X))",
    "assert_close(student.Q(student.Q(x)), RIGHT(R))",
    "try:\n    r = student.Q(x)\nexcept ValueError:\n    r = student.Q(X)\n    assert_close(r, RIGHT(X))",
    # Exceptions, warnings and settings.
    "with pytest.raises(ValueError):\n    student.Q(None)", "with pytest.raises(LookupError) as caught:\n    student.Q(None)\nassert caught.value.args == ('x',)",
    "with pytest.raises(ValueError, match='^x is None$'):\n    student.Q(None)\nassert_close(student.Q(x), R)",
    "with pytest.raises(Exception) as caught:\n    student.Q(None)\nassert caught.type in (ValueError, KeyError, TypeError)",
    "with pytest.raises(np.linalg.LinAlgError):\n    student.Q(None)", "with pytest.warns(UserWarning, match='no x'):\n    student.Q(None)",
    "with np.errstate(all='raise'):\n    student.Q(x)", "with warnings.catch_warnings():\n    warnings.simplefilter('error')\n    student.Q(x)",
    "np.random.seed(3)\nfirst = student.Q(x)\nnp.random.seed(3)\nassert first == RIGHT(x)\nnp.random.seed(3)\nassert student.Q(x) == first",
    # State, and objects that are shared.
    "r = student.Q(x)\nr[0][0] = 9\nassert r[1] == R[1]", "assert student.Q(x)[0] is not x[0]", "assert not np.shares_memory(student.Q(x), x)",
    "student.Q(x).clear()\nassert student.Q(x) == R", "first, _ = student.Q(x), student.Q(X)\nassert_close(first, R)",
    "mine = x.copy()\nr = student.Q(mine)\nmine[0] = 9\nassert_close(r, R)", "assert student.Q(x) is not student.Q(x)",
    "assert_close(student.Q(x), R)\nassert_close(student.Q(x), R)", "first, _, again = student.Q(x), student.Q(X), student.Q(x)\nassert_close(first, again)",
    "for r in each_result(student.Q, [x, x, x]):\n    assert_close(r, R)",
]  # fmt: skip
# A near miss, in terms of the right result r and the number of calls so far.
MISSES = [
    "r", "r", "float(r)", "int(r)", "r + 1e-12", "r * (1 + 1e-7)", "r * 1.001", "round(r, 12)", "r * 0", "np.float32(r)", "np.asarray(r)",
    "np.asarray(r)[()]", "np.asarray(r, float)", "np.asarray(r).astype(np.int32)", "np.asarray(r).tolist()", "np.asarray(r)[None]",
    "np.asarray(r, object)", "np.asfortranarray(r)", "np.broadcast_to(r, np.shape(r))", "np.matrix(r)", "list(r)", "tuple(r)", "set(r)",
    "frozenset(r)", "deque(r)", "iter(r)", "(v for v in r)", "[np.float64(v) for v in r]", "[int(v) for v in r]", "[bool(v) for v in r]",
    "dict(r)", "OrderedDict(r)", "Counter(r)", "defaultdict(lambda: 0, r)", "defaultdict(list, r)", "r.keys()", "Fraction(r)", "Decimal(r)",
    "np.str_(r)", "np.bool_(r)", "None", "x", "type('Mine', (type(r),), {})(r)", "r + 1", "r[::-1]",
    "[r[0]] * len(r)", "x[:]", "memo.setdefault(repr(x), r)", "reused(memo, r)", "reused(memo, r)", "UserList(r)",
    "r if calls != 3 else None", "r if calls < 7 else None", "r if calls % 4 else None", "r if calls > 1 else None", "memo.setdefault(0, r)",
    "(np.exp(np.float64(1e4)), r)[1]", "(warnings.warn('hm'), r)[1]", "r if calls != 2 else int('two')",
]  # fmt: skip
WRONG_EDGES = [
    "if x is None: raise TypeError('x is None')", "if x is None: raise ValueError('x is None!')", "assert x is not None",
    "if x is None: raise type('Mine', (ValueError, KeyError), {})('x is None')", "if x is None: return None", "if x is None: raise IndexError('x')",
    "if x is None: raise KeyError('y')", "if x is None: return warnings.warn('no x', RuntimeWarning)", "if x is None: raise SystemExit",
]  # fmt: skip
PLAIN_CONFTEST = """
import json, pathlib, types, pytest
FOLDER, modules, passed = pathlib.Path(__file__).parent, {}, {}
CODE = {path.stem: compile(path.read_text(), path, "exec") for path in sorted(FOLDER.glob("../class/*.py"))}

@pytest.fixture(params=CODE)
def student(request):
    key = request.param, request.module.__name__
    if key not in modules:
        modules[key] = types.ModuleType("student")
        exec(CODE[request.param], vars(modules[key]))
    return modules[key]

def pytest_runtest_makereport(item, call):
    if call.when == "call":
        key = f"{item.callspec.params['student']} {item.obj.__doc__}"
        passed[key] = passed.get(key, True) and call.excinfo is None

def pytest_sessionfinish():
    (FOLDER / "verdicts.json").write_text(json.dumps(passed))
"""
QUESTIONS, CHECKS = 10, 2


def function(name, expression, edge, miss="r"):
    return f"""
def {name}(x, count=[0], memo={{}}):
    count[0] = calls = count[0] + 1
    {edge}
    r = {expression}
    try:
        return {miss}
    except (TypeError, AttributeError):
        return r
"""


def check(rng, title, name, expression, inputs):
    has_address = "Tally" in expression or " for " in expression
    body = rng.choice([each for each in BODIES if not (has_address and "repr" in each)])
    if expression.startswith("(k") and body.endswith(") is T"):
        # The build refuses to ask for the very class of an object that stays in the worker.
        body = "assert isinstance(student.Q(x), T)"
    body = body.replace(".Q", f".{name}").replace("RIGHT", f"right_{name}")
    for letter, value in {
        "R": f"right_{name}(x)",
        "T": f"type(right_{name}(x))",
        "X": inputs[-1],
    }.items():
        body = re.sub(rf"\b{letter}\b", value, body)
    values = rng.sample(inputs, rng.randint(1, len(inputs)))
    if inputs is SMALL and rng.random() < 0.3:
        examples = "".join(f"@example(x={value})\n" for value in values)
        cases = f"@settings(phases=[Phase.explicit], deadline=None, report_multiple_bugs=False, suppress_health_check=list(HealthCheck))\n{examples}@given(x=st.just(1))"
    else:
        cases = f"@pytest.mark.parametrize('x', [{', '.join(values)}])"
    text = f'def test_{title}(student, x):\n    """{title}"""\n{textwrap.indent(body, "    ")}\n'
    return f"@pytest.mark.graded({name!r}, values=True)\n{cases}\n{text}", text, values


def suits(right, name, text, values):
    """Whether the reference passes it."""
    names, reference = {}, {}
    exec(f"{CHECK_IMPORTS}{MODEL}{right}\nright_{name} = {name}\n{text}", names)
    exec(IMPORTS + MODEL + right, reference)
    student = names["types"].SimpleNamespace(**reference)
    test = next(value for key, value in names.items() if key.startswith("test_"))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for value in values:
                test(student, eval(value, names))
    except BaseException:
        return False
    return True


def generate(rng, submissions):
    rights, checks, answers = [], {"public": [], "hidden": []}, [[] for _ in range(submissions)]
    for name in (f"q{number}" for number in range(QUESTIONS)):
        (expression, inputs), edge = rng.choice(FUNCTIONS), rng.choice(EDGES)
        rights.append(right := function(name, expression, edge))
        for visibility, found in checks.items():
            for number in range(CHECKS):
                while True:
                    whole, text, values = check(rng, f"{name}_{visibility}_{number}", name, expression, inputs)  # fmt: skip
                    if suits(right, name, text, values) and ("random" not in expression or "seed" in text):  # fmt: skip
                        found.append(whole)
                        break
        for answer in answers:
            wrong_edge = rng.choice(WRONG_EDGES) if rng.random() < 0.3 else edge
            answer.append(function(name, expression, wrong_edge, rng.choice(MISSES)))
    oracles = MODEL + "".join(right.replace("def q", "def right_q") for right in rights)
    points = "".join(f"q{number} = 1\n" for number in range(QUESTIONS))
    return {
        "assignment/assignment.toml": f'name = "made"\ntitle = "Made"\nseed = "1"\ntotal_points = {QUESTIONS}\n[questions]\n{points}',
        "reference/__init__.py": "from .answer import *",
        "reference/answer.py": IMPORTS + MODEL + "".join(rights),
        **{f"assignment/{visibility}/__init__.py": "" for visibility in checks},
        **{
            f"{folder}/test_{visibility}.py": "\n".join([CHECK_IMPORTS, oracles, *found])
            for visibility, found in checks.items()
            for folder in (f"assignment/{visibility}", "plain")
        },
        "plain/conftest.py": PLAIN_CONFTEST,
        **{f"class/s{n}.py": IMPORTS + MODEL + "".join(each) for n, each in enumerate(answers)},
    }


def disagreements(folder, count, seed, python):
    """A case is one near miss of one function, and has four verdicts."""
    rng, submissions = random.Random(seed), min(10, count // QUESTIONS)
    for number in range(count // (QUESTIONS * submissions)):
        course = write(folder / str(number), generate(rng, submissions))
        paths = sorted(course.glob("class/*.py"))
        run(python, "-m", "grader", "grade", *paths, "--out", "out", cwd=course)
        run(sys.executable, "-m", "pytest", "-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", cwd=course / "plain", expect=1)  # fmt: skip
        expected = json.loads((course / "plain/verdicts.json").read_bytes())
        got = {
            f"{path.stem} {each['name']}": each["outcome"] == "passed"
            for path in paths
            for question in stored(course / "out", path.stem)["questions"]
            for each in question["checks"]
        }
        assert len(expected) == submissions * QUESTIONS * CHECKS * 2
        for key, passed in expected.items():
            if got.get(key) != passed:
                yield f"{course}: {key}: pytest says {passed}, and the grader {got.get(key)}"
