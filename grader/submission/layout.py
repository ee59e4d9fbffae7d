"""Finds the code among a submission's files."""

import hashlib
import posixpath
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ..errors import Rejected
from ..files import Files
from ..text import listed, one_line
from .cells import LARGEST_CODE, Cell, Document, looks_like_code, read_document
from .parse import written_file
from .statements import Setting, Source

LARGEST_PROGRAM = 4 * LARGEST_CODE


@dataclass
class Layout:
    root: str
    """The folder that holds all the code."""
    sources: dict[str, Source] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)


def find_code(files: Files, supplied: Files, setting: Setting) -> Layout:
    """Leaves out supplied modules that came back unchanged."""
    code = [path for path, content in files.items() if looks_like_code(path, content)]
    if not code and len(files) == 1 and b"def " in next(iter(files.values())):
        code = list(files)
    if not code:
        raise Rejected(_why_no_code(files))
    layout = Layout(posixpath.commonpath([posixpath.dirname(path) for path in code]))
    own = [path for path in code if not is_handed_back(path, files[path], supplied)]
    edited = {posixpath.basename(path).removesuffix(".py") for path in own}
    inert = tuple(name for name in setting.inert_modules if name not in edited)
    setting, size = replace(setting, inert_modules=inert), 0
    for path in sorted(own, key=lambda path: (not path.lower().endswith(".py"), path)):
        name = one_line(posixpath.relpath(path, layout.root))
        try:
            document = read_document(name, files[path])
        except Rejected as cause:
            layout.unreadable.append(str(cause))
            continue
        size += sum(len(cell.text) for cell in document.cells if cell.is_code)
        if size > LARGEST_PROGRAM:
            raise Rejected(f"The submission holds more than {LARGEST_PROGRAM >> 20} MB of code.")
        source = Source(path, name, document, _digest(files[path]), setting=setting)
        layout.sources |= {path: source, **_written_by(source)}
    if not layout.unreadable and not any(
        cell.text.strip() for source in layout.sources.values() for cell in source.document.cells
    ):
        raise Rejected(f"{one_line(posixpath.basename(code[0]))} is empty.")
    return layout


def is_handed_back(path: str, content: bytes, supplied: Files) -> bool:
    original = supplied.get(posixpath.basename(path))
    return original is not None and original == content.replace(b"\r\n", b"\n")


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def _why_no_code(files: Files) -> str:
    names = [one_line(posixpath.basename(path)) for path in files]
    if not names:
        return "The submission is empty."
    if len(names) == 1 and not (content := next(iter(files.values()))).strip():
        return f"{names[0]} is empty."
    if len(names) == 1 and content.startswith(b"%PDF"):
        return f"{names[0]} is a PDF. Hand in the notebook or the Python files."
    return f"There is no notebook or Python file, only {listed(names[:5])}."


def _written_by(notebook: Source) -> dict[str, Source]:
    """The modules that its %%writefile cells save, as they end up."""
    cells: dict[str, list[Cell]] = {}
    for cell in notebook.document.cells:
        if cell.is_code and (saved := written_file(cell.text)) and saved[0].endswith(".py"):
            target = posixpath.normpath(saved[0]).lstrip("./")
            path = posixpath.join(posixpath.dirname(notebook.path), target)
            earlier = cells.get(path, []) if saved[2] else []
            cells[path] = [*earlier, Cell(f"\n{saved[1]}", cell.number)]  # Line 1 is the magic.
    return {
        path: Source(
            path,
            notebook.name,
            Document(parts, is_notebook=False),
            _digest("".join(part.text[1:] for part in parts).encode()),
            setting=replace(notebook.setting, inert_modules=()),
        )
        for path, parts in cells.items()
    }


@lru_cache(64)
def supplied_source(name: str, content: bytes) -> Source:
    return Source(name, name, read_document(name, content), _digest(content), is_supplied=True)
