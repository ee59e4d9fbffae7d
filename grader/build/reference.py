"""The reference as this process has imported it."""

import ast
import dis
import functools
import inspect
import sys
from types import ModuleType
from typing import Any

from ..kit.config import config_error
from ..kit.kit import Kind, Kit
from ..sandbox.worker.names import Names


def names_of(reference: ModuleType, **in_front: Any) -> Names:
    modules = (each for name, each in sys.modules.items() if name.startswith("reference."))
    return Names([*([in_front] if in_front else []), vars(reference), *map(vars, modules)])


def kind_of(name: str, value: Any, defined: set[str]) -> Kind:
    """`defined` holds the names that a `def` gives, whatever a decorator makes of them."""
    if inspect.isclass(value):
        return "exception" if issubclass(value, BaseException) else "class"
    is_function = inspect.isroutine(value) or isinstance(value, functools.partial)
    return "function" if is_function or (name in defined and callable(value)) else "variable"


def kinds_in(kit: Kit, reference: ModuleType) -> dict[str, Kind]:
    sources = (text for path, text in kit.reference_files.items() if path.endswith(".py"))
    nodes = (node for text in sources for node in ast.parse(text).body)
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return {name: kind_of(name, value, defined) for name, value in vars(reference).items()}


def question_kinds(kit: Kit, reference: ModuleType) -> dict[str, Kind]:
    known, kinds = kinds_in(kit, reference), dict[str, Kind]()
    for question in kit.config.questions:
        name, _, method = question.partition(".")
        if name not in known:
            raise config_error(kit.folder, question, f"`import reference` gives no {name}")
        if method and not (known[name] == "class" and hasattr(getattr(reference, name), method)):
            raise config_error(
                kit.folder, question, f"the reference has no class {name} with a method {method}"
            )
        kinds[question] = (
            "method" if method else "class" if known[name] == "exception" else known[name]
        )
    return kinds


def parameters_of(function: Any) -> list[str]:
    """Those that collect any number of arguments start with a star."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ["*"]
    return ["*" * (p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)) + p.name for p in parameters]


def parameters_used(function: Any) -> list[str]:
    if not inspect.isfunction(function):
        return []
    steps = (step for step in dis.get_instructions(function) if "LOAD" in step.opname)
    read = {
        n
        for s in steps
        for n in (s.argval if isinstance(s.argval, tuple) else [s.argval])
        if isinstance(n, str)
    }
    return [name for name in parameters_of(function) if name in read]
