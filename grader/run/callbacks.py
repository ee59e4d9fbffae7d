"""Answers the student's calls on what a check has passed to it, within one example."""

import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

from ..sandbox.worker.encoder import Encoder, Keeper
from ..sandbox.worker.exceptions import recorded
from ..sandbox.worker.handle import CHECK, PULL
from ..sandbox.worker.lending import Call, Lender
from ..sandbox.worker.libraries import is_library
from ..sandbox.worker.memo import Memo
from ..sandbox.worker.protocol import Ask, Raised, Reply
from .student import is_supplied

_MOST_EXCEPTIONS = 1000


def _is_staffs(module: str) -> bool:
    return module.partition(".")[0] in ("assignment", "reference") and not is_supplied(module)


class Callbacks:
    has_run = False
    """Some have, in this process. They may have changed anything that the checks' modules hold."""

    def __init__(self, decode: Callable[[bytes, Memo | None], Any], keep: Keeper) -> None:
        self._lender, self._decode = Lender(CHECK, _is_staffs, is_supplied), decode
        self._keep, self._exceptions = keep, list[BaseException]()
        self.lend, self.value_of = self._lender.lend, self._lender.value_of

    def name_in_the_reference(self, ask: Ask) -> str | None:
        """Where the callback is one of its functions, which a confined worker can run."""
        try:
            function = self._lender.value_of(int(ask.target))
        except (AttributeError, ValueError):
            return None
        if ask.operation or type(function) is not FunctionType:
            return None
        home, name = function.__module__, function.__name__
        is_top_level = getattr(sys.modules.get(home), name, None) is function
        return name if is_top_level and home.partition(".")[0] == "reference" else None

    def answer(self, ask: Ask) -> Reply:
        try:
            number, call = int(ask.target), Call(ask, self._decode)
            Callbacks.has_run |= type(self.value_of(number)).__name__ != PULL
            value = self._lender.perform(number, ask.operation, call.arguments, call.keywords)
            return call.reply(value, Encoder(self._keep, "result"), self._keep)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Reply(raised=self._told(error))

    def _told(self, error: BaseException) -> Raised:
        """A failed assertion's message may hold what was expected."""
        raised = recorded(error)
        raised.classes = [each for each in raised.classes if is_library(each.partition(":")[0])]
        if isinstance(error, AssertionError) or not isinstance(error, Exception):
            raised = Raised("exception", type(error).__name__, raised.classes)
        if len(self._exceptions) < _MOST_EXCEPTIONS:
            error.__traceback__, raised.origin = None, len(self._exceptions)
            self._exceptions.append(error)
        return raised

    def exception(self, origin: int | None) -> BaseException | None:
        is_known = origin is not None and 0 <= origin < len(self._exceptions)
        return self._exceptions[origin or 0] if is_known else None
