"""Small helpers for text that people read."""

import logging
import math
import re
from collections.abc import Iterable

# Control codes, direction overrides, surrogates and what XML forbids.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str, limit: int = 20_000) -> str:
    """Text that cannot steer a terminal or break a file, cut to a length."""
    shown = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text[:limit])
    return shown + " [cut]" if len(text) > limit else shown


def one_line(text: str, limit: int = 300) -> str:
    return printable(" ".join(text.split()), limit)


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: float, noun: str) -> str:
    return f"{number:,g} {noun}{'' if number == 1 else 's'}"


def points(score: float | None, decimals: int = 3) -> str:
    return "" if score is None else f"{round(score, decimals) + 0:.10g}"


def add_up(scores: Iterable[float]) -> float:
    """As people add them: 0.1, 0.2 and 1.1 make 1.4."""
    return round(math.fsum(scores), 9) + 0.0


def decoded(content: bytes) -> str:
    """Text as Excel, Windows and macOS save it."""
    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of an empty file.
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
