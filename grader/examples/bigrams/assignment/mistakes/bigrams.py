"""Known mistakes. Each hint names the misconception without giving the code."""

from itertools import pairwise

import reference
from grader import mistake


@mistake("pad_sentence", "The end needs a marker too.")
def no_end(words):
    return ["<s>", *words]


@mistake("pad_sentence", "It pads the caller's own list.", costs="arguments")
def in_place(words):
    words[:] = reference.pad_sentence(words)
    return words


@mistake("count_bigrams", "Pairs do not run from one sentence into the next.")
def across_sentences(sentences):
    pairs = list(pairwise(word for words in sentences for word in reference.pad_sentence(words)))
    return {pair: pairs.count(pair) for pair in pairs}


@mistake("BigramModel", "The start marker is never predicted, so it is not in the vocabulary.")
class StartInVocabulary(reference.BigramModel):
    def fit(self, sentences):
        super().fit(sentences)
        self.vocabulary.append("<s>")
