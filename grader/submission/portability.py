"""Finds what this Python has, and an older one on the server would lack."""

import ast
import io
import re
import sys
import tokenize
import warnings
from collections.abc import Iterator

# What the standard library has gained, of the things that an assignment's code may well use.
_ADDED_IN = {
    (3, 11): "math.cbrt math.exp2 operator.call enum.StrEnum datetime.UTC contextlib.chdir tomllib "
    "typing.Self typing.Never typing.LiteralString typing.Unpack typing.NotRequired",
    (3, 12): "itertools.batched math.sumprod random.binomialvariate typing.override",
    (3, 13): "copy.replace math.fma statistics.kde typing.ReadOnly typing.TypeIs",
    (3, 14): "functools.Placeholder heapq.heapify_max heapq.heappop_max heapq.heappush_max",
}
_F_STRING = re.compile(r"""fr?["']""", re.IGNORECASE)


def newer_names(node: ast.AST, oldest: tuple[int, int]) -> Iterator[str]:
    """Warnings only, since the code may have a way to do without them."""
    used: set[str] = set()
    for part in ast.walk(node):
        match part:
            case ast.Attribute(ast.Name(module), name):
                used.add(f"{module}.{name}")
            case ast.ImportFrom(str(module), names):
                used |= {module, *(f"{module}.{each.name}" for each in names)}
            case ast.Import(names):
                used |= {each.name for each in names}
    for version, added in _ADDED_IN.items():
        for name in sorted(used & {*added.split()}) if oldest < version else ():
            yield f"{name} came with Python 3.{version[1]}, and the server may have 3.{oldest[1]}."


def too_new(source: str, oldest: tuple[int, int]) -> str | None:
    if sys.version_info[:2] <= oldest:
        return None
    if (problem := _problem(source, oldest)) and _problem(source, None):  # Such as a magic in it.
        return None
    if oldest < (3, 11) and "*" in source:
        problem = problem or _bare_star(source)
    if oldest < (3, 12) and _F_STRING.search(source):
        problem = problem or _in_an_f_string(source)
    return (
        f"Python {oldest[0]}.{oldest[1]}, which may grade it, cannot read this. {problem}"
        if problem
        else None
    )


def _problem(source: str, version: tuple[int, int] | None) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(source, feature_version=version)
    except SyntaxError as error:
        return f"{error.msg}."
    return None


def _bare_star(source: str) -> str | None:
    """`feature_version` lets these through too."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Subscript(slice=ast.Tuple(items) as index) if ast.Starred in map(type, items):
                match ast.parse(f"[{ast.get_source_segment(source, index)}]", mode="eval").body:
                    case ast.List([ast.Tuple()]):
                        continue
                return "An index with a * needs round brackets of its own, as in a[(*b,)]."
            case ast.arg(annotation=ast.Starred()):
                return "An annotation cannot start with a *."
    return None


def _in_an_f_string(source: str) -> str | None:
    """Before 3.12 an f-string was one token. `feature_version` does not know of that."""
    for node in ast.walk(ast.parse(source)):
        for inner in _fields_in_spec(node):
            if any(_fields_in_spec(inner)):
                return "An f-string's format cannot nest its braces this deeply."
    quotes: list[str] = []
    before: list[tokenize.TokenInfo] = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        kind, text = tokenize.tok_name[token.type], token.string
        if kind == "FSTRING_END":
            quotes.pop()
        # The text of the outermost f-string is not inside any braces.
        around = quotes[:-1] if kind == "FSTRING_MIDDLE" else quotes
        if any(quote in text for quote in around):
            return "Inside an f-string's braces, use the other kind of quotes."
        if around and ("\\" in text or kind == "COMMENT"):
            return "An f-string's braces cannot hold a backslash or a comment."
        if kind == "NL" and any(len(quote) == 1 for quote in around):
            return "An f-string's braces cannot go on to another line."
        if quotes and before[-2:-1] and before[-2].string == "!" and before[-1].end != token.start:
            return "In an f-string, no space may follow a conversion such as !r."
        if kind == "FSTRING_START":
            quotes.append(text.lstrip("fFrR"))
        before.append(token)
    return None


def _fields_in_spec(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.FormattedValue(format_spec=ast.JoinedStr(parts)):
            return [part for part in parts if isinstance(part, ast.FormattedValue)]
    return []
