"""Known mistakes. Each hint names the misconception without giving the code."""

import torch

import reference
from grader import mistake


@mistake("log_softmax", "You normalise down the columns. Each row is one document.")
def down_the_columns(logits):
    return logits.log_softmax(dim=0)


@mistake("log_softmax", "exp overflows. Shift each row by its largest logit.", costs="stability")
def overflowing(logits):
    return logits - logits.exp().sum(dim=1, keepdim=True).log()


@mistake("cross_entropy", "That is the sum over the documents, where their mean is asked for.")
def summed(logits, labels):
    return reference.cross_entropy(logits, labels) * len(labels)


@mistake("cross_entropy", "The value is right, but it is cut off from the graph. Keep to tensors.")
def detached(logits, labels):
    return torch.tensor(reference.cross_entropy(logits, labels).item())


@mistake("sgd_step", "That climbs the loss. Step against the gradient.")
def uphill(parameters, rate):
    reference.sgd_step(parameters, -rate)


@mistake("Classifier", "Without tanh between them, two linear layers are no better than one.")
class Linear(reference.Classifier):
    def forward(self, counts):
        return self.output(self.hidden(counts))


@mistake("train", "Each loss should be the one from before its step.")
def loss_afterwards(model, counts, labels, steps, rate):
    losses = reference.train(model, counts, labels, steps, rate)
    return [*losses, reference.cross_entropy(model(counts), labels).item()][1:]
