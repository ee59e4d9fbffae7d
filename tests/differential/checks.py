"""Generated checks and near misses: each verdict of `grader grade`, against plain pytest's."""

import contextlib
import io
import json
import random
import re
import sys
import textwrap
import types
import warnings

from ..support import run, stored, write
from .grammars import EDGES, SMALL, WRONG_EDGES

CHECK_IMPORTS = """
import pytest
from hypothesis import HealthCheck, Phase, example, given, settings, strategies as st
from grader import assert_close, each_result
"""
PLAIN_CONFTEST = """
import copy, json, pathlib, types, pytest
from grader.sandbox.worker import libraries
FOLDER, modules, passed = pathlib.Path(__file__).parent, {}, {}
libraries.allow(["pandas", "scipy", "torch"])  # For assert_close.
CODE = {path.stem: compile(path.read_text(), path, "exec") for path in sorted(FOLDER.glob("../class/*.py"))}

@pytest.fixture(params=CODE)
def student(request):
    key = request.param, request.module.__name__
    if key not in modules:
        modules[key] = types.ModuleType("student")
        exec(CODE[request.param], vars(modules[key]))
    return modules[key]

@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    # One run serves every student, and none may meet an input that another has changed.
    if "x" in item.funcargs:
        item.funcargs["x"] = copy.deepcopy(item.funcargs["x"])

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


def check(grammar, rng, title, name, expression, inputs):
    has_address = "Tally" in expression or " for " in expression
    body = rng.choice([each for each in grammar.bodies if not (has_address and "repr" in each)])
    if expression.startswith(("(k", "layer")) and body.endswith(") is T"):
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


def suits(grammar, right, name, text, values):
    """Whether the reference passes it."""
    names, student = {}, types.ModuleType("student")
    exec(f"{CHECK_IMPORTS}{grammar.model}{right}\nright_{name} = {name}\n{text}", names)
    exec(grammar.model + right, vars(student))
    test = next(value for key, value in names.items() if key.startswith("test_"))
    try:
        with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
            warnings.simplefilter("ignore")
            for value in values:
                test(student, eval(value, names))
    except BaseException:
        return False
    return True


def generate(grammar, rng, submissions):
    rights, checks, answers = [], {"public": [], "hidden": []}, [[] for _ in range(submissions)]
    for name in (f"q{number}" for number in range(QUESTIONS)):
        (expression, inputs), edge = rng.choice(grammar.functions), rng.choice(EDGES)
        rights.append(right := function(name, expression, edge))
        for visibility, found in checks.items():
            for number in range(CHECKS):
                while True:
                    whole, text, values = check(grammar, rng, f"{name}_{visibility}_{number}", name, expression, inputs)  # fmt: skip
                    if suits(grammar, right, name, text, values) and ("rand" not in expression or "seed" in text):  # fmt: skip
                        found.append(whole)
                        break
        for answer in answers:
            wrong_edge = rng.choice(WRONG_EDGES) if rng.random() < 0.3 else edge
            answer.append(function(name, expression, wrong_edge, rng.choice(grammar.misses)))
    oracles = grammar.model + "".join(right.replace("def q", "def right_q") for right in rights)
    points = "".join(f"q{number} = 1\n" for number in range(QUESTIONS))
    # Only where it is needed, so that `--python` can name a release from before that setting.
    allowed = f"allowed_imports = {grammar.allowed}\n" if grammar.allowed else ""
    return {
        "assignment/assignment.toml": f'name = "made"\ntitle = "Made"\nseed = "1"\ntotal_points = {QUESTIONS}\n{allowed}[questions]\n{points}',
        "reference/__init__.py": "from .answer import *",
        "reference/answer.py": grammar.model + "".join(rights),
        **{f"assignment/{visibility}/__init__.py": "" for visibility in checks},
        **{
            f"{folder}/test_{visibility}.py": "\n".join([CHECK_IMPORTS, oracles, *found])
            for visibility, found in checks.items()
            for folder in (f"assignment/{visibility}", "plain")
        },
        "plain/conftest.py": PLAIN_CONFTEST,
        **{f"class/s{n}.py": grammar.model + "".join(each) for n, each in enumerate(answers)},
    }


def disagreements(folder, count, seed, python, grammar):
    """A case is one near miss of one function, and has four verdicts."""
    rng, submissions = random.Random(seed), min(10, count // QUESTIONS)
    for number in range(count // (QUESTIONS * submissions)):
        course = write(folder / str(number), generate(grammar, rng, submissions))
        paths = sorted(course.glob("class/*.py"))
        run(python, "-m", "grader", "grade", *paths, "--out", "out", cwd=course)
        run(sys.executable, "-m", "pytest", "-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", cwd=course / "plain", env={"PYTHONHASHSEED": "0"}, expect=1)  # fmt: skip
        expected = json.loads((course / "plain/verdicts.json").read_bytes())
        got = {
            f"{path.stem} {each['name']}": each["outcome"] == "passed"
            for path in paths
            for question in stored(course / "out", path.stem)["questions"]
            for each in question["checks"]
        }
        # A result that contains itself cannot cross. That gives no grade, as its score is held.
        undecided = {
            f"{path.stem} {each['name']}"
            for path in paths
            for question in stored(course / "out", path.stem)["questions"]
            for each in question["checks"]
            if question.get("held") and "or contains itself" in each["message"]
        }
        assert len(expected) == submissions * QUESTIONS * CHECKS * 2
        for key, passed in expected.items():
            if got.get(key) != passed and key not in undecided:
                yield f"{course}: {key}: pytest says {passed}, and the grader {got.get(key)}"
