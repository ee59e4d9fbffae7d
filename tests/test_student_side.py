"""From student.zip to the upload, as a student goes."""

import resource
import shutil
import subprocess
import sys
import zipfile

import nbclient
import nbformat
import pytest

from grader.errors import StaffError
from grader.files import read_tree, under, zipped
from grader.release.leaks import refuse_leaks
from grader.release.template import Template

from .support import (
    ASSIGNMENT,
    REFERENCE,
    ROOT,
    SIGMOID,
    cli,
    notebook,
    run,
    solution,
    stored,
    write,
)

WRONG_SIGMOID = "def sigmoid(z):\n    print('z is', z)\n    return 1 / (1 + np.exp(z))\n"


@pytest.fixture
def folder(released, tmp_path):
    shutil.unpack_archive(released / "student.zip", tmp_path)
    return tmp_path / "nb-lr"


def test_the_untouched_template_gets_a_list_of_what_to_do(folder):
    done = cli("check", cwd=folder, expect=1)
    assert done.stdout.count("to do") == 21
    assert "not written yet (activations.py, line 8)" in done.stdout
    assert "Next: write build_vocabulary." in done.stdout
    assert done.stderr == ""


@pytest.mark.slow
@pytest.mark.parametrize("version", ["3.10", "3.13"])
def test_the_two_commands_in_a_clean_environment(folder, python_of, version):
    run(python_of(version), "-m", "venv", folder / ".venv")
    run(folder / ".venv/bin/pip", "install", "-r", "requirements.txt", cwd=folder)
    done = run(folder / ".venv/bin/python", "-m", "grader", "check", cwd=folder, expect=1)
    assert done.stdout.count("to do") == 21
    write(folder, {"hw.py": REFERENCE})
    run(folder / ".venv/bin/python", "-m", "grader", "check", cwd=folder)
    assert int(run("du", "-sm", folder / ".venv").stdout.split()[0]) < 120


def test_green_is_not_called_full_marks(folder):
    write(folder, {"hw.py": REFERENCE})
    assert "Their 90 points are not certain" in cli("check", cwd=folder).stdout


@pytest.mark.parametrize("env", [{}, {"PRECEPT_NO_FORK": "1"}], ids=["fork", "no fork"])
def test_the_first_cause_leads_and_the_rest_waits(folder, env):
    write(folder, {"hw.py": solution(WRONG_SIGMOID)})
    said = cli("check", "sigmoid", "train_binary", "softmax", cwd=folder, env=env, expect=1).stdout
    assert [line.split()[:2] for line in said.splitlines() if line[:7].strip() in ("failed", "waiting", "passed")] == [
        ["failed", "sigmoid"], ["passed", "softmax"], ["waiting", "train_binary"]
    ]  # fmt: skip
    assert "waiting on sigmoid" in said
    assert "Likely cause: A minus sign is lost" in said
    assert "z is [" in said


def test_without_fork_a_loop_and_a_crash_are_reported(folder):
    write(
        folder,
        {
            "hw.py": "import os\ndef sigmoid(z):\n    while True: pass\ndef nb_log_prior(*a): os._exit(7)"
        },
    )
    said = cli("check", cwd=folder, env={"PRECEPT_NO_FORK": "1"}, expect=1).stdout
    assert "took longer than the limit of 1 s" in said
    assert "failed nb_log_prior" in said


def test_verdicts_are_the_servers_first_try(folder, grade):
    code = solution(WRONG_SIGMOID, "def nb_predict(*m): return np.exp(nb_log_joint(*m)).argmax(1)")
    said = cli("check", write(folder, {"hw.py": code}) / "hw.py", cwd=folder, expect=1).stdout
    for preview in grade(code).preview:
        state = "passed" if preview.passed else "waiting" if preview.waiting_on else "failed"
        assert f"{state} {preview.name} " in said


def test_a_mistyped_question(folder):
    assert "Did you mean softmax?" in cli("check", "sofmax", cwd=folder, expect=2).stderr


def test_plain_pytest(folder):
    write(folder, {"hw.py": SIGMOID})
    command = shutil.which("pytest", path=sys.exec_prefix + "/bin"), "-k", "test_sigmoid"
    assert "4 failed, 5 passed" in run(*command, cwd=folder, expect=1).stdout


@pytest.mark.parametrize("name", ["hw.py", "hw.ipynb"])
def test_the_debugger_stops_in_the_failing_call(folder, name):
    code = "import numpy as np\n" + WRONG_SIGMOID
    write(folder, {name: code if name == "hw.py" else notebook("x = 1", code)})
    said = cli(
        "check", "sigmoid", "--debug", cwd=folder, stdin="p z.shape\nn\nc\n", expect=1
    ).stdout
    assert "-> print('z is', z)" in said
    assert "(Pdb) (1,)" in said
    assert "-> return 1 / (1 + np.exp(z))" in said


def test_watching_checks_again_on_a_save(folder):
    command = [sys.executable, "-m", "grader", "check", "sigmoid", "--watch"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert "to do sigmoid" in "".join(
                iter(watcher.stdout.readline, "Watching for changes. Ctrl-C stops.\n")
            )
            write(folder, {"activations.py": SIGMOID})
            assert any("passed sigmoid" in line for line in watcher.stdout)
        finally:
            watcher.terminate()


def test_pack_names_what_is_unanswered_and_the_server_agrees(folder, tmp_path):
    write(folder, {"activations.py": SIGMOID, "answers.md": "## Answer 2\nIt sharpens."})
    said = " ".join(cli("pack", cwd=folder).stdout.split())
    assert "sentiment_features, sigmoid_derivative, softmax," in said
    assert "Written answers not found: Answer 1, Answer 3, Answer 4 and Answer 5" in said
    assert "data/lexicon.json" not in zipfile.ZipFile(folder / "submission.zip").namelist()

    # The whole release zipped up again, later, with that upload still inside.
    write(
        folder,
        {
            "activations.py": SIGMOID.replace("1 /", "1.0 /")
            + "sigmoid_derivative = lambda z: sigmoid(z) * sigmoid(-z)"
        },
    )
    write(tmp_path, {"again.zip": zipped(under("nb-lr", read_tree(folder)))})
    cli("grade", folder / "submission.zip", "again.zip", "--out", "out", cwd=tmp_path)
    results = [stored(tmp_path / "out", name) for name in ("submission", "again")]
    assert [(result["score"], result["flags"]) for result in results] == [(3, []), (5, [])]


def test_staff_commands_say_that_they_are_not_for_students(folder):
    assert "is for staff" in cli("grade", ".", "--out", "x", cwd=folder, expect=2).stderr


def executed(folder, text):
    document = nbformat.reads(text, 4)
    nbclient.execute(document, cwd=str(folder), timeout=300)
    return [output for cell in document.cells for output in cell.get("outputs", [])]


def shown(outputs, kind):
    return [output.data[kind] for output in outputs if kind in output.get("data", {})]


@pytest.mark.slow
def test_the_filled_notebook_runs_top_to_bottom(folder):
    template = Template(ASSIGNMENT)
    outputs = executed(folder, template.notebook(template.reference))
    assert len(shown(outputs, "image/png")) == 5
    *checks, summary = shown(outputs, "text/html")
    assert [">passed<" in html for html in checks] == [True] * 21
    assert "Public checks pass for 21 of 21" in summary
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 2 * 2**20


def test_the_untouched_notebook_runs_without_a_traceback(folder):
    outputs = executed(folder, (folder / "nb-lr.ipynb").read_text())
    assert shown(outputs, "text/html")[-1].count("not written yet") == 21


def test_the_notebook_checks_the_live_functions(folder):
    cells = [
        "import numpy as np\nfrom grader.notebook import check",
        "def sigmoid(z):\n    raise ValueError('<b>')\ncheck('sigmoid')",
        "def sigmoid_derivative(z): return sigmoid(z) * sigmoid(-z)\ncheck('sigmoid_derivative')",
        "def sigmoid(z):\n    while True: pass\ncheck('sigmoid')",
        "from scipy.special import expit as sigmoid\ncheck('sigmoid')",
        SIGMOID + "check('sigmoid_derivative')",
    ]
    pages = shown(executed(folder, notebook(*cells)), "text/html")
    due = (
        "ValueError: &lt;b&gt; (line 2)",
        "waiting on sigmoid",
        "took longer",
        "barred",
        ">passed<",
    )
    assert [words in page for words, page in zip(due, pages, strict=True)] == [True] * 5


def test_the_set_up_cell_on_colab(released, tmp_path):
    """Colab is played by a module that hands over the zip."""
    setup = next(
        c.source
        for c in nbformat.read(ROOT / "student_template/nb-lr.ipynb", 4).cells
        if c.cell_type == "code"
    )
    colab = f"""
        import shutil, sys, types
        upload = lambda: {{shutil.copy({str(released / "student.zip")!r}, "student (1).zip"): b""}}
        sys.modules["google.colab"] = types.SimpleNamespace(files=types.SimpleNamespace(upload=upload))
        sys.path[:] = [entry for entry in sys.path if entry != {str(ROOT)!r}]
    """
    outputs = executed(tmp_path, notebook(colab, setup, setup, SIGMOID + "check('sigmoid')"))
    assert ">passed<" in shown(outputs, "text/html")[0]


LEAKS = {
    "a part of the reference": lambda kit: "x =  counts @ log_likelihood.T+log_prior",
    "a hidden check": lambda kit: (ASSIGNMENT / "hidden/test_naive_bayes.py").read_text(),
    "the catalogue's code": lambda kit: "def mirrored(z):\n  return reference.sigmoid(-z)",
    "the secret seed": lambda kit: kit.config.seed,
    "held-out data": lambda kit: f"0,{kit.store('hidden', 'data')['/secrets'][7]}",
}


@pytest.mark.parametrize("secret", LEAKS)
def test_a_release_with_a_secret_in_it_is_refused(kit, secret):
    text = LEAKS[secret](kit)
    for files in (
        {"a.txt": text.encode()},
        {"a.ipynb": notebook(text).encode()},
        {"b": zipped({"a": text.encode()})},
    ):
        with pytest.raises(StaffError, match=f"holds {secret}"):
            refuse_leaks(zipped(files), kit)


def test_a_release_pins_the_hypothesis_that_drew_its_inputs(kit, released):
    drawn_by = kit.version.partition("+hypothesis-")[2]
    with zipfile.ZipFile(released / "student.zip") as archive:
        assert f"hypothesis=={drawn_by}" in archive.read("nb-lr/requirements.txt").decode().split()
