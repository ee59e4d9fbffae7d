"""Makes the allowed libraries importable in a process that has no site-packages on its path."""

import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from . import SUPPORTED, allow, is_library, support

PATHS: list[Path] = []
"""Their packages, modules and metadata."""


class _Finder:
    """It looks before the process is confined, as a worker may not list the folders above them."""

    def __init__(self) -> None:
        named = ((path.name.partition(".")[0], str(path.parent)) for path in PATHS)
        found = {name: PathFinder.find_spec(name, [folder]) for name, folder in named}
        self.specs = {name: spec for name, spec in found.items() if spec}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return self.specs.get(name)

    def find_distributions(self, context: Any = None) -> Iterator[Any]:
        from importlib.metadata import PathDistribution

        wanted = str(getattr(context, "name", None) or "").lower().replace("-", "_")
        for path in PATHS:
            if path.suffix in (".dist-info", ".egg-info") and (
                wanted in ("", path.stem.partition("-")[0].lower())
            ):
                yield PathDistribution(path)


def install(paths: list[str], imports: list[str]) -> None:
    """Nothing else that is installed can be found, so it cannot change what these do."""
    PATHS[:] = map(Path, paths)
    sys.meta_path.append(finder := _Finder())
    allow(finder.specs)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in imports:
            import_module(name)
        for name in filter(is_library, SUPPORTED):
            support(name).warm_up()
