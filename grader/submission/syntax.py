"""Small questions about a statement's syntax tree."""

import ast
import re
from collections.abc import Iterator

DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
_BLOCKS = "body", "orelse", "finalbody", "handlers", "cases"
_OWN_SCOPE = ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
_CHANGING = re.compile(
    r"add|append|clear|discard|extend|fill|insert|pop|remove|reverse|sort|update|\w*fit|set\w*|\w+_"
)


def nested_statements(statement: ast.stmt) -> Iterator[ast.AST]:
    """Itself and every statement inside it. Expressions are passed over, so this is quick."""
    waiting: list[ast.AST] = [statement]
    while waiting:
        yield (node := waiting.pop())
        for block in _BLOCKS:
            waiting += getattr(node, block, ())


def names_bound_by(statement: ast.stmt) -> list[str]:
    """In the scope that it runs in. A star import binds "*"."""
    names, waiting = set[str](), list[ast.AST]([statement])
    while waiting:
        node = waiting.pop()
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                names.add(node.id)
        elif not isinstance(node, _OWN_SCOPE):
            waiting += ast.iter_child_nodes(node)
    return sorted(names)


def root_name(node: ast.AST) -> str:
    """For `a.b()[0].c`, the name `a`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def changes(statement: ast.stmt | None) -> set[str]:
    """The names whose objects it plainly changes as it runs, without binding them anew."""
    names = set()
    waiting: list[ast.AST] = [statement] if statement else []
    while waiting:
        match node := waiting.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                continue
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del())
                | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                names.add(root_name(node))
            case ast.Expr(ast.Call(ast.Attribute(attr=method), _, keywords) as call):
                if _CHANGING.fullmatch(method) or any(k.arg == "inplace" for k in keywords):
                    names.add(root_name(call))
        waiting += ast.iter_child_nodes(node)
    return names - {""}


def imported_modules(node: ast.AST) -> list[str]:
    """Those of a relative import start with a dot."""
    if isinstance(node, ast.ImportFrom):
        return ["." * node.level + (node.module or "")]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def is_stub(node: ast.stmt | None) -> bool:
    if isinstance(node, ast.ClassDef):
        methods = [line for line in node.body if isinstance(line, ast.FunctionDef)]
        return any(map(_gives_up, methods)) and all(map(is_stub, methods))
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return isinstance(node.value, ast.Constant) and node.value.value is ...
    if not isinstance(node, ast.FunctionDef):
        return False
    return _gives_up(node) or all(map(does_nothing, node.body))


def does_nothing(line: ast.stmt) -> bool:
    return isinstance(line, ast.Pass) or (
        isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    )


def is_gap(line: ast.AST) -> bool:
    return isinstance(line, ast.Raise) and "NotImplementedError" in ast.unparse(line)


def _gives_up(function: ast.FunctionDef) -> bool:
    """Whether every call reaches a gap, before it can answer in any way."""
    for count, line in enumerate(function.body):
        if is_gap(line):
            above = (part for each in function.body[:count] for part in ast.walk(each))
            return not any(
                isinstance(part, ast.Return | ast.Yield | ast.Raise | ast.Assert) for part in above
            )
    return False
