"""The reference's modules as one script, as a student who works in one file would have it."""

import ast
import graphlib
from collections.abc import Sequence
from pathlib import PurePosixPath

from ..files import Files
from ..submission.cells import Cell, Document
from ..submission.places import END, place_of
from ..submission.statements import Source


def modules_in_order(files: Files) -> dict[str, str]:
    """Each module's text by name, after those that it imports."""
    texts = {
        PurePosixPath(path).stem: content.decode("utf-8-sig")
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
        following = next((n for n in range(end, len(lines)) if lines[n].strip()), end)
        end = following + 1 if END.fullmatch("".join(lines[following : following + 1])) else end
        is_docstring = node is tree.body[0] and ast.get_docstring(tree) is not None
        if not is_docstring and not _is_sibling_import(node):
            pieces.append((node, "\n".join(lines[start:end]).strip("\n")))
        start = end
    return pieces


def flattened_reference(files: Files) -> str:
    texts = modules_in_order(files).values()
    pieces: list[str] = []
    for node, source in (piece for text in texts for piece in top_level_pieces(text)):
        if not (isinstance(node, ast.Import | ast.ImportFrom) and source in pieces):
            pieces.append(source)
    return "\n\n\n".join(pieces) + "\n"


def last_lines(text: str, subjects: Sequence[str]) -> dict[str, int]:
    """The line on which the work on each ends, for those that this text binds."""
    source = Source("", "", Document([Cell(text)], is_notebook=False))
    own = [
        each
        for each in subjects
        if any(not isinstance(b.node, ast.ImportFrom) for b in source.binders.get(each, []))
    ]
    places = {name: place_of(source, name, subjects[subjects.index(name) + 1 :]) for name in own}
    return {name: getattr(place.last.node, "end_lineno", 0) for name, place in places.items()}


def with_line_after(text: str, subject: str, subjects: Sequence[str], line: str) -> str:
    """So that the questions which follow it work from what that line makes of it."""
    lines = text.split("\n")
    position = last_lines(text, subjects).get(subject, len(lines))
    return "\n".join([*lines[:position], line, *lines[position:]])
