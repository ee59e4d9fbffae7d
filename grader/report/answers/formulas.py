"""Finds the maths in Markdown by JupyterLab's rules, before Markdown can take it for its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<code>^[ ]{0,3}(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)(?:^[ ]{0,3}(?P=fence)|\Z)
          | (?<![\\`])(?P<ticks>`{1,3})(?!`)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`))
      | (?P<paragraph>\n[ \t]*\n)
      | \\(?:begin|end)\{[A-Za-z]+\*?\} | \\\\[()\[\]] | \\\\ | \\[{}$] | \$\$? | [{}]""",
    re.MULTILINE | re.VERBOSE,
)
# Markdown halves a backslash, so Jupyter wants these brackets with two.
_CLOSERS = {"$": "$", "$$": "$$", "\\\\(": "\\\\)", "\\\\[": "\\\\]"}


class Formula(NamedTuple):
    source: str
    """As it was typed, with its delimiters."""
    tex: str
    is_display: bool


def split_formulas(text: str) -> Iterator[str | Formula]:
    done = 0
    for opener, closer in _delimiters(text):
        yield text[done : opener.start()]
        source, done = text[opener.start() : closer.end()], closer.end()
        tex = text[opener.end() : closer.start()] if opener[0] in _CLOSERS else source
        tex = f"\\displaylines{{{tex}\n}}" if _breaks_its_line(tex) else tex
        yield Formula(source, tex, opener[0] not in ("$", "\\\\("))
    yield text[done:]


def _breaks_its_line(tex: str) -> bool:
    """Outside any environment. JupyterLab's MathJax 4 breaks there, and version 3 must be told."""
    depth = 0
    for token in re.findall(r"\\(?:begin|end|left|right|newline)\b|\\.|[{}]", tex):
        if depth == 0 and token in ("\\\\", "\\newline"):
            return True
        depth += (token in ("{", "\\begin", "\\left")) - (token in ("}", "\\end", "\\right"))
    return False


def _delimiters(text: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """A formula ends with its paragraph at the latest. A closer inside braces is not its own."""
    opener: re.Match[str] | None = None
    position, closer, depth = 0, "", 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        if opener is None:
            if token[0] in _CLOSERS or token[0].startswith("\\begin"):
                opener, depth = token, 0
                closer = _CLOSERS.get(token[0]) or token[0].replace("begin", "end", 1)
        elif token["paragraph"]:
            opener = None
        elif depth == 0 and token[0] == closer:
            yield opener, token
            opener = None
        elif depth == 0 and (closer, token[0]) == ("$", "$$"):  # As in $a$$b$.
            half = _TOKEN.match(text, token.start(), position := token.start() + 1)
            yield opener, half or token
            opener = None
        else:
            depth = max(0, depth + (token[0] == "{") - (token[0] == "}"))
