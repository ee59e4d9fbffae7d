"""Hidden checks. They may use the reference."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reference
from grader import assert_close


@pytest.mark.graded("per_party", points=1)
def test_per_party(student):
    """Counts each party's addresses."""
    assert_close(student.per_party.sort_index(), reference.per_party.sort_index())


@pytest.mark.graded("median_words", points=1, rtol=0)
def test_median_words(student):
    """Is the median of the spoken addresses."""
    assert_close(student.median_words, reference.median_words)


@pytest.mark.graded("lengths", points=1, rtol=0)
def test_decade(student):
    """Has the right decades."""
    assert_close(student.lengths["decade"], reference.lengths["decade"], "the column decade")


@pytest.mark.graded("lengths", points=1)
def test_length(student):
    """Has the right lengths."""
    assert_close(student.lengths["length"], reference.lengths["length"], "the column length")


@pytest.mark.graded("by_decade", points=3)
def test_by_decade(student):
    """Has each decade's mean."""
    assert_close(student.by_decade, reference.by_decade)


@pytest.mark.graded("plainest_decade", points=1)
def test_plainest_decade(student):
    """Is the decade with the shortest sentences."""
    assert_close(student.plainest_decade, reference.plainest_decade)


@pytest.mark.graded("trend", points=1.5)
def test_line(student):
    """Is one line through the decades' means."""
    lines = student.trend.get_lines()
    assert len(lines) == 1, "expected one line"
    assert_close(lines[0].get_xydata(), reference.by_decade.reset_index().to_numpy(), "its points")


@pytest.mark.graded("wordiest", values=True)
@given(
    presidents=st.lists(st.sampled_from("ABCD"), min_size=1, max_size=8), count=st.integers(1, 4)
)
def test_wordiest(student, presidents, count):
    """Ranks the presidents of any table."""
    # Powers of 2, so that no two totals are the same.
    words = [1000 + 2**row for row in range(len(presidents))]
    table = pd.DataFrame({"president": presidents, "words": words})
    assert_close(student.wordiest(table, count), reference.wordiest(table, count))
