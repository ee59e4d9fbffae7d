"""From tokens to numbers."""

from collections import Counter

import numpy as np

from .arrays import Floats

PRONOUNS = frozenset(
    {"i", "me", "my", "mine", "myself"}
    | {"we", "us", "our", "ours", "ourselves"}
    | {"you", "your", "yours", "yourself", "yourselves"}
)


def build_vocabulary(docs: list[list[str]], min_count: int = 1) -> dict[str, int]:
    """The words that occur at least `min_count` times in all, numbered from 0 in sorted order."""
    # BEGIN SOLUTION
    occurrences = Counter(word for doc in docs for word in doc)
    kept = sorted(word for word, count in occurrences.items() if count >= min_count)
    return {word: column for column, word in enumerate(kept)}
    # END SOLUTION


def bag_of_words(docs: list[list[str]], vocabulary: dict[str, int]) -> Floats:
    """Word counts, shaped (n, V). Words outside the vocabulary are ignored."""
    # BEGIN SOLUTION
    counts = np.zeros((len(docs), len(vocabulary)))
    for row, doc in enumerate(docs):
        columns = [vocabulary[word] for word in doc if word in vocabulary]
        counts[row] = np.bincount(np.array(columns, dtype=int), minlength=len(vocabulary))
    return counts
    # END SOLUTION


def sentiment_features(doc: list[str], positive: set[str], negative: set[str]) -> Floats:
    """Six features, shaped (6,).

    In order: tokens in `positive`; tokens in `negative`; 1 if "no" occurs; tokens in
    `PRONOUNS`; 1 if "!" occurs; the log of the number of tokens (0 for an empty document).
    """
    # BEGIN SOLUTION
    return np.array(
        [
            sum(word in positive for word in doc),
            sum(word in negative for word in doc),
            "no" in doc,
            sum(word in PRONOUNS for word in doc),
            "!" in doc,
            np.log(len(doc)) if doc else 0.0,
        ]
    )
    # END SOLUTION
