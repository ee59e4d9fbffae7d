"""Public checks. Students get this file, so it cannot use the reference."""

import numpy as np
import pytest
from treebank import SENTENCES

from grader import assert_close


@pytest.fixture
def tagger(student):
    """Two tags, and the words UNKNOWN, a and b."""
    return student.HMMTagger(1).fit([[("a", "X"), ("b", "Y")], [("a", "X")]])


@pytest.mark.graded("Vocabulary", values=True)
def test_numbering_by_hand(student):
    """Numbers words as they first occur, after UNKNOWN."""
    words = student.Vocabulary(["to", "be", "or", "to"])
    assert_close([len(words), words["to"], words["or"], words["not"]], [4, 1, 3, 0])


@pytest.mark.graded("HMMTagger.fit", values=True)
def test_fit_by_hand(tagger):
    """Matches an example that you can work by hand."""
    assert_close(tagger.start, np.log([3 / 4, 1 / 4]), "start")
    assert_close(tagger.transition, np.log([[1 / 3, 2 / 3], [1 / 2, 1 / 2]]), "transition")
    assert_close(tagger.emission, np.log([[0.2, 0.6, 0.2], [0.25, 0.25, 0.5]]), "emission")


@pytest.mark.graded("HMMTagger.log_joint", values=True)
def test_joint_by_hand(tagger):
    """Matches an example that you can work by hand."""
    assert_close(tagger.log_joint(["a", "b"], ["X", "Y"]), np.log(3 / 4 * 0.6 * 2 / 3 * 0.5))


@pytest.mark.graded("HMMTagger.tag", values=True)
def test_one_word_with_two_tags(student):
    """Tells a noun from an auxiliary by its neighbours."""
    tagger = student.HMMTagger().fit(SENTENCES)
    assert_close(tagger.tag(["the", "can", "can", "run"]), ["DET", "NOUN", "AUX", "VERB"])
