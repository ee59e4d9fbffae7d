"""Derives what students start from, out of the reference and the handout."""

import ast
import re
from pathlib import Path

from ..build.flatten import modules_in_order, top_level_pieces
from ..files import Files, read_tree, under
from ..kit.config import Config, read_config
from ..submission.answers import ANSWERS_FILE, PLACEHOLDER
from .handout import Piece, read_handout, task_heading
from .stubs import stubbed

SETUP_CELL = """\
# Run this cell first. On Colab, it asks you for student.zip.
import importlib.util
import os
import shutil
import subprocess
import sys

if "google.colab" in sys.modules and not os.path.isdir("grader"):
    if not os.path.isdir("{folder}"):
        from google.colab import files

        upload = "student.zip" if os.path.exists("student.zip") else next(iter(files.upload()))
        shutil.unpack_archive(upload)
    os.chdir("{folder}")
needed = {packages}
if not all(map(importlib.util.find_spec, needed)):
    subprocess.run([sys.executable, "-m", "pip", "install", "-qr", "requirements-notebook.txt"])

from grader.notebook import check, summary"""
NOTEBOOK_PACKAGES = [
    "hypothesis",
    "matplotlib",
    "msgspec",
    "platformdirs",
    "pytest",
    "rich",
    "tqdm",
]


class Template:
    def __init__(self, assignment: Path) -> None:
        self.config: Config = read_config(assignment)
        self.reference = under("reference", read_tree(assignment.parent / "reference"))
        self._stubs = stubbed(self.reference, list(self.config.questions))
        self._handout = read_handout(assignment, self.config)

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
                packages = str(NOTEBOOK_PACKAGES).replace("'", '"')
                cells.append((True, SETUP_CELL.format(folder=self.config.name, packages=packages)))
                cells.append((True, imports))
            elif piece.kind == "task":
                cells.append((False, task_heading(piece.text, self.config)))
                cells += [(True, tasks[piece.text]), (True, f'check("{piece.text}")')]
            elif piece.kind == "answer":
                cells.append((False, _answer(piece)))
            else:
                cells.append((piece.kind != "prose", piece.text or "summary()"))
        return cells

    def _code_by_task(self, code: Files) -> tuple[str, dict[str, str]]:
        """What all tasks share; and each task, behind the helpers that precede it."""
        imports: dict[str, None] = {}
        shared, tasks = [], {}
        for text in modules_in_order(code).values():
            waiting: list[str] = []
            for node, source in top_level_pieces(text):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    imports[source] = None
                    continue
                waiting.append(source)
                if (name := getattr(node, "name", "")) in self.config.questions:
                    tasks[name], waiting = "\n\n\n".join(waiting), []
            shared += waiting
        return "\n".join([*imports, "", *shared]).strip(), tasks

    def handout(self) -> bytes:
        """For those who work in the modules."""
        stubs = {
            node.name: (module, source)
            for module, text in modules_in_order(self._stubs).items()
            for node, source in top_level_pieces(text)
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
        }
        parts = []
        for piece in self._handout:
            if piece.kind == "prose":
                parts.append(piece.text)
            elif piece.kind == "task":
                module, source = stubs[piece.text]
                outline = "\n".join(
                    line for line in source.splitlines() if "NotImplemented" not in line
                )
                heading = task_heading(piece.text, self.config)
                parts.append(f"{heading}, in `{module}.py`\n\n```python\n{outline}\n```")
            elif piece.kind == "answer":
                parts.append(f"*This is Answer {piece.text} in `{ANSWERS_FILE}`.*")
        return ("\n\n".join(parts) + "\n").encode()


def _answer(piece: Piece) -> str:
    return f"#### Answer {piece.text}\n\n{PLACEHOLDER}"
