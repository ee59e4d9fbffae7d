"""Finds what the allowed libraries consist of: their distributions, and those that they need."""

import re
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..errors import StaffError
from .worker.libraries import is_standard

# Such as "../../bin". And the staff's package is never a library, whatever names it.
_NEVER = re.compile(r"\..*|__pycache__|grader|assignment|reference|.*\.pth|")


@dataclass
class Libraries:
    paths: set[Path] = field(default_factory=set)
    providers: dict[str, str] = field(default_factory=dict)
    """The distribution behind each allowed import."""
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def modules(self) -> list[str]:
        names = {path.name.partition(".")[0] for path in self.paths}
        return sorted(filter(str.isidentifier, names))


def canonical(distribution: str) -> str:
    return re.sub(r"[-_.]+", "-", distribution).lower()


@cache
def find_libraries(*imports: str) -> Libraries:
    found = Libraries()
    for name in (each for each in imports if not is_standard(each)):
        from importlib.metadata import distributions

        if (spec := find_spec(name)) is None:
            raise StaffError(
                f"This assignment uses {name}, which is not installed here. "
                "Install what its requirements.txt names: pip install -r requirements.txt. "
                "For a tool's own environment, use `uv tool install --with-requirements` "
                "or `pipx runpip precept-grader install -r`."
            )
        for path in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
            found.paths.add(path)
            for each in distributions(path=[str(path.parent)]):
                if path.name in _top_level(each):
                    found.providers[name] = canonical(each.name)
                    _add(each, found)
    return found


def _top_level(distribution: Any) -> set[str]:
    listing = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or ""
    return {name for name in {*re.findall(r"(?m)^[^/,\n]*", listing)} if not _NEVER.fullmatch(name)}


def _add(distribution: Any, found: Libraries) -> None:
    from importlib import metadata

    from packaging.requirements import Requirement

    if (name := canonical(distribution.name)) in found.versions or name == "precept-grader":
        return
    found.versions[name] = distribution.version
    for top in _top_level(distribution):
        paths = (Path(distribution.locate_file(each)) for each in (top, f"{top}.py"))
        found.paths.update(filter(Path.exists, paths))
    for needed in map(Requirement, distribution.requires or ()):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            for each in list(metadata.distributions(name=needed.name))[:1]:
                _add(each, found)
