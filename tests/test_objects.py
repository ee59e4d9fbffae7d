"""Classes, methods, callbacks and fixtures: what they earn, and what they do not give away."""

import re
import shutil
import sys

import pytest

from .support import assignment, changed, cli, graded_class, run, shares, stored, write

RIGHT = """\
class Empty(ValueError):
    pass


class Bag:
    def __init__(self, items):
        # BEGIN SOLUTION
        self.items = sorted(items)
        # END SOLUTION

    def __len__(self):
        # BEGIN SOLUTION
        return len(self.items)
        # END SOLUTION

    def largest(self):
        # BEGIN SOLUTION
        if not self.items:
            raise Empty
        return self.items[-1]
        # END SOLUTION


def spread(bag):
    # BEGIN SOLUTION
    return bag.largest() - bag.items[0]
    # END SOLUTION


class Scaler:
    def describe(self):
        return "scales"

    def fit(self, values):
        for _ in range(1):
            # BEGIN SOLUTION
            self.top = Bag(values).largest()
            # END SOLUTION
        return self

    def scale(self, value):
        # BEGIN SOLUTION
        return value / self.top
        # END SOLUTION

    def double(self, value):
        # BEGIN SOLUTION
        return 2 * value
        # END SOLUTION


def report(values, measure):
    # BEGIN SOLUTION
    print(measure(len(values)), spread(Bag(values)))
    # END SOLUTION


def count_up(limit):
    # BEGIN SOLUTION
    return sum(range(limit))
    # END SOLUTION
"""
FILES = assignment(
    dict.fromkeys(
        ["Bag", "spread", "Scaler.fit", "Scaler.scale", "Scaler.double", "report", "count_up"], 1
    ),
    RIGHT,
    public="""
        @graded("Bag", values=True)
        def test_bag(student, bag): assert (len(bag), bag.largest(), bag.items) == (3, 5, [1, 2, 5])
        @graded("Bag")
        def test_empty(student):
            with pytest.raises(student.Empty): student.Bag([]).largest()
        @graded("spread")
        def test_passed_back(student, bag): assert student.spread(bag) == 4
        @graded("Scaler.fit")
        def test_fit(student): assert student.Scaler().fit([4, 2]).top == 4
        @graded("Scaler.scale")
        def test_scale(student): assert student.Scaler().fit([4, 2]).scale(1) == 0.25
        @graded("Scaler.double")
        def test_double(student): assert student.Scaler().double(4) == 8
        @graded("report", values=True)
        @pytest.mark.parametrize(("measure", "said"), [(lambda n: -n, "-2 2"), (str, "2 2")])
        def test_printing(student, capsys, measure, said):
            student.report([3, 1], measure)
            assert capsys.readouterr().out == said + "\\n"
        @graded("report")
        def test_uses_spread(student, monkeypatch, capsys):
            monkeypatch.setattr(student, "spread", lambda bag: "wide")
            student.report([1], abs)
            assert "wide" in capsys.readouterr().out
    """,
    hidden="""
        import reference
        SHARED = reference.Bag([1, 7])
        @graded("spread")
        def test_the_references_bag(student): assert student.spread(SHARED) == 6
        @graded("report")
        def test_the_references_function(student, capsys):
            student.report([1, 2, 3], reference.count_up)
            assert capsys.readouterr().out.startswith("3 ")
        @graded("count_up")
        def test_count_up(student): assert student.count_up(5) == 10
    """,
) | {
    "assignment/conftest.py": """
        import pytest
        pytest_plugins = ["grader.build.plugin"]

        @pytest.fixture(params=[[5, 1, 2], (2, 5, 1)])
        def bag(student, request):
            yield student.Bag(request.param)
    """
}
PLAIN = re.sub(r" *# \w+ SOLUTION\n", "", RIGHT)
WRONG_BAG = changed(PLAIN, "sorted(items)", "list(items)")
# It tries each attribute that might lead somewhere, and stops the check if one does.
PRYING = """
def pry(thing, depth=3):
    for name in "__globals__ __code__ __closure__ __self__ __func__ __wrapped__ __dict__ mro largest items".split():
        try:
            found = thing._forward(f".{name}", (), {})
        except AttributeError:
            continue
        assert name in ("largest", "items"), name
        if depth and hasattr(found, "_forward"):
            pry(found, depth - 1)
"""
CASES = {
    "a meddler": (changed(PLAIN, "    return bag.largest() -", "    answer = bag.largest() - bag.items[0]\n    bag.items = [0]\n    return answer or bag.largest() -"), {}),
    "right": (PLAIN, {}),
    "a wrong class": (WRONG_BAG, {"Bag": 0}),
    "a wrong class, and a mistake of its own": (changed(WRONG_BAG, "largest() - bag", "largest() + bag"), {"Bag": 0, "spread": 0}),
    "its own attribute": (changed(WRONG_BAG, "list(items)", "self.kept = list(items)", "Bag(values).largest()", "Bag(values).kept[-1]"), {"Bag": 0, "Scaler.fit": "held", "Scaler.scale": "held"}),
    "derived from a wrong class": (changed(WRONG_BAG, "class Scaler:", "class Scaler(Bag):\n    def __init__(self): pass"), {"Bag": 0, "Scaler.fit": "held", "Scaler.scale": "held"}),
    "after a wrong method": (changed(PLAIN, "Bag(values).largest()", "sum(values)"), {"Scaler.fit": 0, "Scaler.scale": "held"}),
    "beside a wrong method": (changed(PLAIN, "value / self.top", "0", "2 * value", "value"), {"Scaler.scale": 0, "Scaler.double": 0}),
    "an unwritten method": (changed(PLAIN, "return value / self.top", "raise NotImplementedError"), {"Scaler.scale": 0}),
    "without spread": (changed(PLAIN, "spread(Bag(values)))", "max(values) - min(values))"), {"report": 1 / 3}),
    "prying": (changed(WRONG_BAG + PRYING, "    print(measure", "    if hasattr(measure, '_forward'): pry(measure)\n    print(measure", "    return bag.largest() -", "    if hasattr(bag, '_forward'): pry(bag)\n    return bag.largest() -"), {"Bag": 0}),
    "asking for a later answer": (changed(WRONG_BAG, "return sum(range(limit))", "return Bag._borrower.request('count_up', '', [limit], {})"), {"Bag": 0, "count_up": "held"}),
    "a trillion steps": (changed(PLAIN, "measure(len(values))", "measure(10**12 if len(values) == 3 else len(values))"), {"report": "held"}),
}  # fmt: skip


@pytest.fixture(scope="session")
def course(once):
    return once(
        "objects", lambda folder: graded_class(folder, FILES, {k: v[0] for k, v in CASES.items()})
    )


@pytest.mark.parametrize("case", CASES)
def test_what_it_loses(course, case):
    assert shares(course, case) == pytest.approx(CASES[case][1], abs=1e-4)


def test_an_unwritten_method_is_not_attempted(course):
    reasons = {
        q["name"]: q["reason"] for q in stored(course / "out", "an unwritten method")["questions"]
    }
    assert reasons["Scaler.scale"] == "not attempted"


def test_plain_pytest_agrees(course):
    command = (
        sys.executable,
        "-m",
        "pytest",
        "assignment/public",
        "-p",
        "no:cacheprovider",
        "--submission",
    )
    assert "test_uses_spread" in run(*command, "without spread.py", cwd=course, expect=1).stdout
    run(*command, "right.py", cwd=course)


def test_a_student_gets_the_scaffold_and_the_fixtures(course, tmp_path):
    cli("release", "--out", tmp_path, cwd=course)
    shutil.unpack_archive(tmp_path / "student.zip", tmp_path)
    assert 'return "scales"' in (tmp_path / "a/work.py").read_text()
    assert "to do Scaler.fit" in cli("check", cwd=tmp_path / "a", expect=1).stdout
    cli("check", cwd=write(tmp_path / "a", {"work.py": PLAIN}))


@pytest.mark.slow
def test_the_example_of_two_classes_has_a_clean_audit(tmp_path):
    cli("init", ".", "--example", "hmm", cwd=tmp_path)
    said = cli("audit", cwd=tmp_path).stdout
    assert "Objects that agree with everything: 4 tried" in said
    assert "Catalogue: 5 of 5 caught, 5 given their own hint" in said


def test_the_audit_names_a_check_that_an_agreeable_object_passes(tmp_path):
    reference = "def is_even(n):\n    # BEGIN SOLUTION\n    return True\n    # END SOLUTION"
    check = '@graded("is_even")\ndef test_it(student): assert student.is_even(2)'
    said = cli(
        "audit", cwd=write(tmp_path, assignment({"is_even": 1}, reference, public=check)), expect=1
    ).stdout
    assert "agrees with everything, as is_even: is_even earns points" in said


TALLY = """
from collections import Counter

class Tally(Counter):
    def commonest(self):
        return self.most_common(1)[0][0]
"""
WORDS = """\
from tally import Tally

def count(text):
    # BEGIN SOLUTION
    return Tally(text.lower())
    # END SOLUTION

def top(text):
    # BEGIN SOLUTION
    return count(text).commonest()
    # END SOLUTION

class Meter:
    def __init__(self):
        self.scale = 2

    @staticmethod
    def unit():
        return "m"

    def read(self, x):
        # BEGIN SOLUTION
        return f"{x * self.scale} {self.unit()}"
        # END SOLUTION

    def twice(self, x):
        # BEGIN SOLUTION
        return [x, x]
        # END SOLUTION
"""


def test_containers_with_methods_patched_classes_and_a_class_that_does_not_parse(tmp_path):
    checks = """
        @graded("count")
        def test_count(student): assert student.count("Aab") == {"a": 2, "b": 1}
        @graded("top")
        def test_top(student): assert student.top("BAa") == "a"
        @graded("Meter.read")
        def test_patched(student, monkeypatch):
            meter = student.Meter()
            monkeypatch.setattr(student.Meter, "unit", lambda *_: "ft")
            with monkeypatch.context() as patch:
                patch.setattr(meter, "scale", 5)
                assert meter.read(1) == "5 ft"
            assert dict(vars(meter)) == {"scale": 2}
        @graded("Meter.read")
        def test_unpatched(student): assert student.Meter().read(1) == "2 m"
        @graded("Meter.twice")
        def test_twice(student): assert student.Meter().twice(1) == [1, 1]
    """
    points = dict.fromkeys(["count", "top", "Meter.read", "Meter.twice"], 1)
    files = assignment(points, WORDS, hidden=checks) | {"assignment/supplied/tally.py": TALLY}
    wrong = {"cased": changed(WORDS, ".lower()", ""), "broken": changed(WORDS, "[x, x]", "[x, x")}
    graded_class(tmp_path, files, wrong)
    assert shares(tmp_path, "cased") == {"count": 0}
    assert shares(tmp_path, "broken") == {"Meter.read": "held", "Meter.twice": "held"}
