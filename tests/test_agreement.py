"""On every case of loading and of a limit, the notebook, `check`, `pack` and the server agree."""

import re
import shutil
import sys

import nbclient
import nbformat
import pytest

from . import test_limits as limits
from . import test_loading as loading
from . import test_misbehaviour as misbehaviour
from .support import REFERENCE, SIGMOID, notebook, run, stored, write
from .test_loading import FEATURES, START, USES_TOP

pytestmark = pytest.mark.slow

# The question, the notebook's cells, and whether the question passes.
CASES = {
    **{way: ("custom_features", [START, FEATURES, *cells], True) for way, cells in loading.TABLES.items()},
    **{way: (name, [REFERENCE, *cells], True) for way, (cells, name) in loading.SETTINGS.items()},
    **{cell: ("sigmoid", [USES_TOP, cell, loading.SETS_TOP], True) for cell in loading.SCRATCH},
    **{cause: ("sigmoid", [USES_TOP, *cells], False) for cause, cells in loading.OBSTACLES.items()},
    **{
        misdeed: ("sigmoid", [f"import numpy as np\n{misbehaviour.IMPORTS}{misbehaviour.IS_OPEN}def sigmoid(z):\n    {body}\n    {misbehaviour.RIGHT}"], False)
        for misdeed, (body, *_) in misbehaviour.MISDEEDS.items()
    },
    "a crowded memory": ("sigmoid", [USES_TOP, *loading.CROWDED], True),
    "past the budget": ("sigmoid", [USES_TOP, *loading.PAST_THE_BUDGET], True),
    "a cut statement": ("sigmoid", [USES_TOP, "while True: C['top'] = 1"], False),
    "a statement over the memory limit": ("sigmoid", [USES_TOP, "C['top'] = len(bytearray(2**30)) >> 30"], False),
    "an error": ("sigmoid", [USES_TOP, "C['top'] = 1 / 0"], False),
    "a later stub": ("sigmoid", [SIGMOID, "def sigmoid(z):\n    raise NotImplementedError"], True),
    "its own Naive Bayes": ("custom_features", [REFERENCE, limits.OWN_NAIVE_BAYES], True),
}  # fmt: skip


def unpacked(archive, folder):
    """With short limits for a load, so that passing them takes little time."""
    shutil.unpack_archive(archive, folder)
    [settings] = folder.rglob("assignment.toml")
    brisk = "[limits]\nstatement_seconds = 1\nload_seconds = 3\n"
    settings.write_text(f"{settings.read_text()}\n{brisk}")
    return settings.parent.parent


@pytest.fixture(scope="module")
def server(released, tmp_path_factory):
    return unpacked(released / "gradescope.zip", tmp_path_factory.mktemp("server"))


@pytest.fixture
def home(released, tmp_path):
    folder = unpacked(released / "student.zip", tmp_path)
    next(folder.glob("*.ipynb")).unlink()
    return folder


def grader(folder, *arguments, **options):
    return run(sys.executable, "-m", "grader", *arguments, cwd=folder, **options)


@pytest.mark.parametrize("case", CASES)
def test_they_agree_on(home, server, tmp_path, case):
    name, cells, passes = CASES[case]
    write(home, {"hw.ipynb": notebook(*cells), **loading.UTILS})
    for env in ({}, {"PRECEPT_NO_FORK": "1"}):
        grader(home, "check", name, env=env, expect=0 if passes else 1)
    findings = re.sub(r"(?ms)^Note: .*", "", grader(home, "pack").stdout)
    assert (name not in re.findall(r"\w+", findings)) == passes
    grader(server, "grade", home / "submission.zip", "--out", tmp_path / "out")
    [preview] = (p for p in stored(tmp_path / "out", "submission")["preview"] if p["name"] == name)
    assert all(check["outcome"] == "passed" for check in preview["checks"]) == passes
    # This kernel has run none of the cells, so the file differs from it wherever the file passes.
    document = nbformat.reads(notebook("from grader.notebook import summary\nsummary()"), 4)
    nbclient.execute(document, cwd=str(home), timeout=300)
    said = document.cells[0].outputs[-1].data["text/plain"]
    assert bool(re.search(rf"differs from this kernel on [^.]*\b{name}\b", said)) == passes


@pytest.mark.parametrize("message", limits.ZIPS)
def test_they_refuse_the_same_zips(home, server, tmp_path, message):
    work = write(tmp_path, {"hw.zip": limits.ZIPS[message]}) / "hw.zip"
    for command in ("check", "pack"):
        assert re.search(message, grader(home, command, work, expect=1).stderr)
    grader(server, "grade", work, "--out", tmp_path / "out")
    assert re.search(message, stored(tmp_path / "out", "hw")["message"])
