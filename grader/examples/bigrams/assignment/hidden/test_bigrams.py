"""Hidden checks. They may use the reference."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reference
from grader import assert_at_most, assert_close

from ..public.strategies import alphas, corpora, fitted, sentences, vocabulary_of, words

DRAWS = 2000


@pytest.mark.graded("pad_sentence", values=True)
@given(sentence=sentences)
def test_padding(student, sentence):
    """Pads any sentence, even an empty one."""
    assert_close(student.pad_sentence(sentence), reference.pad_sentence(sentence))


@pytest.mark.graded("count_bigrams", values=True)
@given(corpus=corpora)
def test_counting(student, corpus):
    """Counts the pairs of any sentences."""
    assert_close(student.count_bigrams(corpus), dict(reference.count_bigrams(corpus)))


@pytest.mark.graded("BigramModel", values=True)
@given(corpus=corpora, alpha=alphas, previous=words)
def test_model(student, corpus, alpha, previous):
    """Gives the right probabilities and perplexity."""
    theirs, ours = (fitted(each.BigramModel, corpus, alpha) for each in (student, reference))
    word = vocabulary_of(corpus)[-1]
    assert_close(theirs.probability(previous, word), ours.probability(previous, word))
    assert_close(theirs.perplexity(corpus), ours.perplexity(corpus))


@pytest.mark.graded("BigramModel")
@given(first=corpora, second=corpora)
def test_fitting_again(student, first, second):
    """A second fit forgets the first."""
    model = fitted(student.BigramModel, first)
    model.fit(second)
    assert_close(model.perplexity(second), fitted(reference.BigramModel, second).perplexity(second))


@pytest.mark.graded("BigramModel")
def test_unknown_words(student):
    """Asking before fit, or for an unknown word, raises ValueError."""
    for model in (student.BigramModel(), fitted(student.BigramModel, [["a"]])):
        with pytest.raises(ValueError):
            model.probability("a", "b")


@pytest.mark.graded("BigramModel")
@given(corpus=corpora, seed=st.integers(0, 1000))
def test_sampling(student, corpus, seed):
    """Samples follow the probabilities, and the seed alone decides them."""
    theirs, ours = (fitted(each.BigramModel, corpus, 0.5) for each in (student, reference))
    draws = list(theirs.sample("<s>", DRAWS, seed))
    assert list(theirs.sample("<s>", DRAWS, seed)) == draws, "the same seed gave other draws"
    gap = max(abs(draws.count(w) / DRAWS - ours.probability("<s>", w)) for w in ours.vocabulary)
    # Over six standard deviations, so that any right way of drawing passes.
    assert_at_most(gap, 0.07, "the largest gap between a word's share and its probability")
