"""Sorts a submission's files into code and data."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath

from ..errors import Rejected
from ..files import Files
from ..text import listed, one_line
from .cells import LARGEST_CODE, Cell, Document, looks_like_code, read_document
from .parse import written_file
from .source import Source

LARGEST_PROGRAM = 4 * LARGEST_CODE


@dataclass
class Sorted:
    sources: dict[str, Source] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)
    """Every file that is not code, by its path from the folder that the code runs in."""
    unreadable: list[str] = field(default_factory=list)


def sort_files(files: Files, supplied: Files, expected_modules: Iterable[str]) -> Sorted:
    code = [path for path, content in files.items() if looks_like_code(path, content)]
    if not code and len(files) == 1 and b"def " in next(iter(files.values())):
        code = list(files)
    if not code:
        raise Rejected(_why_no_code(files))
    root = posixpath.commonpath([posixpath.dirname(path) for path in code])
    result = Sorted()
    for path in sorted(code, key=lambda path: (not path.lower().endswith(".py"), path)):
        name = posixpath.relpath(path, root)
        if supplied.get(posixpath.basename(path)) == files[path].replace(b"\r\n", b"\n"):
            continue
        try:
            _add(result, path, one_line(name), read_document(one_line(name), files[path]))
        except Rejected as cause:
            result.unreadable.append(str(cause))
        cells = (cell for source in result.sources.values() for cell in source.document.cells)
        if sum(len(cell.text) for cell in cells if cell.is_code) > LARGEST_PROGRAM:
            raise Rejected(f"The submission holds more than {LARGEST_PROGRAM >> 20} MB of code.")
    if not result.unreadable and not any(
        cell.text.strip() for source in result.sources.values() for cell in source.document.cells
    ):
        raise Rejected(f"{one_line(posixpath.basename(code[0]))} is empty.")
    _add_data(result, {path: files[path] for path in files.keys() - code}, root)
    _add_supplied(result, root, supplied, expected_modules)
    return result


def _why_no_code(files: Files) -> str:
    names = [one_line(posixpath.basename(path)) for path in files]
    if not names:
        return "The submission is empty."
    if len(names) == 1 and not (content := next(iter(files.values()))).strip():
        return f"{names[0]} is empty."
    if len(names) == 1 and content.startswith(b"%PDF"):
        return f"{names[0]} is a PDF. Hand in the notebook or the Python files."
    return f"There is no notebook or Python file, only {listed(names[:5])}."


def _key(path: str) -> str:
    parts = PurePosixPath(path).with_suffix("").parts
    return ".".join(one_line(part).replace(".", "_") for part in parts)


def _add(result: Sorted, path: str, name: str, document: Document) -> None:
    key = _key(path)
    while key in result.sources:  # hw.py and hw.ipynb: an import means the first.
        key += "_"
    result.sources[key] = Source(key, name, document)
    for cell in document.cells:
        if cell.is_code and (saved := written_file(cell.text)):
            target = posixpath.normpath(saved[0]).lstrip("./")
            if target.endswith(".py"):
                key = _key(posixpath.join(posixpath.dirname(path), target))
                earlier = (
                    result.sources[key].document.cells if saved[2] and key in result.sources else []
                )
                cells = [*earlier, Cell(f"\n{saved[1]}", cell.number)]
                result.sources[key] = Source(key, name, Document(cells, is_notebook=False))
            elif target:
                result.data[target] = result.data.get(target, b"") * saved[2] + saved[1].encode()


def _add_data(result: Sorted, files: Files, root: str) -> None:
    for path in sorted(files):
        if path.startswith(f"{root}/"):
            result.data.setdefault(path.removeprefix(f"{root}/"), files[path])


def _add_supplied(result: Sorted, root: str, supplied: Files, expected: Iterable[str]) -> None:
    """Adds what was handed out and not handed back. A missing stub module counts as empty."""
    present = {key.rpartition(".")[2] for key in result.sources}
    for name in expected:
        if name not in present:
            key = _key(f"{root}/{name}.py")
            result.sources[key] = Source(key, f"{name}.py", Document([], is_notebook=False))
    for name, content in supplied.items():
        if not name.endswith(".py"):
            result.data.setdefault(name, content)
        elif PurePosixPath(name).stem not in present:
            key = _key(f"supplied/{name}")
            result.sources[key] = _supplied_source(key, name, content)


@lru_cache(64)
def _supplied_source(key: str, name: str, content: bytes) -> Source:
    return Source(key, name, read_document(name, content), is_supplied=True)
