"""Hidden checks: from tokens to numbers."""

import pytest
from hypothesis import given

import reference
from grader import as_array, assert_close, prepared

from ..public import strategies as inputs
from .calls import LARGER, PLAIN, VARIED


@pytest.mark.graded("build_vocabulary", values=True)
@given(call=PLAIN["build_vocabulary"])
def test_build_vocabulary_plain(student, call):
    """Is right with the default min_count."""
    assert_close(student.build_vocabulary(*call), reference.build_vocabulary(*call))


@pytest.mark.graded("build_vocabulary", values=True)
@given(call=VARIED["build_vocabulary"])
def test_build_vocabulary_varied(student, call):
    """Is right for any min_count."""
    assert_close(student.build_vocabulary(*call), reference.build_vocabulary(*call))


@pytest.mark.graded("build_vocabulary", values=True)
@given(call=LARGER["build_vocabulary"])
def test_build_vocabulary_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.build_vocabulary(*call), reference.build_vocabulary(*call))


@pytest.mark.graded("build_vocabulary", tier="real_data")
def test_build_vocabulary_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["build_vocabulary"]
    assert_close(student.build_vocabulary(*call), reference.build_vocabulary(*call))


@pytest.mark.graded("bag_of_words", values=True)
@given(call=PLAIN["bag_of_words"])
def test_bag_of_words_plain(student, call):
    """Is right when every word is known."""
    assert_close(student.bag_of_words(*call), reference.bag_of_words(*call))


@pytest.mark.graded("bag_of_words", values=True)
@given(call=VARIED["bag_of_words"])
def test_bag_of_words_varied(student, call):
    """Is right with unknown words, empty documents and any numbering."""
    assert_close(student.bag_of_words(*call), reference.bag_of_words(*call))


@pytest.mark.graded("bag_of_words", values=True)
@given(call=LARGER["bag_of_words"])
def test_bag_of_words_larger(student, call):
    """Is right on larger inputs."""
    assert_close(student.bag_of_words(*call), reference.bag_of_words(*call))


@pytest.mark.graded("bag_of_words", tier="real_data")
def test_bag_of_words_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["bag_of_words"]
    assert_close(student.bag_of_words(*call), reference.bag_of_words(*call))


@pytest.mark.graded("sentiment_features", values=True)
@given(call=PLAIN["sentiment_features"])
def test_sentiment_features_plain(student, call):
    """Is right on plain sentences."""
    assert_close(student.sentiment_features(*call), reference.sentiment_features(*call))


@pytest.mark.graded("sentiment_features", values=True)
@given(call=VARIED["sentiment_features"])
def test_sentiment_features_varied(student, call):
    """Is right with repeats, look-alike words and any word lists."""
    assert_close(student.sentiment_features(*call), reference.sentiment_features(*call))


@pytest.mark.graded("sentiment_features")
@given(call=inputs.sentiment_calls())
def test_sentiment_word_order(student, call):
    """Word order is irrelevant."""
    doc, *word_lists = call
    given_order = student.sentiment_features(doc, *word_lists)
    sorted_order = student.sentiment_features(sorted(doc), *word_lists)
    assert_close(sorted_order, as_array(given_order, (6,)))


@pytest.mark.graded("sentiment_features", tier="real_data")
def test_sentiment_features_on_real_text(student):
    """Is right, and fast enough, on real text."""
    call = prepared("real calls")["sentiment_features"]
    assert_close(student.sentiment_features(*call), reference.sentiment_features(*call))
