import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each command would compile the engine anew.

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from grader.build.cache import open_kit
from grader.files import under
from grader.grade.grader import Grader, Task

from .browsing import chromium
from .support import ASSIGNMENT, ROOT, as_files, cli, run

# What needs one of these is left to `make test-slow`.
HEAVY_FIXTURES = {"browser", "installed", "python_of"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if HEAVY_FIXTURES & {*item.fixturenames}:
            item.add_marker(pytest.mark.slow)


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
def wheel(once):
    command = sys.executable, "-m", "build", "--wheel", ROOT, "--outdir"
    return next(once("wheel", lambda folder: run(*command, folder)).iterdir())


@pytest.fixture(scope="session")
def installed(once, kit, wheel):
    """A clean environment outside the checkout, with only the wheel and what that needs."""

    def build(folder):
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin/pip", "install", "--constraint", ROOT / "constraints.txt", wheel)

    return once("installed", build)


@pytest.fixture(scope="session")
def released(once, kit):
    return once("released", lambda folder: cli("release", "--out", folder, cwd=ROOT))


@pytest.fixture(scope="session")
def python_of(once):
    """Another version of Python: one that is installed, or else conda-forge's."""

    def python_of(version):
        pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
        candidates = [
            *pyenv.glob(f"versions/{version}.*/bin/python"),
            shutil.which(f"python{version}"),
        ]
        for candidate in filter(None, candidates):
            if (
                subprocess.run(
                    [candidate, "-c", "import ensurepip"], capture_output=True
                ).returncode
                == 0
            ):
                return Path(candidate)
        return from_conda_forge(once, f"python={version}") / "bin/python"

    return python_of


def from_conda_forge(once, package):
    if not shutil.which("micromamba"):
        pytest.skip(f"needs {package}, or micromamba to fetch it")
    command = "micromamba", "create", "--yes", "--channel", "conda-forge", package, "--prefix"
    return once(package.replace("=", ""), lambda folder: run(*command, folder))


@pytest.fixture(scope="session")
def starter(once):
    """What `grader init` writes. Tests that change it work on a copy."""
    return once("starter", lambda folder: cli("init", folder))


@pytest.fixture(scope="session")
def starter_release(once, starter):
    return once("starter-release", lambda folder: cli("release", "--out", folder, cwd=starter))


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    """A test fails if a script on it fails, or opens a dialog."""
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
    yield page
    for context in browser.contexts:
        context.close()
    assert trouble == []
