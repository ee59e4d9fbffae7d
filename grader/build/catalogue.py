"""Reads the known mistakes in an assignment's mistakes/ folder, without running them."""

import ast
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import StaffError
from ..files import Files
from ..kit.config import subject_of
from ..kit.kit import TIERS, Kit, Tier
from ..sandbox.worker.output import describe
from .flatten import flattened_reference, with_line_after


@dataclass(frozen=True)
class Mistake:
    name: str
    question: str
    hint: str
    costs: Tier
    place: str
    module: bytes
    """Its module's source, less the decorators and the other mistakes."""
    is_class: bool

    def submission(self, kit: Kit) -> tuple[Files, Files]:
        """The reference with this in place of one answer, and the modules that it imports."""
        subject, call = subject_of(self.question), "()" * (kit.kinds[self.question] == "variable")
        target = subject if self.is_class else self.question
        wrong = f"import mistaken\n{target} = mistaken.{self.name}{call}"
        right = flattened_reference(kit.reference_files)
        solution = with_line_after(right, subject, kit.config.subjects, wrong).encode()
        libraries = {**kit.reference_files, "mistaken.py": self.module}
        return {"synthetic/solution.py": solution}, libraries

    def value(self, kit: Kit) -> Any:
        """What its question's top-level name would hold. It is made afresh, in this process."""
        module = sys.modules["mistaken"] = ModuleType("mistaken")
        try:
            exec(self.module, vars(module))
            wrong = getattr(module, self.name)
            name, _, method = self.question.partition(".")
            if method and not self.is_class:
                return type(name, (getattr(kit.module("reference"), name),), {method: wrong})
            return wrong() if kit.kinds[self.question] == "variable" else wrong
        except Exception as error:
            raise StaffError(f"{kit.folder / self.place}: {self.name}: {describe(error)}") from None


def read_catalogue(kit: Kit) -> list[Mistake]:
    paths = sorted((kit.folder / "mistakes").glob("*.py"))
    return [mistake for path in paths for mistake in _read_module(kit, path)]


def _read_module(kit: Kit, path: Path) -> list[Mistake]:
    try:
        body = ast.parse(path.read_bytes()).body
    except SyntaxError as error:
        raise StaffError(f"{path}:{error.lineno}: {error.msg}") from None
    constants = {
        node.targets[0].id: node.value
        for node in body
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
    }
    marked = [
        (node, decorator)
        for node in body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        for decorator in node.decorator_list
        if isinstance(decorator, ast.Call) and ast.unparse(decorator.func).endswith("mistake")
    ]
    wrong = {node for node, _ in marked}
    shared = [(node.lineno, ast.unparse(node)) for node in body if node not in wrong]
    mistakes = []
    for node, decorator in marked:
        node.decorator_list.remove(decorator)
        place = f"{path}:{decorator.lineno}"
        question, hint, costs = _arguments(decorator, constants, place)
        if question not in kit.config.questions:
            raise StaffError(f"{place}: {question!r} is not a question in assignment.toml")
        if costs not in TIERS:
            raise StaffError(f"{place}: costs must be one of {', '.join(TIERS)}")
        source = "\n".join(text for _, text in sorted([*shared, (node.lineno, ast.unparse(node))]))
        short_place = f"mistakes/{path.name}:{decorator.lineno}"
        is_class = isinstance(node, ast.ClassDef)
        mistakes.append(
            Mistake(node.name, question, hint, costs, short_place, source.encode(), is_class)
        )
    return mistakes


def _arguments(call: ast.Call, constants: dict[str, ast.expr], place: str) -> tuple[Any, Any, Any]:
    given = dict(zip(("question", "hint"), call.args, strict=False))
    given |= {str(keyword.arg): keyword.value for keyword in call.keywords}
    try:
        values = {
            name: ast.literal_eval(constants.get(getattr(node, "id", ""), node))
            for name, node in given.items()
        }
        return values["question"], values["hint"], values.get("costs", "ordinary")
    except (ValueError, KeyError):
        raise StaffError(
            f"{place}: @mistake takes a question and a hint, as plain strings"
        ) from None
