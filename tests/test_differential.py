"""A grade is what a real kernel and plain pytest would say. `make differential` tries many more."""

import sys

import pytest

from .differential import checks, notebooks
from .differential.grammars import GRAMMARS


def test_generated_notebooks_load_as_in_a_kernel(tmp_path):
    assert list(notebooks.disagreements(tmp_path, 60, 0, sys.executable)) == []


@pytest.mark.parametrize(
    "grammar", ["values", "objects", pytest.param("libraries", marks=pytest.mark.slow)]
)
def test_generated_checks_get_pytests_verdicts(tmp_path, grammar):
    assert list(checks.disagreements(tmp_path, 100, 0, sys.executable, GRAMMARS[grammar])) == []
