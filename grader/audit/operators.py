"""Small changes to Python source, each of which a check ought to notice."""

import ast
import itertools
import re
from collections.abc import Iterator

_ARITHMETIC = "+ - * / // % ** >> << | & ^".split()
_COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "is", "is not"]
_UNARY = "+", "-", "~", "not ", ""
_KEYWORDS = {ast.Break: "continue", ast.Continue: "break"}
# NumPy's and PyTorch's functions and methods that are easily taken for each other.
_TWINS = {"sum": "mean", "mean": "sum", "argmax": "argmin", "argmin": "argmax"}
_TWINS |= {"maximum": "minimum", "minimum": "maximum", "log": "log2"}

_Edit = tuple[int, int, str]
"""Where some bytes start and end, and what takes their place."""


def variants_of(source: str) -> Iterator[str]:
    """Only the changed words differ, so that an author can tell a variant by its line."""
    text = _Text(source)
    for node in ast.walk(ast.parse(source)):
        for start, end, new in itertools.chain(_of_python(text, node), _of_arrays(text, node)):
            yield (text.data[:start] + new.encode() + text.data[end:]).decode()


class _Text:
    def __init__(self, source: str) -> None:
        self.data = source.encode()  # A node's columns count bytes.
        self._lines = [0, 0, *itertools.accumulate(map(len, self.data.splitlines(True)))]

    def span(self, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
        assert node.end_lineno and node.end_col_offset is not None
        start = self._lines[node.lineno] + node.col_offset
        return start, self._lines[node.end_lineno] + node.end_col_offset

    def between(self, left: ast.expr, right: ast.expr) -> tuple[int, int]:
        """The operator between two operands, without their brackets or any comment."""
        start, end = self.span(left)[1], self.span(right)[0]
        words = re.compile(rb"#.*|([^\s()#\\]+(?: +(?:not|in)\b)?)").finditer(self.data, start, end)
        return next((each.span(1) for each in words if each[1]), (start, start))


def _of_python(text: _Text, node: ast.AST) -> Iterator[_Edit]:
    match node:
        case ast.BinOp(left, operator, right):
            others = ["*"] if isinstance(operator, ast.MatMult) else _ARITHMETIC
            yield from ((*text.between(left, right), each) for each in others)
        case ast.AugAssign(target, _, value):
            yield from ((*text.between(target, value), each) for each in ("+=", "-=", "="))
        case ast.Compare(left, operators, rights):
            for a, sign, b in zip([left, *rights], operators, rights, strict=False):
                yield from ((*text.between(a, b), each) for each in _comparisons(sign, b))
        case ast.BoolOp(operator, values):
            other = "or" if isinstance(operator, ast.And) else "and"
            yield from ((*text.between(a, b), other) for a, b in itertools.pairwise(values))
        case ast.UnaryOp(operator):
            start, length = text.span(node)[0], 3 if isinstance(operator, ast.Not) else 1
            length += text.data[start + length : start + length + 1] == b" "
            yield from ((start, start + length, each) for each in _signs(operator))
        case ast.Constant(bool(value)):
            yield *text.span(node), str(not value)
        case ast.Constant(int(value) | float(value)):
            yield from ((*text.span(node), str(value + step)) for step in (1, -1))
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Assert(test):
            start = text.span(test)[0]
            yield start, start, "not "
        case ast.For(iter=items):
            yield *text.span(items), "[]"
        case ast.Break() | ast.Continue():
            yield *text.span(node), _KEYWORDS[type(node)]
        case ast.ExceptHandler(ast.expr() as caught):
            for each in caught.elts if isinstance(caught, ast.Tuple) else [caught]:
                yield *text.span(each), "GeneratorExit"
        case ast.FunctionDef(decorator_list=marks) | ast.ClassDef(decorator_list=marks):
            for start, end in map(text.span, marks):
                yield text.data.rindex(b"@", 0, start), end, ""


def _comparisons(operator: ast.cmpop, right: ast.expr) -> list[str]:
    if isinstance(operator, ast.In | ast.NotIn):
        return ["in", "not in"]
    if isinstance(right, ast.Constant) and right.value is None:
        return _COMPARISONS[-2:]
    # Whether equal numbers or strings are one object is up to the interpreter.
    is_literal = isinstance(right, ast.Constant) and isinstance(right.value, int | float)
    return _COMPARISONS[:-2] if is_literal else _COMPARISONS


def _signs(operator: ast.unaryop) -> list[str]:
    if isinstance(operator, ast.Not):
        return [""]
    return list(_UNARY[1:-1] if isinstance(operator, ast.UAdd) else _UNARY)


def _of_arrays(text: _Text, node: ast.AST) -> Iterator[_Edit]:
    match node:
        case ast.keyword("axis" | "dim", value):
            yield from ((*text.span(value), axis) for axis in ["None", *_other_axes(value)])
        case ast.keyword("keepdims" | "keepdim", value):
            yield *text.span(value), "False"
        case ast.Attribute(attr="T" | "mT" as name):
            end = text.span(node)[1]
            yield text.data.rindex(b".", 0, end - len(name)), end, ""
        case ast.Call(ast.Attribute(attr=name) as function) if name in _TWINS:
            end = text.span(function)[1]
            yield end - len(name), end, _TWINS[name]


def _other_axes(axis: ast.expr) -> list[str]:
    """On a matrix, 1 and -1 are the same axis."""
    return ["-1"] if ast.unparse(axis) == "0" else ["0"]
