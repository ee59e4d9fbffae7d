"""Judges the file that a running notebook is saved in, since that is what the server will get."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import Rejected
from .files import Files
from .grade.public import notes_for_student, rehearse
from .kit.kit import Kit
from .report.checklist import Item, item_of
from .sandbox.launcher import Launcher
from .submission.files import read_submission
from .submission.program import Program
from .text import listed

NOT_FOUND = (
    "The saved notebook could not be found, so only what the kernel holds was checked. "
    "Save it, and run `python -m grader check` on the file before you hand it in."
)


def compare(kit: Kit, namespace: dict[str, Any], live: list[Item]) -> tuple[list[str], list[Item]]:
    """What to say, and the saved file's items where they differ from the kernel's."""
    if not (saved := _saved(namespace)):
        return [NOT_FOUND], []
    (name, content), beside = saved, _beside()
    try:
        files = {path: each for path, each in beside.items() if not path.endswith(".ipynb")}
        folder = next(iter(files), "work/").partition("/")[0]
        with Launcher(kit.config.allowed_imports, confined=False, guarded=True) as launcher:
            loader, tries = rehearse(kit, launcher, {**files, f"{folder}/{name}": content})
    except Rejected as cause:
        return [f"The server would reject {name} as it is saved. {cause}"], []
    notes = [f"Note: {note}" for note in notes_for_student(loader, tries)]
    try:
        rivalry = Program(beside, kit).conflicts if beside else []
    except Rejected as cause:
        rivalry = [str(cause)] if any(path.endswith(".ipynb") for path in beside) else []
    notes += [f"Note: if you hand in the whole folder, or pack it: {each}" for each in rivalry]
    pairs = zip((item_of(each.preview) for each in tries), live, strict=True)
    if not (
        differing := [item for item, other in pairs if item.preview.passed != other.preview.passed]
    ):
        return [
            *notes,
            f"The saved file, {name}, gets the same verdicts when it is run afresh.",
        ], []
    warning = (
        f"But the saved file, {name}, differs from this kernel on "
        f"{listed(each.name for each in differing)}, and the file is what is graded. "
        "Save the notebook and run this again. If it still differs, the kernel holds something "
        "that the cells do not make when they are run from top to bottom."
    )
    return [*notes, warning], differing


def _beside() -> Files:
    with suppress(Rejected):  # As in a large folder, from which only the notebook is handed in.
        return read_submission(Path())
    return {}


def _saved(namespace: dict[str, Any]) -> tuple[str, bytes] | None:
    if colab := sys.modules.get("google.colab._message"):
        with suppress(Exception):  # Colab keeps the file elsewhere, and its page may not answer.
            document = colab.blocking_request("get_ipynb", timeout_sec=30)["ipynb"]
            return "notebook.ipynb", json.dumps(document).encode()
    # VS Code and Jupyter each tell a kernel its file. Jupyter's may be from the server's folder.
    told = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME") or ""
    found = [path for path in (Path(told), Path(Path(told).name)) if path.is_file()][:1]
    found = found or list(Path().glob("*.ipynb"))
    return (found[0].name, found[0].read_bytes()) if len(found) == 1 else None
