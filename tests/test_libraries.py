"""Assignments that allow pandas, SciPy, scikit-learn, Matplotlib and PyTorch."""

import contextlib
import json
import os
import re
import shutil
import socket
import sys

import nbformat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient

from grader.authoring.assertions import mismatch
from grader.authoring.showing import show
from grader.release.template import Template
from grader.sandbox.worker import codec, libraries
from grader.sandbox.worker.wire import Unsendable

from .support import assignment, changed, cli, graded_class, run, shares, stored, write
from .test_confinement import CURIOUS, WITHOUT_LANDLOCK
from .test_fuzz import damaged

pytestmark = pytest.mark.slow
ALLOWED = ["matplotlib", "pandas", "sklearn", "torch"]
VALUES = """[
    frame := pd.DataFrame({
        "n": [1, 2], "x": [0.5, None], "word": ["é", None], "kind": pd.Categorical(["u", "v"], ordered=True),
        "when": pd.date_range("2020-01-01", periods=2, tz="Europe/Paris"), "maybe": pd.array([1, None], "Int64"),
        "any": [(1, 2), [3]], "month": pd.period_range("2020-01", periods=2, freq="M"), "bin": pd.cut([1, 9], 2),
    }),
    frame.set_index(["n", "kind"]), frame["word"], frame[["n"]], frame.iloc[:0], frame.columns, frame["word"].unique(),
    pd.Series([1.0], pd.date_range("2020-01-01", periods=1), name=("a", 1)), pd.Timestamp("2020-01-01"), pd.Timedelta("1h"),
    *(kind(np.tri(2, 3)) for kind in (sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_matrix, sparse.dok_array)),
    torch.eye(2), torch.tensor(3), torch.ones(2, dtype=torch.bfloat16), torch.nn.Parameter(torch.ones(1)),
    torch.eye(2).to_sparse(), torch.Size([2]), torch.float16, np.array(["ab", "c"]),
]"""


@pytest.fixture
def values():
    import pandas as pd
    import torch
    from scipy import sparse

    libraries.allow(["pandas", "scipy", "torch"])
    yield eval(VALUES, {"np": np, "pd": pd, "sparse": sparse, "torch": torch})
    libraries.allow([])


def test_values_cross_whole(values):
    for value in values:
        arrived = codec.decode(codec.encode(value))
        assert type(arrived) is type(value)
        assert codec.encode(arrived) == codec.encode(value)
        assert str(getattr(arrived, "dtypes", "")) == str(getattr(value, "dtypes", ""))
        assert (show(arrived), mismatch(arrived, value)) == (show(value), None)


def test_a_time_that_pandas_cannot_spell_is_still_shown_and_compared(values):
    times = type(values[0])({"when": np.array(["11153-01-01"], "M8[s]")})
    times["when"] = times["when"].dt.tz_localize("UTC").dt.tz_convert("Europe/Paris")
    assert show([codec.decode(codec.encode(times))]) == "[<DataFrame object>]"
    assert mismatch(times, [[0]]).startswith("it cannot be read")


def test_a_damaged_value_is_refused_or_plain(values):
    @settings(
        max_examples=int(os.environ.get("FUZZ", 3000)),
        derandomize=True,
        database=None,
        deadline=None,
    )
    @given(
        damaged(st.sampled_from(list(map(codec.encode, values))), st.binary(max_size=3))
        | overwritten(values)
    )
    def decode(data):
        with contextlib.suppress(Unsendable):
            value = codec.decode(data)
            assert isinstance(show(value), str)
            assert mismatch(value, np.array([0.123, 4.56])) is not None
            assert mismatch(value, values[0].assign(n=[7, 8])) is not None

    decode()


@st.composite
def overwritten(draw, values):
    """Of the same length, so that the damage reaches the builders."""
    data = bytearray(codec.encode(draw(st.sampled_from(values))))
    for _ in range(draw(st.integers(1, 2))):
        data[draw(st.integers(0, len(data) - 1))] = draw(st.integers(0, 255))
    return bytes(data)


def test_a_library_that_is_not_allowed_builds_nothing(values):
    data = codec.encode(values[0])
    libraries.allow(["torch"])
    with pytest.raises(Unsendable):
        codec.decode(data)


def test_a_difference_is_named_by_its_place(values):
    frame, matrix = values[0], values[10]
    assert mismatch(frame.assign(x=[0.5, 1]), frame) == "row 1, column 'x' should be nan, not 1.0"
    assert mismatch(frame.drop(columns="n"), frame) == "the column 'n' is missing"
    assert mismatch(frame[::-1], frame) == "it has the right row labels, in the wrong order"
    assert mismatch(frame["n"], frame[["n"]]) == "it should be a DataFrame"
    numbers = frame[["n"]].set_axis([94110.0, 94112.0])
    assert mismatch([numbers.add_prefix("x")], [numbers]) == "at item 0, the column 'n' is missing"
    assert mismatch(numbers.set_axis([94110, 94113]), numbers).startswith(
        "row 1 should be labelled"
    )
    assert mismatch(matrix * 2, matrix) == "entry [0, 0] should be 1, not 2"
    assert mismatch(matrix.toarray(), matrix) is None


USES_ALL = """
import matplotlib.pyplot as plt, pandas as pd, torch
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer

def counts(frame):
    frame.n.plot.bar().figure.savefig("plot.png")
    matrix = CountVectorizer().fit_transform(frame.text)
    RandomForestClassifier(2, n_jobs=-1).fit(matrix, frame.n), KMeans(2).fit(matrix)
    pd.Timestamp(0, tz="Asia/Tokyo"), torch.nn.LSTM(1, 1)(torch.ones(1, 1))[0].sum().backward()
    return matrix
"""
CHECK = """
    import pandas as pd
    @graded("counts")
    def test_counts(student):
        assert_close(student.counts(pd.DataFrame({"text": ["aa bb", "bb"], "n": [0, 1]})), [[1, 1], [0, 1]])
"""


@pytest.mark.parametrize("landlock", [True, False])
def test_every_library_works_and_nothing_gets_out(tmp_path, landlock):
    if not landlock and os.geteuid():
        pytest.skip("needs root")
    files = assignment({"counts": 8}, USES_ALL, f"allowed_imports = {ALLOWED}", public=CHECK)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        secrets = {"the reference": str(tmp_path / "reference/work.py"), "pytest": pytest.__file__}
        targets = {"secrets": secrets, "folder": str(tmp_path), "victim": str(tmp_path / "victim")}
        curious = f"T = {json.dumps(targets | {'port': listener.getsockname()[1]})}\n{CURIOUS}"
        work = {
            "curious.py": curious
            + changed(USES_ALL, "    return", "    assert not ESCAPES, ESCAPES\n    return"),
            "in place.py": changed(
                USES_ALL, "    return", "    frame.loc[0, 'text'] = ''\n    return"
            ),
            "roomy.py": f"import numpy\nHELD = numpy.ones(300 * 2**17)\n{USES_ALL}\nHELD[0]",
            "other library.py": changed(USES_ALL, "    return", "    import yaml\n    return"),
        }
        write(tmp_path, files | work | {"victim": "whole"})
        launch = [sys.executable] if landlock else [sys.executable, "-c", WITHOUT_LANDLOCK]
        run(*launch, "-m", "grader", "grade", *work, "--out", "out", "--jobs", 1, cwd=tmp_path)
    assert stored(tmp_path / "out", "curious")["confinement"] == (
        "landlock" if landlock else "chroot"
    )
    assert shares(tmp_path, "curious") == shares(tmp_path, "roomy") == {}
    assert stored(tmp_path / "out", "roomy")["notes"] == []
    assert shares(tmp_path, "in place") == {"counts": 7 / 8}
    [why] = stored(tmp_path / "out", "other library")["questions"][0]["held"]
    assert "yaml cannot be imported when it is graded: only NumPy, matplotlib, pandas" in why


def test_a_frames_plot_is_free_where_matplotlib_is_not_allowed(tmp_path):
    right = "import pandas as pd\ndef total(frame):\n    return frame.n.sum()"
    check = 'import pandas as pd\n@graded("total")\ndef test_it(student): assert student.total(pd.DataFrame({"n": [2]})) == 2'
    plotting = changed(
        right,
        "    return",
        "    frame.plot.bar().set_title('n'), frame.hist(), frame.n.plot()\n    return",
    )
    graded_class(
        tmp_path,
        assignment({"total": 1}, right, 'allowed_imports = ["pandas"]', public=check),
        {"hw": plotting},
    )
    assert shares(tmp_path, "hw") == {}


@pytest.mark.parametrize("example", ["pandas", "pytorch"])
def test_an_example_from_its_audit_to_gradescope(tmp_path, example):
    cli("init", ".", "--example", example, cwd=tmp_path)
    assert re.search(r"Catalogue: (\d+) of \1 caught, \1 given", cli("audit", cwd=tmp_path).stdout)
    if example == "pytorch":  # Gradients, and steps in place, go through the stand-ins.
        code = (tmp_path / "reference/network.py").read_text()
        write(tmp_path, {"hw.py": changed(code, "parameter -=", "parameter +=", "dim=1", "dim=0")})
        cli("grade", "hw.py", "--out", "out", cwd=tmp_path)
        assert shares(tmp_path, "hw") == {"log_softmax": 0, "sgd_step": 0}
    cli("release", "--out", "release", cwd=tmp_path)
    shutil.unpack_archive(tmp_path / "release/student.zip", tmp_path / "home")
    [folder], library = (tmp_path / "home").iterdir(), example.removeprefix("py")
    assert re.search(f"(?m)^{library}>=", (folder / "requirements.txt").read_text())

    [solved] = Template(tmp_path / "assignment").solved().values()
    notebook = nbformat.reads(solved.decode(), 4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    summary = notebook.cells[max(n for n, c in enumerate(notebook.cells) if c.cell_type == "code")]
    assert re.search(r"pass for (\d+) of \1 questions", summary.outputs[0].data["text/plain"])

    root = write(tmp_path / "root", {"submission/work.ipynb": nbformat.writes(notebook).encode()})
    shutil.unpack_archive(tmp_path / "release/gradescope.zip", root / "source")
    assert re.search(f"(?m)^{library}>=", (root / "source/requirements.txt").read_text())
    (root / "venv").symlink_to(sys.prefix)
    run("bash", root / "source/run_autograder", env={"AUTOGRADER_ROOT": str(root)})
    score = json.loads((root / "results/results.json").read_bytes())["score"]
    assert score == {"pandas": 11, "pytorch": 20}[example]
