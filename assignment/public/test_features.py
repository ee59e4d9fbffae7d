"""Public checks: from tokens to numbers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader import as_array, assert_close, recorded

from . import strategies as inputs


@pytest.mark.graded("build_vocabulary", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (([["b", "a"], ["c", "a"]],), {"a": 0, "b": 1, "c": 2}),
        (([["to", "be", "or", "not", "to", "be"]],), {"be": 0, "not": 1, "or": 2, "to": 3}),
    ],
)
def test_build_vocabulary_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.build_vocabulary(*arguments), expected)


@pytest.mark.graded("build_vocabulary", values=True)
@given(case=recorded("build_vocabulary"))
def test_build_vocabulary_cases(student, case):
    """Keeps the words that occur at least min_count times."""
    assert_close(student.build_vocabulary(*case.arguments), case.expected)


@pytest.mark.graded("build_vocabulary")
@given(call=inputs.vocabulary_calls())
def test_vocabulary_numbering(student, call):
    """The words are numbered from 0, with no gaps."""
    numbers = sorted(student.build_vocabulary(*call).values())
    assert_close(numbers, np.arange(len(numbers)), "the numbers in use")


@pytest.mark.graded("bag_of_words", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (([["a", "b", "a"], ["b"]], {"a": 0, "b": 1}), [[2, 1], [0, 1]]),
        (([["c"], ["a", "c"]], {"a": 0, "b": 1, "c": 2}), [[0, 0, 1], [1, 0, 1]]),
    ],
)
def test_bag_of_words_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.bag_of_words(*arguments), expected)


@pytest.mark.graded("bag_of_words", values=True)
@given(case=recorded("bag_of_words"))
def test_bag_of_words_cases(student, case):
    """Copes with unknown words, empty documents and any numbering."""
    assert_close(student.bag_of_words(*case.arguments), case.expected)


@pytest.mark.graded("bag_of_words")
@given(call=inputs.counting_calls())
def test_word_order(student, call):
    """Word order is irrelevant."""
    docs, vocabulary = call
    forwards = student.bag_of_words(docs, vocabulary)
    backwards = student.bag_of_words([doc[::-1] for doc in docs], vocabulary)
    assert_close(backwards, as_array(forwards, (len(docs), len(vocabulary))))


@pytest.mark.graded("bag_of_words", tier="real_data")
@given(case=recorded("bag_of_words real"))
def test_bag_of_words_on_real_text(student, case):
    """Is right, and fast enough, on real text."""
    assert_close(student.bag_of_words(*case.arguments), case.expected)


@pytest.mark.graded("sentiment_features", values=True)
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((["i", "love", "it", "!"], {"love"}, {"dull"}), [1, 0, 0, 1, 1, np.log(4)]),
        ((["no", "plot", "dull"], {"love"}, {"dull"}), [0, 1, 1, 0, 0, np.log(3)]),
    ],
)
def test_sentiment_features_by_hand(student, arguments, expected):
    """Matches examples that you can work by hand."""
    assert_close(student.sentiment_features(*arguments), expected)


@pytest.mark.graded("sentiment_features", values=True)
@given(case=recorded("sentiment_features"))
def test_sentiment_features_cases(student, case):
    """Copes with repeats, look-alike words and empty documents."""
    assert_close(student.sentiment_features(*case.arguments), case.expected)


@pytest.mark.graded("sentiment_features")
@given(word=st.sampled_from(inputs.PRONOUNS + inputs.LOOKALIKES))
def test_pronouns(student, word):
    """The 15 pronouns count, and no other word does."""
    features = as_array(student.sentiment_features([word], set(), set()), (6,))
    assert_close(features[3], word in inputs.PRONOUNS, "the pronoun count")
