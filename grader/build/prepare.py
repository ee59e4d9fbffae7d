"""The first stage of a build: looks the assignment over, and runs its hidden/prepare.py."""

import ast
import inspect
import random
import re
import sys
from importlib import import_module

from ..authoring.data import Prepared
from ..authoring.drawing import configure_hypothesis
from ..errors import StaffError
from ..files import read_tree
from ..kit.config import config_error
from ..kit.kit import HANDOUT, Kit
from ..kit.store import write_store

GIVEN_TO_STUDENTS = "public", "supplied"


def prepare(kit: Kit, version: str) -> None:
    _refuse_secret_imports(kit)
    configure_hypothesis()
    sys.path.insert(0, str(kit.folder.parent))
    reference, parameters = import_module("reference"), {}
    for name in kit.config.questions:
        if not callable(function := getattr(reference, name, None)):
            raise config_error(kit.folder, name, f"`import reference` gives no {name}")
        parameters[name] = list(inspect.signature(function).parameters)
    data = Prepared()
    if (kit.folder / "hidden/prepare.py").exists():
        data = import_module("assignment.hidden.prepare").prepare(random.Random(kit.config.seed))
    supplied = read_tree(kit.folder / "supplied")
    supplied.pop("__init__.py", None)
    modules = [path.stem for path in sorted((kit.folder.parent / "reference").glob("[!_]*.py"))]
    handout = kit.folder / HANDOUT
    write_store(kit.path("hidden", "data"), {**data.hidden, "/secrets": data.secrets})
    write_store(
        kit.path("public", "data"),
        {
            **data.public,
            "/supplied": supplied | data.supplied,
            "/parameters": parameters,
            "/modules": modules,
            "/version": version,
            "/headings": re.findall(r"(?m)^#.*\S", handout.read_text("utf-8-sig"))
            if handout.exists()
            else [],
        },
    )


def _refuse_secret_imports(kit: Kit) -> None:
    for path in (path for part in GIVEN_TO_STUDENTS for path in (kit.folder / part).rglob("*.py")):
        package = ["assignment", *path.relative_to(kit.folder).parts[:-1]]
        try:
            tree = ast.parse(path.read_bytes())
        except SyntaxError as error:
            raise StaffError(f"{path}:{error.lineno}: {error.msg}") from None
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for parts in _imported(node, package):
                    is_private = parts[0] == "assignment" and parts[1:2] != ["public"]
                    if parts[0] == "reference" or is_private:
                        raise StaffError(
                            f"{path}:{node.lineno}: students get this file, so it cannot use "
                            f"{'.'.join(parts[:2])}. Record answers in hidden/prepare.py instead."
                        )


def _imported(node: ast.Import | ast.ImportFrom, package: list[str]) -> list[list[str]]:
    if isinstance(node, ast.Import):
        return [alias.name.split(".") for alias in node.names]
    base = package[: len(package) + 1 - node.level] if node.level else []
    base += node.module.split(".") if node.module else []
    return [[*base, alias.name] for alias in node.names]
