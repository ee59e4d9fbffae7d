"""Each peer grades one submission in a new process, and gives the functions that it finds wrong."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import junitparser
import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from grader.files import write_tree
from grader.kit.kit import VISIBILITIES

from ..support import ROOT, run, write

PINNED = "otter-grader==7.0.0", "nbgrader==0.9.6", "gradescope-utils==0.5.0"
OTTER_TEST = """
from otter.test_files import test_case
OK_FORMAT = False
name = "{0}"

@test_case(points=1)
def test_{0}(env):
    from tests.bench.live_checks import run_question
    run_question("{0}", env)
"""
OTTER_API = """
import json, sys
from otter.api import grade_submission
json.dump({"tests": [{"name": n, "score": r.score} for n, r in grade_submission(*sys.argv[1:], quiet=True).results.items()]}, open("results.json", "w"))
"""


def code_of(path):
    if path.suffix == ".py":
        return [path.read_text()]
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def as_notebook(cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel}))


class Peers:
    def __init__(self, environment, folder, assignment, kit):
        self._folder, self._kit, self._bin = folder, kit, environment / "bin"
        self._course = assignment.parent
        if not (self._bin / "otter").exists():
            run(sys.executable, "-m", "venv", environment)
            # So that they have the very libraries that Precept has.
            [packages] = environment.glob("lib/*/site-packages")
            (packages / "ours.pth").write_text(sysconfig.get_path("purelib"))
            run(self._bin / "pip", "install", *PINNED)
        write_tree(folder / "supplied", kit.supplied)
        self._furnish = (
            f"import shutil; shutil.copytree({str(folder / 'supplied')!r}, '.', dirs_exist_ok=True)"
        )
        self._env = {
            "PATH": f"{self._bin}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(folder / "supplied")]),
            "MPLBACKEND": "Agg",
            "BENCH_KIT": str(kit.folder),
        }
        self._set_up_otter()
        self._set_up_nbgrader()

    def all(self):
        return {
            "plain pytest": self.pytest,
            "gradescope-utils": self.gradescope_utils,
            "otter-grader": self.otter,
            "nbgrader": self.nbgrader,
            "gradescope-utils, shrinking off": lambda path: self.gradescope_utils(
                path, BENCH_NO_SHRINKING="1"
            ),
        }

    @contextmanager
    def _scratch(self):
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            yield Path(folder)

    def pytest(self, path):
        checks = (
            c
            for v in VISIBILITIES
            for q in self._kit.config.questions
            for c in self._kit.checks(v, q)
        )
        question_of = {check.key: check.question for check in checks}
        with self._scratch() as scratch:
            options = (
                "--tb=no",
                "-p",
                "no:cacheprovider",
                f"--junitxml={scratch}/results.xml",
                f"--basetemp={scratch}/t",
            )
            command = [
                sys.executable,
                "-m",
                "pytest",
                "assignment",
                f"--submission={path}",
                *options,
            ]
            subprocess.run(
                command,
                cwd=self._course,
                capture_output=True,
                env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "MPLBACKEND": "Agg"},
            )
            [suite] = junitparser.JUnitXml.fromfile(f"{scratch}/results.xml")
            return {
                question_of[f"{c.classname}.{c.name.partition('[')[0]}"]
                for c in suite
                if not c.is_passed
            }

    def gradescope_utils(self, path, **env):
        with self._scratch() as scratch:
            run(
                self._bin / "python",
                "-m",
                "tests.bench.with_gradescope_utils",
                path,
                scratch / "results.json",
                cwd=self._folder / "supplied",
                env=self._env | env,
            )
            tests = json.loads((scratch / "results.json").read_bytes())["tests"]
            return {test["tags"][0] for test in tests if not test["score"]}

    def _set_up_otter(self):
        tests = {f"tests/{name}.py": OTTER_TEST.format(name) for name in self._kit.config.questions}
        run(
            self._bin / "otter", "generate", cwd=write(self._folder / "otter", tests), env=self._env
        )

    def otter(self, path):
        """Through its API, which is its quickest way without Docker."""
        with self._scratch() as scratch:
            cells = map(new_code_cell, [self._furnish, *code_of(path)])
            (scratch / "hw.ipynb").write_text(as_notebook(list(cells)))
            run(
                self._bin / "python",
                "-c",
                OTTER_API,
                scratch / "hw.ipynb",
                self._folder / "otter/autograder.zip",
                cwd=scratch,
                env=self._env,
            )
            tests = json.loads((scratch / "results.json").read_bytes())["tests"]
            assert len(tests) == len(self._kit.config.questions)  # A crash leaves none.
            return {test["name"] for test in tests if not test["score"]}

    def _nbgrader_notebook(self, code):
        def cell(source, name, **kind):
            flags = {
                "grade": False,
                "solution": False,
                "locked": False,
                "schema_version": 3,
                "grade_id": name,
            }
            return new_code_cell(source, metadata={"nbgrader": flags | kind})

        test = "from tests.bench.live_checks import run_question\nrun_question({0!r}, globals())"
        tests = [
            cell(test.format(name), name, grade=True, locked=True, points=1)
            for name in self._kit.config.questions
        ]
        return as_notebook([cell(code, "answer", solution=True), *tests])

    def _set_up_nbgrader(self):
        shutil.rmtree(course := self._folder / "nbgrader", ignore_errors=True)
        write(
            course,
            {
                "source/hw/hw.ipynb": self._nbgrader_notebook("pass"),
                "nbgrader_config.py": "get_config().Execute.timeout = 600",
            },
        )
        run(self._bin / "nbgrader", "generate_assignment", "hw", cwd=course, env=self._env)

    def nbgrader(self, path):
        with self._scratch() as scratch:
            course = shutil.copytree(self._folder / "nbgrader", scratch / "course")
            write(
                course,
                {
                    "submitted/s/hw/hw.ipynb": self._nbgrader_notebook(
                        "\n".join([self._furnish, *code_of(path)])
                    ).encode()
                },
            )
            run(self._bin / "nbgrader", "autograde", "hw", cwd=course, env=self._env)
            with closing(sqlite3.connect(course / "gradebook.db")) as book:
                return {
                    name
                    for (name,) in book.execute(
                        "SELECT name FROM grade JOIN base_cell ON base_cell.id = cell_id WHERE auto_score = 0"
                    )
                }
