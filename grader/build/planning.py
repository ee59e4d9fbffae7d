"""Finds the calls of a check that can be sent ahead, all at once."""

import contextlib
import pickle
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn

from ..kit.kit import Plan
from ..run.proxy import encode_call
from ..run.replay import run_body


class _Looked(BaseException):
    pass


class _Unseen:
    """Stands for a reply. Looking at it ends the plan, so no planned call depends on a reply."""

    def _look(self, *_: object) -> NoReturn:
        raise _Looked

    __getattr__ = __bool__ = __eq__ = __repr__ = __hash__ = _look


def plan_calls(test: Callable[..., None], question: str, examples: list[bytes]) -> Plan:
    plan = Plan([], [0])

    def note(*arguments: Any, **keywords: Any) -> _Unseen:
        plan.calls.append(encode_call(question, "", arguments, keywords))
        return _Unseen()

    student = SimpleNamespace(**{question: note})
    for example in examples:
        with contextlib.suppress(BaseException):  # However it fails on a reply that isn't one.
            run_body(test, student, pickle.loads(example), lambda *_: None)
        plan.starts.append(len(plan.calls))
    return plan
