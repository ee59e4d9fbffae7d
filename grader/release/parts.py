"""The pieces that several releases share."""

from string import Template as Form

from ..files import ENGINE

REQUIREMENTS = """\
beautifulsoup4>=4.13
hypothesis>=6.140,<7
msgspec>=0.19
numpy>=2.0
packaging>=22
platformdirs>=4
psutil>=5.9
pytest>=8.2
rich>=13.7
tomli; python_version < "3.11"
"""


def stock(name: str) -> bytes:
    return (ENGINE / "release/files" / name).read_bytes()


def filled(name: str, **values: str) -> bytes:
    return Form(stock(name).decode()).substitute(values).encode()


def engine_files(patterns: list[str]) -> dict[str, bytes]:
    paths = sorted({path for pattern in patterns for path in ENGINE.glob(pattern)})
    return {f"grader/{path.relative_to(ENGINE).as_posix()}": path.read_bytes() for path in paths}
