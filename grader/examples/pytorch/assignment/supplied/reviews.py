"""Sentences from film reviews, as tensors."""

import json
from pathlib import Path

import numpy as np
import torch


def as_tensors(documents, words):
    """Which of the words each document has, shaped (documents, words)."""
    columns = {word: column for column, word in enumerate(words)}
    present = np.zeros((len(documents), len(words)), np.float32)
    for row, document in zip(present, documents, strict=True):
        row[[columns[word] for word in document if word in columns]] = 1
    return torch.from_numpy(present)


def load(part):
    """The features and labels of "train" or "dev". A label is 1 for praise, and 0 for blame."""
    data = json.loads(Path(__file__).with_name("reviews.json").read_text())
    return as_tensors(data[part], data["words"]), torch.tensor(data[f"{part} labels"])
