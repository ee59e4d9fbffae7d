"""The assignment's checks as a peer runs them: in the student's process, on live Hypothesis."""

import inspect
import os
import pickle
import sys
from collections import deque
from contextlib import redirect_stderr
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import hypothesis
import numpy as np

from grader.authoring.assertions import mismatch
from grader.kit.kit import VISIBILITIES, Kit


@cache
def kit():
    opened = Kit(Path(os.environ["BENCH_KIT"]))
    opened.module("assignment")
    if os.environ.get("BENCH_NO_SHRINKING"):
        hypothesis.settings.register_profile("quick", phases=[hypothesis.Phase.generate])
        hypothesis.settings.load_profile("quick")
    return opened


def checks_of(question):
    return [check for visibility in VISIBILITIES for check in kit().checks(visibility, question)]


def watched(function):
    """The least that notices a changed argument."""

    def call(*arguments):
        copies = pickle.loads(before := pickle.dumps(arguments, 5))
        value = function(*copies)
        assert pickle.dumps(copies, 5) == before or same(copies, arguments), "an argument changed"
        return list(value) if isinstance(value, deque) else value  # Any sequence is a pair.

    return call


def same(ours, theirs):
    return all(
        a == b if isinstance(b, list | set) else not mismatch(a, b)
        for a, b in zip(ours, theirs, strict=True)
    )


def run_check(check, function):
    test = kit().test_function(check)
    given = {"student": SimpleNamespace(**{check.question: watched(function)})}
    if "record_property" in inspect.signature(test).parameters:
        given["record_property"] = lambda *_: None
    with np.errstate(all="ignore"):
        if hasattr(test, "hypothesis"):
            hypothesis.seed(check.seed)(test)(**given)
        else:
            for example in kit().examples(check):
                test(**given, **pickle.loads(example))


def run_question(question, function):
    """Every check runs, as partial credit needs them all."""
    failures = 0
    for check in checks_of(question):
        try:
            with redirect_stderr(sys.stdout):  # nbgrader fails a cell that writes there.
                run_check(check, function)
        except Exception:
            failures += 1
    assert not failures
