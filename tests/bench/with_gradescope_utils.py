"""A gradescope-utils autograder: python -m tests.bench.with_gradescope_utils FILE RESULTS."""

import json
import sys
import types
import unittest
from pathlib import Path

import pytest
from gradescope_utils.autograder_utils.decorators import tags, weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

from .live_checks import checks_of, kit, run_check


def source_of(path):
    if path.suffix == ".py":
        return path.read_text()
    return "\n".join(
        c["source"] for c in json.loads(path.read_text())["cells"] if c["cell_type"] == "code"
    )


def case_for(check, student):
    @weight(1)
    @tags(check.question)
    def test(_):
        try:
            run_check(check, vars(student))
        except pytest.fail.Exception as failure:
            raise AssertionError from failure

    return type("Check", (unittest.TestCase,), {"test": test})("test")


def main(submission, results):
    student = sys.modules["submission"] = types.ModuleType("submission")
    exec(source_of(Path(submission)), vars(student))
    cases = [
        case_for(check, student) for name in kit().config.questions for check in checks_of(name)
    ]
    with open(results, "w") as stream:
        JSONTestRunner(stream=stream).run(unittest.TestSuite(cases))


if __name__ == "__main__":
    main(*sys.argv[1:])
