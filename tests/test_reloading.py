"""Later loads take shortcuts, and none of them may change what the submission does."""

import os
import time

import pytest

from grader.build.cache import open_kit
from grader.grade.grader import Grader, Task
from grader.run.loading import Loader
from grader.sandbox.scratch import Scratches

from .support import (
    SIGMOID,
    as_files,
    assignment,
    cli,
    graded_class,
    losses,
    notebook,
    shares,
    solution,
    write,
)

SLOW = """
import time
until = time.process_time() + 0.1
while time.process_time() < until: {}
"""
WRONG_SIGMOIDS = {
    "a definition": "def sigmoid(z): return 0.5 + np.tanh(z) / 2",
    "a lambda": "sigmoid = lambda z: 0.5 + np.tanh(z) / 2",
    "a computed constant": "HALF = np.exp(-np.log(2))\ndef sigmoid(z): return HALF + np.tanh(z) / 2",
    "a closure": "def scaled(k):\n    return lambda z: 0.5 + np.tanh(k * z) / 2\nsigmoid = scaled(1)",
}


@pytest.mark.parametrize("wrong", WRONG_SIGMOIDS.values(), ids=WRONG_SIGMOIDS)
def test_a_slow_experiment_runs_once_for_each_visibility(grade, monkeypatch, wrong):
    whole, load = [], Loader.fresh

    def noting(loader, left_out=frozenset()):
        whole.append("synthetic/hw.ipynb" in loader.program.load.run and not left_out)
        return load(loader, left_out)

    monkeypatch.setattr(Loader, "fresh", noting)
    experiment = SLOW.format("train_binary(np.eye(4), np.arange(4) % 2, 0.1, 20)")
    work = {"hw.ipynb": notebook(solution(wrong), experiment)}
    result = grade(work, "sigmoid", "sigmoid_derivative", "binary_probability")
    assert [*losses(result)] == ["sigmoid"]
    assert sum(whole) == 2 < len(whole)


KEEPS_STATE = {
    "list": "def make():\n    seen = []\n    return lambda add=0: seen.append(add) or max(seen)\nmost = make()",
    "nonlocal": "def make():\n    n = 0\n    def most(add=0):\n        nonlocal n\n        n = max(n, add)\n        return n\n    return most\nmost = make()",
    "default": "most = lambda add=0, seen=[]: seen.append(add) or max(seen)",
    "answer": "seen = first()\ndef most(add=0): return seen and (seen.append(add) or max(seen))",
    "supplied_closure": "import helpers\nmost = helpers.tracker()",
    "supplied_list": "from helpers import most",
    "computed_attribute": "class Config: k = 0\ndef most(): return Config.k",
    "class_as_self": "class NB:\n    def fit(self, k): self.k = k\ndef most(): return NB.k",
    "setting": "import numpy as np\ndef main(): np.seterr(under='raise')\ndef most():\n    try: return np.exp(-1000.0)\n    except FloatingPointError: return 7",
    "attribute": "def most(): return most.n\ndef fit(model, n): model.n = n",
    "file": "import os, numpy as np\nPATH = f'w_{3}.npy'\ndef most(): return os.path.exists(PATH) and np.load(PATH)",
}
BUILDS_IT = {
    "computed_attribute": "setattr(Config, chr(107), 7)",
    "class_as_self": "NB.fit(NB, 7)",
    "setting": "main()",
    "attribute": "fit(most, 7)",
    "file": "np.save(PATH, 7)",
}
HELPERS = """
    SEEN = []
    def most(add=0): return SEEN.append(add) or max(SEEN)
    def tracker(best=0):
        def track(add=0):
            nonlocal best
            return (best := max(best, add))
        return track
"""


def test_an_experiment_that_builds_a_functions_state_is_never_left_out(tmp_path):
    checks = """
        @graded("first")
        def test_first(student): assert student.first() == [0]
        @graded("second")
        def test_second(student): assert student.second() == 7
    """
    right = "def first(): return [0]\ndef second(): return 7"
    second = "def second(): return first() and most()"
    works = {
        name: [
            "def first(): return None",
            code,
            SLOW.format(BUILDS_IT.get(name, "most(7)")),
            second,
        ]
        for name, code in KEEPS_STATE.items()
    }
    works |= {  # The same, where the statement fails at once without a stand-in.
        f"{name}_failing": [*cells[:2], f"len(first()), {BUILDS_IT.get(name, 'most(7)')}", second]
        for name, cells in works.items()
    }
    spoilt = SLOW.format("most(8)")
    wrong = ["def first(): return None", KEEPS_STATE["supplied_closure"], "most(7)", spoilt, second]
    files = assignment({"first": 1, "second": 1}, right, hidden=checks)
    graded_class(
        tmp_path, files | {"assignment/supplied/helpers.py": HELPERS}, works | {"wrong": wrong}
    )
    assert {name: shares(tmp_path, name) for name in works} == {n: {"first": 0} for n in works}
    assert shares(tmp_path, "wrong") == {"first": 0, "second": 0}


FIRST_AND_SECOND = """
    @graded("first")
    def test_first(student): assert student.first() == 1
    @graded("second")
    def test_second(student): assert student.second() == 7
"""


def test_files_modules_and_cycles_that_names_do_not_show(tmp_path):
    right = "def first(): return 1\ndef second(): return 7"
    files = assignment({"first": 1, "second": 1}, right, hidden=FIRST_AND_SECOND)
    spoilt = [
        "import os, numpy as np\nPATH = f'w_{3}.npy'\ndef first(): return np.save(PATH, 0) or 1",
        SLOW.format("np.save(PATH, 7)"),
        "def second(): return int(np.load(PATH)) if os.path.exists(PATH) else 0",
    ]
    cycle = ["def first(): return 1\ndef second(): return (a := []).append(a) or a"]
    graded_class(tmp_path, files, {"spoilt": spoilt, "cycle": cycle})
    assert (shares(tmp_path, "spoilt"), shares(tmp_path, "cycle")) == ({}, {"second": "held"})

    cells = "import model\ndef first(): return 0\nm = model", SLOW.format("m.fit()")
    work = {
        "alias/model.py": "W = []\ndef fit(): W.append(7)\ndef predict(): return W[0]",
        "alias/hw.ipynb": notebook(*cells, "def second(): return first() and model.predict()"),
    }
    cli("grade", "alias", "--out", "out", cwd=write(tmp_path, work))
    assert shares(tmp_path, "alias") == {"first": 0}


def test_a_cut_that_a_supplied_module_would_have_remembered_holds_the_score(tmp_path):
    checks = '@graded("best")\ndef test_best(student): assert student.best() == 7'
    limits = "total_points = 1\n[limits]\nstatement_seconds = 0.3"
    files = assignment({"best": 1}, "def best(): return 7", limits, hidden=checks)
    cells = [
        "import helpers\ndef best(): return helpers.most()",
        "helpers.most(min(7 for _ in range(10**9)))",
    ]
    graded_class(tmp_path, files | {"assignment/supplied/helpers.py": HELPERS}, {"hw": cells})
    assert shares(tmp_path, "hw") == {"best": "held"}


def rewrite_unnoticed(path):
    before = (file := path / "data/a").stat()
    file.write_bytes(b"AB")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "other bytes": lambda path: (path / "data/a").write_bytes(b"AB"),
    "more bytes": lambda path: (path / "data/a").write_bytes(b"abc"),
    "a new file": lambda path: (path / "data/b").touch(),
    "a new folder": lambda path: (path / "more").mkdir(),
    "a lost file": lambda path: (path / "data/a").unlink(),
    "another time": lambda path: os.utime(path / "data/a", (1, 1)),
    "other bytes at the same time": rewrite_unnoticed,
    "another mode": lambda path: (path / "data/a").chmod(0o400),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_folder_serves_again_only_while_it_is_unchanged(tmp_path, change):
    scratches, files = Scratches(tmp_path), {"data/a": b"ab"}
    scratches.give_back(first := scratches.take(files))
    assert scratches.take(dict(files)) is not first  # Never for another submission.
    assert scratches.take(files) is first
    change(first.path)
    scratches.give_back(first)
    assert not first.path.exists()
    assert (scratches.take(files).path / "data/a").read_bytes() == b"ab"


def test_what_a_load_writes_over_is_back_for_the_next(grade):
    spoils = "SCALE = int(open('scale').read())\nwith open('scale', 'w') as f: f.write('2')"
    code = f"import numpy as np\n{spoils}\ndef sigmoid(z): return 0.5 + np.tanh(SCALE * z / 2) / 2"
    assert not losses(grade({"hw.py": code, "scale": "1"}, "sigmoid"))


def test_reading_variables_needs_no_new_load_unless_that_runs_the_students_code(
    tmp_path, monkeypatch
):
    checks = """
        @graded("first", values=True)
        def test_first(student): assert_close(student.first, {"a": 1})
        @graded("second", values=True)
        def test_second(student): assert_close(student.second, [7])
    """
    right = '# BEGIN SOLUTION\nfirst = {"a": 1}\n# END SOLUTION\n# BEGIN SOLUTION\nsecond = [7]\n# END SOLUTION'
    kit = open_kit(
        write(tmp_path, assignment({"first": 1, "second": 1}, right, hidden=checks)) / "assignment"
    )
    spoils = """
        from collections import UserDict
        class Counts(UserDict):
            def items(self): return second.append(0) or self.data.items()
        first = Counts(a=1)
        second = [7]
    """
    loads, load = [], Loader.fresh
    monkeypatch.setattr(Loader, "fresh", lambda *given: loads.append(1) or load(*given))
    with Grader(kit) as grader:

        def lost(code):
            return losses(grader.grade(Task("hw", as_files({"hw/hw.py": code}))).result)

        assert lost("first = {'a': 1}\nsecond = [8]") == {"second": 0}
        assert len(loads) == 3  # Public, hidden, and one for the hint.
        assert lost(spoils) == {}


def test_a_stand_in_that_is_changed_through_an_alias_holds_what_rests_on_it(tmp_path):
    checks = """
        @graded("xs")
        def test_xs(student): assert student.xs == [5, 3]
        @graded("first")
        def test_first(student): assert student.first == 5
    """
    right = "# BEGIN SOLUTION\nxs = [5, 3]\n# END SOLUTION\n# BEGIN SOLUTION\nfirst = xs[0]\n# END SOLUTION"
    works = {
        "alias": ["xs = [5, 3]", "s = xs; s.sort()", "first = xs[0]"],
        "copy": ["xs = [3, 5]", "s = sorted(xs)", "first = xs[1]"],
    }
    graded_class(tmp_path, assignment({"xs": 1, "first": 1}, right, hidden=checks), works)
    assert shares(tmp_path, "alias") == {"xs": 0, "first": "held"}
    assert "held" not in shares(tmp_path, "copy").values()


def test_a_flood_is_blamed_on_its_own_statement_however_late_it_is_noticed(grade, monkeypatch):
    follow = Loader._follow

    def lagging(loader, worker, progress):
        time.sleep(1)  # As on a busy machine, where the load runs ahead of its reader.
        return follow(loader, worker, progress)

    monkeypatch.setattr(Loader, "_follow", lagging)
    flood = "for n in range(10**4):\n    open(f'f{min(n, 600)}', 'w').close()\n    time.sleep(n // 600 / 100)"
    result = grade({"hw.ipynb": notebook("import time", SIGMOID, flood)}, "sigmoid")
    assert not losses(result)
    [note] = (each for each in result.notes if each.startswith("Skipped"))
    assert "for n in range" in note
