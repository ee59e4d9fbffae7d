"""Keeps the start of what student code prints, and drops the rest."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

KEPT_BYTES, MOST_BYTES_READ = 2000, 2**20
_PRINTS_HARMLESSLY = frozenset({str, int, float, bool, np.ndarray, np.float64, np.int64})
_print = print


class _Sink(io.RawIOBase):
    name = "<stdout>"

    def __init__(self, room: int = KEPT_BYTES) -> None:
        self.kept, self.room = bytearray(), room
        self.stream = io.TextIOWrapper(self, "utf-8", "replace", "\n", write_through=True)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        part = bytes(data[: self.room])
        self.kept += part
        self.room -= len(part)
        return len(data)

    def close(self) -> None:
        """Closing its output must not cost a function its later calls."""


class Output:
    """While entered, it is sys.stdout and sys.stderr."""

    def __init__(self) -> None:
        self._sink = _Sink()
        self._stream, self._before = self._sink.stream, list[Any]()

    def __enter__(self) -> None:
        self._before.append((sys.stdout, sys.stderr))
        sys.stdout = sys.stderr = self._stream

    def __exit__(self, *_: object) -> None:
        sys.stdout, sys.stderr = self._before.pop()

    @contextmanager
    def in_full(self, texts: list[str]) -> Iterator[None]:
        """For a check that reads them: adds the standard output and error to `texts`."""
        out, error = _Sink(MOST_BYTES_READ), _Sink(MOST_BYTES_READ)
        try:
            with redirect_stdout(out.stream), redirect_stderr(error.stream):
                yield
        finally:
            texts += (each.kept.decode(errors="replace") for each in (out, error))
            self._sink.write(out.kept + error.kept)

    def print(self, *values: object, **options: Any) -> None:
        """Formatting arrays is slow, so it is skipped where that can make no difference."""
        is_dropped = not self._sink.room and sys.stdout is self._stream
        if options or not (is_dropped and _PRINTS_HARMLESSLY.issuperset(map(type, values))):
            _print(*values, **options)

    def make_room(self) -> None:
        self._sink.room = KEPT_BYTES

    def take(self) -> str:
        if not self._sink.kept:
            return ""
        text = self._sink.kept.decode(errors="replace")
        self._sink.kept.clear()
        return text


def text_of(error: BaseException) -> str:
    try:
        return str(error)[:5000].encode(errors="replace").decode()
    except Exception:
        return ""


def describe(error: BaseException) -> str:
    return type(error).__name__ + (f": {text[:500]}" if (text := text_of(error)) else "")
