import json
import re
import shutil
import socket
import sys

import jsonschema
import numpy as np
import pytest

from grader.files import read_tree, under, zipped
from grader.grade.record import json_schema
from grader.release.template import Template

from .support import (
    ASSIGNMENT,
    REFERENCE,
    ROOT,
    SIGMOID,
    cli,
    failures,
    run,
    solution,
    stored,
    write,
)

WRONG_AXIS = """
def softmax(z, temperature=1.0):
    weights = np.exp(z / temperature - np.max(z / temperature, axis=0))
    return weights / weights.sum(axis=0)
"""


def test_every_form_of_submission(kit, tmp_path):
    template = Template(ASSIGNMENT)
    files = {
        "script.py": REFERENCE,
        "filled.ipynb": template.notebook(template.reference),
        "zipped.zip": zipped(under("wrapper", read_tree(ROOT / "reference"))),
        "untouched.ipynb": template.files()["nb-lr.ipynb"],
        "essay.pdf": b"%PDF-1.7",
    }
    write(tmp_path, files)
    shutil.copytree(
        ROOT / "student_template", tmp_path / "stubs", ignore=lambda *_: ["nb-lr.ipynb"]
    )
    done = cli(
        "grade", *files, "stubs", ROOT / "reference", "--out", "out", "--jobs", 2, cwd=tmp_path
    )
    due = {"script": 90, "filled": 90, "zipped": 90, "reference": 90}
    due |= {"untouched": 0, "stubs": 0, "essay": None}
    results = {name: stored(tmp_path / "out", name) for name in due}
    assert {name: result["score"] for name, result in results.items()} == due
    assert "6 of 7 submissions graded" in done.stdout
    assert results["essay"]["status"] == "rejected"
    assert results["script"]["confinement"] == "landlock"
    for result in results.values():
        jsonschema.validate(result, json.loads((ROOT / "docs/result.schema.json").read_bytes()))


def test_the_published_schema_is_current():
    assert json.loads((ROOT / "docs/result.schema.json").read_bytes()) == json_schema()


def test_a_failure_shows_a_small_call_that_can_be_pasted(grade):
    result = grade(solution(WRONG_AXIS), "softmax")
    failure = next(check for check in failures(result, "softmax") if check.visibility == "hidden")
    call, returned, expected, _ = failure.message.splitlines()
    assert call == "softmax(np.array([[0.0, 0.0]]))"
    assert (returned, expected) == (
        "  returned np.array([[1.0, 1.0]])",
        "  expected np.array([[0.5, 0.5]])",
    )
    namespace = {}
    exec(solution(WRONG_AXIS), namespace)
    assert np.array_equal(eval(call, namespace), [[1, 1]])


def test_shrinking_finds_the_edge(grade):
    code = (
        "import numpy as np\ndef sigmoid(z):\n    return np.where(z > 3, 1, 1 / (1 + np.exp(-z)))"
    )
    first = next(c for c in failures(grade(code, "sigmoid"), "sigmoid") if c.visibility == "hidden")
    assert first.message.startswith(
        ("sigmoid(np.array([0.0, 3.1]))", "sigmoid(np.array([3.1, 0.0]))")
    )


def test_an_exception_names_the_students_line(grade):
    code = "import math\n\ndef inner(z):\n    return z.nope\n\nsigmoid = lambda z: inner(z)"
    first = failures(grade(code, "sigmoid"), "sigmoid")[0]
    assert first.outcome == "error"
    assert first.message.endswith("has no attribute 'nope' (hw.py, line 4)")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["a/hw.py", "b/HW.py"], "would both be called"), (["absent.py"], "absent.py does not exist")],
)
def test_staff_mistakes_are_caught_before_grading(tmp_path, arguments, complaint):
    write(tmp_path, {"a/hw.py": REFERENCE, "b/HW.py": REFERENCE})
    assert complaint in cli("grade", *arguments, "--out", "out", cwd=tmp_path, expect=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("is_proxy", [False, True], ids=["no index", "a proxy that refuses"])
def test_without_data_or_network_there_is_no_score(tmp_path, is_proxy):
    write(tmp_path, {"hw.py": REFERENCE})
    with socket.socket() as deaf:  # Bound but not listening, so connections are refused.
        deaf.bind(("127.0.0.1", 0))
        index = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        env = {"PRECEPT_CACHE": str(tmp_path / "cache"), "PIP_CONFIG_FILE": "/dev/null"}
        env |= {
            "PIP_INDEX_URL": index,
            "PIP_EXTRA_INDEX_URL": index,
            "PIP_FIND_LINKS": str(tmp_path),
        }
        if is_proxy:
            env |= {"PIP_INDEX_URL": "https://127.0.0.1:1", "PIP_PROXY": index}
        done = cli("grade", "hw.py", "--out", "out", cwd=tmp_path, env=env, expect=2)
    assert re.search(f"{index.rpartition(':')[2]}.*refused", done.stderr)
    assert "is not cached and could not be downloaded" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


def test_the_checks_are_ordinary_pytest(kit, tmp_path):
    write(tmp_path, {"right.py": REFERENCE, "wrong.py": solution(WRONG_AXIS)})
    command = (
        sys.executable,
        "-m",
        "pytest",
        "assignment",
        "-k",
        "test_softmax_plain",
        "--submission",
    )
    assert "1 passed" in run(*command, tmp_path / "right.py", cwd=ROOT).stdout
    assert "1 failed" in run(*command, tmp_path / "wrong.py", cwd=ROOT, expect=1).stdout


def test_properties_have_a_hundred_examples(kit):
    counts = [
        len(kit.examples(check))
        for name in kit.config.questions
        for check in kit.checks("hidden", name)
        if hasattr(kit.test_function(check), "hypothesis")
    ]
    assert sorted(set(counts)) == [16, 100]  # One domain has only 16 members.
    assert counts.count(16) == 1


def test_a_refusal_to_grade_leaves_earlier_results_alone(starter, tmp_path):
    options = "--out", "out", "--assignment", starter
    cli("grade", "--class", "class", "--unconfined", *options, cwd=write(tmp_path, {"class/a.py": SIGMOID}))  # fmt: skip
    cli("grade", *options, cwd=tmp_path, env={"PRECEPT_NO_FORK": "1"}, expect=2)
    assert (tmp_path / "out/grades.csv").exists()
    assert stored(tmp_path / "out", "a")["status"] == "graded"


def test_results_cannot_go_inside_the_assignment(starter, tmp_path):
    work = write(tmp_path, {"hw.py": SIGMOID}) / "hw.py"
    done = cli("grade", work, "--out", "assignment/out", cwd=starter, expect=2)
    assert "--out cannot be inside" in done.stderr
