"""Keeps the start of what student code prints, and drops the rest."""

import io
import sys
from typing import Any

KEPT_BYTES = 2000


class _Sink(io.RawIOBase):
    name = "<stdout>"

    def __init__(self) -> None:
        self.kept = bytearray()
        self.room = KEPT_BYTES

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
        self._stream = io.TextIOWrapper(self._sink, "utf-8", "replace", write_through=True)

    def __enter__(self) -> None:
        self._before = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = self._stream

    def __exit__(self, *_: object) -> None:
        sys.stdout, sys.stderr = self._before

    def print(self, *values: object, **options: Any) -> None:
        """Formatting arrays is slow, so it is skipped once nothing more will be kept."""
        if self._sink.room or options.get("file") or sys.stdout is not self._stream:
            print(*values, **options)

    def take(self, *, make_room: bool) -> str:
        if make_room:
            self._sink.room = KEPT_BYTES
        if not self._sink.kept:
            return ""
        text = self._sink.kept.decode(errors="replace")
        self._sink.kept.clear()
        return text
