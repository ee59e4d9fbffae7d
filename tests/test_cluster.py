"""A real Dask scheduler on loopback, with two workers."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from .support import SIGMOID, assignment, cli, stored, write

CLASS = {
    f"s{n:02}.py": f"{SIGMOID}def sigmoid_derivative(z): return sigmoid(z) * sigmoid(-z) * {1 + n % 3}"
    for n in range(24)
}


@pytest.fixture
def cluster(tmp_path):
    """Starts the scheduler, and gives its address and a way to add a worker."""
    with ExitStack() as stack:

        def start(name, *command, **env):
            (folder := tmp_path / name).mkdir()
            env = {
                **os.environ,
                "PRECEPT_CACHE": str(folder / "cache"),
                "TMPDIR": str(folder),
                **env,
            }
            process = subprocess.Popen(
                [sys.executable, *command], cwd=folder, env=env, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        start(
            "scheduler",
            "-m",
            "distributed.cli.dask_scheduler",
            *local,
            "--port",
            "0",
            "--scheduler-file",
            "address",
        )
        address = json.loads(wait_for(lambda: read_if_whole(tmp_path / "scheduler/address")))[
            "address"
        ]
        worker = (
            "-m",
            "distributed.cli.dask_worker",
            address,
            *local,
            "--nthreads",
            "1",
            "--no-nanny",
        )
        yield address, lambda name, **env: start(name, *worker, **env)


def read_if_whole(path):
    return path.exists() and path.read_text().rstrip().endswith("}") and path.read_text()


def wait_for(condition):
    for _ in range(3000):
        if value := condition():
            return value
        time.sleep(0.02)
    raise TimeoutError


@pytest.mark.slow
def test_with_a_worker_killed_the_grades_are_identical(kit, cluster, tmp_path):
    address, add_worker = cluster
    write(tmp_path / "class", CLASS)
    doomed = add_worker("first")
    command = [
        sys.executable,
        "-m",
        "grader",
        "grade",
        "--class",
        "class",
        "--out",
        "far",
        "--scheduler",
        address,
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as grading:
        add_worker("second")
        wait_for(
            lambda: (
                len(list(tmp_path.glob("far/*/result.json"))) >= 3
                and list(tmp_path.glob("first/precept-*"))
            )
        )
        doomed.kill()
        assert len(list(tmp_path.glob("far/*/result.json"))) < len(CLASS)
    assert grading.returncode == 0
    cli("grade", "--class", "class", "--out", "near", cwd=tmp_path)
    for name in CLASS:
        assert stored(tmp_path / "far", name[:-3]) == stored(tmp_path / "near", name[:-3])


def test_a_worker_that_cannot_confine_grades_nothing(kit, cluster, tmp_path):
    address, add_worker = cluster
    add_worker("unsafe", PRECEPT_NO_FORK="1")
    write(tmp_path, {"hw.py": SIGMOID})
    done = cli("grade", "hw.py", "--out", "out", "--scheduler", address, cwd=tmp_path, expect=2)
    assert "cannot be confined" in done.stderr
    assert not (tmp_path / "out/hw").exists()


@pytest.mark.slow
def test_an_allowed_library_is_there_on_a_worker(cluster, tmp_path):
    address, add_worker = cluster
    add_worker("only")
    right = "import pandas as pd\n# BEGIN SOLUTION\nsizes = pd.Series([1, 2])\n# END SOLUTION"
    check = '@graded("sizes")\ndef test_sizes(student): assert student.sizes.sum() == 3'
    files = assignment({"sizes": 1}, right, 'allowed_imports = ["pandas"]', hidden=check)
    write(tmp_path, files | {"hw.py": "import pandas\nsizes = pandas.Series([2, 1])"})
    cli("grade", "hw.py", "--out", "out", "--scheduler", address, cwd=tmp_path)
    assert stored(tmp_path / "out", "hw")["score"] == 1
