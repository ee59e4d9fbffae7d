"""A bigram language model."""

import math
import random
from collections import Counter
from itertools import pairwise

START, END = "<s>", "</s>"


def pad_sentence(words: list[str]) -> list[str]:
    """A new list: START, the words, END."""
    # BEGIN SOLUTION
    return [START, *words, END]
    # END SOLUTION


def count_bigrams(sentences: list[list[str]]) -> dict[tuple[str, str], int]:
    """How often each pair of neighbours occurs in the padded sentences."""
    # BEGIN SOLUTION
    return Counter(pair for words in sentences for pair in pairwise(pad_sentence(words)))
    # END SOLUTION


class BigramModel:
    """P(word | previous word), with add-alpha smoothing."""

    def __init__(self, alpha: float = 1.0) -> None:
        """Raises ValueError unless alpha is above 0."""
        # BEGIN SOLUTION
        if alpha <= 0:
            raise ValueError("alpha must be above 0")
        self.alpha = alpha
        self.vocabulary: list[str] = []
        # END SOLUTION

    def fit(self, sentences: list[list[str]]) -> None:
        """Learns from these sentences alone. The vocabulary is their words and END."""
        # BEGIN SOLUTION
        self.pairs = Counter(count_bigrams(sentences))
        self.contexts = Counter(previous for previous, _ in self.pairs.elements())
        self.vocabulary = sorted({word for _, word in self.pairs})
        # END SOLUTION

    def probability(self, previous: str, word: str) -> float:
        """Raises ValueError before `fit`, or if `word` is not in the vocabulary."""
        # BEGIN SOLUTION
        if word not in self.vocabulary:
            raise ValueError(f"{word!r} is not in the vocabulary")
        total = self.contexts[previous] + self.alpha * len(self.vocabulary)
        return (self.pairs[previous, word] + self.alpha) / total
        # END SOLUTION

    def perplexity(self, sentences: list[list[str]]) -> float:
        """exp of the mean of -log P over every predicted token, END included."""
        # BEGIN SOLUTION
        pairs = [pair for words in sentences for pair in pairwise(pad_sentence(words))]
        return math.exp(-sum(math.log(self.probability(*pair)) for pair in pairs) / len(pairs))
        # END SOLUTION

    def sample(self, previous: str, count: int, seed: int) -> list[str]:
        """`count` independent draws of the next word. The same seed gives the same draws."""
        # BEGIN SOLUTION
        weights = [self.probability(previous, word) for word in self.vocabulary]
        return random.Random(seed).choices(self.vocabulary, weights, k=count)
        # END SOLUTION
