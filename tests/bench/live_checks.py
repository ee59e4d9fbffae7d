"""The assignment's checks as a peer runs them: in the student's process, on live Hypothesis."""

import inspect
import os
import pickle
import sys
from contextlib import ExitStack, redirect_stderr
from functools import cache
from pathlib import Path

import hypothesis
import numpy as np
import pytest

from grader.authoring.assertions import within
from grader.build.fixture import _Student
from grader.kit.kit import VISIBILITIES, Kit
from grader.run.fixtures import arguments_for
from grader.sandbox.worker.names import Names


@cache
def kit():
    opened = Kit(Path(os.environ["BENCH_KIT"]))
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")  # Or the reference would draw on the student's axes.
    opened.module("assignment")
    if os.environ.get("BENCH_NO_SHRINKING"):
        hypothesis.settings.register_profile("quick", phases=[hypothesis.Phase.generate])
        hypothesis.settings.load_profile("quick")
    return opened


def checks_of(question):
    return [check for visibility in VISIBILITIES for check in kit().checks(visibility, question)]


def run_check(check, namespace):
    """`student` is the one that plain pytest gets: the names, and a watch on their arguments."""
    test = kit().test_function(check)
    watched = [] if check.is_in_place else kit().questions_of("function")
    given = {"student": _Student(Names([namespace]), watched), "record_property": lambda *_: None}
    wanted = inspect.signature(test).parameters
    is_drawn = hasattr(test, "hypothesis")
    with np.errstate(all="ignore"), within(check.tolerance), ExitStack() as teardown:
        for example in [{}] if is_drawn else map(pickle.loads, kit().examples(check)):
            arguments = arguments_for(check, test, wanted, given | example, teardown)
            (hypothesis.seed(check.seed)(test) if is_drawn else test)(**arguments)


def run_question(question, namespace):
    """Every check runs, as partial credit needs them all."""
    failures = 0
    for check in checks_of(question):
        try:
            with redirect_stderr(sys.stdout):  # nbgrader fails a cell that writes there.
                run_check(check, namespace)
        except (Exception, pytest.fail.Exception):
            failures += 1
    assert not failures
