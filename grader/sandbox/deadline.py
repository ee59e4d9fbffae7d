"""The wall-clock time by which a submission must have its result, finished or not."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

_end = math.inf


class OutOfTime(BaseException):
    """No check is to catch it."""


@contextmanager
def deadline_in(seconds: float) -> Iterator[None]:
    global _end
    _end = time.monotonic() + seconds
    try:
        yield
    finally:
        _end = math.inf


def stop_if_out_of_time() -> None:
    if time.monotonic() > _end:
        raise OutOfTime
