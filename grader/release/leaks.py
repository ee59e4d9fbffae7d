"""Looks through a finished student zip for anything that students must not have."""

import ast
import io
import itertools
import json
import re
import zipfile
from collections.abc import Iterator

import numpy as np

from ..build.stubs import Module, modules_of
from ..errors import StaffError
from ..kit.kit import Kit

# Shorter pieces of code turn up by chance.
_TELLING_LINE, _TELLING_PASSAGE = 20, 40
# As nbgrader and otter-grader have it.
_HIDDEN_MARKER = re.compile(rb"(?m)#+ *(BEGIN HIDDEN TESTS|HIDDEN( TEST)? *#*\r?$)")
_PRIVATE_FOLDERS = {"hidden": "a hidden check", "mistakes": "the catalogue's code"}


def refuse_leaks(archive: bytes, kit: Kit) -> None:
    code = {_squeezed(text): what for what, text in _secret_code(kit)}
    code[_squeezed(kit.config.seed)] = "the secret seed"
    held_out = {_squeezed(text) for text in kit.store("hidden", "data")["/secrets"]}
    for name, content in _contents(archive):
        text = _squeezed(content)
        found = next((what for piece, what in code.items() if piece in text), None)
        if not found and "/grader/" not in name and _holds_any(text, held_out):
            found = "held-out data"
        if "/assignment/public/" in name and (marker := _HIDDEN_MARKER.search(content)):
            line = content.count(b"\n", 0, marker.start()) + 1
            found = f"a test that line {line} marks as hidden. Move it to assignment/hidden"
        if found:
            raise StaffError(f"Nothing was released: {name} holds {found}.")


def _squeezed(text: str | bytes) -> bytes:
    """Without white space, so that layout hides nothing."""
    return b"".join((text.encode() if isinstance(text, str) else text).split())


def _holds_any(text: bytes, needles: set[bytes]) -> bool:
    """Thousands of sentences in megabytes of text: first by their opening bytes, in one pass."""
    padded = text + bytes(8)
    windows = np.ndarray(len(text), "<u8", padded, strides=(1,))
    openings = np.array([int.from_bytes(n[:8], "little") for n in needles], np.uint64)
    by_opening: dict[bytes, list[bytes]] = {}
    for needle in needles:
        by_opening.setdefault(needle[:8], []).append(needle)
    return any(len(n) < 8 and n in text for n in needles) or any(
        text.startswith(tuple(by_opening.get(text[start : start + 8], ())), start)
        for start in np.flatnonzero(np.isin(windows, openings)).tolist()
    )


def _contents(archive: bytes, inside: str = "") -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        for name in opened.namelist():
            content = opened.read(name)
            if content.startswith(b"PK\3\4"):
                yield from _contents(content, f"{inside}{name}: ")
            elif name.endswith(".ipynb"):
                cells = json.loads(content)["cells"]
                yield inside + name, "".join("".join(cell["source"]) for cell in cells).encode()
            else:
                yield inside + name, content


def _pieces_of(module: Module, variables: list[str]) -> Iterator[tuple[int, str, int]]:
    """Each with its line, and the length from which it is more than chance."""
    for region in module.regions:
        lines = [(n, text) for n in region[1:-1] if (text := module.lines[n - 1].strip())]
        yield region.start, "".join(text for _, text in lines), _TELLING_LINE
        for (number, first), (_, second) in itertools.pairwise(lines):
            yield number, first + second, _TELLING_PASSAGE
        for number, text in lines:
            answer = re.fullmatch(r"(?:return |(\w+) = )(.*)", text)
            # A check may well read the same file.
            if answer and answer[1] in (None, *variables) and "read_" not in text:
                yield number, answer[2], _TELLING_LINE


def _secret_code(kit: Kit) -> Iterator[tuple[str, str]]:
    for module in modules_of(kit.reference_files):
        for line, piece, telling in _pieces_of(module, kit.questions_of("variable")):
            if len(_squeezed(piece)) >= telling:
                yield f"a part of the reference ({module.path}:{line}: {piece.strip()[:60]})", piece
    for folder, what in _PRIVATE_FOLDERS.items():
        for path in (kit.folder / folder).rglob("*.py"):
            source = path.read_text("utf-8-sig")
            lines = source.split("\n")
            for node in ast.parse(source).body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef):
                    yield f"{what} ({node.name})", "".join(lines[node.lineno - 1 : node.end_lineno])
