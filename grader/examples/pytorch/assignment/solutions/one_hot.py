"""A right solution in another style. It is synthetic."""

import torch


def log_softmax(logits):
    shifted = logits - logits.max(1).values[:, None]
    return shifted - shifted.exp().sum(1, keepdim=True).log()


def cross_entropy(logits, labels):
    return -(torch.eye(logits.shape[1])[labels] * log_softmax(logits)).sum() / len(labels)


def sgd_step(parameters, rate):
    for each in parameters:
        each.data, each.grad = each.data - rate * each.grad, None


class Classifier(torch.nn.Module):
    def __init__(self, words, units, classes):
        super().__init__()
        self.output, self.hidden = torch.nn.Linear(units, classes), torch.nn.Linear(words, units)

    def forward(self, counts):
        return self.output(self.hidden(counts).tanh())


def train(model, counts, labels, steps, rate):
    losses = []
    while len(losses) < steps:
        losses.append(cross_entropy(model(counts), labels))
        losses[-1].backward()
        sgd_step(model.parameters(), rate)
    return losses
