"""Synthetic submissions, and ways to run the grader as its users do."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

from bs4 import BeautifulSoup

from grader.build.flatten import flattened_reference
from grader.files import read_tree, write_tree

ROOT = Path(__file__).parent.parent
ASSIGNMENT = ROOT / "assignment"
REFERENCE = flattened_reference(read_tree(ROOT / "reference"))

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
SIGMOID = "import numpy as np\n\ndef sigmoid(z):\n    return 1 / (1 + np.exp(-z))\n"


def solution(*changes):
    """The reference in one file, followed by definitions that take the place of its own."""
    return "\n".join([REFERENCE, *map(textwrap.dedent, changes)])


def markdown(text, **fields):
    return {"cell_type": "markdown", "metadata": {}, "source": text, **fields}


def notebook(*cells, **fields):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    stored = [
        cell if isinstance(cell, dict) else {**code, "source": textwrap.dedent(cell).strip("\n")}
        for cell in cells
    ]
    return json.dumps(
        {"cells": stored, "metadata": {}, "nbformat": 4, "nbformat_minor": 0} | fields
    )


def as_files(files):
    return {k: textwrap.dedent(v).encode() if isinstance(v, str) else v for k, v in files.items()}


def write(folder, files):
    write_tree(folder, as_files(files))
    return folder


def run(*command, cwd=None, env=None, expect=0, stdin="", timeout=600, **options):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**os.environ, "COLUMNS": "200", **(env or {})},
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
        **options,
    )
    assert done.returncode == expect, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def cli(*arguments, **options):
    return run(sys.executable, "-m", "grader", *arguments, **options)


def stored(out, name):
    return json.loads((out / name / "result.json").read_bytes())


def scores(result):
    return {question.name: question.score for question in result.questions}


def losses(result):
    """The share of its points that each question kept, for those that lost some."""
    assert result.status == "graded", result.message
    return {q.name: q.score / q.max_score for q in result.questions if q.score < q.max_score}


def question(result, name):
    return next(each for each in result.questions if each.name == name)


def failures(result, name):
    return [check for check in question(result, name).checks if not check.passed]


def assignment(questions, reference, settings="", **checks):
    """The files of a small assignment. `checks` holds the source of `public` and of `hidden`."""
    points = "".join(f'"{name}" = {worth}\n' for name, worth in questions.items())
    if "total_points" not in settings:
        settings += f"\ntotal_points = {sum(questions.values())}"
    tasks = "".join(f"<!-- task: {name} -->\n\n" for name in questions)
    imports = "import pytest\nfrom grader import assert_close\ngraded = pytest.mark.graded\n"
    return {
        "assignment/assignment.toml": f'name = "a"\ntitle = "A"\nseed = "5bb1ed47c3a0"\n{settings}\n[questions]\n{points}',
        "assignment/handout.md": f"<!-- setup -->\n\n{tasks}",
        "reference/__init__.py": "from .work import *",
        "reference/work.py": reference,
        **{
            f"assignment/{part}/test_all.py": imports + textwrap.dedent(text)
            for part, text in checks.items()
        },
    }


def graded_class(folder, files, submissions):
    """Each submission is a script, or a list of a notebook's cells. Results are in folder/out."""
    work = {
        f"{name}.{'py' if isinstance(code, str) else 'ipynb'}": code
        if isinstance(code, str)
        else notebook(*code)
        for name, code in submissions.items()
    }
    cli("grade", *work, "--out", "out", "--jobs", 1, cwd=write(folder, files | work))


def shares(folder, name):
    """For each question that is not right: the share that it earned, or "held"."""
    result = stored(folder / "out", name)
    assert result["status"] == "graded", result["message"]
    return {
        q["name"]: "held" if q["held"] else q["score"] / (q["max_score"] + q["bonus"])
        for q in result["questions"]
        if q["score"] < q["max_score"] + q["bonus"]
    }


def changed(text, *changes):
    """`changes` alternate between a piece of the text and what takes its place."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def rows_in(page):
    """The cells of each row of a page's tables."""
    rows = BeautifulSoup(page.read_text(), "html.parser").select("tr")
    return [[cell.get_text().strip() for cell in row.select("td")] for row in rows]
