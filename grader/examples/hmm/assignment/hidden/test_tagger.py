"""Hidden checks. They may use the reference."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reference
from grader import assert_close

words = st.sampled_from("abcd")
tagged = st.lists(st.tuples(words, st.sampled_from("XYZ")), min_size=1, max_size=5)
corpora = st.lists(tagged, min_size=1, max_size=5)
sentences = st.lists(words | st.just("new"), min_size=1, max_size=6)
alphas = st.sampled_from([0.1, 0.5, 2])


def both_fitted(student, corpus, alpha):
    return (each.HMMTagger(alpha).fit(corpus) for each in (student, reference))


@pytest.mark.graded("Vocabulary", values=True)
@given(seen=st.lists(words), word=words)
def test_numbering(student, seen, word):
    """Numbers any words, and does not grow when it is asked about one."""
    theirs, ours = student.Vocabulary(seen), reference.Vocabulary(seen)
    assert_close(theirs[word], ours[word])
    assert_close(len(theirs), len(ours))


@pytest.mark.graded("HMMTagger.fit", values=True)
@given(corpus=corpora, alpha=alphas)
def test_fit(student, corpus, alpha):
    """Learns the three tables from any sentences."""
    theirs, ours = both_fitted(student, corpus, alpha)
    for table in ("start", "transition", "emission"):
        assert_close(getattr(theirs, table), getattr(ours, table), table)


@pytest.mark.graded("HMMTagger.log_joint", values=True)
@given(corpus=corpora, alpha=alphas, sentence=sentences, offset=st.integers(0, 2))
def test_log_joint(student, corpus, alpha, sentence, offset):
    """Scores any words with any tags."""
    theirs, ours = both_fitted(student, corpus, alpha)
    tags = [ours.tags[(offset + n * n // 2) % len(ours.tags)] for n in range(len(sentence))]
    assert_close(theirs.log_joint(sentence, tags), ours.log_joint(sentence, tags))


@pytest.mark.graded("HMMTagger.tag", values=True)
@given(corpus=corpora, alpha=alphas, sentence=sentences)
def test_tag(student, corpus, alpha, sentence):
    """No other tags are more probable."""
    theirs, ours = both_fitted(student, corpus, alpha)
    tags = list(theirs.tag(sentence))
    assert len(tags) == len(sentence), "expected one tag for each word"
    best = ours.log_joint(sentence, ours.tag(sentence))
    assert_close(ours.log_joint(sentence, tags), best, "their log probability")
