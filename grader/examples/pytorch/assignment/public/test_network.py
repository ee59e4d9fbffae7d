"""Public checks. Students get this file, so it cannot use the reference."""

import math

import pytest
import torch
from torch import nn

from grader import assert_close


@pytest.mark.graded("log_softmax", values=True)
def test_log_softmax_by_hand(student):
    """Matches an example that you can work by hand."""
    logits = torch.tensor([[1.0, 1.0], [1.0, 3.0]]).log()
    assert_close(student.log_softmax(logits), torch.tensor([[0.5, 0.5], [0.25, 0.75]]).log())


@pytest.mark.graded("cross_entropy", values=True)
def test_loss_by_hand(student):
    """Gives the right loss and gradient where all classes are alike."""
    logits = torch.zeros(2, 2, requires_grad=True)
    loss = student.cross_entropy(logits, torch.tensor([0, 1]))
    assert_close(loss, math.log(2))
    assert loss.requires_grad, "no gradient can flow back through it"
    loss.backward()
    assert_close(logits.grad, [[-0.25, 0.25], [0.25, -0.25]], "the gradient")


@pytest.mark.graded("sgd_step", values=True, in_place=True)
def test_step_by_hand(student):
    """Moves a parameter against its gradient."""
    weights = torch.tensor([1.0, 2.0], requires_grad=True)
    weights.grad = torch.tensor([10.0, -10.0])
    student.sgd_step([weights], 0.1)
    assert_close(weights, [0, 3], "the parameter")
    assert weights.grad is None, "expected its gradient to be None afterwards"


@pytest.mark.graded("Classifier")
def test_shapes(student):
    """Is a module with two layers, and gives a logit for each document and class."""
    model = student.Classifier(5, 4, 3)
    assert isinstance(model, nn.Module), "expected an nn.Module"
    assert_close(model.hidden.weight.shape, (4, 5), "the shape of hidden.weight")
    assert_close(model(torch.ones(2, 5)).shape, (2, 3), "the shape of the logits")


@pytest.mark.graded("train", values=True, in_place=True)
def test_one_step_by_hand(student):
    """Takes one step from weights of zero."""
    model = nn.Linear(1, 2, bias=False)
    nn.init.zeros_(model.weight)
    assert_close(student.train(model, torch.ones(1, 1), torch.tensor([1]), 1, 2.0), [math.log(2)])
    assert_close(model.weight, [[-1], [1]], "the weights")
