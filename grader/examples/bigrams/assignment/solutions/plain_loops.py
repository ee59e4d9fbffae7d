"""A synthetic right solution, unlike the reference: the audit must give it full marks."""

import numpy as np


def pad_sentence(words):
    return ("<s>", *words, "</s>")


def count_bigrams(sentences):
    counts = {}
    for padded in map(pad_sentence, sentences):
        for i in range(1, len(padded)):
            counts[padded[i - 1], padded[i]] = counts.get((padded[i - 1], padded[i]), 0) + 1
    return counts


class BigramModel:
    def __init__(self, alpha=1):
        if not alpha > 0:
            raise ValueError(alpha)
        self.alpha, self.words = alpha, []

    def fit(self, sentences):
        self.counts = count_bigrams(sentences)
        self.words = list(dict.fromkeys(word for _, word in self.counts))
        return self

    def row(self, previous):
        smoothed = np.array([self.counts.get((previous, w), 0) + self.alpha for w in self.words])
        return smoothed / smoothed.sum()

    def probability(self, previous, word):
        column = self.words.index(word)
        return self.row(previous)[column]

    def perplexity(self, sentences):
        counts = count_bigrams(sentences)
        logs = [np.log2(self.probability(*pair)) for pair in counts]
        return 2 ** -np.average(logs, weights=list(counts.values()))

    def sample(self, previous, count, seed):
        return np.random.default_rng(seed).choice(self.words, count, p=self.row(previous))
