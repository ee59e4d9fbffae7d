"""The bundles' own scripts, run in each platform's documented layout."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import junitparser
import pytest
import yaml

from .conftest import from_conda_forge
from .support import REFERENCE, SIGMOID, notebook, run, solution, write

BIN = Path(sys.executable).parent
UPLOADS = {
    "right": {"Copy of hw.ipynb": notebook(REFERENCE)},
    "wrong": {"hw.py": solution("def sigmoid(z): return np.exp(z) / (1 + np.exp(z))")},
    "unreadable": {"hw.pdf": b"%PDF-1.7"},
    "looping": {"hw.py": solution("def nb_predict(*model):\n    while True: pass")},
}


def on_path(folder, **more):
    return {
        "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
        **{k: str(v) for k, v in more.items()},
    }


@pytest.fixture(scope="session")
def image(once, released, python_of):
    """What Gradescope has after setup.sh, on Python 3.10."""

    def build(root):
        shutil.unpack_archive(released / "gradescope.zip", root / "source")
        run(
            "bash",
            root / "source/setup.sh",
            env=on_path(python_of("3.10").parent, AUTOGRADER_ROOT=root),
        )

    return once("image", build)


@pytest.fixture
def container(image, tmp_path):
    for part in ("source", "venv"):
        (tmp_path / part).symlink_to(image / part)
    metadata = {
        "created_at": "2027-01-01T10:00:00.000000-08:00",
        "assignment": {"due_date": "2027-02-01T00:00:00.000000-08:00"},
    }
    write(
        tmp_path,
        {
            "run_autograder": (image / "source/run_autograder").read_bytes(),
            "submission_metadata.json": json.dumps(metadata),
        },
    )
    # With an empty cache and no package index, any download would fail.
    return tmp_path, {
        "AUTOGRADER_ROOT": str(tmp_path),
        "PRECEPT_CACHE": str(tmp_path / "cache"),
        "PIP_NO_INDEX": "1",
    }


def results_in(root):
    return json.loads((root / "results/results.json").read_bytes())


@pytest.mark.parametrize("upload", UPLOADS)
def test_gradescope_gives_the_score_that_grade_gives(container, grade, upload):
    root, env = container
    write(root / "submission", UPLOADS[upload])
    assert "Python 3.10" in run(root / "venv/bin/python", "-V").stdout
    run("bash", root / "run_autograder", env=env)
    ours, theirs = grade(UPLOADS[upload]), results_in(root)
    if upload == "unreadable":
        assert (ours.score, theirs["output"]) == (None, f"Not graded: {ours.message}")
    else:
        assert (
            theirs["score"] == ours.score == {"right": 90, "wrong": 89.625, "looping": 87}[upload]
        )
        assert {test["visibility"] for test in theirs["tests"] if "score" in test} == {
            "after_published"
        }
    assert (theirs["output_format"], theirs["stdout_visibility"]) == ("text", "hidden")


def test_a_run_that_is_killed_leaves_no_file_that_would_read_as_a_score(container):
    root, env = container
    write(root / "submission", UPLOADS["looping"])
    with subprocess.Popen(
        ["bash", root / "run_autograder"], env={**os.environ, **env}, start_new_session=True
    ) as running:
        while not (root / "graded").exists() and running.poll() is None:
            time.sleep(0.01)
        os.killpg(running.pid, signal.SIGKILL)
    assert not (root / "results/results.json").exists()


def test_gradescopes_deadline_is_inside_its_timeout(container):
    assert "--deadline 555 " in (container[0] / "run_autograder").read_text()


@pytest.mark.parametrize(("published", "points"), [("", 0), ("1", 2.625)])
def test_prairielearn(released, tmp_path, published, points):
    shutil.unpack_archive(released / "prairielearn.zip", tmp_path / "serverFilesCourse")
    write(
        tmp_path / "student",
        {"hw.py": "import numpy as np\ndef sigmoid(z): return np.exp(z) / (1 + np.exp(z))"},
    )
    run(
        "bash",
        tmp_path / "serverFilesCourse/precept/entrypoint.sh",
        env=on_path(BIN, GRADE_ROOT=tmp_path, PRECEPT_PUBLISHED=published),
    )
    assert results_in(tmp_path)["score"] == pytest.approx(points / 90)


@pytest.fixture
def repositories(released, tmp_path):
    """A student's repository with one commit, and the staff's."""
    shutil.unpack_archive(released / "student.zip", tmp_path / "course")
    shutil.unpack_archive(released / "github-staff.zip", tmp_path / "staff")
    student = write(
        tmp_path / "course/nb-lr",
        {
            "activations.py": SIGMOID + "def softmax(z):\n    return z.nope\n",
            ".gitattributes": "*.py export-ignore",
        },
    )
    git = "git", "-c", "user.name=Synthetic", "-c", "user.email=synthetic@example.org"
    for step in (["init"], ["add", "."], ["commit", "-m", "Work"]):
        run(*git, *step, cwd=student)
    return student, tmp_path / "staff", run(*git, "rev-parse", "HEAD", cwd=student).stdout.strip()


def run_job(job, folder, expect=0, **env):
    *early, last = (step["run"] for step in job["steps"] if "run" in step)
    for script in early:
        run("bash", "-e", "-c", script, cwd=folder, env=on_path(BIN, **env))
    return run(
        "bash",
        "-e",
        "-c",
        last,
        cwd=folder,
        env=on_path(BIN, GITHUB_ACTIONS="true", **env),
        expect=expect,
    )


def jobs_of(path):
    return yaml.safe_load(path.read_text())["jobs"]


def test_the_workflows_pass_the_linters(repositories, once):
    actionlint = (
        shutil.which("actionlint") or from_conda_forge(once, "actionlint") / "bin/actionlint"
    )
    student, staff, _ = repositories
    for path in (student / ".github/workflows/check.yml", staff / ".github/workflows/grade.yml"):
        run(actionlint, path)
        run(BIN / "zizmor", "--offline", "--persona", "pedantic", path)


def test_the_students_workflow(repositories, tmp_path):
    student, _, _ = repositories
    run("git", "clone", student, tmp_path / "runner")
    job = jobs_of(student / ".github/workflows/check.yml")["check"]
    done = run_job(job, tmp_path / "runner", expect=1, GITHUB_STEP_SUMMARY=tmp_path / "summary")
    assert "::error file=activations.py,line=6,title=softmax::" in done.stdout
    assert "| `sigmoid` | passed | 3 / 3 |" in (tmp_path / "summary").read_text()
    assert json.loads((tmp_path / "runner/result.json").read_bytes())["score"] == 3


def test_the_staffs_workflow(repositories, tmp_path):
    _, staff, commit = repositories
    jobs = jobs_of(staff / ".github/workflows/grade.yml")
    assert "secrets." not in json.dumps(jobs["grade"])
    (fetcher := tmp_path / "fetcher").mkdir()
    env = {"GITHUB_SERVER_URL": tmp_path.as_uri(), "TOKEN": "token", "COMMIT": commit}
    run_job(jobs["fetch"], fetcher, expect=2, REPOSITORY="--upload-pack=x y/z", **env)
    run_job(jobs["fetch"], fetcher, REPOSITORY="course/nb-lr", **env)
    shutil.copy(fetcher / "submission.zip", staff)
    run_job(jobs["grade"], staff, GITHUB_STEP_SUMMARY=tmp_path / "summary")
    result = json.loads((staff / "results/submission/result.json").read_bytes())
    assert (result["score"], result["confinement"]) == (3, "landlock")


def test_the_gitlab_job(repositories):
    student, _, _ = repositories
    job = yaml.safe_load((student / ".gitlab-ci.yml").read_text())["public-checks"]
    run("bash", "-e", "-c", "\n".join(job["script"]), cwd=student, env=on_path(BIN), expect=1)
    report = junitparser.JUnitXml.fromfile(str(student / job["artifacts"]["reports"]["junit"]))
    assert [suite.name for suite in report if all(case.is_passed for case in suite)] == ["sigmoid"]


def test_classroom_50s_script_exits_0_on_failing_checks(repositories, released):
    student, _, _ = repositories
    run(sys.executable, released / "autograder.py", cwd=student, env={"CLASSROOM": "nlp"})
    assert json.loads((student / "result.json").read_bytes())["classroom"] == "nlp"
