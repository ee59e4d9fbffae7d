"""Cuts a cell into top-level statements, around its magics and its syntax errors.

A line is taken for a magic only once Python has refused it. So `% 2` on a continuation line and
`!` in a string are left alone, and every line keeps its number. As in IPython, a magic becomes a
call on `get_ipython()`.
"""

import ast
import re
import sys
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

MOST_REPAIRS = 500

_RUNS_ITS_BODY = "time", "capture", "prun"
_TIMED_LINE = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%(?:time|prun)\s+(?=[^\s-])")
_MAGIC_LINE = re.compile(r"(\s*(?:[\w.,\[\]'\" ]+=\s*)?)(?:%+(\w*)|!+)(.*)")
_BARE_MAGIC_LINE = re.compile(r"(\s*)(pip|conda|cd|ls|cat|mkdir|matplotlib|run) +([^\s=(].*)")
_HELP_LINE = re.compile(r"(\s*)(?:\?.*|[\w.]+\?+\s*)")
# IPython strips these from code that was pasted in.
_PROMPTS = (r">>>(?: |$)", r"\.\.\.(?: |$)"), (r"In \[\d+\]: ", r" *\.{3,}: ?")
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*%%(\w*)(.*)\n?")
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b|[\"']{3}\s*$)[^\s#)\]}]")
_NAMES_DEFINED = re.compile(r"^ {0,3}(?:(?:def|class) +(\w+)|(\w+) *(?::[^=\n]+)?=)", re.MULTILINE)


@dataclass
class Broken:
    """A top-level statement that Python cannot read."""

    line: int
    problem: str
    names: list[str]


def written_file(text: str) -> tuple[str, str, bool] | None:
    """The name and content that a %%writefile cell saves, and whether it appends."""
    magic = _CELL_MAGIC.match(text)
    line = magic and re.fullmatch(r"( +-a| +--append)? +[\"']?([\w./-]+)[\"']? *", magic[2])
    if not (magic and line and magic[1] in ("writefile", "file")):
        return None
    return line[2], _body(magic), bool(line[1])


def _body(magic: re.Match[str]) -> str:
    return magic.string[magic.end() :].removesuffix("\n") + "\n"


def exported_cell(node: ast.stmt | Broken) -> str | None:
    """Jupyter's export turns a cell under %%time into a call that holds its text."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic"),
                [ast.Constant(str(magic)), _, ast.Constant(str(body))],
            )
        ):
            return body if magic in _RUNS_ITS_BODY else None
    return None


def parse_cell(text: str, *, is_notebook: bool) -> Iterator[ast.stmt | Broken]:
    if is_notebook and text.lstrip("\n")[:1] in " \t":
        text = textwrap.dedent(text)
    for first, later in _PROMPTS if is_notebook else ():
        if re.match(rf"\s*{first}", text):
            text = re.sub(rf"(?m)^(?:{first}|{later})", "", text)
    if is_notebook and (magic := _CELL_MAGIC.match(text)):
        above = "\n" * text.count("\n", 0, magic.start(1))
        call = f"get_ipython().run_cell_magic({magic[1]!r}, {magic[2]!r}, {_body(magic)!r})"
        text = above + (f"\n{_body(magic)}" if magic[1] in _RUNS_ITS_BODY else call)
    lines = text.replace("\0", "").split("\n")
    start = 0
    for _ in range(MOST_REPAIRS):
        parsed = _parse(lines, start, len(lines))
        if isinstance(parsed, list):
            yield from parsed
            return
        culprit = min(max((parsed.lineno or 0) - 1, start), len(lines) - 1)
        if _rewrite_magic(lines, culprit):
            continue
        if parsed.lineno is None:  # Too deeply nested to say where: try one statement at a time.
            culprit, alone = start, _parse(lines, start, _end_of_statement(lines, start))
            if isinstance(alone, list):
                yield from alone
                start = _end_of_statement(lines, start)
                continue
        stray = (
            _stray_indent(lines, start, culprit) if isinstance(parsed, IndentationError) else None
        )
        begin, before = stray or _start_of_statement(lines, start, culprit)
        yield from before
        start = _end_of_statement(lines, begin)
        names = _NAMES_DEFINED.search("\n".join(lines[begin:start]))
        problem = f"{type(parsed).__name__}: {parsed.msg}"
        yield Broken(culprit + 1, problem, [names[1] or names[2]] if names else [])
    yield Broken(start + 1, f"more than {MOST_REPAIRS} syntax errors; the rest was not read", [])


def _parse(lines: list[str], start: int, end: int) -> list[ast.stmt] | SyntaxError:
    source = "\n" * start + "\n".join(lines[start:end]) + "\n"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if sys.version_info < (3, 11) and len(source) > 20_000:
                _refuse_deep_nesting(source)
            return ast.parse(source).body
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError):
        return SyntaxError("this is nested too deeply")


def _refuse_deep_nesting(source: str) -> None:
    """Python 3.10's ast.parse overflows the C stack where its compiler raises RecursionError."""
    try:
        compile(source, "", "exec")
    except SyntaxError:
        return


def _rewrite_magic(lines: list[str], index: int) -> bool:
    # Python blames an empty block on the line after, so a magic there is never missed.
    line, last = lines[index], index
    if timed := _TIMED_LINE.match(line):
        lines[index] = timed[1] + line[timed.end() :]
    elif help_line := _HELP_LINE.fullmatch(line):
        lines[index] = f"{help_line[1]}pass"
    elif magic := _MAGIC_LINE.fullmatch(line) or _BARE_MAGIC_LINE.fullmatch(line):
        start, name, rest = magic.groups()
        while rest.endswith("\\") and last + 1 < len(lines):
            last += 1
            rest, lines[last] = rest[:-1] + lines[last], ""
        call = f"system({rest!r})" if name is None else f"run_line_magic({name!r}, {rest!r})"
        lines[index] = f"{start}get_ipython().{call}"
    return lines[index] != line


def _stray_indent(lines: list[str], start: int, culprit: int) -> tuple[int, list[ast.stmt]] | None:
    """A line that is indented by accident is no part of the statement above it."""
    before = _parse(lines, start, culprit)
    if isinstance(before, list) and before:
        is_definition = re.match(r" {1,3}(def |class |import |from |@)", lines[culprit])
        if is_definition or not hasattr(before[-1], "body"):
            return culprit, before
    return None


def _start_of_statement(lines: list[str], start: int, culprit: int) -> tuple[int, list[ast.stmt]]:
    """The last place before the error up to which all is well, and the statements up to there."""
    candidates = [i for i in range(culprit, start, -1) if _STARTS_STATEMENT.match(lines[i])]
    for begin in candidates[:50]:
        if isinstance(before := _parse(lines, start, begin), list):
            return begin, before
    return start, []


def _end_of_statement(lines: list[str], begin: int) -> int:
    awaiting_head = True  # Comments and decorators come before the statement's own first line.
    for index in range(begin, len(lines)):
        line = lines[index]
        if not awaiting_head and _STARTS_STATEMENT.match(line):
            return index
        if line.strip() and not line.startswith(("@", "#")):
            awaiting_head = False
    return len(lines)
