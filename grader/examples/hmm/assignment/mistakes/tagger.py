"""Known mistakes. That of a method is a function which takes `self`."""

import reference
from grader import mistake


@mistake("Vocabulary", "The words are numbered in sorted order, not as they first occur.")
class Sorted(reference.Vocabulary):
    def __init__(self, words):
        super().__init__(sorted(words))


@mistake(
    "HMMTagger.fit", "In `transition`, the earlier tag gives the row and the later the column."
)
def transposed(self, sentences):
    backwards = reference.HMMTagger(self.alpha).fit([each[::-1] for each in sentences])
    reference.HMMTagger.fit(self, sentences)
    self.transition = backwards.transition
    return self


@mistake("HMMTagger.log_joint", "The first tag has a probability too: see `start`.")
def no_start(self, words, tags):
    return reference.HMMTagger.log_joint(self, words, tags) - self.start[self.tags.index(tags[0])]


@mistake("HMMTagger.tag", "Each word gets its own likeliest tag. The transitions count too.")
def word_by_word(self, words):
    return [self.tags[self.emission[:, self.words[word]].argmax()] for word in words]


@mistake("HMMTagger.tag", "That settles each tag at once. A later word can change the best one.")
def greedy(self, words):
    scores, tags = self.start, []
    for word in words:
        state = (scores + self.emission[:, self.words[word]]).argmax()
        scores = self.transition[state]
        tags.append(self.tags[state])
    return tags
