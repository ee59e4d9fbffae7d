"""Public checks. Students get this file, so it cannot use the reference."""

import pytest
from hypothesis import given

from grader import assert_close

from .strategies import alphas, corpora, fitted, vocabulary_of


@pytest.mark.graded("pad_sentence", values=True)
@pytest.mark.parametrize(
    ("words", "expected"), [(["a"], ["<s>", "a", "</s>"]), (["b", "a"], ["<s>", "b", "a", "</s>"])]
)
def test_padding_by_hand(student, words, expected):
    """Puts a marker at each end."""
    assert_close(student.pad_sentence(words), expected)


@pytest.mark.graded("count_bigrams", values=True)
@pytest.mark.parametrize("times", [1, 2])
def test_counting_by_hand(student, times):
    """Counts the pairs of a one-word sentence, once and twice."""
    assert_close(
        student.count_bigrams([["a"]] * times), {("<s>", "a"): times, ("a", "</s>"): times}
    )


@pytest.mark.graded("BigramModel", values=True)
def test_model_by_hand(student):
    """Matches an example that you can work by hand."""
    model = fitted(student.BigramModel, [["a", "b"]])
    assert_close(model.probability("a", "b"), 0.5)
    assert_close(model.probability("a", "a"), 0.25)
    assert_close(model.perplexity([["a", "b"]]), 2.0)


@pytest.mark.graded("BigramModel")
@given(corpus=corpora, alpha=alphas)
def test_probabilities_sum_to_one(student, corpus, alpha):
    """The probabilities of the first word sum to 1."""
    model = fitted(student.BigramModel, corpus, alpha)
    assert_close(sum(model.probability("<s>", w) for w in vocabulary_of(corpus)), 1, "their sum")


@pytest.mark.graded("BigramModel")
@pytest.mark.parametrize("alpha", [0.0, -1.0])
def test_alpha_must_be_positive(student, alpha):
    """An alpha of 0 or less raises ValueError."""
    with pytest.raises(ValueError):
        student.BigramModel(alpha)
