"""From tokens to numbers."""

from collections import Counter

import numpy as np

from arrays import Floats

PRONOUNS = frozenset(
    {"i", "me", "my", "mine", "myself"}
    | {"we", "us", "our", "ours", "ourselves"}
    | {"you", "your", "yours", "yourself", "yourselves"}
)


def build_vocabulary(docs: list[list[str]], min_count: int = 1) -> dict[str, int]:
    """The words that occur at least `min_count` times in all, numbered from 0 in sorted order."""
    raise NotImplementedError  # Replace this line with your code.


def bag_of_words(docs: list[list[str]], vocabulary: dict[str, int]) -> Floats:
    """Word counts, shaped (n, V). Words outside the vocabulary are ignored."""
    raise NotImplementedError  # Replace this line with your code.


def sentiment_features(doc: list[str], positive: set[str], negative: set[str]) -> Floats:
    """Six features, shaped (6,).

    In order: tokens in `positive`; tokens in `negative`; 1 if "no" occurs; tokens in
    `PRONOUNS`; 1 if "!" occurs; the log of the number of tokens (0 for an empty document).
    """
    raise NotImplementedError  # Replace this line with your code.
