"""Runs the chosen statements of a submission's modules, one by one, in fresh namespaces."""

import builtins
import importlib.util
import marshal
import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NoReturn

from .libraries import BarredUse, Tripwire, import_library
from .lookup import find_module, source_of
from .output import Output
from .protocol import Load, Statement
from .stand_in import Asker, stand_in


def describe(error: BaseException) -> str:
    try:
        detail = str(error)[:500].encode(errors="replace").decode()
    except Exception:
        detail = ""
    return type(error).__name__ + (f": {detail}" if detail else "")


class Modules:
    """Imports go through this object, so they leave the interpreter's own machinery alone."""

    def __init__(self, load: Load, output: Output, ask: Asker, step: Callable[[str], None]) -> None:
        self._load, self._output, self._ask, self._step = load, output, ask, step
        self._started: dict[str, ModuleType] = {}
        self._found: dict[tuple[str, str, int], str | None] = {}
        self.own_namespaces: list[dict[str, Any]] = []
        self.skipped: dict[str, str] = {}
        self.barred_use: str | None = None
        self.is_loading = True

    def get(self, path: str) -> ModuleType:
        path = path.removesuffix(".__init__")
        if path not in self._started:
            self._start(path)
        return self._started[path]

    def _start(self, path: str) -> None:
        module = self._started[path] = ModuleType(f"submission.{path}")
        sys.modules[module.__name__] = module  # Dataclasses look their module up.
        namespace = vars(module)
        namespace["__getattr__"] = lambda name: self._child(path, name)
        key = source_of(self._load.modules, path)
        if key is None:
            return
        source = self._load.modules[key]
        namespace["__file__"] = os.path.abspath(source.path)
        namespace["__builtins__"] = {
            **vars(builtins),
            "__import__": lambda name, globals=None, locals=None, fromlist=(), level=0: (
                self._import(key, name, fromlist or (), level)
            ),
            **dict.fromkeys(["print", "display"], self._output.print),
            **dict.fromkeys(["exit", "quit"], sys.exit),
        }
        if source.is_notebook:
            namespace["__name__"] = "__main__"
        if not source.is_supplied:
            self.own_namespaces.append(namespace)
            self._swap(namespace, {name: name for name in self._load.replaced})
        for statement in source.statements:
            self._run(statement, namespace)

    def _run(self, statement: Statement, namespace: dict[str, Any]) -> None:
        self._step(statement.label)
        try:
            exec(marshal.loads(statement.code), namespace)
        except BarredUse as use:
            self.skipped[statement.label] = f"{use} is from a barred library"
            for name in statement.binds:
                namespace.setdefault(name, self._tripwire(str(use)))
        except BaseException as error:
            self.skipped[statement.label] = describe(error)
        self._swap(namespace, statement.swaps)

    def _swap(self, namespace: dict[str, Any], swaps: dict[str, str]) -> None:
        for name, function in swaps.items():
            parameters = self._load.replaced[function]
            namespace[name] = stand_in(function, parameters, namespace.get(name), self._ask)

    def _child(self, path: str, name: str) -> ModuleType:
        child = f"{path}.{name}"
        if not any(f"{key}.".startswith(f"{child}.") for key in self._load.modules):
            raise AttributeError(f"module {path.rpartition('.')[2]!r} has no attribute {name!r}")
        return self.get(child)

    def _import(self, importer: str, name: str, members: Sequence[str], level: int) -> Any:
        if name == "importlib" and not level:
            return self._importlib(importer)
        asked = importer, name, level
        if asked not in self._found:
            self._found[asked] = find_module(self._load.modules, *asked)
        path = self._found[asked]
        if path is None or (name in sys.stdlib_module_names and not self._has_code(path, level)):
            if level:
                raise ModuleNotFoundError(f"{name or 'that module'} was not handed in")
            return import_library(name, members, self._load.barred, self._tripwire)
        module = self.get(path)
        return module if members else self.get(path.rsplit(".", name.count("."))[0])

    def _has_code(self, path: str, level: int) -> bool:
        """A folder or a notebook that happens to be called `math` hides no library."""
        key = source_of(self._load.modules, path)
        return bool(level or (key and not self._load.modules[key].is_notebook))

    def _importlib(self, importer: str) -> ModuleType:
        """A copy whose imports can find the submission's modules."""
        twin = ModuleType("importlib")
        vars(twin).update(
            vars(importlib),
            import_module=lambda name, package=None: self._import(importer, name, ["_"], 0),
            reload=lambda module: module,
        )
        return twin

    def _tripwire(self, name: str) -> Tripwire:
        return Tripwire(name, self._trip, lambda: self.is_loading)

    def _trip(self, name: str) -> NoReturn:
        self.barred_use = name
        raise BarredUse(name)
