"""Keeps objects that cross the boundary the same objects, as they would be in one process.

Values cross as copies. So that a check can still tell a copy from the original, or change a list
that the student's code has kept, each side remembers what has crossed in the current example, and
tells the other when it has changed any of it.
"""

from typing import Any

from . import codec
from .decoder import Decoder
from .encoder import Encoder
from .memo import Memo, address, is_changeable


class SharedValues:
    """One side's memory of one example."""

    def __init__(self, encoder: Encoder, decoder: Decoder, memo: Memo) -> None:
        self._encoder, self._decoder, self._memo = encoder, decoder, memo
        self._watched: list[tuple[Any, bytes | None]] = []
        self._results: list[tuple[Any, object]] = []

    def encode(self, value: Any, encoder: Encoder | None = None) -> bytes:
        return (encoder or self._encoder).encode(value, self._memo)

    def decode(self, data: bytes) -> Any:
        return self._decoder.decode(data, self._memo)

    def note_arguments(self, *arguments: Any) -> None:
        """Both sides, before a call, as one of them may come back as a result."""
        self._results += [(each, None) for each in arguments]

    def earlier_number(self, result: Any) -> int | None:
        """The worker's side. The codec keeps the identity only of what can be changed."""
        found = [n for n, (each, _) in enumerate(self._results) if each is result]
        # An earlier result goes before an argument, which may have crossed as a copy.
        found.sort(key=lambda n: self._results[n][1] is None)
        self._results.append((result, "result"))
        return found[0] if found and not is_changeable(type(result)) else None

    def identical(self, result: Any, same_as: int | None, role: object) -> Any:
        """The trusted side. An earlier result serves again only in the role that it had."""
        if same_as is not None and 0 <= same_as < len(self._results):
            earlier, its_role = self._results[same_as]
            is_argument = its_role is None and codec.fingerprint(earlier) == codec.fingerprint(
                result
            )
            result = earlier if is_argument or its_role == role else result
        self._results.append((result, role))
        return result

    def watch(self, *values: Any) -> None:
        known = {address(each) for each, _ in self._watched}
        self._watched += [
            (each, codec.fingerprint(each))
            for each in values
            if (issubclass(type(each), tuple) or is_changeable(type(each)))
            and address(each) not in known
        ]

    def edited(self) -> list[Any]:
        """The watched values that have changed since the last time."""
        before, self._watched = self._watched, [(v, codec.fingerprint(v)) for v, _ in self._watched]
        return [
            now[0] for then, now in zip(before, self._watched, strict=True) if then[1] != now[1]
        ]
