"""A student's commands, and a TA's, in Windows's own Python 3.14 under Wine."""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from .downloads import rows_of
from .support import ROOT, cli, run, stored, write
from .week import PADS_ONLY

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("wine") and shutil.which("micromamba")),
        reason="needs Wine and micromamba",
    ),
]
# NumPy needs conda-forge's C runtime, and pytest must not ask WMI. A crash opens no debugger.
OVERRIDES = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b;wbemprox="


@pytest.fixture(scope="module")
def windows(once, wheel, tmp_path_factory):
    """The command that starts Python, with Precept installed, and its environment."""

    def build(home):
        conda = "--yes", "--platform", "win-64", "--channel", "conda-forge", "python=3.14"
        run("micromamba", "create", *conda, "--prefix", home)
        target = (
            "--python-platform",
            "windows",
            "--python-version",
            "3.14",
            "--only-binary",
            ":all:",
        )
        pins = "--constraint", ROOT / "constraints.txt"
        uv = sys.executable, "-m", "uv", "pip", "install"
        run(*uv, "--target", home / "Lib/site-packages", *target, *pins, wheel)

    home = once("windows", build)
    path = ";".join(f"Z:{each}".replace("/", "\\") for each in (home, home / "Library/bin"))
    env = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": OVERRIDES, "WINEPATH": path}
    env["WINEPREFIX"] = str(tmp_path_factory.mktemp("wine"))
    # Wine's services would otherwise keep the first command's output open.
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    subprocess.run(["wineserver", "--persistent"], env=os.environ | env, check=True, **quiet)
    subprocess.run(["wine", "wineboot"], env=os.environ | env, check=True, timeout=300, **quiet)
    yield ["wine", str(home / "python.exe")], env
    run("wineserver", "--kill", env=env)


@pytest.fixture
def python(windows):
    command, env = windows
    return lambda *words, **options: run(*command, *words, env=env, errors="replace", **options)


def test_a_students_commands(python, starter, starter_release, tmp_path):
    shutil.unpack_archive(starter_release / "student.zip", tmp_path / "Zoë's work")
    chatty = PADS_ONLY.replace(": ", ":\n    print('one\\ntwo')\n    ", 1).replace("\n", "\r\n")
    folder = write(tmp_path / "Zoë's work/bigrams", {"bigrams.py": chatty.encode()})
    said = python("-m", "grader", "check", "pad_sentence", cwd=folder).stdout
    assert re.search(r"Your code printed:\s+one\s+two\n", said)
    assert "\\r" not in said
    assert " passed" in python("-m", "pytest", "-k", "pad", cwd=folder).stdout
    assert "Wrote submission.zip" in python("-m", "grader", "pack", cwd=folder).stdout
    cli("grade", folder / "submission.zip", "--out", tmp_path / "out", cwd=starter)
    assert stored(tmp_path / "out", "submission")["score"] == 2
    write(folder, {"bigrams.py": b"def pad_sentence(words):\r\n    return words.nope\r\n"})
    debug = "-m", "grader", "check", "pad_sentence", "--debug"
    said = python(*debug, cwd=folder, stdin="q\n", expect=1).stdout
    assert "-> return words.nope\n" in said
    assert not re.search(r"\\r\b", said)


def test_a_teaching_assistants_commands(python, windows, starter, tmp_path):
    write(tmp_path, {"class/Zoë.py": PADS_ONLY, "class/answers/hw.py": PADS_ONLY})
    write(tmp_path, {"class/answers/answers.md": "## Answer 1\nSynthetic, with $x^2$."})
    cli("grade", "--class", tmp_path / "class", "--out", tmp_path / "results", cwd=starter)
    before = rows_of(tmp_path / "results/grades.csv")
    (tmp_path / "results/grades.csv").unlink()
    python("-m", "grader", "export", "results", cwd=tmp_path)
    assert rows_of(tmp_path / "results/grades.csv") == before
    assert "<svg" in (tmp_path / "results/feedback/answers.html").read_text()
    command, env = windows
    with subprocess.Popen(
        [*command, "-m", "grader", "review", "results"],
        cwd=tmp_path,
        env=os.environ | env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as server:
        try:
            address = next(m for line in server.stdout if (m := re.search(rb"http\S+", line)))
            browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
            assert "Zoë" in browser.open(address[0].decode(), timeout=120).read().decode()
        finally:
            server.kill()


def test_grading_is_refused_with_the_command_for_a_container(python, tmp_path):
    write(tmp_path, {"my class/ada.py": PADS_ONLY})
    said = python("-m", "grader", "grade", "--class", "my class", "--out", "out", cwd=tmp_path, expect=2).stderr  # fmt: skip
    inside = f"/mnt/host/Z{tmp_path}/my class"
    assert f'-v "Z:{Path(tmp_path, "my class")}'.replace("/", "\\") + f':{inside}:ro"' in said
    assert f'"--class={inside}"' in said
    assert not (tmp_path / "out").exists()
