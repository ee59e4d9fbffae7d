"""A job summary and annotations for GitHub Actions."""

import re
from html import escape

from ...text import points
from ..view import View

MOST_ANNOTATIONS = 10
LONGEST_ANNOTATION = 4000
# A summary may take 1 MB in all, and an escaped character up to six bytes.
_SUMMARY_CHARACTERS = 150_000


def summary(view: View) -> bytes:
    each = _SUMMARY_CHARACTERS // (len(view.entries) + 1)
    lines = ["## Precept", "", f"<pre>{escape(view.text[:each])}</pre>", ""]
    if view.entries:
        lines += ["| question | | points |", "| --- | --- | --- |"]
    for entry in view.entries:
        worth = f"{points(entry.score)} / {points(entry.max_score + entry.bonus)}"
        state = "passed" if entry.passed else "**held**" if entry.is_held else "**not passed**"
        lines.append(f"| `{entry.name}` | {state} | {'' if entry.is_held else worth} |")
    for entry in view.entries:
        if not entry.passed:
            lines += ["", f"### `{entry.name}`", "", f"<pre>{escape(entry.text[:each])}</pre>"]
    return "\n".join([*lines, ""]).encode()


def annotations(view: View) -> list[str]:
    """First causes come first, since GitHub shows only ten."""
    if not view.entries:
        return [_command({"title": "Not graded"}, view.message)]
    failing = [entry for entry in view.entries if not entry.passed]
    commands = []
    for entry in sorted(failing, key=lambda e: e.headline.startswith(("waiting", "not "))):
        where, text, properties = entry.location, entry.text, {}
        if where and where.cell:  # A cell's line is not a line of the notebook's file.
            properties, text = {"file": where.file}, f"{where}: {text}"
        elif where:
            properties = {"file": where.file, "line": str(where.line)}
        commands.append(_command({**properties, "title": entry.name}, text))
    return commands[:MOST_ANNOTATIONS]


def _command(properties: dict[str, str], message: str) -> str:
    given = ",".join(f"{key}={_escaped(value, ':,')}" for key, value in properties.items())
    return f"::error {given}::{_escaped(message[:LONGEST_ANNOTATION])}"


def _escaped(text: str, also: str = "") -> str:
    harmless = text.replace("##[", "## [")  # The old form of command counts anywhere in a line.
    return re.sub(f"[%\r\n{also}]", lambda match: f"%{ord(match[0]):02X}", harmless)
