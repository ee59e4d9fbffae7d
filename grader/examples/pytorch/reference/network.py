"""Softmax regression with a hidden layer."""

import torch
from torch import Tensor, nn


def log_softmax(logits: Tensor) -> Tensor:
    """Each row as log probabilities, shaped (documents, classes). Logits may be very large."""
    # BEGIN SOLUTION
    return logits - logits.logsumexp(dim=1, keepdim=True)
    # END SOLUTION


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """The mean of -log P(label), as a tensor that gradients can flow back through."""
    # BEGIN SOLUTION
    return -log_softmax(logits)[torch.arange(len(labels)), labels].mean()
    # END SOLUTION


def sgd_step(parameters: list[Tensor], rate: float) -> None:
    """Moves each parameter against its gradient, in place, and then sets that gradient to None."""
    with torch.no_grad():
        for parameter in parameters:
            # BEGIN SOLUTION
            parameter -= rate * parameter.grad
            parameter.grad = None
            # END SOLUTION


class Classifier(nn.Module):
    """The linear layer `hidden`, then tanh, then the linear layer `output`."""

    def __init__(self, words: int, units: int, classes: int) -> None:
        super().__init__()
        # BEGIN SOLUTION
        self.hidden = nn.Linear(words, units)
        self.output = nn.Linear(units, classes)
        # END SOLUTION

    def forward(self, counts: Tensor) -> Tensor:
        """Logits, shaped (documents, classes)."""
        # BEGIN SOLUTION
        return self.output(torch.tanh(self.hidden(counts)))
        # END SOLUTION


def train(model: nn.Module, counts: Tensor, labels: Tensor, steps: int, rate: float) -> list[float]:
    """Trains on all the documents at each step. Returns the loss from before each step."""
    losses = []
    for _ in range(steps):
        # BEGIN SOLUTION
        loss = cross_entropy(model(counts), labels)
        loss.backward()
        sgd_step(list(model.parameters()), rate)
        losses.append(loss.item())
        # END SOLUTION
    return losses
