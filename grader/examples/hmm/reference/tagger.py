"""A hidden Markov model that tags words."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

UNKNOWN = "<unk>"


class Vocabulary:
    """Numbers words from 0: UNKNOWN first, and then the others as they first occur."""

    def __init__(self, words: Iterable[str]) -> None:
        # BEGIN SOLUTION
        self._numbers = {word: n for n, word in enumerate(dict.fromkeys([UNKNOWN, *words]))}
        # END SOLUTION

    def __len__(self) -> int:
        # BEGIN SOLUTION
        return len(self._numbers)
        # END SOLUTION

    def __getitem__(self, word: str) -> int:
        """A word that was not seen has UNKNOWN's number."""
        # BEGIN SOLUTION
        return self._numbers.get(word, 0)
        # END SOLUTION


class HMMTagger:
    """For T tags and V words, `fit` sets `start` (T), `transition` (T, T) and `emission` (T, V)."""

    def __init__(self, alpha: float = 0.1) -> None:
        self.alpha = alpha

    def log_shares(self, counts: np.ndarray) -> np.ndarray:
        """Each row of counts as smoothed log probabilities."""
        smoothed = counts + self.alpha
        return np.log(smoothed / smoothed.sum(axis=-1, keepdims=True))

    def fit(self, sentences: list[list[tuple[str, str]]]) -> "HMMTagger":
        """Learns from sentences of (word, tag) pairs. No sentence is empty."""
        self.tags = sorted({tag for sentence in sentences for _, tag in sentence})
        self.words = Vocabulary([word for sentence in sentences for word, _ in sentence])
        start = np.zeros(len(self.tags))
        transition = np.zeros((len(self.tags), len(self.tags)))
        emission = np.zeros((len(self.tags), len(self.words)))
        for sentence in sentences:
            states = [self.tags.index(tag) for _, tag in sentence]
            # BEGIN SOLUTION
            start[states[0]] += 1
            for before, after in pairwise(states):
                transition[before, after] += 1
            for position, (word, _) in enumerate(sentence):
                emission[states[position], self.words[word]] += 1
            # END SOLUTION
        self.start = self.log_shares(start)
        self.transition = self.log_shares(transition)
        self.emission = self.log_shares(emission)
        return self

    def log_joint(self, words: list[str], tags: list[str]) -> float:
        """log P(words, tags), for at least one word."""
        # BEGIN SOLUTION
        states = [self.tags.index(tag) for tag in tags]
        steps = sum(self.transition[pair] for pair in pairwise(states))
        emitted = self.emission[states, [self.words[word] for word in words]].sum()
        return self.start[states[0]] + steps + emitted
        # END SOLUTION

    def tag(self, words: list[str]) -> list[str]:
        """The most probable tags, for at least one word. Any of several that tie will do."""
        # BEGIN SOLUTION
        emitted = [self.emission[:, self.words[word]] for word in words]
        best, pointers = self.start + emitted.pop(0), []
        for column in emitted:
            paths = best[:, None] + self.transition
            pointers.append(paths.argmax(axis=0))
            best = paths.max(axis=0) + column
        states = [best.argmax()]
        for back in reversed(pointers):
            states.insert(0, back[states[0]])
        return [self.tags[state] for state in states]
        # END SOLUTION
