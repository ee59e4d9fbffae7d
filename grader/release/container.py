"""The commands that grade in a Linux container, for a machine that cannot confine code itself."""

import re
import shlex
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from ..build.locate import find_assignment
from ..files import ENGINE, cache_folder, fingerprint, read_tree, under, write_tree
from . import requirements

_ENGINE, _CACHE, _HOST = "/mnt/precept", "/mnt/cache", "/mnt/host"


def container_commands(options: Namespace) -> str:
    """The image holds libraries alone. This very engine, and the user's files, are mounted."""
    assignment = find_assignment(options.assignment)
    needed = [each for each in metadata.requires("precept-grader") or () if "extra ==" not in each]
    recipe = requirements.installation(assignment, needed)
    engine = under("grader", read_tree(ENGINE))
    # Docker Desktop shares the home folder, and may not share the one that Precept is installed in.
    folder = cache_folder() / "container" / fingerprint(recipe | engine)
    write_tree(folder, under("image", recipe) | under("engine", engine))
    image = f"precept:{fingerprint(recipe)[:12]}"
    volumes = [f"{folder / 'engine'}:{_ENGINE}", f"precept-cache:{_CACHE}"]
    paths = [path for path in _paths_in(options) if path != options.assignment]
    is_packaged = assignment.is_relative_to(ENGINE)
    read = [] if is_packaged else [assignment, assignment.parent / "reference"]
    for path in dict.fromkeys(map(_absolute, [*read, *paths])):
        if "out" in options and path == _absolute(options.out):
            volumes.append(f"{path}:{_inside(path)}")
        elif path.exists():  # Docker would make a folder of a mistyped name.
            volumes.append(f"{path}:{_inside(path)}:ro")
    inner = f"{_ENGINE}/grader/bundled/assignment" if is_packaged else _inside(assignment)
    run = ["docker", "run", "--rm", *(word for each in volumes for word in ("-v", each))]
    run += ["-e", f"PYTHONPATH={_ENGINE}", "-e", f"PRECEPT_CACHE={_CACHE}", image]
    run += ["python", "-m", "grader", *_arguments(options), "--assignment", inner]
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return "\n".join(map(join, (["docker", "build", "-t", image, str(folder / "image")], run)))


def _paths_in(options: Namespace) -> Iterator[Path]:
    for value in vars(options).values():
        yield from (
            p for p in (value if isinstance(value, list) else [value]) if isinstance(p, Path)
        )


def _absolute(path: Path) -> Path:
    """A link keeps its own name, which may be a submission's."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def _inside(path: Path) -> str:
    """The same path under one folder, so that those which a record keeps as relative still hold."""
    whole = _absolute(path)
    return "/".join([_HOST, *re.findall(r"\w+", whole.anchor), *whole.parts[1:]])


def _arguments(options: Namespace) -> Iterator[str]:
    yield options.command
    for action in options.actions:
        value = getattr(options, action.dest, None)
        if value == action.default or value is None or action.dest == "assignment":
            continue
        for each in value if isinstance(value, list) else [value]:
            word = _inside(each) if isinstance(each, Path) else str(each)
            flags = action.option_strings[:1]
            yield from flags if each is True else ["=".join([*flags, word])]
