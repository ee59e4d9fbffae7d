"""A notebook's own functions, called where they live."""

import _thread
import ast
import functools
import inspect
import textwrap
import threading
import time
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..load.attempts import is_stub
from ..load.program import Absence
from ..worker.executor import Executor
from ..worker.protocol import Location, Raised, Reply
from .links import WALL_PER_CPU_SECOND
from .remote import TICK, Allowance
from .session import Session


class LiveSubject:
    def __init__(self, namespace: dict[str, Any], barred: list[str]) -> None:
        self._namespace, self._barred = namespace, barred

    def absence(self, name: str) -> Absence | None:
        if name not in self._namespace:
            return Absence("missing", f"{name} is not defined yet: run its cell first.")
        function = self._namespace[name]
        if not callable(function):
            held = type(function).__name__
            return Absence("missing", f"{name} is rebound to data ({held}): run its cell again.")
        if _is_stub(function):
            return Absence("missing", f"{name} is not written yet.")
        if used := _libraries(_reachable(function)) & set(self._barred):
            return Absence(
                "error", f"{name} uses {min(used)}, which is barred, so it would earn 0."
            )
        return None

    def location(self, name: str) -> Location | None:
        return None

    def reaches(self, name: str, other: str) -> bool:
        reached, target = _reachable(self._namespace[name]), self._namespace.get(other, other)
        return any(key == other or value is target for key, value in reached)

    def session(self, name: str) -> Session:
        return _LiveSession(name, self._namespace)

    def glance(self, name: str) -> None:
        return None


def _is_stub(function: Any) -> bool:
    """A class in a notebook has no source to be found, so it goes by its methods."""
    if isinstance(function, type):
        methods = [value for value in vars(function).values() if isinstance(value, FunctionType)]
        return bool(methods) and all(map(_is_stub, methods))
    try:
        return is_stub(ast.parse(textwrap.dedent(inspect.getsource(function))).body[0])
    except (OSError, TypeError, SyntaxError):
        return False


def _reachable(start: Any) -> list[tuple[str, Any]]:
    """The names that a function and its helpers refer to, with their values."""
    found: list[tuple[str, Any]] = [("", start)]
    seen, home = set[int](), getattr(start, "__module__", "__main__")
    for _, value in found:
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, functools.partial):
            found.append(("", value.func))
        elif isinstance(value, FunctionType) and value.__module__ in ("__main__", home):
            found += [(name, value.__globals__.get(name)) for name in _names(value.__code__)]
    return found


def _names(code: CodeType) -> list[str]:
    inner = (name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part))
    return [*code.co_names, *inner]


def _libraries(reached: list[tuple[str, Any]]) -> set[str]:
    def origin(name: str, value: Any) -> str:
        if isinstance(value, ModuleType):
            return value.__name__
        if type(value).__name__ == "ufunc" and not hasattr(np, value.__name__):
            return "scipy"  # Its special functions do not say where they come from.
        return name if value is None else str(getattr(value, "__module__", ""))

    return {origin(*each).partition(".")[0] for each in reached}


class _LiveSession:
    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        self._executor = Executor()
        self._executor.functions = {name: namespace[name]}
        self._executor.own_namespaces = [namespace]

    def load(self) -> None:
        return None

    def call(self, calls: list[bytes], allowance: Allowance) -> list[Reply]:
        replies: list[Reply] = []
        watchdog = _Watchdog(allowance.each * WALL_PER_CPU_SECOND)
        try:
            with watchdog:
                for batch in self._executor.perform_all(calls):
                    replies += batch
                    watchdog.note_progress()
        except KeyboardInterrupt:
            if not watchdog.has_fired:
                raise
            limit = f"took longer than the limit of {allowance.each:g} s"
            replies.append(Reply(raised=Raised("timeout", limit)))
        return replies[: len(calls)]

    def skipped(self) -> list[str]:
        return []

    def close(self) -> None:
        """The functions stay in the notebook."""


class _Watchdog:
    """Presses the stop button when a call runs too long."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._done, self.has_fired = seconds, threading.Event(), False
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self.note_progress()

    def note_progress(self) -> None:
        self._deadline = time.monotonic() + self._seconds

    def _watch(self) -> None:
        while not self._done.wait(TICK):
            if time.monotonic() > self._deadline:
                self.has_fired = True
                self.note_progress()
                _thread.interrupt_main()

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()
