"""The reference with its solution regions cut out."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from ..errors import StaffError
from ..files import Files
from ..submission.places import BEGIN, END, regions_of
from ..submission.syntax import DEFINITIONS, changes, is_stub, names_bound_by

_PROMPT = "  # Replace this line with your code."
GAP = f"raise NotImplementedError{_PROMPT}"
_MARKERS = "# BEGIN SOLUTION", "# END SOLUTION"
# Wide, so that a mistyped marker stops the build and does not pass for a comment.
_LOOKS_LIKE_A_MARKER = re.compile(
    r"#.*\b(begin|start|end)[\W_]*sol|#\W*solution\W*(begin|start|end)", re.I
)
# How otter-grader, CS224n, CS231n and others mark a solution. Left as comments, they would leak it.
_OTHER_START = re.compile(
    r"#\W*((start|begin)( of)? (your )?code|your code (starts )?here|begin prompt)", re.I
)
_OTHER_END = re.compile(r"#\W*(end( of)? (your )?code|your code ends here|end prompt)", re.I)
_OTHER_LINE = re.compile(r"\s*[^#\s].*#\s*SOLUTION( NO PROMPT)?\s*")
_BLOCKS = "body", "orelse", "finalbody", "handlers", "cases"


class Module:
    """One file of the reference."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.lines = path, content.decode("utf-8-sig", "replace").splitlines()
        self._refuse_malformed_markers()
        self.regions = regions_of("\n".join(self.lines))
        self.tree = self._parsed("\n".join(self.lines))
        self._refuse_other_markers()

    def error(self, line: int, problem: str) -> StaffError:
        return StaffError(f"{self.path}:{line}: {problem}")

    def _refuse_malformed_markers(self) -> None:
        opened = 0
        for number, line in enumerate(self.lines, 1):
            if (END if opened else BEGIN).fullmatch(line):
                opened = 0 if opened else number
            elif _LOOKS_LIKE_A_MARKER.search(line):
                expected = _MARKERS[bool(opened)]
                raise self.error(number, f"a malformed solution marker: {expected!r} is due here.")
        if opened:
            raise self.error(opened, f"this solution region has no {_MARKERS[1]!r}.")

    def _refuse_other_markers(self) -> None:
        marked, start = set[int](), 0
        for number, line in enumerate(self.lines, 1):
            if _OTHER_LINE.fullmatch(line):
                marked.add(number)
            elif _OTHER_END.search(line) and start:
                marked.update(range(start, number))
                start = 0
            elif _OTHER_START.search(line):
                start = number
        for node in (each for each in ast.walk(self.tree) if isinstance(each, ast.stmt)):
            is_work = not isinstance(node, ast.Pass | ast.Raise)
            if is_work and {node.lineno, node.end_lineno} & marked and not self.has_secret(node):
                raise self.error(
                    node.lineno,
                    "this is marked as a solution in another tool's way, and would be handed out. "
                    f"Put it between {_MARKERS[0]!r} and {_MARKERS[1]!r}, or remove that mark.",
                )

    def _parsed(self, text: str) -> ast.Module:
        try:
            return ast.parse(text)
        except SyntaxError as error:
            raise self.error(error.lineno or 1, error.msg) from None

    def is_secret(self, node: ast.AST) -> bool:
        return any(getattr(node, "lineno", 0) in region for region in self.regions)

    def has_secret(self, node: ast.AST) -> bool:
        return any(map(self.is_secret, ast.walk(node)))

    def stub(self, questions: Collection[str]) -> str:
        lines = list(self.lines)
        for region in reversed(self.regions):
            indent, gap = self._gap(region, questions)
            lines[region.start - 1 : region.stop - 1] = [indent + line for line in gap]
        return "\n".join(lines) + "\n"

    def _gap(self, region: range, questions: Collection[str]) -> tuple[str, list[str]]:
        statements, around = self._statements_in(region)
        if not statements:
            return "", []
        indent = self.lines[statements[0].lineno - 1][: statements[0].col_offset]
        if any(isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) for node in around):
            return indent, [GAP]
        owner = next((f"{n.name}." for n in around if isinstance(n, ast.ClassDef)), "")
        wanted = {*questions, *(name.partition(".")[0] for name in questions)} | self._left_unbound
        above = (node for node in self.tree.body if (node.end_lineno or 0) < region.start)
        known = {name for node in above for name in names_bound_by(node)}
        bound = dict.fromkeys(name for node in statements for name in names_bound_by(node))
        if blanks := [name for name in bound if owner + name in wanted - known]:
            return indent, [f"{name} = ...{_PROMPT}" for name in blanks]
        # Otherwise it only hides helpers, unless it works on something that is there already.
        changed = {name for node in statements for name in changes(node)} | {*bound}
        is_work = changed & known or any(isinstance(node, ast.Expr) for node in statements)
        return indent, [f"...{_PROMPT}"] * bool(indent or is_work)

    def _statements_in(self, region: range) -> tuple[list[ast.stmt], list[ast.AST]]:
        """The run of statements that it holds, and the statements that lie around it."""
        around: list[ast.AST] = [self.tree]
        while True:
            blocks = [getattr(around[-1], name, []) for name in _BLOCKS]
            touching = [
                [
                    node
                    for node in block
                    if _lines_of(node)[0] < region.stop and region.start <= _lines_of(node)[-1]
                ]
                for block in blocks
            ]
            found = [node for block in touching for node in block]
            if len(found) == 1 and _lines_of(found[0])[0] < region.start:
                around.append(found[0])
                if any(hasattr(found[0], name) for name in _BLOCKS):
                    continue
            elif sum(map(bool, touching)) <= 1 and all(
                isinstance(n, ast.stmt) and _lines_of(n)[0] in region and _lines_of(n)[-1] in region
                for n in found
            ):
                return found, around
            raise self.error(region.start, "a solution region must hold whole statements.")

    @cached_property
    def _left_unbound(self) -> set[str]:
        """The names that the rest of the file reads, and that only a region gives."""
        nodes = [node for node in ast.walk(self.tree) if not self.is_secret(node)]
        names = [node for node in nodes if isinstance(node, ast.Name)]
        bound = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
        bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        return {node.id for node in names} - bound


def _lines_of(node: ast.AST) -> range:
    if isinstance(node, ast.match_case):
        return range(node.pattern.lineno, _lines_of(node.body[-1]).stop)
    first = min(getattr(each, "lineno", 0) for each in [node, *getattr(node, "decorator_list", [])])
    return range(first, getattr(node, "end_lineno", first) + 1)


def modules_of(files: Files) -> list[Module]:
    return [Module(path, content) for path, content in files.items() if path.endswith(".py")]


def stubbed(files: Files, questions: list[str], handout: str = "") -> dict[str, bytes]:
    """Refuses where students would get an answer, or a helper that only the answers use."""
    modules = modules_of(files)
    for question in questions:
        _refuse_given_answer(modules, question)
    stubs = {module.path: module.stub(questions) for module in modules}
    for module in modules:
        for node in _helpers_in(module):
            _refuse_unused(module, node, "\n".join(stubs.values()), handout, questions)
    return {path: text.encode() for path, text in stubs.items()}


def _refuse_given_answer(modules: list[Module], question: str) -> None:
    name, _, method = question.partition(".")
    found = [
        (module, node)
        for module in modules
        for node in module.tree.body
        if name in {*names_bound_by(node), *changes(node)}
        and not isinstance(node, ast.Import | ast.ImportFrom)
    ]
    if method:
        classes = [(m, node) for m, node in found if isinstance(node, ast.ClassDef)]
        found = [(m, n) for m, node in classes for n in node.body if method in names_bound_by(n)]
    if not found:
        raise StaffError(f"{modules[-1].path}:1: reference/ does not define {question} itself.")
    module, first = found[0]
    if any(each.has_secret(node) for each, node in found):
        return
    # A supplied line may make a variable out of what a region gives.
    answers = {
        n
        for m in modules
        for node in m.tree.body
        if m.has_secret(node)
        for n in {*names_bound_by(node), *changes(node)}
    }
    if isinstance(first, DEFINITIONS) or not _names_in(first) & answers:
        raise module.error(
            first.lineno,
            f"students would get the solution of {question}. "
            f"Put it between {_MARKERS[0]!r} and {_MARKERS[1]!r}.",
        )


def _names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _helpers_in(module: Module) -> Iterator[ast.FunctionDef | ast.ClassDef]:
    """Whole definitions that students get: at the top level, and private methods."""
    for node in module.tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not module.has_secret(node):
            # A class with no methods, such as an exception, holds no part of an answer.
            yield from [node] * any(isinstance(each, ast.FunctionDef) for each in ast.walk(node))
        elif isinstance(node, ast.ClassDef):
            methods = (each for each in node.body if isinstance(each, ast.FunctionDef))
            private = (each for each in methods if re.fullmatch(r"_(?!_\w+__)\w+", each.name))
            yield from (each for each in private if not module.has_secret(each))


def _refuse_unused(
    module: Module,
    node: ast.FunctionDef | ast.ClassDef,
    template: str,
    handout: str,
    questions: list[str],
) -> None:
    use = re.compile(rf"(?<!def )(?<!class )\b{node.name}\b")
    code = "\n".join(line for line in template.splitlines() if not line.startswith("from ."))
    in_prose = re.search(rf"`[^`\n]*\b{node.name}\b[^`\n]*`|\b{node.name}\(", handout)
    own = "\n".join(module.lines[node.lineno - 1 : node.end_lineno])
    if in_prose or len(use.findall(code)) > len(use.findall(own)):
        return
    secret = "\n".join(module.lines[number - 1] for region in module.regions for number in region)
    is_scaffold = _names_in(node) & {name.partition(".")[0] for name in questions}
    if use.search(secret) or not is_scaffold:
        raise module.error(
            node.lineno,
            f"students would get {node.name}, which only the solution uses. Put it inside a "
            f"solution region or, to share it, name `{node.name}` in the handout or a docstring.",
        )


def subtle_stubs(files: Files, questions: list[str], *, has_variables: bool) -> list[str]:
    """The template's statements that may be taken for a student's work, and that matter as such."""
    subjects, found = {name.partition(".")[0] for name in questions}, []
    for module in (each for each in modules_of(files) if each.regions):
        for node in ast.parse(module.stub(questions)).body:
            is_import = isinstance(node, ast.Import | ast.ImportFrom)
            if (has_variables or subjects & {*names_bound_by(node)}) and not is_import:
                methods = node.body if isinstance(node, ast.ClassDef) else []
                found += [
                    node,
                    *(each for each in methods if "NotImplementedError" in ast.unparse(each)),
                ]
    return [ast.unparse(node) for node in found if not is_stub(node)]
