import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys

import pytest
from filelock import FileLock

from grader.build.cache import open_kit
from grader.files import under
from grader.run.grading import Grader, Task

from .support import ASSIGNMENT, ROOT, as_files, run


@pytest.fixture(scope="session")
def kit():
    return open_kit(ASSIGNMENT)


@pytest.fixture(scope="session")
def grader(kit):
    with Grader(kit) as confined:
        yield confined


@pytest.fixture(scope="session")
def grade(grader):
    """Grades a script or some files in real confined workers: all questions, or those named."""

    def grade(work, *only):
        files = under("synthetic", as_files({"hw.py": work} if isinstance(work, str) else work))
        return grader.grade(Task("synthetic", files, only=list(only) or None)).result

    return grade


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Builds a folder once for all of pytest's processes."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent

    def once(name, build):
        with FileLock(shared / f"{name}.lock"):
            if not (shared / f"{name}.done").exists():
                build(shared / name)
                (shared / f"{name}.done").touch()
        return shared / name

    return once


@pytest.fixture(scope="session")
def installed(once, kit):
    """A clean environment outside the checkout, with only the wheel and what that needs."""

    def build(folder):
        run(sys.executable, "-m", "build", "--wheel", "--outdir", folder / "dist", ROOT)
        run(sys.executable, "-m", "venv", folder)
        [wheel] = (folder / "dist").iterdir()
        run(folder / "bin/pip", "install", "--constraint", ROOT / "constraints.txt", wheel)

    return once("installed", build)
