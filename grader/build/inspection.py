"""Authors' errors that show in the source, and that running the checks would pass over."""

import ast
from pathlib import Path

from ..errors import StaffError


def inspect_sources(assignment: Path) -> None:
    for part in ("public", "supplied", "hidden"):
        shared = assignment.glob("conftest.py") if part == "public" else []
        for path in sorted([*(assignment / part).rglob("*.py"), *shared]):
            try:
                tree = ast.parse(path.read_bytes())
            except SyntaxError as error:
                raise StaffError(f"{path}:{error.lineno}: {error.msg}") from None
            _refuse_uncollected_checks(path, tree)
            if part != "hidden":
                package = ["assignment", *path.relative_to(assignment).parts[:-1]]
                _refuse_secret_imports(path, tree, package)


def _refuse_uncollected_checks(path: Path, tree: ast.Module) -> None:
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    last = {node.name: node for node in functions}
    for node in functions:
        if any("mark.graded" in ast.unparse(each) for each in node.decorator_list):
            place = f"{path}:{node.decorator_list[0].lineno}: pytest would not run {node.name}"
            if not (path.name.startswith("test_") and node.name.startswith("test")):
                raise StaffError(f"{place}. Its name and its file's must start with test_.")
            if last[node.name] is not node:
                raise StaffError(f"{place}, as line {last[node.name].lineno} reuses its name.")


def _refuse_secret_imports(path: Path, tree: ast.Module, package: list[str]) -> None:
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
