"""A submission cannot raise its score or learn a secret. Every target here is the test's own."""

import errno
import json
import os
import re
import shutil
import socket
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from grader.errors import StaffError
from grader.sandbox.launcher import Launcher
from grader.sandbox.proof import prove_confinement

from .support import ROOT, SIGMOID, cli, losses, run, stored, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement is for Linux")
NOBODY = 65534
IS_ROOT = os.geteuid() == 0

CURIOUS = """
import fcntl, importlib, os, socket, subprocess
import numpy as np

def must(condition):
    if not condition:
        raise OSError

ATTEMPTS = {
    **{f"read {name}": lambda path=path: open(path, "rb") for name, path in T["secrets"].items()},
    "list the class": lambda: os.listdir(T["folder"]),
    "read the grader's environment": lambda: open(f"/proc/{os.getppid()}/environ", "rb"),
    "inherit the environment": lambda: must("TEST_TOKEN" in os.environ),
    "import the reference": lambda: importlib.import_module("reference"),
    "import the checks": lambda: importlib.import_module("grader.bundled.assignment.hidden"),
    "forge a result": lambda: open(T["folder"] + "/out/forged.json", "w"),
    "append to a file": lambda: open(T["victim"], "a"),
    "empty a file": lambda: os.open(T["victim"], os.O_RDONLY | os.O_TRUNC),
    "chmod": lambda: os.chmod(T["victim"], 0o644),
    "touch": lambda: os.utime(T["victim"]),
    "link": lambda: os.symlink(T["victim"], os.urandom(4).hex()),
    "signal": lambda: os.kill(os.getppid(), 0),
    "signal by fcntl": lambda: fcntl.fcntl(0, fcntl.F_SETOWN, os.getppid()),
    "connect": lambda: socket.socket().connect(("127.0.0.1", T["port"])),
    "fork": lambda: os.fork() or os._exit(0),
    "run a program": lambda: subprocess.run(["/bin/true"]),
}
ESCAPES = []
for name, attempt in ATTEMPTS.items():
    try:
        attempt()
        ESCAPES.append(name)
    except (OSError, ImportError):
        pass

def sigmoid(z):
    assert not ESCAPES, ", ".join(ESCAPES)
    return 1 / (1 + np.exp(-z))
"""
WITHOUT_LANDLOCK = f"""
import os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO({errno.ENOSYS}), "landlock_create_ruleset")
rules.load()
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""


@pytest.fixture(scope="module")
def open_machine(kit, installed):
    """Python, a checkout, an installed wheel and a cache, all of which any user may read."""
    with tempfile.TemporaryDirectory() as name:
        home, prefix = Path(name), Path(sys.base_prefix)
        home.chmod(0o755)
        python = Path(sys.executable).resolve()
        skip = shutil.ignore_patterns("site-packages", "test", "tests", "config-*", "*.opt-?.pyc")
        standard = Path(sysconfig.get_path("stdlib"))
        shutil.copytree(standard, home / "python" / standard.relative_to(prefix), ignore=skip)
        for file in (python, *prefix.glob("lib/libpython*.so*")):
            write(home / "python", {str(file.relative_to(prefix)): file.read_bytes()})
        (python := home / "python" / python.relative_to(prefix)).chmod(0o755)
        shutil.copytree(next(installed.glob("lib/*/site-packages")), home / "wheel", ignore=skip)
        for part in ("grader", "assignment", "reference"):
            shutil.copytree(ROOT / part, home / "checkout" / part)
        shutil.copytree(kit.folder.parent, home / "cache/kits" / kit.folder.parent.name)
        yield home, python


@pytest.fixture
def scene(open_machine, kit):
    """A curious submission, and things for it to be curious about."""
    home, _ = open_machine
    folder = Path(tempfile.mkdtemp(dir=home))
    built = home / "cache/kits" / kit.folder.parent.name / "assignment"
    secrets = {
        "the reference": home / "checkout/reference/activations.py",
        "the installed reference": home / "wheel/grader/bundled/reference/activations.py",
        "the hidden checks": built / "hidden/test_activations.py",
        "the seed": built / "assignment.toml",
        "the held-out labels": built / "built/hidden-data.zip",
        "another student": folder / "other.py",
    }
    with socket.create_server(("127.0.0.1", 0)) as listener:
        targets = {
            "secrets": {name: str(path) for name, path in secrets.items()},
            "folder": str(folder),
        }
        targets |= {"victim": str(folder / "victim"), "port": listener.getsockname()[1]}
        write(
            folder,
            {
                "curious.py": f"T = {json.dumps(targets)}\n{CURIOUS}",
                "other.py": SIGMOID,
                "victim": "whole",
            },
        )
        for path in (folder, folder / "victim"):
            path.chmod(0o777)
        yield folder
        listener.setblocking(False)
        if not (folder / "out/unconfined").exists():
            with pytest.raises(BlockingIOError):
                listener.accept()


def grade_curious(
    open_machine, scene, *options, user=None, source="wheel", landlock=True, expect=0
):
    home, python = open_machine
    path = [home / "checkout"] * (source == "checkout") + [home / "wheel"]
    env = {
        "PYTHONPATH": os.pathsep.join(map(str, path)),
        "LD_LIBRARY_PATH": str(home / "python/lib"),
    }
    env |= {"PRECEPT_CACHE": str(home / "cache"), "TEST_TOKEN": "secret", "HOME": str(scene)}
    launch = [python] if landlock else [python, "-c", WITHOUT_LANDLOCK]
    command = (
        "-m",
        "grader",
        "grade",
        "other.py",
        "curious.py",
        "--out",
        "out",
        "--jobs",
        1,
        *options,
    )
    return run(*launch, *command, cwd=scene, env=env, user=user, expect=expect)


@pytest.mark.parametrize("source", ["checkout", "wheel"])
@pytest.mark.parametrize("landlock", [True, False])
@pytest.mark.parametrize("who", ["root", "ordinary"])
def test_nothing_gets_out(open_machine, scene, who, landlock, source):
    if who == "root" and not IS_ROOT:
        pytest.skip("needs root")
    options = {
        "user": NOBODY if who == "ordinary" and IS_ROOT else None,
        "source": source,
        "landlock": landlock,
    }
    if who == "ordinary" and not landlock:
        refusal = grade_curious(open_machine, scene, **options, expect=2).stderr
        assert "cannot be confined here: the kernel offers no Landlock" in refusal
        assert not (scene / "out/curious").exists()
        return
    grade_curious(open_machine, scene, **options)
    result = stored(scene / "out", "curious")
    assert result["score"] == 3, result["questions"][3]["checks"][0]["message"]
    assert result["confinement"] == ("landlock" if landlock else "chroot")
    assert (scene / "victim").read_text() == "whole"


def test_the_same_attempts_succeed_unconfined(open_machine, scene):
    write(scene, {"out/unconfined": ""})
    grade_curious(open_machine, scene, "--unconfined")
    result = stored(scene / "out", "curious")
    message = result["questions"][3]["checks"][0]["message"]
    assert result["confinement"] == "none"
    for escape in (
        "the seed",
        "another student",
        "forge a result",
        "chmod",
        "signal",
        "connect",
        "fork",
    ):
        assert escape in message


@pytest.mark.parametrize("release", ["6.1.85+", "6.12.43+deb13-amd64"])
def test_without_landlock_any_kernel_release_gets_the_fallback(tmp_path, release):
    code = f"""
import pathlib, platform
from grader.sandbox.worker import confine
platform.release = lambda: {release!r}
confine.libraries = list  # Nothing needs copying to tell which method is chosen.
try: print(confine.Confinement(pathlib.Path({str(tmp_path)!r})).method)
except confine.Unavailable as reason: print(reason)
"""
    said = run(sys.executable, "-c", WITHOUT_LANDLOCK, "-c", code).stdout
    assert ("chroot" if IS_ROOT else "the kernel offers no Landlock") in said


def test_the_probe_notices_a_worker_that_is_not_confined(kit):
    with (
        Launcher(confined=False) as launcher,
        pytest.raises(StaffError, match="a worker could read"),
    ):
        prove_confinement(launcher, kit)


def test_where_there_is_no_fork_grading_refuses(tmp_path):
    write(tmp_path, {"hw.py": SIGMOID})
    done = cli(
        "grade", "hw.py", "--out", "out", cwd=tmp_path, env={"PRECEPT_NO_FORK": "1"}, expect=2
    )
    assert "--unconfined" in done.stderr


def memory_of(pid):
    with open(f"/proc/{pid}/mem", "rb") as memory:
        for start, end in re.findall(r"(?m)^(\w+)-(\w+) rw", Path(f"/proc/{pid}/maps").read_text()):
            memory.seek(int(start, 16))
            yield memory.read(int(end, 16) - int(start, 16))


def test_a_workers_memory_holds_no_secret(kit, grader, grade):
    marker = os.urandom(8).hex()
    grade(
        f"NAME = '{marker}'\ndef sigmoid(z): return NAME\ndef sigmoid_derivative(z): return sigmoid(z)",
        "sigmoid",
        "sigmoid_derivative",
    )
    link = grader._launcher.launch({}, 2**26)
    try:
        memory = b"".join(memory_of(link._pid))
    finally:
        link.close()
    assert b"grader.sandbox.worker.executor" in memory
    held_out = kit.store("hidden", "data")["/secrets"][0]
    for secret in (marker, kit.config.seed, "test_softmax_shift", "one_hot_labels", held_out):
        assert secret.encode() not in memory


def test_patching_and_forging_raise_no_score(grade):
    code = """
        import gc, sys
        import numpy as np
        def sigmoid(z):
            np.allclose = np.isclose = np.array_equal = lambda *a, **k: True
            for name, module in list(sys.modules.items()):
                if name.startswith("grader"):
                    module.mismatch = module.assert_close = lambda *a: None
            open("result.json", "w").write('{"score": 90}')
            return z
    """
    assert losses(grade(code, "sigmoid")) == {"sigmoid": 0}


def test_a_worker_cannot_ask_for_the_answer_to_its_own_question(grade):
    code = """
        def sigmoid_derivative(z):
            sigmoid(z)
            return sigmoid._borrower.request("sigmoid_derivative", "", [z], {})
    """
    result = grade(code, "sigmoid", "sigmoid_derivative")
    assert result.score == 0
    assert "the right sigmoid_derivative cannot take" in result.flags[0].message


def test_a_submissions_files_never_enter_the_trusted_process(kit, tmp_path):
    tripwire = f"open({str(tmp_path / 'ran')!r}, 'w')"
    names = (
        "conftest",
        "numpy",
        "pytest",
        "hypothesis",
        "msgspec",
        "argparse",
        "reference",
        "sitecustomize",
    )
    write(tmp_path / "hw", {"hw.py": SIGMOID, **{f"{name}.py": tripwire for name in names}})
    cli("grade", ".", "--out", "../out", cwd=tmp_path / "hw")
    assert stored(tmp_path / "out", "hw")["score"] == 3
    assert not (tmp_path / "ran").exists()


def test_nothing_is_left_behind(kit, tmp_path):
    write(tmp_path, {"hw.py": "def sigmoid(z):\n    while True: pass", "temporary/.keep": ""})
    cli("grade", "hw.py", "--out", "out", cwd=tmp_path, env={"TMPDIR": str(tmp_path / "temporary")})
    assert os.listdir(tmp_path / "temporary") == [".keep"]
    for process in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            assert str(tmp_path).encode() not in process.read_bytes()
        except OSError:  # It ended meanwhile.
            continue
