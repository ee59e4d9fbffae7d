"""Finds syntax that this Python reads, and that an older one on the server would not."""

import ast
import io
import sys
import tokenize
import warnings


def too_new(source: str, oldest: tuple[int, int]) -> str | None:
    if sys.version_info[:2] <= oldest or _problem(source, None):  # Such as a magic inside it.
        return None
    problem = _problem(source, oldest) or (oldest < (3, 11) and _bare_star(source))
    problem = problem or (oldest < (3, 12) and _in_an_f_string(source))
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
            case ast.Subscript(slice=ast.Tuple([first, *_] as items) as index):
                is_bare = (index.lineno, index.col_offset) == (first.lineno, first.col_offset)
                if is_bare and any(isinstance(item, ast.Starred) for item in items):
                    return "An index with a * needs round brackets of its own, as in a[(*b,)]."
            case ast.arg(annotation=ast.Starred()):
                return "An annotation cannot start with a *."
    return None


def _in_an_f_string(source: str) -> str | None:
    """Before 3.12 an f-string was one token. `feature_version` does not know of that."""
    quotes: list[str] = []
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
        if kind == "FSTRING_START":
            quotes.append(text.lstrip("fFrR"))
    return None
