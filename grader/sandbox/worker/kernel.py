"""Runs a submission as a kernel would: each top-level statement in order, past any error."""

import builtins
import contextlib
import copy
import functools
import importlib
import importlib.util
import marshal
import mmap
import os
import posixpath
import runpy
import signal
import sys
import tempfile
import time
import traceback
import zoneinfo
from collections.abc import Callable, Iterator
from inspect import CO_COROUTINE
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from . import codec, libraries, obstacles
from .answering import Answering
from .barred import BarredUse, Tripwire, Tripwires
from .borrowing import Asker, Unserved, cannot_serve
from .changes import is_stateless
from .executor import Executor
from .imports import Finder, package_of, stem_of
from .libraries import finding
from .magics import Shell
from .memo import address
from .names import ABSENT, Names, Namespace
from .obstacles import Obstacles
from .output import Output, describe
from .protocol import Load, Loaded, Location, Script, Statement, location_of
from .settings import seed_generators
from .stand_in import StandIn

ANNOTATE = "__annotation__"
"""The built-in that annotations are evaluated through, so that a failing one costs nothing."""
# An interrupt that arrives sooner than this was meant for the statement before.
_SOONEST_CUT = 0.1
_ROOM_TO_GO_ON = 32 * 2**20


class _CutOff(BaseException):
    """The running statement has passed its time limit."""


class Kernel:
    """One load of one submission, whose files are in the current folder."""

    def __init__(self, load: Load, ask: Asker, step: Callable[[str], None]) -> None:
        self._load, self._step = load, step
        readable = [*sys.path, os.path.dirname(np.__file__), *finding.PATHS, *zoneinfo.TZPATH]
        self.obstacles = Obstacles(
            os.getcwd(), [str(path) for path in readable if path], is_guarding=load.is_guarded
        )
        self._output, self._tripwires = Output(), Tripwires()
        self._finder = Finder(load, os.getcwd(), self._import, self.obstacles, self._tripwires)
        self._scripts = {script.path: script for script in load.scripts}
        self._modules: dict[str, ModuleType] = {}
        self._ran: dict[str, ModuleType] = {}
        """What `%run` made of each file. An import of the same file makes another."""
        self._own: dict[int, Namespace] = {}
        self._report = Loaded()
        self._running: list[str] = []
        self._is_out_of_memory = False
        self._can_be_cut_from: float | None = None
        self._made_by: dict[tuple[str, int], tuple[object, str]] = {}
        self._variables: dict[str, Any] = {}
        self._put: list[tuple[str, Any, bytes | None]] = []
        self.names = Names()
        self.executor = Executor(
            self.names, load.classes, ask, self._locate, self._output, self._tripwires
        )
        self.executor.from_reference.known_attributes = load.known_attributes

    def load(self) -> Loaded:
        self._set_up()
        self._spare = mmap.mmap(-1, self._load.spare_bytes or 1)
        self._tripwires.is_loading = True
        before = signal.signal(signal.SIGINT, self._interrupt)
        with contextlib.closing(self._spare), self._output:
            for name in self._load.imported_first:
                importlib.import_module(name)
                libraries.end_cell()
                seed_generators()
            for path in self._load.run:
                self._start(self._scripts[path])
            self._step("")
        signal.signal(signal.SIGINT, before)
        self._tripwires.is_loading = False
        self._output.take()
        run = [vars((self._modules | self._ran)[path]) for path in self._load.run]
        self.names.namespaces = [*{id(each): each for each in [*run, *self._own.values()]}.values()]
        for name, home in self._load.homes.items():
            self._take(name, home)
        self._report.changed_once_put = [
            name for name, value, state in self._put if codec.fingerprint(value, "value") != state
        ]
        return self._report

    @functools.cached_property
    def answering(self) -> Answering:
        """For the load of the reference."""
        supplied = {stem_of(each.path) for each in self._load.scripts if each.is_supplied}
        return Answering(self.names, self._variables, self._load.classes, supplied.__contains__)

    def leave(self) -> None:
        """Gives a process that has other work its libraries and its network back."""
        self.obstacles.is_listening = False
        sys.meta_path.remove(self._finder)
        for name in self._finder.fakes:
            sys.modules.pop(name, None)

    def _set_up(self) -> None:
        seed_generators()
        os.chdir(self._finder.on_disk(self._load.working_folder))
        tempfile.tempdir, sys.dont_write_bytecode, sys.argv = os.getcwd(), True, [""]
        self.obstacles.excuse_file_properties()
        sys.meta_path.insert(0, self._finder)
        shell = Shell(self._run_file)
        vars(builtins).update(
            {"print": self._output.print, "get_ipython": lambda: shell, ANNOTATE: _annotation},
            display=lambda *values, **_: self._output.print(*values),
            **dict.fromkeys(["exit", "quit"], sys.exit),
        )

    def _start(self, script: Script) -> None:
        folder, name = self._finder.on_disk(posixpath.dirname(script.path)), stem_of(script.path)
        # A kernel looks beside a notebook after the standard library, and Python looks first.
        sys.path.insert(len(sys.path) if script.is_notebook else 0, folder)
        if not script.is_notebook:
            for sibling in self._scripts.values():
                if sibling is not script and sibling.path.endswith(".py"):
                    self._make_way_for(sibling, folder)
        if script.has_relative_imports:
            importlib.import_module(package_of(posixpath.dirname(script.path)))
        if script.path in self._modules or script.path in self._ran:
            return
        if script.is_notebook:
            module = sys.modules["__main__"] = ModuleType("__main__")
        else:
            name = (
                f"submission_{name}" if name in {*sys.modules, *sys.stdlib_module_names} else name
            )
            spec = self._finder.spec_of(name, script)
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
        self._import(script, module)

    def _make_way_for(self, script: Script, folder: str) -> None:
        """A module that the worker happens to have imported must not hide the student's own."""
        name = stem_of(script.path)
        is_beside = self._finder.on_disk(posixpath.dirname(script.path)) == folder
        if is_beside and name in sys.stdlib_module_names and script.path not in self._modules:
            sys.modules.pop(name, None)

    def _import(self, script: Script, module: ModuleType) -> None:
        """A file that is imported under two names is still one module. A reload runs it again."""
        if (known := self._modules.setdefault(script.path, module)) is not module:
            sys.modules[module.__name__] = known
            return
        if script.has_relative_imports:
            module.__spec__ = module.__spec__ if module.__package__ else None
            module.__package__ = module.__package__ or package_of(posixpath.dirname(script.path))
        self._run(script, vars(module))

    def _run_file(self, words: list[str], shared: Namespace | None) -> Namespace:
        """For `%run`."""
        path = words[0] if os.path.splitext(words[0])[1] else f"{words[0]}.py"
        script = self._finder.script_at(path)
        if script is None and not os.path.exists(path):
            script = self._finder.script_called(stem_of(path))
        if script is None:
            return runpy.run_path(path, shared, "__main__")
        module = ModuleType("__main__")
        module.__file__ = self._finder.on_disk(script.path)
        self._run(script, names := vars(module) if shared is None else shared)
        vars(module).update(names)
        self._ran[script.path] = module
        return names

    def _run(self, script: Script, names: Namespace) -> None:
        if not script.is_supplied:
            self._own[id(names)] = names
            self._put_stand_ins(names)
            self._pass(script.path, names)
        failed = None
        for statement in script.statements:
            if self._is_out_of_memory:
                return
            is_skipped = statement.label in self._load.left_out or statement.part_of == failed
            if statement.code and not is_skipped:
                with self._stepping(statement.label):
                    if not self._execute(statement, names):
                        failed = statement.part_of or None
                if not script.is_supplied:
                    self._note_origins(statement, names)
                    self._put_stand_ins(names)
            self._pass(statement.label, names)
            if statement.ends_cell:
                libraries.end_cell()

    def _pass(self, place: str, names: Namespace) -> None:
        """`place` is a statement's label or, for its start, a script's path."""
        for name in self._load.variables_kept.get(place, ()):
            with contextlib.suppress(Exception):  # Then it cannot stand in.
                self._variables[name] = copy.deepcopy(names[name])
        for name in self._load.variables_put.get(place, ()):
            try:
                names[name] = self.executor.from_reference.request(name, "value", (), {})
                self._put.append((name, names[name], codec.fingerprint(names[name], "value")))
            except (Exception, Unserved):
                self._report.not_put.append(name)

    @contextlib.contextmanager
    def _stepping(self, label: str) -> Iterator[None]:
        """Statements nest, as one may import a module. In a call, they count as part of it."""
        if not self._tripwires.is_loading:
            yield
            return
        outer, self._can_be_cut_from = self._can_be_cut_from, None
        self._collect_obstacle()
        self._running.append(label)
        self._step(label)
        yield
        self._collect_obstacle()
        self._running.pop()
        if self._running:
            self._step(self._running[-1])
        self._can_be_cut_from = outer

    def _collect_obstacle(self) -> None:
        if library := self._tripwires.tripped:
            obstacles.report(f"{library} is from a barred library")
            self._tripwires.tripped = None
        if (obstacle := obstacles.take()) and self._running:
            self._report.obstacles.setdefault(self._running[-1], obstacle)

    def _execute(self, statement: Statement, names: Namespace) -> bool:
        """False where it failed as it would have in a kernel too."""
        code = marshal.loads(statement.code)
        try:
            try:
                self._can_be_cut_from = time.monotonic() + _SOONEST_CUT
                value = eval(code, names)
                if code.co_flags & CO_COROUTINE:  # It awaits at the top level.
                    value = self._await(value)
            finally:
                self._can_be_cut_from = None
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)
            return self._note_failure(statement, error, names)
        if value is not None:  # The last expression of a cell.
            vars(builtins)["_"] = value
        return True

    def _await(self, coroutine: Any) -> Any:
        """Without an event loop, which would need a socket."""
        try:
            while True:
                coroutine.send(None)
        except StopIteration as done:
            return done.value
        except RuntimeError:
            obstacles.report("it needs an event loop, which it has not got when it is graded")
            raise

    def _note_failure(self, statement: Statement, error: BaseException, names: Namespace) -> bool:
        label, report = statement.label, self._report
        if isinstance(error, BarredUse):
            for name in statement.binds:
                names.setdefault(name, Tripwire(str(error), self._tripwires))
        elif isinstance(error, MemoryError) and self._tripwires.is_loading:
            try:
                mmap.mmap(-1, _ROOM_TO_GO_ON).close()
            except (OSError, MemoryError):  # The load will be made again without this statement.
                self._is_out_of_memory = True
                self._spare.close()
            report.cut.setdefault(label, "memory")
        elif isinstance(error, Unserved):
            cannot_serve(str(error))
        elif not isinstance(error, _CutOff):
            report.errors[label] = describe(error)
            if isinstance(error, OSError):
                obstacles.report("it needs something outside the submission")
        if self._tripwires.is_loading:
            self._collect_obstacle()
        return label in report.cut or label in report.obstacles

    def _interrupt(self, *_: object) -> None:
        if self._can_be_cut_from is not None and time.monotonic() > self._can_be_cut_from:
            self._report.cut[self._running[-1]] = "time"  # Even if the statement catches this.
            raise _CutOff

    def _note_origins(self, statement: Statement, names: Namespace) -> None:
        for name in names.keys() & self._load.homes.keys():
            # The object is kept, so that no other can take its address.
            if (key := (name, address(names[name]))) not in self._made_by:
                self._made_by[key] = names[name], statement.label
        if len(statement.binds) == 1:
            found, value = self._report.is_stateless, names.get(statement.binds[0], ABSENT)
            found[statement.label] = found.get(statement.label, True) and is_stateless(value, set())

    def _put_stand_ins(self, names: Namespace) -> None:
        for name, right in self._load.replaced.items():
            original = names.get(name)
            if type(original) is StandIn and original.__name__ == name:
                continue
            names[name] = stand_in = StandIn(name, right, original, self.executor.from_reference)
            # After `sigmoid = logistic`, other functions may call it by its first name.
            if isinstance(original, FunctionType) and original.__globals__ is names:
                first_name = original.__name__
                if names.get(first_name) is original and first_name not in self._load.homes:
                    names[first_name] = stand_in

    def _take(self, name: str, home: str | None) -> None:
        modules = [
            (self._modules | self._ran)[path] for path in self._load.run if home in (path, None)
        ]
        holding = [vars(each) for each in modules if name in vars(each)]
        self.names.homes[name] = next(iter(holding), vars(modules[0]))
        value = self.names.get(name)
        if made := self._made_by.get((name, address(value))):
            self._report.origins[name] = made[1]
        if not callable(value):
            self._report.not_callable[name] = "" if value is ABSENT else type(value).__name__

    def _locate(self, frame: Any, line: int) -> Location | None:
        is_own = id(frame.f_globals) in self._own and not frame.f_code.co_filename.startswith("<")
        return location_of(frame.f_code.co_filename, line) if is_own else None


def _annotation(source: str) -> object:
    """Its value or, as from Python 3.14 on, no error where it names something that is missing."""
    frame = sys._getframe(1)
    try:
        return eval(_compiled(source), frame.f_globals, frame.f_locals)
    except (Exception, BarredUse):
        return source


@functools.cache
def _compiled(source: str) -> Any:
    return compile(source, "<annotation>", "eval")
