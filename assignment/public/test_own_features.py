"""Public checks: features of your own design."""

import pytest
from hypothesis import given

from grader import assert_close, prepared

from . import strategies as inputs
from .feature_trial import assert_features, hold_trial


@pytest.mark.graded("custom_features", values=True)
@pytest.mark.parametrize("doc", [["a", "good", "film", "."], ["not", "funny", "at", "all", "!"]])
def test_features_are_named_numbers(student, doc):
    """Returns a dict from feature names to finite numbers."""
    assert_features(student.custom_features(doc))


@pytest.mark.graded("custom_features")
@given(doc=inputs.documents())
def test_any_document(student, doc):
    """Copes with any document, even an empty one, and gives the same features twice."""
    first, second = student.custom_features(doc), student.custom_features(doc)
    assert_features(first)
    assert_close(second, first)


@pytest.mark.graded("custom_features", tier="performance", seconds=5)
def test_development_accuracy(student, record_property):
    """Reaches 68% on the development split (the marks come from held-out sentences)."""
    hold_trial(student.custom_features, prepared("development trial"), record_property)
