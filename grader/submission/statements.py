"""One file of a submission, as a list of compiled top-level statements."""

import __future__

import ast
import builtins
import marshal
import sys
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from ..sandbox.worker.kernel import ANNOTATE
from ..sandbox.worker.libraries import is_standard
from ..sandbox.worker.protocol import Location, code_name
from ..text import one_line
from .cells import Cell, Document
from .parse import Broken, exported_cell, parse_cell
from .portability import too_new
from .syntax import imported_modules, is_gap, is_stub, names_bound_by, nested_statements, root_name

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


@dataclass(frozen=True, eq=False)
class Statement:
    label: str
    location: Location
    text: str
    """Its first line, for messages."""
    binds: list[str]
    node: ast.stmt | None = None
    code: bytes = b""
    part_of: str = ""
    imports: list[str] = field(default_factory=list)
    """The modules that it imports, at any depth."""
    syntax_error: str | None = None
    is_stub: bool = False
    is_from_template: bool = False
    stub_methods: frozenset[str] = frozenset()

    def quoted(self, remark: str) -> str:
        return f"{self.location}, `{one_line(self.text)}`: {one_line(remark, 400)}"


@dataclass(frozen=True)
class Setting:
    """What reading a file needs to know of the assignment."""

    inert_modules: tuple[str, ...] = ()
    """A statement that only calls one of these does nothing."""
    libraries: tuple[str, ...] = ()
    stubs: tuple[str, ...] = ()
    oldest_python: tuple[int, int] | None = None
    """Syntax that it cannot read is an error."""


@cache
def _dumps_of(stubs: tuple[str, ...]) -> frozenset[str]:
    return frozenset(ast.dump(ast.parse(source).body[0]) for source in stubs)


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    """Among the submission's files."""
    name: str
    """As messages call it."""
    document: Document
    digest: bytes = b""
    is_supplied: bool = False
    setting: Setting = field(default_factory=Setting)

    @cached_property
    def statements(self) -> list[Statement]:
        compiler = _Compiler(self)
        for cell in self.document.cells:
            if cell.is_code:
                compiler.add(cell)
        return compiler.statements

    @cached_property
    def binders(self) -> dict[str, list[Statement]]:
        """The statements that bind each name, in order."""
        found: dict[str, list[Statement]] = {}
        for statement in self.statements:
            for name in statement.binds:
                found.setdefault(name, []).append(statement)
        return found


class _Compiler:
    def __init__(self, source: Source) -> None:
        self._source, self._is_notebook = source, source.document.is_notebook
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if self._is_notebook else 0
        self._inert_names: set[str] = set()
        self.statements: list[Statement] = []

    def add(self, cell: Cell) -> None:
        lines = cell.text.split("\n")
        parsed = list(self._parse(cell.text))
        for node in parsed:
            parts = list(self._parts(node))
            part_of = self._next_label() if len(parts) > 1 else ""
            for part in parts:
                is_shown = self._is_notebook and part is parsed[-1]
                self.statements.append(self._statement(part, cell, lines, part_of, is_shown))

    def _parse(self, text: str) -> Iterator[ast.stmt | Broken]:
        for node in parse_cell(text, is_notebook=self._is_notebook):
            if not isinstance(node, Broken) and (body := exported_cell(node)):
                yield from parse_cell("\n" * (node.lineno - 1) + body, is_notebook=True)
            else:
                yield node

    def _next_label(self) -> str:
        return f"{self._source.path}:{len(self.statements)}"

    def _parts(self, node: ast.stmt | Broken) -> Iterator[ast.stmt | Broken]:
        """Splits what can be split, so that a part which the grader stops takes no other along."""
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
        elif isinstance(node, ast.If) and _is_main_guard(node.test) and self._is_notebook:
            yield from (part for inner in node.body for part in self._parts(inner))
        else:
            if isinstance(node, ast.Try | ast.With):
                node.body = self._with_sure_imports_first(node.body)
            yield node

    def _with_sure_imports_first(self, block: list[ast.stmt]) -> list[ast.stmt]:
        """In `try: import pandas, numpy`, NumPy must not be lost because pandas is refused."""
        count = next((i for i, line in enumerate(block) if not imported_modules(line)), len(block))
        imports: list[Any] = [part for line in block[:count] for part in self._parts(line)]
        imports.sort(key=lambda part: not self._is_sure(imported_modules(part)[0]))
        return imports + block[count:]

    def _is_sure(self, module: str) -> bool:
        return is_standard(module) or module.partition(".")[0] in self._source.setting.libraries

    def _is_from_template(self, node: ast.stmt) -> bool:
        stubs = self._source.setting.stubs
        return bool(stubs) and ast.dump(node) in _dumps_of(stubs)

    def _is_unwritten(self, node: ast.stmt) -> bool:
        has_gap = (is_gap(part) for part in nested_statements(node))
        return is_stub(node) or (self._is_from_template(node) and any(has_gap))

    def _effort_in(self, node: ast.stmt) -> dict[str, Any]:
        """Taken before the node is adapted."""
        members = node.body if isinstance(node, ast.ClassDef) else []
        is_stub_by_name = {n: self._is_unwritten(m) for m in members for n in names_bound_by(m)}
        return {
            "is_stub": self._is_unwritten(node),
            "is_from_template": self._is_from_template(node),
            "stub_methods": frozenset(filter(is_stub_by_name.get, is_stub_by_name)),
        }

    def _statement(
        self, node: ast.stmt | Broken, cell: Cell, lines: list[str], part_of: str, is_shown: bool
    ) -> Statement:
        def made(line: int, binds: list[str], **fields: Any) -> Statement:
            location = Location(self._source.name, line, cell.number)
            text = "".join(lines[line - 1 : line]).strip()[:120]
            return Statement(self._next_label(), location, text, binds, **fields)

        if (oldest := self._source.setting.oldest_python) and not isinstance(node, Broken):
            text = textwrap.dedent("\n".join(lines[node.lineno - 1 : node.end_lineno]))
            if too_new_here := too_new(text, oldest):
                node = Broken(node.lineno, f"SyntaxError: {too_new_here}", names_bound_by(node))
        if not isinstance(node, Broken):
            try:
                effort, imports = self._effort_in(node), self._adapt(node)
                code = self._compiled(node, code_name(self._source.name, cell.number), is_shown)
            except (SyntaxError, RecursionError, MemoryError, ValueError) as error:
                problem = f"SyntaxError: {getattr(error, 'msg', 'this is nested too deeply')}"
                line = getattr(error, "lineno", None) or node.lineno
                node = Broken(line, problem, names_bound_by(node))
            else:
                binds = names_bound_by(node)
                return made(
                    node.lineno,
                    binds,
                    node=node,
                    code=code,
                    part_of=part_of,
                    imports=imports,
                    **effort,
                )
        return made(node.line, node.names, syntax_error=node.problem)

    def _adapt(self, statement: ast.stmt) -> list[str]:
        """Makes annotations harmless and inert calls inert. Returns the modules imported."""
        imports: list[str] = []
        for node in sorted(nested_statements(statement), key=lambda n: getattr(n, "lineno", 0)):
            imports += imported_modules(node)
            match node:
                case ast.Import(names):
                    inert = (a for a in names if a.name in self._source.setting.inert_modules)
                    self._inert_names.update(alias.asname or alias.name for alias in inert)
                case ast.ImportFrom("__future__", names):
                    self._flags |= _LAZY_ANNOTATIONS * any(a.name == "annotations" for a in names)
                case ast.ImportFrom(module, names) if module in self._source.setting.inert_modules:
                    self._inert_names.update(alias.asname or alias.name for alias in names)
                case ast.Expr(ast.Call(function)) if root_name(function) in self._inert_names:
                    node.value = ast.copy_location(ast.Constant(None), node)
                case ast.AnnAssign():
                    self._guard(node, "annotation")
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    self._inert_names.discard(node.name)
                    self._guard(node, "returns")
                    for parameter in ast.iter_child_nodes(node.args):
                        self._guard(parameter, "annotation")
        return imports

    def _guard(self, node: ast.AST, place: str) -> None:
        annotation = getattr(node, place, None)
        if annotation is None or self._flags & _LAZY_ANNOTATIONS or sys.version_info >= (3, 14):
            return
        if any(type(n) is ast.Name and n.id not in vars(builtins) for n in ast.walk(annotation)):
            source = ast.Constant(ast.unparse(annotation))
            call = ast.Call(ast.Name(ANNOTATE, ast.Load()), [source], [])
            setattr(node, place, ast.fix_missing_locations(ast.copy_location(call, annotation)))

    def _compiled(self, node: ast.stmt, file: str, is_shown: bool) -> bytes:
        """A cell's last expression is compiled to give its value, which a kernel keeps as `_`."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if is_shown and isinstance(node, ast.Expr):
                code = compile(ast.Expression(node.value), file, "eval", self._flags, True, 0)
            else:
                code = compile(ast.Module([node], []), file, "exec", self._flags, True, 0)
        return marshal.dumps(code)


def _is_main_guard(test: ast.expr) -> bool:
    return (
        isinstance(test, ast.Compare)
        and isinstance(test.ops[0], ast.Eq)
        and getattr(test.left, "id", None) == "__name__"
        and getattr(test.comparators[0], "value", None) == "__main__"
    )
