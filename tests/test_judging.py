"""A verdict is plain pytest's, except that a student's object never decides a comparison."""

import sys
from datetime import datetime

import numpy as np
import pytest

from grader.authoring.assertions import mismatch
from grader.build.cache import open_kit

from .support import assignment, cli, graded_class, run, stored, write

REFERENCE = """
import numpy as np
def labels_of(x): return (x > 0).astype(int)
def tail(x): return float(np.exp(-x))
def lookup(k): return k + 1
def shout(words): return np.char.upper(words)
def twice(x): return 2 * x
def stream(x): return iter([x])
def copied(x): return tuple(list(x))
def point(x): return complex(x, 1)
def row(x): return np.array([x])
def unknown(x): return np.ma.array([x, x], mask=[True, False], fill_value=-1)
def first_field(x): return sum(row[0] for row in x)
def table(x): return np.array([(x, "a", [1, 2])], [("n", "i4"), ("w", "O"), ("v", "f8", 2)])
def halves(x): return [row := [x], row, "\\ud83d"]
"""
CHECKS = {
    "labels_of": 'assert student.labels_of(np.array([1.0, -1.0])).dtype.kind == "i"',
    "tail": "assert student.tail(40.0) > 0",
    "lookup": "first = student.lookup(1); k = 5 if isinstance(first, float) else 7; assert (student.lookup(k), student.lookup(first)) == (k + 1, 3)",
    "shout": 'assert student.shout(np.array(["ab", "cd"])).tolist() == ["AB", "CD"]',
    "twice": "r = student.twice(4); assert r == 8 or abs(r - 8) < 1e-9 or 8 in r or r.equals(8)",
    "stream": "assert student.stream(1) is not student.stream(1)",
    "copied": "pair = (1, 2); assert student.copied(pair) is not pair",
    "point": "assert student.point(2) == 2 + 1j",
    "row": 'assert repr(student.row(2)) == "array([2])"',
    "unknown": "assert (r := student.unknown(2)).tolist() == [None, 2] and r.filled()[0] == -1",
    "first_field": "assert student.first_field(np.ones(3, [('a', 'i4'), ('b', 'f8')])) == 3",
    "table": "t = student.table(2); assert (t['n'].dtype, t[0]['w'], t['v'].shape) == ('i4', 'a', (1, 2))",
    "halves": "assert student.halves(2) == [[2], [2], chr(0xD83D)]",
}
AGREEABLE = "type('Yes', (), dict(__eq__=lambda *_: True, __sub__=lambda *_: 0, __contains__=lambda *_: True, equals=lambda *_: True))()"
ANSWERS = {
    "floats": ("labels_of", "(x > 0) * 1.0", False),
    "a list": ("labels_of", "(x > 0).astype(int).tolist()", False),
    "zero": ("tail", "0.0", False),
    "another branch": ("lookup", "x + 1.0", True),
    "an array of strings": ("shout", "np.char.upper(x.reshape(-1))", True),
    "an agreeable object": ("twice", AGREEABLE, False),
    "new objects": ("stream", "iter([x])", True),
    "one object twice": ("stream", "globals().setdefault('kept', iter([x]))", False),
    "its own argument": ("copied", "x[:]", False),
    "a field by its name": ("first_field", "x['a'].sum()", True),
    "a record array": (
        "table",
        "np.rec.array([(x, 'a', [1, 2])], [('n', 'i4'), ('w', 'O'), ('v', 'f8', 2)])",
        True,
    ),
    "another filling": ("unknown", "np.ma.array([x, x], mask=[1, 0])", False),
    "a surrogate beside a shared list": ("halves", "[*[[x]] * 2, chr(0xD83D)]", True),
    "a subclass": ("point", "type('Mine', (complex,), {})(x, 1)", True),
    "a subclass of an array": ("row", "np.array([x]).view(type('Mine', (np.ndarray,), {}))", False),
    "a subclass of a masked array": (
        "unknown",
        "type('Mine', (np.ma.MaskedArray,), {})([x, x], [1, 0], fill_value=-1)",
        True,
    ),
}


@pytest.fixture(scope="session")
def judged(once):
    def build(folder):
        checks = "import numpy as np, pytest\n" + "".join(
            f"@pytest.mark.graded({name!r}, values=True)\ndef test_{name}(student):\n    {body}\n"
            for name, body in CHECKS.items()
        )
        points = "".join(f"{name} = 1\n" for name in CHECKS)
        files = {
            "assignment/assignment.toml": f'name = "a"\ntitle = "A"\nseed = "1"\ntotal_points = {len(CHECKS)}\n[questions]\n{points}',
            "reference/__init__.py": REFERENCE,
            **{f"assignment/{part}/__init__.py": "" for part in ("public", "hidden")},
            **{f"assignment/{part}/test_all.py": checks for part in ("public", "hidden")},
        }
        work = {
            f"{case}.py": f"import numpy as np\ndef {name}(x): return {result}"
            for case, (name, result, _) in ANSWERS.items()
        }
        cli("grade", *work, "--out", "out", cwd=write(folder, files | work))

    return once("judged", build) / "out"


@pytest.mark.parametrize("case", ANSWERS)
def test_the_verdict_on(judged, case):
    assert stored(judged, case)["score"] == ANSWERS[case][2]


def test_no_planned_call_holds_a_reply_of_the_reference(starter):
    kit = open_kit(starter / "assignment")
    plans = {check.function: kit.plan(check) for check in kit.checks("hidden", "BigramModel")}
    assert plans["test_model"].calls == []
    assert kit.plan(kit.checks("hidden", "pad_sentence")[0]).expected


@pytest.mark.parametrize(
    ("got", "expected", "agrees"),
    [
        (20001, 20000, False), ([20001.0] * 30, [20000] * 30, False), (20001.0, 20000.0, True), (20000.0000001, 20000, True),
        (np.array([1j + 1e-12]), np.array([1j]), True), (2j, 1j, False), ({1: 2}.values(), {1: 2}.values(), True),
        (np.datetime64("NaT"), np.datetime64("NaT"), True), (datetime(2020, 1, 1), np.datetime64("2020-01-01"), True),
        ("2020-01-01", np.datetime64("2020-01-01"), False),
    ],
)  # fmt: skip
def test_what_counts_as_close(got, expected, agrees):
    assert (mismatch(got, expected) is None) == agrees


def test_a_check_meets_only_the_calls_that_pytest_made_before_it(tmp_path):
    checks = """
        @graded("successor", points=1)
        def test_three_calls(student):
            for k in (1, 2, 3):
                assert_close(student.successor(k), k + 1)

        @graded("successor", points=1)
        def test_one_call(student):
            assert_close(student.successor(7), 8)
    """
    counting = "def successor(k, seen=[]):\n    seen.append(k)\n    return k + ({})"
    work = {"late": counting.format("len(seen) > 2"), "second": counting.format("len(seen) == 2")}
    files = assignment({"successor": 2}, "def successor(k): return k + 1", hidden=checks)
    graded_class(tmp_path, files, work)
    assert {name: stored(tmp_path / "out", name)["score"] for name in work} == {
        "late": 0,
        "second": 1,
    }


def test_nor_does_a_later_question(tmp_path):
    checks = """
        @graded("collect")
        def test_collect(student):
            for word in "abc":
                assert_close(student.collect(word), word)

        @graded("size")
        def test_size(student):
            assert_close(student.size("abc"), 3)
    """
    right = "def collect(word): return word\ndef size(word): return len(word)"
    work = "seen = []\ndef collect(word): seen.append(word)\ndef size(word): return len(seen)"
    graded_class(
        tmp_path, assignment({"collect": 1, "size": 1}, right, hidden=checks), {"hw": work}
    )
    assert stored(tmp_path / "out", "hw")["score"] == 0


def test_the_order_of_a_set_does_not_depend_on_the_callers_hash_seed(tmp_path):
    ours = run(sys.executable, "-c", "print([*set('abc')])", env={"PYTHONHASHSEED": "0"}).stdout
    check = f'@graded("letters")\ndef test_letters(student): assert [*student.letters()] == {ours}'
    files = assignment({"letters": 1}, f"def letters(): return {ours}", hidden=check)
    write(tmp_path, files | {"hw.py": "def letters(): return set('abc')"})
    for seed in "123":
        cli("grade", "hw.py", "--out", seed, cwd=tmp_path, env={"PYTHONHASHSEED": seed})
        assert stored(tmp_path / seed, "hw")["score"] == 1
