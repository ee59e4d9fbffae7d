import sys

import pytest

from .support import REFERENCE, ROOT, run, stored, write


def grades_in_an_empty_folder(environment, folder):
    write(folder, {"hw.py": REFERENCE})
    (folder / "empty").mkdir()
    run(environment / "bin/grader", "grade", "../hw.py", "--out", "out", cwd=folder / "empty")
    assert stored(folder / "empty/out", "hw")["score"] == 90


def test_from_a_wheel(installed, tmp_path):
    grades_in_an_empty_folder(installed, tmp_path)


@pytest.mark.slow
def test_from_a_git_url(kit, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "env")
    run(tmp_path / "env/bin/pip", "install", f"git+{ROOT.as_uri()}")
    grades_in_an_empty_folder(tmp_path / "env", tmp_path)
