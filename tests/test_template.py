import nbformat
import pytest

from grader.build.stubs import stubbed
from grader.errors import StaffError
from grader.files import read_tree
from grader.release.template import Template

from .support import ASSIGNMENT, ROOT


def test_the_committed_template_is_current():
    assert read_tree(ROOT / "student_template") == Template(ASSIGNMENT).files()


def test_the_notebook_is_valid():
    nbformat.validate(nbformat.read(ROOT / "student_template/nb-lr.ipynb", 4))


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("# BEGIN SOLUTION\n    return 1", "f.py:2: this solution region has no"),
        ("return 1\n    # END SOLUTION", "f.py:3: a malformed solution marker"),
        ("# BEGIN SOLUTION\n    # BEGIN SOLUTION\n    return 1", "f.py:3: a malformed"),
        ("# begin solution\n    return 1\n    # END SOLUTION", "f.py:2: a malformed"),
        ("### BEGIN SOLUTON\n    return 1\n    # END SOLUTION", "f.py:2: a malformed"),
        ("return 1  # BEGIN SOLUTION\n    # END SOLUTION", "f.py:2: a malformed"),
        (
            "# BEGIN SOLUTION\n    return g()\n    # END SOLUTION\ndef g(): return 1",
            "f.py:5: students would get g",
        ),
        ("return 1", "f.py:1: students would get the solution of f"),
        (
            "return [\n    # BEGIN SOLUTION\n    1,\n    # END SOLUTION\n    ]",
            "f.py:3: .*whole statements",
        ),
        (
            "# BEGIN SOLUTION\n    if f:\n    # END SOLUTION\n        return 1",
            "f.py:2: .*whole statements",
        ),
    ],
)
def test_a_malformed_marker_stops_the_build(body, complaint):
    with pytest.raises(StaffError, match=complaint):
        stubbed({"f.py": f"def f():\n    {body}\n".encode()}, ["f"])
