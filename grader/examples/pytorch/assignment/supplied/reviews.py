"""Sentences from film reviews, as tensors."""

import json
from pathlib import Path

import torch


def as_tensors(documents, words):
    """Which of the words each document has, shaped (documents, words)."""
    return torch.tensor([[float(word in each) for word in words] for each in map(set, documents)])


def load(part):
    """The features and labels of "train" or "dev". A label is 1 for praise, and 0 for blame."""
    data = json.loads(Path(__file__).with_name("reviews.json").read_text())
    return as_tensors(data[part], data["words"]), torch.tensor(data[f"{part} labels"])
