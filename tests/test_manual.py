"""Follows each page of the manual, with only the installed wheel, as its reader would."""

import os
import re
import shutil
import subprocess

import pytest

from grader.course.marks import Entry
from grader.course.record import new_book
from grader.course.store import Store
from grader.files import zipped
from grader.kit.config import read_config

from .downloads import course, download, gradescope, pupils
from .support import REFERENCE, ROOT, notebook, run, stored, write

SERVES_UNTIL_STOPPED = re.compile(r"grader review|--watch")


def follow(page, folder, environment):
    """Runs the page's `sh` blocks, and applies each block that has a file's name as its title."""
    env = {"PATH": f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    blocks = re.findall(r'(?ms)^```(\w+)(?: title="(.+?)")?\n(.*?)^```', (ROOT / page).read_text())
    for kind, title, text in blocks:
        if kind == "diff":
            old, new = (
                "".join(line[1:] for line in text.splitlines(True) if line[0] in signs)
                for signs in (" -", " +")
            )
            assert old in (folder / title).read_text()
            (folder / title).write_text((folder / title).read_text().replace(old, new))
        elif title:
            with open(folder / title, "a") as file:
                file.write(f"\n\n{text}")
        for line in text.splitlines() if kind == "sh" else []:
            if line.startswith("cd "):
                folder /= line[3:]
            elif SERVES_UNTIL_STOPPED.search(line):
                with subprocess.Popen(
                    ["bash", "-c", f"exec {line}"],
                    cwd=folder,
                    env=os.environ | env,
                    stdout=subprocess.PIPE,
                    text=True,
                ) as server:
                    assert any("Ctrl-C stops" in said for said in server.stdout)
                    server.terminate()
            else:
                run("bash", "-c", line, cwd=folder, env=env)


def test_the_authors_page(installed, tmp_path):
    wrong = b"def distinct_share(words):\n    return len(words) and len(words) / len({*words})"
    write(
        tmp_path,
        {
            "ada.zip": zipped(
                {"hw/bigrams.py": wrong + b"\npad_sentence = lambda w: ['<s>', *w, '</s>']"}
            )
        },
    )
    follow("docs/authors.md", tmp_path, installed)
    first, *_, last = stored(tmp_path / "week2/results", "ada")["questions"]
    assert (first["score"], last["name"], last["score"]) == (2, "distinct_share", 0)
    assert last["checks"][0]["diagnosis"] == "The fraction is upside down."
    assert "def distinct_share" in (tmp_path / "week2/student_template/bigrams.py").read_text()


def test_the_students_page(installed, released, tmp_path):
    shutil.unpack_archive(released / "student.zip", tmp_path)
    follow("docs/students.md", write(tmp_path / "nb-lr", {"hw.py": REFERENCE}), installed)
    assert (tmp_path / "nb-lr/submission.zip").exists()


def test_the_teaching_assistants_page(installed, tmp_path):
    download(course(tmp_path), gradescope, pupils(5))
    write(tmp_path, {"ada.ipynb": notebook(REFERENCE), "kim/.keep": ""})
    Store.create(
        tmp_path / "kim/marks.sqlite",
        new_book(read_config(tmp_path / "assignment")),
        [Entry(kind="mark", subject="any", question="any", points=1, who="kim")],
    )
    follow("docs/teaching-assistants.md", tmp_path, installed)
    assert len(Store(tmp_path / "results/marks.sqlite").entries()) == 1
    assert "2027-02-05T17:00:00-08:00" in (tmp_path / "results/class.json").read_text()


def test_the_ci_page(installed, tmp_path):
    follow("docs/ci.md", write(tmp_path, {"ada.ipynb": notebook(REFERENCE)}), installed)
    assert (tmp_path / "results/ada/junit/junit.xml").exists()


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.slow
def test_make_demo_in_a_fresh_clone(kit, tmp_path):
    run("git", "clone", ROOT, tmp_path / "clone")
    assert "make demo" in (ROOT / "README.md").read_text()
    said = run(
        "make", "demo", cwd=tmp_path / "clone", env={"MAKEFLAGS": "", "VENV": ".venv"}
    ).stdout
    assert re.search(r"all-right +90 / 90", said)
    pages = re.findall(r"\S+\.html", said.partition("What to open next")[2])
    assert [(tmp_path / "clone" / page).is_file() for page in pages] == [True, True]
