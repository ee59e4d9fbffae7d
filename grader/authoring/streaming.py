"""Many calls whose results are too large to hold together."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn


class Looked(BaseException):
    """A check has looked at a reply, so its later calls may rest on it."""


class Unseen:
    """Stands for a reply while a check's calls are planned. Looking at it ends the plan."""

    def _look(self, *_: object) -> NoReturn:
        raise Looked

    __getattr__ = __bool__ = __eq__ = __repr__ = __hash__ = _look


def each_result(function: Callable[[Any], Any], inputs: Iterable[Any]) -> Iterator[Any]:
    """As `map`, but the calls travel together. Use it up before any other call of the student's."""
    results = map(function, inputs)
    for result in results:
        if type(result) is Unseen:
            list(results)  # These calls rest on no reply, so they are planned too.
            raise Looked
        yield result
