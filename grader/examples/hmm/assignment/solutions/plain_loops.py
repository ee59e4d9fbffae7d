"""A right solution in another style. It is synthetic."""

from collections import Counter

import numpy as np


class Vocabulary(dict):
    def __init__(self, words):
        for word in ["<unk>", *words]:
            self.setdefault(word, len(self))

    def __missing__(self, word):
        return 0


class HMMTagger:
    def __init__(self, alpha=0.1):
        self.alpha = alpha

    def row(self, counts):
        return [np.log((n + self.alpha) / (sum(counts) + self.alpha * len(counts))) for n in counts]

    def fit(self, sentences):
        pairs = [pair for sentence in sentences for pair in sentence]
        self.tags, self.words = sorted({t for _, t in pairs}), Vocabulary(w for w, _ in pairs)
        steps = Counter((s[i][1], s[i + 1][1]) for s in sentences for i in range(len(s) - 1))
        self.start = self.row([sum(s[0][1] == t for s in sentences) for t in self.tags])
        self.transition = [self.row([steps[a, b] for b in self.tags]) for a in self.tags]
        self.emission = [self.row([pairs.count((w, t)) for w in self.words]) for t in self.tags]
        return self

    def log_joint(self, words, tags):
        total, following = 0, self.start
        for word, tag in zip(words, tags, strict=True):
            state = self.tags.index(tag)
            total += following[state] + self.emission[state][self.words[word]]
            following = self.transition[state]
        return total

    def tag(self, words):
        paths = [[]]
        for end in range(1, len(words) + 1):
            paths = [
                max(([*path, tag] for path in paths), key=lambda p: self.log_joint(words[:end], p))
                for tag in self.tags
            ]
        return max(paths, key=lambda path: self.log_joint(words, path))
