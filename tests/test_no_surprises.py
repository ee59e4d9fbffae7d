"""What the server would fail on public grounds, a student hears first. All work is synthetic."""

import shutil
import sys
import zipfile

import nbclient
import nbformat
import pytest

from .support import ROOT, changed, cli, notebook, run, stored, write
from .week import PADS_ONLY


@pytest.fixture
def folder(starter_release, tmp_path):
    shutil.unpack_archive(starter_release / "student.zip", tmp_path)
    return tmp_path / "bigrams"


def summary_of(folder, saved, live=()):
    """What `summary()` says in a kernel that has run the saved cells, and then the live ones."""
    cells = *saved, "from grader.notebook import summary"
    write(folder, {"bigrams.ipynb": notebook(*cells)})
    document = nbformat.reads(notebook(*cells, *live, "summary()"), 4)
    nbclient.execute(document, cwd=str(folder), timeout=120, allow_errors=True)
    return " ".join(document.cells[-1].outputs[-1].data["text/plain"].split())


PADS = "def pad_sentence(words): return [*FIRST, *words, '</s>']"
FAILS_ON_THE_SERVER = {
    "memory": "FIRST = [block := bytearray(600 * 2**20), __import__('time').sleep(0.5), '<s>'][2:]",
    "a library": "import yaml; FIRST = yaml.safe_load('[<s>]')",
    "a file outside": "FIRST = open('{outside}').read().split()",
}


@pytest.mark.parametrize("cause", FAILS_ON_THE_SERVER)
@pytest.mark.slow
def test_the_notebook_check_pack_and_the_server_agree(folder, starter, tmp_path, cause):
    outside = write(tmp_path, {"first.txt": "<s>"}) / "first.txt"
    said = summary_of(folder, [FAILS_ON_THE_SERVER[cause].format(outside=outside), PADS])
    assert said.startswith("passed pad_sentence")
    assert "differs from this kernel on pad_sentence" in said
    for env in ({}, {"PRECEPT_NO_FORK": "1"}):
        assert "failed pad_sentence" in cli("check", cwd=folder, env=env, expect=1).stdout
    assert "Failing public checks: pad_sentence" in cli("pack", cwd=folder).stdout
    cli("grade", folder / "submission.zip", "--out", tmp_path / "out", cwd=starter)
    assert stored(tmp_path / "out", "submission")["preview"][0]["checks"][0]["outcome"] == "error"


def test_the_summary_says_whether_the_saved_file_is_what_the_kernel_holds(folder):
    assert "bigrams.ipynb, gets the same verdicts" in summary_of(folder, [PADS_ONLY])
    assert "differs from this kernel on pad_sentence" in summary_of(
        folder, [PADS], ["FIRST = ['<s>']"]
    )
    write(folder, {"another.ipynb": notebook("x = 1")})
    assert "could not be found" in summary_of(folder, [PADS_ONLY])


@pytest.mark.slow
def test_an_update_keeps_the_work_and_an_old_copy_is_told_so(folder, starter, tmp_path):
    cli("pack", "--out", tmp_path / "old.zip", cwd=write(folder, {"bigrams.py": PADS_ONLY}))
    staff = shutil.copytree(starter, tmp_path / "staff")
    checks = staff / "assignment/public/test_bigrams.py"
    checks.rename(checks.with_name("test_corrected.py"))
    cli("release", "--out", "release", cwd=staff)
    zipfile.ZipFile(staff / "release/student-update.zip").extractall(tmp_path)
    cli("pack", "--out", tmp_path / "new.zip", cwd=folder)
    collected = run(sys.executable, "-m", "pytest", "--collect-only", "-q", cwd=folder).stdout
    assert ("test_corrected.py" in collected, "test_bigrams.py" in collected) == (True, False)
    cli("grade", "../old.zip", "../new.zip", "--out", "out", cwd=staff)
    old, new = (stored(staff / "out", name) for name in ("old", "new"))
    assert (old["score"], new["score"], new["notes"]) == (2, 2, [])
    assert "out of date" in old["notes"][0]
    (staff / "assignment/hidden/notes.txt").write_text("Students' checks are as they were.")
    cli("grade", "--out", "out", cwd=staff)
    assert stored(staff / "out", "new")["notes"] == []


@pytest.mark.parametrize("edit", ["", "MINE = 1\n"], ids=["untouched", "edited"])
@pytest.mark.slow
def test_an_update_corrects_a_supplied_module_unless_it_holds_work(starter, tmp_path, edit):
    staff = shutil.copytree(starter, tmp_path / "staff")
    for text, name in (("K = 1\n", "student.zip"), ("K = 2\n", "student-update.zip")):
        cli("release", "--out", "out", cwd=write(staff, {"assignment/supplied/helpers.py": text}))
        zipfile.ZipFile(staff / "out" / name).extractall(tmp_path)
        if name == "student.zip":
            write(folder := tmp_path / "bigrams", {"helpers.py": text + edit})
    done = cli("check", cwd=folder, expect=1)
    assert ("helpers.py is not as the course now supplies it" in done.stdout) == bool(edit)
    found = {path.name: path.read_text() for path in folder.glob("helpers.py*")}
    if edit:
        assert found == {"helpers.py": "K = 1\n" + edit, "helpers.py.new": "K = 2\n"}
        assert "Yours was kept" in done.stderr
    else:
        assert found == {"helpers.py": "K = 2\n"}


def test_check_warns_of_a_function_that_the_server_may_lack(folder):
    write(folder, {"bigrams.py": f"{PADS_ONLY}\nfrom itertools import batched, pairwise"})
    said = cli("check", "pad_sentence", cwd=folder).stdout
    assert "itertools.batched came with Python 3.12" in said
    assert "pairwise came" not in said


def test_nothing_grades_on_a_python_older_than_was_promised(starter, tmp_path):
    settings = shutil.copytree(starter, tmp_path / "staff") / "assignment/assignment.toml"
    newer = f'oldest_python = "3.{sys.version_info.minor + 1}"\ntotal_points'
    settings.write_text(changed(settings.read_text(), "total_points", newer))
    work = write(tmp_path, {"hw.py": PADS_ONLY}) / "hw.py"
    assert (
        "oldest_python"
        in cli("grade", work, "--out", "out", cwd=tmp_path / "staff", expect=2).stderr
    )


@pytest.mark.slow
def test_syntax_is_too_new_exactly_where_the_oldest_python_refuses_it(python_of):
    lines = [
        """f"{d["a"]}" """, """f"{d['a']}" """, r"""f"{'\n'.join(a)}" """, r"""f"a\n{b}" """, """f"{f"{a}"}" """,
        """f"{f'{a}'}" """, 'f"{a +\nb}"', 'f"""{a +\nb}"""', 'f"""{d["a"]}"""', """f"it's {a:>{w}} {b!r}" """,
        r"""f"say \"{a}\"" """, "a[*b]", "a[(*b,)]", "a[1, *b]", "a[(1), *b]", "a[(1, *b), 2]", 'f"{a!r }"', 'f"{a!r:>{w}} { b }"', 'f"{a:{b:{c}}}"',
        "def f(*a: *T): pass", "type A = int", "def f[T](a): pass", "try: pass\nexcept* A: pass",
    ]  # fmt: skip
    source = (ROOT / "grader/submission/portability.py").read_text()
    found = run(
        python_of("3.13"), "-c", f"{source}\nprint([bool(too_new(e, (3, 10))) for e in {lines!r}])"
    )
    refused = run(
        python_of("3.10"), "-c", f"{source}\nprint([bool(_problem(e, None)) for e in {lines!r}])"
    )
    assert found.stdout == refused.stdout


@pytest.mark.skipif(sys.version_info < (3, 11), reason="nothing that it reads is too new")
def test_check_refuses_syntax_that_the_server_may_not_read(folder):
    code = PADS_ONLY.replace(": ", ":\n    try: pass\n    except* KeyError: pass\n    ", 1)
    said = cli("check", cwd=write(folder, {"bigrams.py": code}), expect=1).stdout
    assert "Python 3.10, which may grade it, cannot read this" in said
