"""Puts the images that an answer names inside it, from its cell's attachments or from files."""

import base64
import mimetypes
import posixpath
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from ..files import Files

# A file's name may hold brackets, as "plot (1).png" does.
_IMAGE = re.compile(
    r"""(!\[[^\]\n]{0,300}\]\()<?((?:[^()\n<>]|\([^()\n]{0,30}\)){1,300})>?(?=\))"""
    r"""|(<img\s[^>]{0,300}?src\s?=\s?["']?)((?<=["'])[^"'>]{1,300}(?=["'])|[^"'\s>]{1,300}(?=[\s>]))""",
    re.IGNORECASE,
)


def by_name(files: Files) -> Files:
    return {posixpath.basename(path).lower(): content for path, content in files.items()}


def with_images(text: str, attachments: dict[str, Any], images: Files) -> Iterator[str]:
    """The text in pieces, with each image's name replaced by its data."""
    start = 0
    for match in _IMAGE.finditer(text):
        target = unquote((match[2] or match[4]).split(' "')[0]).strip()
        name = posixpath.basename(target.removeprefix("attachment:").replace("\\", "/"))
        attached = attachments.get(name)
        if isinstance(attached, dict) and attached:
            kind, data = next(iter(attached.items()))
            lines = data if isinstance(data, list) else [data]
            target = f"data:{kind};base64,{''.join(''.join(map(str, lines)).split())}"
        elif name.lower() in images and not target.startswith("data:"):
            data = base64.b64encode(images[name.lower()]).decode()
            target = f"data:{mimetypes.guess_type(name)[0]};base64,{data}"
        yield f"{text[start : match.start()]}{match[1] or match[3]}{target.replace(' ', '%20')}"
        start = match.end()
    yield text[start:]
