"""The reference's modules as one script, as a student who works in one file would have it."""

import ast
import graphlib
from pathlib import PurePosixPath

from ..files import Files


def modules_in_order(files: Files) -> dict[str, str]:
    """Each module's text by name, after those that it imports."""
    texts = {
        PurePosixPath(path).stem: content.decode()
        for path, content in files.items()
        if path.endswith(".py") and not path.endswith("__init__.py")
    }
    needs = {
        name: [node.module for node in ast.parse(text).body if _is_sibling_import(node)]  # type: ignore[attr-defined]
        for name, text in texts.items()
    }
    return {name: texts[name] for name in graphlib.TopologicalSorter(needs).static_order()}


def _is_sibling_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and bool(node.level and node.module)


def top_level_pieces(text: str) -> list[tuple[ast.stmt, str]]:
    """Each statement with its source, without the module's docstring and its sibling imports."""
    lines, tree, pieces = text.splitlines(), ast.parse(text), []
    start = 0
    for node in tree.body:
        end = node.end_lineno or node.lineno
        while end < len(lines) and lines[end].startswith((" ", "\t")):  # A closing comment.
            end += 1
        is_docstring = node is tree.body[0] and ast.get_docstring(tree) is not None
        if not is_docstring and not _is_sibling_import(node):
            pieces.append((node, "\n".join(lines[start:end]).strip("\n")))
        start = end
    return pieces


def flattened_reference(files: Files) -> str:
    texts = modules_in_order(files).values()
    pieces = dict.fromkeys(source for text in texts for _, source in top_level_pieces(text))
    return "\n\n\n".join(pieces) + "\n"
