"""Derives what students start from, out of the reference and the handout."""

import ast
import itertools
import re
from pathlib import Path

from ..build.flatten import last_lines, modules_in_order, top_level_pieces
from ..build.stubs import stubbed
from ..files import Files, read_tree, under
from ..kit.config import Config, read_config, subject_of
from ..submission.answers import ANSWERS_FILE, CODE_PLACEHOLDER, PLACEHOLDER
from ..submission.syntax import DEFINITIONS, names_bound_by
from .handout import Piece, read_handout, task_heading

SETUP_CELL = """\
# Run this cell first. On Colab, it asks you for student.zip.
import importlib.metadata
import importlib.util
import os
import pathlib
import shutil
import subprocess
import sys

if "google.colab" in sys.modules and not os.path.isdir("grader"):
    if not os.path.isdir("{folder}"):
        from google.colab import files

        upload = "student.zip" if os.path.exists("student.zip") else next(iter(files.upload()))
        shutil.unpack_archive(upload)
    os.chdir("{folder}")
needed = "{packages}".split()
if not all(map(importlib.util.find_spec, needed)) or (
    f"hypothesis=={{importlib.metadata.version('hypothesis')}}"
    not in pathlib.Path("requirements.txt").read_text().split()
):
    subprocess.run([sys.executable, "-m", "pip", "install", "-qr", "requirements-notebook.txt"])

from grader.notebook import check, summary"""
NOTEBOOK_PACKAGES = [
    "bs4",
    "hypothesis",
    "matplotlib",
    "msgspec",
    "platformdirs",
    "psutil",
    "pytest",
    "rich",
    "tqdm",
]

_Piece = tuple[ast.stmt, str]


class Template:
    def __init__(self, assignment: Path) -> None:
        self.assignment = assignment
        self.config: Config = read_config(assignment)
        self.reference = under("reference", read_tree(assignment.parent / "reference"))
        self._handout = read_handout(assignment, self.config)
        prose = "\n".join(piece.text for piece in self._handout)
        self._stubs = stubbed(self.reference, list(self.config.questions), prose)

    @property
    def notebook_name(self) -> str:
        return f"{self.config.name}.ipynb"

    def files(self) -> dict[str, bytes]:
        files = {
            f"{name}.py": re.sub(r"(?m)^from \.(?=\w)", "from ", text).encode()
            for name, text in modules_in_order(self._stubs).items()
        }
        files[self.notebook_name] = self.notebook(self._stubs)
        if answers := [_answer(piece) for piece in self._handout if piece.kind == "answer"]:
            files[ANSWERS_FILE] = ("\n\n".join(answers) + "\n").encode()
        return files

    def as_submissions(self) -> dict[str, Files]:
        """The two ways in which it could be handed in untouched."""
        files = under("template", self.files())
        return {
            f"the template's {form}": {k: v for k, v in files.items() if k.endswith(ending)}
            for form, ending in (("modules", ".py"), ("notebook", ".ipynb"))
        }

    def solved(self) -> Files:
        """The notebook, as it would be with every answer filled in."""
        return {f"solved/{self.notebook_name}": self.notebook(self.reference)}

    def notebook(self, code: Files) -> bytes:
        """With the stubs, or with any other version of the reference's modules."""
        import nbformat
        from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

        cells = [
            (new_code_cell if is_code else new_markdown_cell)(text, id=f"cell-{number}")  # type: ignore[no-untyped-call]
            for number, (is_code, text) in enumerate(self._cells(code), 1)
        ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})  # type: ignore[no-untyped-call]
        return f"{nbformat.writes(notebook)}\n".encode()  # type: ignore[no-untyped-call]

    def _cells(self, code: Files) -> list[tuple[bool, str]]:
        imports, tasks = self._code_by_task(code)
        cells: list[tuple[bool, str]] = []
        for piece in self._handout:
            if piece.kind == "setup":
                packages = " ".join(sorted({*NOTEBOOK_PACKAGES, *self.config.allowed_imports}))
                cells.append((True, SETUP_CELL.format(folder=self.config.name, packages=packages)))
                cells.append((True, imports))
            elif piece.kind == "task":
                cells.append((False, task_heading(piece.text, self.config)))
                # A class is one cell, which comes with the first of its methods.
                before, *after = tasks.pop(subject_of(piece.text), [""])
                code_cells = before, f'check("{piece.text}")', *after
                cells += [(True, text) for text in code_cells if text]
            elif piece.kind == "answer":
                cells.append((False, _answer(piece)))
                if self.config.written[int(piece.text) - 1].asks_for != "text":
                    cells.append((True, CODE_PLACEHOLDER))
            else:
                cells.append((piece.kind != "prose", piece.text or "summary()"))
        return cells

    def _code_by_task(self, code: Files) -> tuple[str, dict[str, list[str]]]:
        """What all tasks share; and each task, behind the statements that precede it.

        The last task of a module has a second cell, if anything after it needs the answers.
        """
        imports: dict[str, None] = {}
        shared, tasks = [], dict[str, list[str]]()
        for text in modules_in_order(code).values():
            ends, waiting, last = last_lines(text, self.config.subjects), list[_Piece](), None
            for node, source in top_level_pieces(text):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    imports[source] = None
                    continue
                waiting.append((node, source))
                if done := [name for name, line in ends.items() if line == node.end_lineno]:
                    tasks[done[0]], waiting, last = [_joined(waiting)], [], done[0]
            if last and not all(isinstance(node, DEFINITIONS) for node, _ in waiting):
                tasks[last].append(_joined(waiting))
            else:
                shared += [source for _, source in waiting]
        return "\n".join([*imports, "", *shared]).strip(), tasks

    def handout(self) -> bytes:
        """For those who work in the modules."""
        stubs = {
            name: (module, source)
            for module, text in reversed(modules_in_order(self._stubs).items())
            for node, source in reversed(top_level_pieces(text))
            for name in names_bound_by(node)
        }
        parts = []
        for piece in self._handout:
            if piece.kind == "prose":
                parts.append(piece.text)
            elif piece.kind == "task":
                module, source = stubs[name := subject_of(piece.text)]
                lines = (line for line in source.splitlines() if "NotImplemented" not in line)
                parts.append(f"{task_heading(piece.text, self.config)}, in `{module}.py`")
                if outline := "\n".join(lines):
                    parts.append(f"```python\n{outline}\n```")
                stubs[name] = module, ""
            elif piece.kind == "answer":
                parts.append(f"*This is Answer {piece.text} in `{ANSWERS_FILE}`.*")
        return ("\n\n".join(parts) + "\n").encode()


def _joined(pieces: list[_Piece]) -> str:
    """Definitions stand apart, and other statements keep their own spacing."""
    text = pieces[0][1]
    for (above, _), (node, source) in itertools.pairwise(pieces):
        first_line = (node.end_lineno or 0) - source.count("\n")
        blank_lines = min(1, max(0, first_line - (above.end_lineno or 0) - 1))
        is_apart = isinstance(above, DEFINITIONS) or isinstance(node, DEFINITIONS)
        text += "\n" * (3 if is_apart else 1 + blank_lines) + source
    return text


def _answer(piece: Piece) -> str:
    return f"#### Answer {piece.text}\n\n{PLACEHOLDER}"
