"""A submission runs from top to bottom. What cannot run is free, or else the score is held."""

import json

import pytest
from msgspec.structs import replace

from grader.files import under
from grader.grade.grader import Grader, Task
from grader.kit.config import Limits
from grader.kit.kit import Kit

from .downloads import rows_of
from .support import (
    REFERENCE,
    SIGMOID,
    as_files,
    cli,
    failures,
    losses,
    notebook,
    question,
    solution,
    write,
)

START = "import helpers\nfrom collections import Counter\ntrain = helpers.load_sentiment('train')\npos, neg = Counter(), Counter()"
FEATURES = "def custom_features(doc, training=False):\n    if training: pos.update(doc)\n    return {w: 1.0 for w in doc if w in pos or w in neg}"
FILL = "for d in train.docs: pos.update(d)"
TABLES = {
    "a chosen receiver": ["for d, y in zip(train.docs, train.labels): (pos if y else neg).update(d)"],
    "a loop over functions": [f"def fill_table():\n    {FILL}", "for setup in (fill_table,): setup()"],
    "an item of a call's result": ["def config(): return pos", "for d in train.docs:\n    for w in d: config()[w] = 1"],
    "the graded function itself": ["for d in train.docs: custom_features(d, training=True)"],
    "a file that is run": ["%run utils.py  # my helpers", "fill(pos, train.docs)"],
    "beside a plotting import": [f"try:\n    import matplotlib.pyplot as plt\n    {FILL}\nexcept Exception: pass"],
    "a file written by a cell": ["import json\njson.dump([w for d in train.docs for w in d], open('freq.json', 'w'))", "pos.update(json.load(open('freq.json')))"],
    "a folder made by a cell": ["!mkdir -p cache\nopen('cache/w', 'w').write(' '.join(map(' '.join, train.docs)))", "pos.update(open('cache/w').read().split())"],
    "a copied file": ["import shutil, shelve\nshutil.copy2('utils.py', 'more.py')\nfrom more import fill\nwith shelve.open('kept') as db: db['d'] = train.docs", "fill(pos, shelve.open('kept')['d'])"],
    "pasted prompts": [">>> for d in train.docs:\n...     pos.update(d)"],
    "an imported get_ipython": ["from IPython import get_ipython\nget_ipython().run_line_magic('run', 'utils.py')", "fill(pos, train.docs)"],
    "a module that is reloaded": ["%load_ext autoreload\n%autoreload 2", "%%writefile m.py\ndef fill(*_): pass", "from m import fill", "%%writefile m.py\nfrom utils import fill as f\ndef fill(*a): f(*a)", "fill(pos, train.docs)"],
    "an await": [f"async def fill():\n    {FILL}", "await fill()"],
    "colours and bars": ["from pylab import *\nfrom tqdm.auto import tqdm", "for i, d in enumerate(bar := tqdm(train.docs)):\n    c = cm.tab10.colors; fill_between(c[i % len(c)], norm([1]), bar.format_dict['n']); pos.update(d)"],
    "beside a barred version": [f"if True:\n    import sklearn; print(sklearn.__version__)\n    {FILL}"],
    "a loop over axes": ["import matplotlib.pyplot as plt\nfig, (a, b) = plt.subplots(1, 2)\nn, edges, _ = a.hist([1])", "for ax, half in zip(fig.subplots(2), (0, 1)):\n    for d in train.docs[half::2]: pos.update(d)"],
}  # fmt: skip
UTILS = {"utils.py": "def fill(table, docs):\n    for d in docs: table.update(d)"}
USES_TOP = "import numpy as np\nC = {'top': 0}\ndef sigmoid(z): return C['top'] / (1 + np.exp(-z))"
WRONG = SIGMOID.replace("-z", "z")
LOOP = "while True: pass"


@pytest.fixture(scope="module")
def grade_briskly(kit):
    """With short limits for a load, so that passing them takes little time."""
    limits = Limits(statement_seconds=0.6, load_seconds=1.5)
    config = replace(kit.config, limits=limits)
    with Grader(Kit(kit.folder, config)) as grader:
        yield (
            lambda *cells: (
                grader.grade(
                    Task(
                        "s", under("s", as_files({"hw.ipynb": notebook(*cells)})), only=["sigmoid"]
                    )
                ).result
            )
        )


@pytest.mark.parametrize("way", TABLES)
def test_a_table_filled_through(grade, way):
    work = {"hw.ipynb": notebook(START, FEATURES, *TABLES[way]), **UTILS}
    result = grade(work, "custom_features")
    assert (result.score, result.flags) == (7, [])


CATCHES_A_WARNING = """
import warnings
warnings.filterwarnings("error")
def softmax(z, temperature=1.0):
    try:
        e = np.exp(z / temperature)
        assert (e.sum(-1) > 1e-200).all()
        return e / e.sum(-1, keepdims=True)
    except (RuntimeWarning, AssertionError):
        e = np.exp((z - z.max(-1, keepdims=True)) / temperature)
        return e / e.sum(-1, keepdims=True)
"""
PLOTS = """
import matplotlib.pyplot as plt
right = train_binary
def train_binary(*arguments):
    history = right(*arguments)
    plt.plot(history[0]); plt.title(f"{plt.gca().get_ylim()[0]:.2f}"); plt.show()
    return history
"""


SETTINGS = {
    "errors raised and then ignored": (["np.seterr(all='raise')", "_ = np.seterr(all='ignore')"], "softmax"),
    "a warning that is caught": ([CATCHES_A_WARNING], "softmax"),
    "a plot in a function": ([PLOTS], "train_binary"),
}  # fmt: skip


@pytest.mark.parametrize(("cells", "name"), SETTINGS.values(), ids=SETTINGS)
def test_settings_and_plots_are_as_in_a_kernel(grade, cells, name):
    result = grade({"hw.ipynb": notebook(REFERENCE, *cells)}, name)
    assert (losses(result), result.flags) == ({}, [])


@pytest.mark.parametrize("oddity", [float("nan"), "\ud83d"])
def test_any_output_that_jupyter_saves(grade, oddity):
    output = {"output_type": "display_data", "metadata": {}, "data": {"application/json": [oddity]}}
    cell = {"cell_type": "code", "metadata": {}, "source": SIGMOID, "outputs": [output]}
    assert grade({"hw.ipynb": notebook(cell)}, "sigmoid").score == 3


SCRATCH = [
    LOOP,
    "while True:\n    try: sum(range(10**5))\n    except BaseException: pass",
    "import itertools\nsum(itertools.repeat(1, 10**10))",
    "import time\ntime.sleep(60)",
    "junk = []\nfor _ in range(900): junk.append(bytearray(2**20))",
    "big = np.ones((20_000, 20_000))",
    "import os\nos._exit(1)",
]
SETS_TOP = "C['top'] = len(np.ones(10**6)) // 10**6"
CROWDED = ["big = np.zeros(45 * 10**6)", "C['top'] = len(np.zeros(2 * 10**7)) // (2 * 10**7)"]
PAST_THE_BUDGET = [*[LOOP] * 5, "import time\nend = time.process_time() + 0.4", "while time.process_time() < end: C['top'] = 1"]  # fmt: skip


@pytest.mark.parametrize("scratch", SCRATCH)
def test_a_statement_that_passes_a_limit_is_cut_off_and_costs_nothing(grade_briskly, scratch):
    result = grade_briskly(USES_TOP, scratch, SETS_TOP)
    assert (result.score, result.flags) == (3, [])
    [note] = result.notes
    assert note.startswith("Skipped hw.ipynb, cell 2, line ")


def test_an_experiment_that_holds_the_memory_gives_way(grade_briskly):
    result = grade_briskly(USES_TOP, *CROWDED)
    assert (result.score, result.flags) == (3, [])
    assert "`big = np.zeros(45 * 10**6)`: it was left out" in result.notes[0]


def test_past_the_budget_what_a_question_needs_still_runs(grade_briskly):
    result = grade_briskly(USES_TOP, *PAST_THE_BUDGET)
    assert (result.score, result.flags) == (3, [])
    assert "the limit of 1.5 s for all statements" in result.notes[-1]


def test_nothing_rests_on_how_far_a_cut_statement_got(grade_briskly):
    result = grade_briskly(USES_TOP, "while True: C['top'] = 1")
    assert result.score == 0
    assert "`while True: C['top'] = 1`: it was cut off" in question(result, "sigmoid").held[0]


OBSTACLES = {
    "pandas cannot be imported": ["try:\n    import pandas\n    C['top'] = 1\nexcept Exception: pass"],
    "nltk cannot be imported": ["import nltk", "words = nltk.corpus", "other = C", "other['top'] = len(words)"],
    "absent cannot be imported": ["def fill():\n    try: import absent\n    except ImportError: return\n    C['top'] = 1", "fill()"],
    "is from a barred library": ["from sklearn import split\nhalf, _ = split()\nC['top'] = len(half)"],
    "it uses /content/top": ["try: C['top'] = int(open('/content/top').read())\nexcept OSError: pass"],
    "top.txt, which was not handed in": ["try: C['top'] = int(open('top.txt').read())\nexcept OSError: pass"],
    "shell commands are not run": ["!cp a.txt top.txt", "import os\nif os.path.exists('top.txt'): C['top'] = 1"],
    "`!cp lists/* .`": ["!cp lists/* .", "import glob\nfor _ in glob.glob('*'): C['top'] = 2"],
    "it uses the network": ["import socket\ntry:\n    socket.socket()\n    C['top'] = 1\nexcept OSError: pass"],
    "it reads a value from matplotlib": ["import matplotlib.pyplot as plt\ncounts, *_ = plt.hist([1])\nC['top'] = float(counts[0])"],
    "itself: pandas cannot": ["def sigmoid(z):\n    try: import pandas\n    except ImportError: return z"],
}  # fmt: skip


@pytest.mark.parametrize("cause", OBSTACLES)
def test_what_may_have_cost_points_holds_the_score_and_is_told(grade, cause):
    result = grade({"hw.ipynb": notebook(USES_TOP, *OBSTACLES[cause])}, "sigmoid")
    assert cause in " ".join(question(result, "sigmoid").held)
    assert cause in " ".join(flag.message for flag in result.flags)
    assert cause in result.preview[0].checks[0].message


def test_an_obstacle_with_no_bearing_on_a_mistake_holds_nothing(grade_briskly):
    experiments = "import pandas as pd\ntable = pd.DataFrame(sigmoid(np.ones(2)))\n!pip install x\nfrom sklearn.metrics import *"
    result = grade_briskly(WRONG, experiments, "while True: y = sigmoid(np.ones(2))")
    assert (result.score, result.flags, question(result, "sigmoid").held) == (0, [], [])


def test_an_error_that_a_kernel_has_too_is_told_and_holds_nothing(grade):
    result = grade({"hw.ipynb": notebook(USES_TOP, "C['top'] = 1 / 0")}, "sigmoid")
    assert (result.score, result.flags) == (0, [])
    assert "`C['top'] = 1 / 0`: ZeroDivisionError" in failures(result, "sigmoid")[0].message


def test_a_held_score_is_not_exported(kit, tmp_path):
    write(tmp_path / "class", {"ada.ipynb": notebook(USES_TOP, *OBSTACLES["pandas cannot be imported"]), "bo.py": WRONG})  # fmt: skip
    cli("grade", "--class", "class", "--out", "out", cwd=tmp_path)
    assert [row["auto_score"] for row in rows_of(tmp_path / "out/grades.csv")] == ["", "0"]


def test_an_attempt_beats_a_later_stub(grade):
    result = grade({"hw.ipynb": notebook(SIGMOID, "def sigmoid(z):\n    raise NotImplementedError")}, "sigmoid")  # fmt: skip
    assert result.score == 3


def test_a_notebook_sets_up_the_module_that_it_imports(grade):
    work = {"work.py": USES_TOP, "hw.ipynb": notebook("import work\nwork.C['top'] = 1")}
    assert grade(work, "sigmoid").score == 3


def test_what_one_questions_checks_leave_behind_costs_no_other(grade):
    spoiler = "right = build_vocabulary\ndef build_vocabulary(*a):\n    C['top'] = 0\n    return right(*a)"
    result = grade(solution(USES_TOP, "C['top'] = 1", spoiler), "build_vocabulary", "sigmoid")
    assert losses(result) == {}


def test_a_stand_in_serves_from_the_load_onward(grade):
    code = f"{WRONG}HALF = sigmoid(np.log([3.0]))[0] / 1.5\ndef binary_probability(X, w, b): return HALF + HALF * np.tanh((X @ w + b) / 2)"
    assert losses(grade(code, "sigmoid", "binary_probability")) == {"sigmoid": 0}


@pytest.mark.parametrize("env", [{}, {"PRECEPT_NO_FORK": "1"}], ids=["fork", "no fork"])
def test_checking_never_repeats_a_cells_side_effects(kit, tmp_path, env):
    victim = write(tmp_path, {"victim": "whole"}) / "victim"
    cells = [
        SIGMOID + "import os, shutil, socket, subprocess",
        f"open({str(victim)!r}, 'w')\nos.remove({str(victim)!r})\nos.system('rm {victim}')",
        f"import sqlite3\nsqlite3.connect('file:{victim}?mode=rwc', uri=True).execute('create table t(a)')",
        "os.remove('data.txt')\nopen('new.txt', 'w')",
        "try: socket.socket(); del sigmoid\nexcept OSError: pass",
    ]
    work = write(tmp_path / "work", {"hw.ipynb": notebook(*cells), "data.txt": "1"})
    cli("check", "sigmoid", cwd=work, env=env)
    assert (victim.read_text(), sorted(p.name for p in work.iterdir())) == ("whole", ["data.txt", "hw.ipynb"])  # fmt: skip


def test_the_next_run_regrades_a_stored_result_and_lists_the_move(kit, tmp_path):
    write(tmp_path, {"hw.py": SIGMOID})
    cli("grade", "hw.py", "--out", "out", cwd=tmp_path)
    old = json.loads((path := tmp_path / "out/hw/result.json").read_bytes())
    old["versions"]["grader"], old["score"], old["questions"][3]["score"] = "older", 0, 0
    path.write_text(json.dumps(old))
    assert "hw: 0 to 3, as the grader changed" in cli("grade", "hw.py", "--out", "out", cwd=tmp_path).stdout  # fmt: skip
