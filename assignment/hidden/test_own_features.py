"""Hidden checks: features of the student's own design."""

import pytest
from hypothesis import given

from grader import assert_close, prepared

from ..public import strategies as inputs
from ..public.feature_trial import assert_features, hold_trial


@pytest.mark.graded("custom_features")
@given(doc=inputs.documents(min_size=1), other=inputs.documents(inputs.LOOKALIKES, min_size=1))
def test_features_depend_on_the_document_alone(student, doc, other):
    """A document's features do not depend on the documents that came before it."""
    before, _, after = (student.custom_features(each) for each in (doc, other, doc))
    assert_features(before)
    assert_close(after, before)


@pytest.mark.graded("custom_features", tier="performance", seconds=5)
def test_held_out_accuracy(student, record_property):
    """Reaches 68% on held-out sentences."""
    hold_trial(student.custom_features, prepared("held-out trial"), record_property)
