"""Public checks. They show whether an answer has the right form, and give no value away."""

from numbers import Real

import pandas as pd
import pytest
from matplotlib.axes import Axes

from grader import assert_close


@pytest.fixture
def speeches():
    return pd.read_csv("speeches.csv")


@pytest.mark.graded("speech_count", values=True)
def test_count(student, speeches):
    """Is the number of rows."""
    assert_close(student.speech_count, speeches.shape[0])


@pytest.mark.graded("per_party", points=0)
def test_parties(student, speeches):
    """Is a Series with a row for each party."""
    assert isinstance(student.per_party, pd.Series), "expected a Series"
    assert set(student.per_party.index) == set(speeches["party"]), "expected parties as its index"


@pytest.mark.graded("median_words", points=0)
def test_median_is_a_number(student):
    """Is one number."""
    assert isinstance(student.median_words, Real), "expected a single number"


@pytest.mark.graded("lengths", points=0)
def test_columns(student, speeches):
    """Has the columns of speeches, and the two new ones."""
    assert isinstance(student.lengths, pd.DataFrame), "expected a DataFrame"
    assert_close(set(student.lengths), {*speeches, "decade", "length"}, "its columns")


@pytest.mark.graded("by_decade", points=0)
def test_decades(student):
    """Is a Series that runs from the 1790s to the 2020s."""
    assert isinstance(student.by_decade, pd.Series), "expected a Series"
    assert_close(student.by_decade.index, list(range(1790, 2030, 10)), "its index")


@pytest.mark.graded("plainest_decade", points=0)
def test_is_a_decade(student):
    """Is a decade, such as 1990."""
    assert student.plainest_decade in range(1790, 2030, 10), "expected a decade"


@pytest.mark.graded("trend", points=0.5)
def test_labels(student):
    """Has a label on each axis."""
    axes = student.trend
    assert isinstance(axes, Axes), "expected Matplotlib's axes"
    assert axes.get_xlabel(), "the x axis has no label"
    assert axes.get_ylabel(), "the y axis has no label"


@pytest.mark.graded("wordiest", values=True)
def test_wordiest_by_hand(student):
    """Adds up each president's addresses."""
    table = pd.DataFrame({"president": ["A", "B", "C", "B"], "words": [5, 3, 1, 4]})
    assert_close(student.wordiest(table, 2), ["B", "A"])
