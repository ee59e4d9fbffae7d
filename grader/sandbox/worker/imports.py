"""What an import gives: the submission's own files and the assignment's libraries, and no more.

Python's own machinery does the importing. This finder goes first, and changes only three things:
the submission's modules run statement by statement, any of its folders counts as being on the
path, and inert and barred libraries are never really imported, whatever is installed.
"""

import hashlib
import os
import posixpath
import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from . import inert
from .barred import Tripwire, Tripwires
from .libraries import is_library
from .obstacles import Obstacles, report
from .protocol import Load, Script


def stem_of(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def package_of(folder: str) -> str:
    """The name under which relative imports find a folder."""
    return ".".join(["submission", *(p.replace(".", "_") for p in folder.split("/") if p)])


class _Filler(Loader):
    def __init__(self, fill: Callable[[ModuleType], None]) -> None:
        self._fill = fill

    def exec_module(self, module: ModuleType) -> None:
        self._fill(module)


class Finder:
    def __init__(
        self,
        load: Load,
        top: str,
        run: Callable[[Script, ModuleType], None],
        obstacles: Obstacles,
        tripwires: Tripwires,
    ) -> None:
        self._load, self._top, self._run = load, top, run
        self._obstacles, self._tripwires = obstacles, tripwires
        self._scripts = {(self.on_disk(each.path), each.digest): each for each in load.scripts}
        folders = {str(p) for each in load.scripts for p in Path(each.path).parents}
        posix = sorted(
            ("" if f == "." else Path(f).as_posix() for f in folders), key=self._distance
        )
        self._packages = {package_of(folder): self.on_disk(folder) for folder in posix}
        self.fakes: list[str] = []
        """The names under which inert and barred modules were made."""

    def on_disk(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._top, path))

    def _distance(self, folder: str) -> tuple[int, int, str]:
        shared = posixpath.commonpath([folder, self._load.working_folder])
        return -len(shared), folder.count("/"), folder

    def spec_of(self, name: str, script: Script) -> ModuleSpec:
        filler = _Filler(lambda module: self._run(script, module))
        spec = ModuleSpec(name, filler, origin=self.on_disk(script.path))
        spec.has_location = True
        return spec

    def script_at(self, path: str) -> Script | None:
        """The script that was handed in, unless the file has been written over since."""
        path = os.path.abspath(path)
        if os.path.isfile(path):
            return self._scripts.get((path, hashlib.sha256(Path(path).read_bytes()).digest()))
        return next((e for e in self._in_memory() if self.on_disk(e.path) == path), None)

    def _in_memory(self) -> list[Script]:
        """Such as notebooks. A module is on the disk, or else its %%writefile cell has not run."""
        return [each for each in self._load.scripts if not each.path.lower().endswith(".py")]

    def script_called(self, stem: str) -> Script | None:
        """In any folder, and with any ending. A module goes before a notebook."""
        named = [script for script in self._load.scripts if stem_of(script.path) == stem]
        fitting = [
            s for s in named if s in self._in_memory() or os.path.isfile(self.on_disk(s.path))
        ]
        return min(
            fitting,
            key=lambda each: (each.is_notebook, self._distance(posixpath.dirname(each.path))),
            default=None,
        )

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        top, last = name.partition(".")[0], name.rpartition(".")[2]
        if name in self._packages:
            return self._package(name)
        if is_library(name):
            # As in Python itself, a script's own statistics.py hides the standard library's.
            is_hidden = path is None and top in sys.stdlib_module_names and self.script_called(name)
            return self._as_script(PathFinder.find_spec(name)) if is_hidden else None
        folders = [each for each in path or sys.path if self._obstacles.is_inside(each or ".")]
        if path is None:
            folders += self._packages.values()
        if spec := self._own_file(name, folders):
            return spec
        is_fake = top in self._load.barred or top in inert.LIBRARIES or name == inert.CHECKS
        # A library that looks for another must find that it is not there.
        if is_fake and (path is not None or self._is_asked_by_student()):
            self.fakes.append(name)
            return ModuleSpec(name, _Filler(self._fill_fake), is_package=True)
        if folders and (script := self.script_called(last)):
            return self.spec_of(name, script)
        if inside := [p for each in folders if os.path.isdir(p := os.path.join(each, last))]:
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [os.path.abspath(each) for each in inside]
            return spec
        if folders and last in self._load.template_modules:
            return self.spec_of(name, Script(f"{last}.py", b"", False, False, False, []))
        if self._is_asked_by_student():
            allowed = ", ".join(["NumPy", *self._load.allowed])
            report(
                f"{top} cannot be imported when it is graded: only {allowed}, the standard library "
                "and the files that were handed in can"
            )
        if top == "grader":  # This package is in reach, and the rest of it is not for students.
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return None

    def _own_file(self, name: str, folders: list[str]) -> ModuleSpec | None:
        for folder in folders:
            # A new finder each time, as a cached listing would miss a file that a cell just wrote.
            finder = FileFinder(os.path.abspath(folder), (SourceFileLoader, [".py"]))
            if (spec := finder.find_spec(name)) and spec.loader:
                return self._as_script(spec) or spec
        return None

    def _as_script(self, spec: ModuleSpec | None) -> ModuleSpec | None:
        if not (spec and spec.origin and self._obstacles.is_inside(spec.origin)):
            return None
        if script := self.script_at(spec.origin):
            spec.loader = self.spec_of(spec.name, script).loader
        return spec

    def _package(self, name: str) -> ModuleSpec:
        folder = self._packages[name]
        script = self.script_at(os.path.join(folder, "__init__.py"))
        spec = self.spec_of(name, script) if script else ModuleSpec(name, None)
        spec.submodule_search_locations = [folder]
        return spec

    def _fill_fake(self, module: ModuleType) -> None:
        name = module.__name__
        whole: Any
        if name.partition(".")[0] in self._load.barred:
            whole = Tripwire(name, self._tripwires)
        else:
            whole = inert.Inert(name)
            known = inert.members(name)
            plotting = inert.PYPLOT_NAMES if name.endswith(("pylab", "pyplot")) else []
            vars(module).update(known, __all__=[*known, *plotting])

        def member(attribute: str) -> Any:
            if name == "tqdm" and not attribute.startswith("_"):  # Such as tqdm.auto.
                return __import__(f"tqdm.{attribute}", fromlist=["_"])
            return getattr(whole, attribute)

        vars(module)["__getattr__"] = member

    def _is_asked_by_student(self) -> bool:
        """The standard library, too, tries imports that may fail."""
        frame: Any = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__", "").startswith(
            ("importlib", "_frozen_importlib")
        ):
            frame = frame.f_back
        home = frame.f_globals.get("__file__")
        return not home or self._obstacles.is_inside(home)
