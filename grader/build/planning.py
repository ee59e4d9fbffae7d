"""Finds the calls of a check that can be sent ahead, all at once: none rests on a reply."""

import contextlib
import pickle
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from ..authoring.streaming import Unseen
from ..kit.kit import Plan
from ..run.proxy import encode_call
from ..run.replay import run_body


def plan_calls(test: Callable[..., None], question: str, examples: list[bytes]) -> Plan:
    plan = Plan([], [0])

    def note(*arguments: Any, **keywords: Any) -> Unseen:
        plan.calls.append(encode_call(question, "", arguments, keywords))
        return Unseen()

    student = SimpleNamespace(**{question: note})
    for example in examples:
        with contextlib.suppress(BaseException):  # However it fails on a reply that isn't one.
            run_body(test, student, pickle.loads(example), lambda *_: None)
        plan.starts.append(len(plan.calls))
    return plan
