"""One file of a submission, as a list of top-level statements."""

import __future__

import ast
import marshal
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

from ..text import one_line
from ..worker.executor import code_name
from ..worker.protocol import Location
from .cells import Cell, Document
from .facts import Facts, facts_of
from .parse import Broken, exported_cell, parse_cell

_USUAL_IMPORTS = "collections functools itertools json math numpy os random re string sys typing"
_COMMON = {name: import_module(name) for name in _USUAL_IMPORTS.split()}


@dataclass(eq=False)
class Statement:
    label: str
    position: int
    location: Location
    text: str
    """Its first line, for messages."""
    facts: Facts
    node: ast.stmt | None = None
    code: bytes = b""
    problem: str | None = None
    """Why it cannot run, if it cannot."""

    def skipped_because(self, problem: str) -> str:
        return f"{self.location}, `{one_line(self.text)}`: {one_line(problem, 400)}"


@dataclass(eq=False)
class Source:
    key: str
    """Its dotted path."""
    path: str
    document: Document
    is_supplied: bool = False

    @cached_property
    def statements(self) -> list[Statement]:
        statements: list[Statement] = []
        for cell in self.document.cells:
            if cell.is_code:
                lines = cell.text.split("\n")
                for parsed in parse_cell(cell.text, is_notebook=self.document.is_notebook):
                    for piece in self._pieces(parsed):
                        statements.append(self._statement(piece, cell, lines, len(statements)))
        return statements

    def _pieces(self, node: ast.stmt | Broken) -> Iterator[ast.stmt | Broken]:
        """Splits what can be split, so that a part which fails or isn't needed stands alone."""
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
        elif isinstance(node, ast.Delete):
            yield from (ast.copy_location(ast.Delete([target]), node) for target in node.targets)
        elif isinstance(node, ast.If) and _is_main_guard(node.test):
            for inner in node.body if self.document.is_notebook else node.orelse:
                yield from self._pieces(inner)
        elif isinstance(node, ast.Try | ast.With):
            yield from self._safe_imports_out_of(node)
            yield node
        elif not isinstance(node, Broken) and (body := exported_cell(node)):
            for parsed in parse_cell("\n" * (node.lineno - 1) + body, is_notebook=True):
                yield from self._pieces(parsed)
        else:
            yield node

    def _safe_imports_out_of(self, block: ast.Try | ast.With) -> Iterator[ast.stmt | Broken]:
        """They cannot fail, so they must not be lost with a neighbour that does."""
        for index, inner in enumerate(block.body):
            if isinstance(inner, ast.Import | ast.ImportFrom):
                pieces = list(self._pieces(inner))
                safe = [piece for piece in pieces if _cannot_fail(piece)]
                if safe:
                    yield from safe
                    inner.names = [
                        name
                        for name, piece in zip(inner.names, pieces, strict=True)
                        if piece not in safe
                    ]
                    block.body[index] = (
                        inner if inner.names else ast.copy_location(ast.Pass(), inner)
                    )

    def _statement(
        self, node: ast.stmt | Broken, cell: Cell, lines: list[str], position: int
    ) -> Statement:
        def made(line: int, facts: Facts) -> Statement:
            location, text = Location(self.path, line, cell.number), "".join(lines[line - 1 : line])
            return Statement(
                f"{self.key}:{position}", position, location, text.strip()[:120], facts
            )

        if not isinstance(node, Broken):
            try:
                statement = made(node.lineno, facts_of(node))
                statement.node, statement.code = node, _compiled(node, self.path, cell.number)
            except (SyntaxError, RecursionError, MemoryError, ValueError) as error:
                problem = f"SyntaxError: {getattr(error, 'msg', 'this is nested too deeply')}"
                names = [node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else []
                node = Broken(getattr(error, "lineno", None) or node.lineno, problem, names)
            else:
                return statement
        statement = made(node.line, Facts(binds=set(node.names)))
        statement.problem = node.problem
        return statement


def _cannot_fail(node: ast.stmt | Broken) -> bool:
    if isinstance(node, ast.ImportFrom):
        return not node.level and hasattr(_COMMON.get(node.module or ""), node.names[0].name)
    return isinstance(node, ast.Import) and node.names[0].name in _COMMON


def _is_main_guard(test: ast.expr) -> bool:
    return (
        isinstance(test, ast.Compare)
        and isinstance(test.ops[0], ast.Eq)
        and getattr(test.left, "id", None) == "__name__"
        and getattr(test.comparators[0], "value", None) == "__main__"
    )


def _compiled(node: ast.stmt, path: str, cell: int | None) -> bytes:
    """Annotations are left unevaluated, so that nothing is needed for their sake."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        module, flags = ast.Module([node], []), __future__.annotations.compiler_flag
        return marshal.dumps(compile(module, code_name(path, cell), "exec", flags, True, 0))
