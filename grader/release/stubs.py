"""The reference with its solution regions cut out."""

import ast
import re

from ..errors import StaffError
from ..files import Files
from ..submission.syntax import is_stub

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
GAP = "raise NotImplementedError  # Replace this line with your code."
# Wide, so that a mistyped marker stops the build and does not pass for a comment.
_LOOKS_LIKE_A_MARKER = re.compile(
    r"#.*\b(begin|start|end)[\W_]*sol|#\W*solution\W*(begin|start|end)", re.I
)


def stubbed(files: Files, questions: list[str]) -> dict[str, bytes]:
    stubs = {
        path: _cut(path, content.decode())
        for path, content in files.items()
        if path.endswith(".py")
    }
    definitions = {
        node.name: (path, node)
        for path, text in stubs.items()
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
    for name in questions:
        if name not in definitions:
            raise StaffError(f"reference/ has no top-level def or class called {name}.")
        path, node = definitions[name]
        if not is_stub(node):
            line = _line_of(name, files[path])
            raise StaffError(
                f"{path}:{line}: students would get the solution of {name}. "
                f"Put it, with its return, between {BEGIN!r} and {END!r}."
            )
    used = {
        node.id
        for text in stubs.values()
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Name)
    }
    for name, (path, _) in definitions.items():
        if name not in questions and name not in used:
            raise StaffError(
                f"{path}:{_line_of(name, files[path])}: students would get {name}, which only the "
                "solution uses. Put it inside a solution region or, to share it, in supplied/."
            )
    return {path: text.encode() for path, text in stubs.items()}


def _line_of(name: str, source: bytes) -> int:
    return next(node.lineno for node in ast.parse(source).body if getattr(node, "name", "") == name)


def _cut(path: str, text: str) -> str:
    kept: list[str] = []
    opened, indent = 0, ""
    for number, line in enumerate(text.splitlines(), 1):
        marker = line.strip()
        if marker == BEGIN and not opened:
            opened, indent = number, line[: line.index("#")]
            kept += [indent + GAP] if indent else []  # At the top level it hides a helper.
        elif marker == END and opened:
            opened = 0
        elif _LOOKS_LIKE_A_MARKER.search(line):
            due = END if opened else BEGIN
            raise StaffError(f"{path}:{number}: a malformed solution marker: {due!r} is due here.")
        elif not opened:
            kept.append(line)
    if opened:
        raise StaffError(f"{path}:{opened}: this solution region has no {END!r}.")
    return "\n".join(kept) + "\n"


def solution_regions(files: Files) -> list[str]:
    pattern = re.compile(f"{BEGIN}\n(.*?){END}", re.DOTALL)
    texts = (
        content.decode().replace("\r\n", "\n")
        for path, content in files.items()
        if path.endswith(".py")
    )
    return [region for text in texts for region in pattern.findall(text)]
