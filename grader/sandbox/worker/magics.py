"""What `get_ipython()` gives: the magics that change what a notebook's names hold.

Every other magic does nothing. So does a shell escape, which is reported as an obstacle.
"""

import importlib
import os
import re
import shlex
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

from .inert import Inert
from .names import Namespace
from .obstacles import report

_SHELLS = "bash conda cp mv pip rm script sh sx system".split()
_TIMING_OPTIONS = re.compile(r"(?:\s*-(?:[nrp] *\d+|[a-z]+\b))*\s*")


class Shell:
    def __init__(self, run: Callable[[list[str], Namespace | None], Namespace]) -> None:
        """`run` runs a file with its arguments, in a namespace or a new one, and returns that."""
        self._run = run
        self._is_autoreloading = False

    def __getattr__(self, name: str) -> Any:
        return getattr(Inert("IPython"), name)

    def run_line_magic(self, name: str, line: str) -> Any:
        return self._magic(name, line.strip(), "", sys._getframe(1))

    def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
        return self._magic(name, line.strip(), cell, sys._getframe(1))

    def magic(self, line: str) -> Any:
        name, _, rest = line.lstrip("%").partition(" ")
        return self._magic(name, rest.strip(), "", sys._getframe(1))

    def system(self, command: str) -> list[str]:
        if folders := re.fullmatch(r"\s*mkdir((?: +-p)?(?: +\w[\w./-]*)+)\s*(?:#.*)?", command):
            for folder in folders[1].replace(" -p ", " ", 1).split():
                os.makedirs(folder, exist_ok=True)
        else:
            report("shell commands are not run when it is graded")
        return []

    getoutput = system

    def _magic(self, name: str, line: str, cell: str, frame: Any) -> Any:
        names = frame.f_globals
        if name in ("time", "timeit", "prun", "capture"):
            code = cell if name == "capture" else _TIMING_OPTIONS.sub("", line, 1) + f"\n{cell}"
            if name == "timeit":  # Once, and in a scope of its own.
                exec(code, dict(names))
                return Inert("timeit")
            return _evaluate(code, names, frame.f_locals)
        if name == "run":
            return self._run_file(line, names)
        if name in ("writefile", "file"):
            *options, path = shlex.split(line)
            with open(path, "a" if options else "w", encoding="utf-8", newline="") as file:
                file.write(cell)
            if self._is_autoreloading:
                _reload(path, names)
        elif name == "autoreload":
            self._is_autoreloading = line not in ("", "0", "off", "1", "explicit")
        elif name == "cd":
            os.chdir(" ".join(word for word in shlex.split(line, comments=True) if word != "-q"))
        elif name == "pwd":
            return os.getcwd()
        elif name in ("env", "set_env") and (setting := re.fullmatch(r"(\w+)[= ] *(.*)", line)):
            os.environ[setting[1]] = setting[2]
        elif name == "xdel" and line in names:  # With every other name of the same object.
            for key in [key for key, value in names.items() if value is names[line]]:
                del names[key]
        elif name == "reset" and re.fullmatch(r"(-[a-z]+ *)*", line):
            for key in [key for key in names if not key.startswith("__")]:
                del names[key]
        elif name == "pylab":
            exec("import numpy, matplotlib.pyplot as plt\nfrom pylab import *", names)
        elif name in (*_SHELLS, "mkdir") or (name == "store" and line.startswith("-r")):
            return self.system(f"{name} {line}")
        return None

    def _run_file(self, line: str, names: Namespace) -> None:
        line = re.sub(r"\{(\w+)\}|\$(\w+)", lambda m: str(names.get(m[1] or m[2], m[0])), line)
        words = shlex.split(line, comments=True)
        start = next(i for i, word in enumerate(words) if not word.startswith("-"))
        is_shared = "-i" in words[:start] or words[start].endswith(".ipynb")
        made = self._run(words[start:], names if is_shared else None)
        names.update({key: value for key, value in made.items() if not key.startswith("__")})


def _evaluate(code: str, names: Namespace, local_names: Any) -> Any:
    try:
        compiled = compile(code, "<magic>", "eval")
    except SyntaxError:
        compiled = compile(code, "<magic>", "exec")
    return eval(compiled, names, local_names)


def _reload(path: str, names: Namespace) -> None:
    """As autoreload does: functions and classes that were imported by name are renewed too."""
    for module in list(sys.modules.values()):
        if getattr(module, "__dict__", {}).get("__file__") == os.path.abspath(path):
            before = dict(vars(module))
            importlib.reload(module)
            for key, value in list(names.items()):
                name = (
                    getattr(value, "__name__", "") if isinstance(value, FunctionType | type) else ""
                )
                if name and before.get(name) is value:
                    names[key] = getattr(module, name)
