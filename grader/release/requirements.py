"""What an assignment needs installed, beside Precept's own requirements."""

import re
from importlib import metadata
from pathlib import Path

from ..build.locate import bundled_assignment
from ..kit.config import config_error, read_config
from ..sandbox.distributions import Libraries, canonical, find_libraries
from .parts import filled

_LAST_FOR_PYTHON_3_10 = "hypothesis==6.168.5"
_IMAGE_PYTHON = 3, 12
_BASIC = [
    "beautifulsoup4>=4.13",
    "msgspec>=0.19",
    "numpy>=2.0",
    "packaging>=22",
    "platformdirs>=4",
    "psutil>=5.9",
    "pytest>=8.2",
    "rich>=13.7",
    'tomli>=2; python_version < "3.11"',
]
_NAME = re.compile(r"\s*([A-Za-z0-9][\w.-]*)")


def basic() -> list[str]:
    """What checking needs. Hypothesis is held to the version that draws the inputs here."""
    if (ours := f"hypothesis=={metadata.version('hypothesis')}") == _LAST_FOR_PYTHON_3_10:
        return [*_BASIC, ours]
    # Python 3.10 cannot install that one. The inputs are stored, so verdicts are the same there.
    return [
        *_BASIC,
        f'{ours} ; python_version >= "3.11"',
        f'{_LAST_FOR_PYTHON_3_10} ; python_version < "3.11"',
    ]


def _named_by(line: str) -> str | None:
    return canonical(name[1]) if (name := _NAME.match(line)) else None


def _libraries(assignment: Path) -> Libraries:
    return find_libraries(*read_config(assignment).allowed_imports)


def for_staff(assignment: Path) -> list[str]:
    """The lines of the assignment's requirements.txt."""
    path = assignment / "requirements.txt"
    lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    libraries = _libraries(assignment)
    for name, provider in libraries.providers.items():
        if provider not in map(_named_by, lines):
            problem = (
                f"{name} is allowed, so assignment/requirements.txt needs a line "
                f"such as {provider}=={libraries.versions[provider].partition('+')[0]}"
            )
            raise config_error(assignment, "allowed_imports", problem)
    return lines


def for_students(assignment: Path) -> list[str]:
    """The lines for the allowed libraries, and any index that has no password in its address."""
    wanted = _libraries(assignment).versions
    is_index = re.compile(r"--(extra-)?index-url[ =][^@]*").fullmatch
    return [
        line
        for line in for_staff(assignment)
        if _named_by(line) in wanted or (wanted and is_index(line))
    ]


def installation(assignment: Path, needed: list[str]) -> dict[str, bytes]:
    """The files that install these and the assignment's libraries, also into an image."""
    lines = ["--constraint constraints.txt", *needed, *for_staff(assignment), ""]
    python = max(read_config(assignment).python, _IMAGE_PYTHON)
    return {
        "requirements.txt": "\n".join(lines).encode(),
        "constraints.txt": _constraints(assignment),
        "Dockerfile": filled("Dockerfile", python=".".join(map(str, python))),
    }


def _constraints(assignment: Path) -> bytes:
    """Precept's pins, less those that could clash with the assignment's own."""
    own = {"hypothesis", *map(_named_by, for_staff(assignment)), *_libraries(assignment).versions}
    pins = (bundled_assignment().parent / "constraints.txt").read_text().splitlines(keepends=True)
    return "".join(pin for pin in pins if _named_by(pin) not in own - {None}).encode()
