"""Hidden checks. They may use the reference."""

import copy

import pytest
import reviews
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

import reference
from grader import assert_close

few = settings(max_examples=25)


@st.composite
def batches(draw, largest=3):
    """Logits, and a label for each row."""
    classes = draw(st.integers(2, 4))
    row = st.lists(st.integers(-largest, largest), min_size=classes, max_size=classes)
    rows = draw(st.lists(row, min_size=1, max_size=4))
    labels = [draw(st.integers(0, classes - 1)) for _ in rows]
    return torch.tensor(rows, dtype=torch.float32), torch.tensor(labels)


@pytest.mark.graded("log_softmax", values=True)
@given(batch=batches())
def test_log_softmax(student, batch):
    """Normalises each row."""
    assert_close(student.log_softmax(batch[0]), batch[0].log_softmax(dim=1))


@pytest.mark.graded("log_softmax", tier="stability", atol=1e-3)
@few
@given(batch=batches(largest=3000))
def test_large_logits(student, batch):
    """Stays finite on logits in the thousands."""
    assert_close(student.log_softmax(batch[0]), batch[0].log_softmax(dim=1))


@pytest.mark.graded("cross_entropy", values=True, atol=1e-5)
@few
@given(batch=batches())
def test_loss_and_gradient(student, batch):
    """Gives the right loss, and the right gradient flows back from it."""
    logits, labels = batch[0].requires_grad_(), batch[1]
    theirs, ours = (
        student.cross_entropy(logits, labels),
        nn.functional.cross_entropy(logits, labels),
    )
    assert_close(theirs, ours)
    assert_close(*(torch.autograd.grad(each, logits)[0] for each in (theirs, ours)), "the gradient")


@pytest.mark.graded("sgd_step", values=True, in_place=True)
@pytest.mark.parametrize("rate", [0.5, 3.0])
def test_every_parameter_moves(student, rate):
    """Updates every parameter."""
    parameters = [torch.full(shape, 2.0, requires_grad=True) for shape in ((2, 3), (3,))]
    sum((each**3).sum() for each in parameters).backward()
    student.sgd_step(parameters, rate)
    for each in parameters:
        assert_close(each, torch.full(each.shape, 2 - 12 * rate), "a parameter")
        assert each.grad is None, "expected each gradient to be None afterwards"


@pytest.mark.graded("Classifier", values=True, atol=1e-5)
@pytest.mark.parametrize("sizes", [(3, 2, 2), (4, 5, 3)])
def test_logits(student, sizes):
    """Gives the right logits, once its weights are set."""
    torch.manual_seed(1)
    theirs, ours = student.Classifier(*sizes), reference.Classifier(*sizes)
    theirs.load_state_dict(ours.state_dict())
    counts = torch.randn(3, sizes[0])
    assert_close(theirs(counts), ours(counts))


def assert_trains_alike(student, counts, labels, steps, rate):
    torch.manual_seed(1)
    theirs = nn.Sequential(nn.Linear(counts.shape[1], 4), nn.Tanh(), nn.Linear(4, 2))
    ours = copy.deepcopy(theirs)
    losses = student.train(theirs, counts, labels, steps, rate)
    assert_close(losses, reference.train(ours, counts, labels, steps, rate))
    assert_close(theirs(counts), ours(counts), "the trained model's logits")


@pytest.mark.graded("train", values=True, in_place=True, atol=1e-4)
@pytest.mark.parametrize(("steps", "rate"), [(0, 1.0), (3, 0.5)])
def test_training(student, steps, rate):
    """Takes the right steps, and reports the loss before each."""
    assert_trains_alike(student, torch.eye(3), torch.tensor([0, 1, 1]), steps, rate)


@pytest.mark.graded("train", tier="real_data", in_place=True, atol=1e-3)
def test_training_on_reviews(student):
    """Trains on the review sentences."""
    assert_trains_alike(student, *reviews.load("dev"), 20, 1.0)
