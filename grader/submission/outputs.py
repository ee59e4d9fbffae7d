"""The parts of a written answer, and a code cell's saved outputs as such parts."""

import base64
import re
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_BITMAPS = "image/png", "image/jpeg", "image/gif"
_INTERACTIVE = re.compile(r"javascript|vnd\.(jupyter\.widget|plotly|vega|bokeh|holoviews)")


class Part(Struct, frozen=True, array_like=True):
    """A cell or an output. Each is shown by itself, so that none can garble the next."""

    kind: Literal["markdown", "code", "printed", "html", "notice"]
    text: str


def parts_of(outputs: Any) -> Iterator[Part]:
    """A notebook may hold anything here, so what is not understood is only named."""
    printed = ""
    for output in outputs if isinstance(outputs, list) else ():
        fields = output if isinstance(output, dict) else {}
        if fields.get("output_type") == "stream":  # One line may come in several pieces.
            printed += _text(fields.get("text"))
            continue
        yield from _printed(printed)
        printed = ""
        if "traceback" in fields:
            yield from _printed(_text(fields["traceback"], "\n"))
        else:
            yield from _richest(fields["data"] if isinstance(fields.get("data"), dict) else {})
    yield from _printed(printed)


def _text(value: Any, between: str = "") -> str:
    pieces = value if isinstance(value, list) else [value]
    text = between.join(piece for piece in pieces if isinstance(piece, str))
    return text.encode(errors="replace").decode()


def _printed(text: str) -> Iterator[Part]:
    """A progress bar draws over its own line, and only its last state is seen."""
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in _COLOURS.sub("", text).split("\n"))
    if text := "\n".join(lines).rstrip():
        yield Part("printed", text)


def _richest(data: dict[str, Any]) -> Iterator[Part]:
    """In JupyterLab's order of preference, less the forms that need a script."""
    is_interactive = any(map(_INTERACTIVE.search, data))
    bitmap = next((kind for kind in _BITMAPS if kind in data), None)
    if "text/html" in data and not is_interactive:
        yield Part("html", _text(data["text/html"]))
    elif "text/markdown" in data or "text/latex" in data:
        yield Part("markdown", _text(data.get("text/markdown") or data.get("text/latex")))
    elif "image/svg+xml" in data:
        yield _image(
            "image/svg+xml", base64.b64encode(_text(data["image/svg+xml"]).encode()).decode()
        )
    elif bitmap:
        yield _image(bitmap, "".join(_text(data[bitmap]).split()))
    elif is_interactive:
        yield Part("notice", "An interactive output, which cannot be shown without its script.")
    elif "text/plain" in data:
        yield from _printed(_text(data["text/plain"]))
    else:
        yield Part("notice", "An output of a kind that cannot be shown here.")


def _image(kind: str, data: str) -> Part:
    return Part("markdown", f"![The cell's saved output](data:{kind};base64,{data})")
