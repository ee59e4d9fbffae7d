"""The pieces that several releases share."""

from string import Template as Form

from ..files import ENGINE


def stock(name: str) -> bytes:
    return (ENGINE / "release/files" / name).read_bytes()


def filled(name: str, **values: str) -> bytes:
    return Form(stock(name).decode()).substitute(values).encode()


def engine_files(patterns: list[str]) -> dict[str, bytes]:
    paths = sorted({path for pattern in patterns for path in ENGINE.glob(pattern)})
    return {f"grader/{path.relative_to(ENGINE).as_posix()}": path.read_bytes() for path in paths}
