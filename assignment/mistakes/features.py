"""Known mistakes in turning tokens into numbers."""

from collections import Counter

import numpy as np

import reference
from grader import mistake

PRONOUNS = "i me my mine myself we us our ours ourselves you your yours yourself yourselves".split()
UNKNOWN_WORD = "A word outside the vocabulary has no column. Skip it, and go on to the next."
REPEATS = "Repeats count: a word that occurs twice adds 2."
TOO_SOON = "Only the first document is used. Is the return inside the loop?"
WHOLE_TOKENS = "You match parts of words. Compare whole tokens."
THIRD_PERSON = "Only first- and second-person pronouns count."
INCOMPLETE = "Some of the 15 pronouns are missing from your list."
YES_OR_NO = '"no" and "!" are yes-or-no features: 1 however often they occur.'


def tokens(docs):
    return [word for doc in docs for word in doc]


def numbered(words, start=0):
    return {word: number for number, word in enumerate(words, start)}


def frequent(docs, min_count):
    return [word for word, count in Counter(tokens(docs)).items() if count >= min_count]


def with_feature(index, value, *arguments):
    features = reference.sentiment_features(*arguments)
    features[index] = value
    return features


@mistake("build_vocabulary", "Words are numbered as they first appear. Sort them first.")
def unsorted(docs, min_count=1):
    return numbered(frequent(docs, min_count))


@mistake("build_vocabulary", "Words are numbered by frequency. Number them in sorted order.")
def by_frequency(docs, min_count=1):
    return numbered(w for w, n in Counter(tokens(docs)).most_common() if n >= min_count)


@mistake("build_vocabulary", "A word that occurs exactly min_count times is kept.")
def strictly_more(docs, min_count=1):
    return reference.build_vocabulary(docs, min_count + 1)


@mistake("build_vocabulary", "min_count has no effect: rare words must be dropped.")
def keeps_rare_words(docs, min_count=1):
    return reference.build_vocabulary(docs)


@mistake("build_vocabulary", "You count the documents that hold a word. Count its occurrences.")
def document_frequency(docs, min_count=1):
    return reference.build_vocabulary([set(doc) for doc in docs], min_count)


@mistake("build_vocabulary", "min_count applies to a word's total over all documents, not to one.")
def threshold_per_document(docs, min_count=1):
    return numbered(sorted({w for doc in docs for w in frequent([doc], min_count)}))


@mistake("build_vocabulary", "Numbering starts at 0.")
def from_one(docs, min_count=1):
    return numbered(sorted(frequent(docs, min_count)), 1)


@mistake("build_vocabulary", "Dropped words leave gaps in the numbers. Filter first, then number.")
def gaps(docs, min_count=1):
    return {
        w: i for w, i in reference.build_vocabulary(docs).items() if w in frequent(docs, min_count)
    }


@mistake("build_vocabulary", "The values are counts. They should be column numbers.")
def counts_as_values(docs, min_count=1):
    return {w: n for w, n in Counter(tokens(docs)).items() if n >= min_count}


@mistake("build_vocabulary", "The dict is the wrong way round: it maps each word to its number.")
def inverted(docs, min_count=1):
    return dict(enumerate(sorted(frequent(docs, min_count))))


@mistake("build_vocabulary", TOO_SOON)
def first_document_vocabulary(docs, min_count=1):
    return reference.build_vocabulary(docs[:1], min_count)


@mistake("build_vocabulary", "Only the last document is used. Is the count reset inside the loop?")
def last_document_vocabulary(docs, min_count=1):
    return reference.build_vocabulary(docs[-1:], min_count)


@mistake("build_vocabulary", "Every token is a word here, punctuation and numbers too.")
def letters_only(docs, min_count=1):
    return numbered(sorted(filter(str.isalpha, frequent(docs, min_count))))


@mistake("build_vocabulary", "min_count is 1 by default.")
def default_of_two(docs, min_count=2):
    return reference.build_vocabulary(docs, min_count)


@mistake("build_vocabulary", "Words from earlier calls are still counted. Start afresh each time.")
def remembers_words(docs, min_count=1, seen=[]):
    seen.extend(tokens(docs))
    return reference.build_vocabulary([seen], min_count)


@mistake("build_vocabulary", "It joins the other documents onto the first.", costs="arguments")
def extends_first_document(docs, min_count=1):
    everything = docs[0]
    everything += tokens(docs[1:])
    return reference.build_vocabulary([everything], min_count)


@mistake("bag_of_words", "You mark whether a word occurs. Count how often it does.")
def presence(docs, vocabulary):
    return reference.bag_of_words(docs, vocabulary) > 0


@mistake("bag_of_words", UNKNOWN_WORD)
def unknown_word_raises(docs, vocabulary):
    return [np.bincount([vocabulary[w] for w in doc], minlength=len(vocabulary)) for doc in docs]


@mistake("bag_of_words", "Unknown words are counted in the first column. Skip them.")
def unknown_in_first_column(docs, vocabulary):
    counts = reference.bag_of_words(docs, vocabulary)
    counts[:, 0] += [sum(word not in vocabulary for word in doc) for doc in docs]
    return counts


@mistake("bag_of_words", "Unknown words are counted in the last column: -1 is a valid index.")
def unknown_in_last_column(docs, vocabulary):
    counts = reference.bag_of_words(docs, vocabulary)
    counts[:, -1] += [sum(word not in vocabulary for word in doc) for doc in docs]
    return counts


@mistake("bag_of_words", "Counting stops at the first unknown word. Skip that word alone.")
def stops_at_unknown(docs, vocabulary):
    ends = [[*(word in vocabulary for word in doc), False].index(False) for doc in docs]
    return reference.bag_of_words([doc[:end] for doc, end in zip(docs, ends)], vocabulary)


@mistake("bag_of_words", "The vocabulary grows with new words. It is fixed once it is built.")
def growing_vocabulary(docs, vocabulary):
    for word in tokens(docs):
        vocabulary.setdefault(word, len(vocabulary))
    return reference.bag_of_words(docs, vocabulary)


@mistake("bag_of_words", "Column 0 is never counted: the number 0 is false in an `if`.")
def skips_column_zero(docs, vocabulary):
    return reference.bag_of_words(docs, vocabulary) * (np.arange(len(vocabulary)) > 0)


@mistake("bag_of_words", "Columns follow the dict's order. A word's column is its value there.")
def dict_order(docs, vocabulary):
    return reference.bag_of_words(docs, numbered(vocabulary))


@mistake("bag_of_words", "Columns follow the alphabet. A word's column is its value in the dict.")
def alphabetical_order(docs, vocabulary):
    return reference.bag_of_words(docs, numbered(sorted(vocabulary)))


@mistake("bag_of_words", "An empty document still gets a row, of zeros.")
def drops_empty_documents(docs, vocabulary):
    return reference.bag_of_words([doc for doc in docs if doc], vocabulary)


@mistake("bag_of_words", TOO_SOON)
def first_row_only(docs, vocabulary):
    return reference.bag_of_words([docs[0]] + [[]] * (len(docs) - 1), vocabulary)


@mistake("bag_of_words", "Every row is the same list, so all documents are added together.")
def shared_rows(docs, vocabulary):
    return reference.bag_of_words([tokens(docs)] * len(docs), vocabulary)


@mistake("bag_of_words", "Counts carry over from one document to the next.")
def running_counts(docs, vocabulary):
    return reference.bag_of_words(docs, vocabulary).cumsum(axis=0)


@mistake("bag_of_words", WHOLE_TOKENS)
def substrings(docs, vocabulary):
    words = sorted(vocabulary, key=vocabulary.get)
    return [[" ".join(doc).count(word) for word in words] for doc in docs]


@mistake("bag_of_words", "Rows are divided by the document's length. Keep the raw counts.")
def frequencies(docs, vocabulary):
    return reference.bag_of_words(docs, vocabulary) / [[max(len(doc), 1)] for doc in docs]


@mistake("bag_of_words", "With one document the result still has two dimensions: (1, V).")
def squeezed_counts(docs, vocabulary):
    return reference.bag_of_words(docs, vocabulary).squeeze()


@mistake("bag_of_words", "It sorts each document in place.", costs="arguments")
def sorts_documents(docs, vocabulary):
    for doc in docs:
        doc.sort()
    return reference.bag_of_words(docs, vocabulary)


@mistake("sentiment_features", REPEATS)
def distinct_opinion_words(doc, positive, negative):
    counts = len(positive & set(doc)), len(negative & set(doc))
    return with_feature([0, 1], counts, doc, positive, negative)


@mistake("sentiment_features", REPEATS)
def distinct_pronouns(doc, positive, negative):
    return with_feature(3, len(set(PRONOUNS) & set(doc)), doc, positive, negative)


@mistake("sentiment_features", "The pronoun feature is a count, not a yes or no.")
def any_pronoun(doc, positive, negative):
    return with_feature(3, any(word in PRONOUNS for word in doc), doc, positive, negative)


@mistake("sentiment_features", YES_OR_NO)
def counts_no(doc, positive, negative):
    return with_feature(2, doc.count("no"), doc, positive, negative)


@mistake("sentiment_features", YES_OR_NO)
def counts_exclamations(doc, positive, negative):
    return with_feature(4, doc.count("!"), doc, positive, negative)


@mistake("sentiment_features", YES_OR_NO)
def counts_both_flags(doc, positive, negative):
    return with_feature([2, 4], [doc.count("no"), doc.count("!")], doc, positive, negative)


@mistake("sentiment_features", WHOLE_TOKENS)
def no_inside_words(doc, positive, negative):
    return with_feature(2, "no" in " ".join(doc), doc, positive, negative)


@mistake("sentiment_features", WHOLE_TOKENS)
def both_flags_inside_words(doc, positive, negative):
    text = " ".join(doc)
    return with_feature([2, 4], ["no" in text, "!" in text], doc, positive, negative)


@mistake("sentiment_features", '"!" counts anywhere in the document, not only at its end.')
def final_exclamation(doc, positive, negative):
    return with_feature(4, doc[-1:] == ["!"], doc, positive, negative)


@mistake("sentiment_features", 'Only the word "no" sets the third feature.')
def not_as_no(doc, positive, negative):
    return with_feature(2, "no" in doc or "not" in doc, doc, positive, negative)


@mistake("sentiment_features", THIRD_PERSON)
def third_person(doc, positive, negative):
    count = sum(word in [*PRONOUNS, "he", "she", "it", "they"] for word in doc)
    return with_feature(3, count, doc, positive, negative)


@mistake("sentiment_features", INCOMPLETE)
def no_reflexives(doc, positive, negative):
    count = sum(word in PRONOUNS and "sel" not in word for word in doc)
    return with_feature(3, count, doc, positive, negative)


@mistake("sentiment_features", 'Tokens are lower-case, so "I" never matches.')
def capital_i(doc, positive, negative):
    return with_feature(3, sum(word in PRONOUNS[1:] for word in doc), doc, positive, negative)


@mistake("sentiment_features", "An empty document has no log length: its last feature is 0.")
def log_of_zero(doc, positive, negative):
    return with_feature(5, np.log(len(doc)), doc, positive, negative)


@mistake("sentiment_features", "Nothing is added to the length inside the log.")
def log_of_one_more(doc, positive, negative):
    return with_feature(5, np.log1p(len(doc)), doc, positive, negative)


@mistake("sentiment_features", "Logs are natural, to base e.")
def log_ten_length(doc, positive, negative):
    return with_feature(5, np.log10(max(len(doc), 1)), doc, positive, negative)


@mistake("sentiment_features", "Logs are natural, to base e.")
def log_two_length(doc, positive, negative):
    return with_feature(5, np.log2(max(len(doc), 1)), doc, positive, negative)


@mistake("sentiment_features", "The last feature is the log of the length, not the length.")
def raw_length(doc, positive, negative):
    return with_feature(5, len(doc), doc, positive, negative)


@mistake("sentiment_features", "The length counts every token, repeats included.")
def distinct_length(doc, positive, negative):
    return with_feature(5, np.log(max(len(set(doc)), 1)), doc, positive, negative)


@mistake("sentiment_features", "The array holds integers, which cuts off the log's fraction.")
def integer_features(doc, positive, negative):
    return reference.sentiment_features(doc, positive, negative).astype(int)


@mistake("sentiment_features", "A token can count towards several features. Is there an elif?")
def positive_or_negative(doc, positive, negative):
    return reference.sentiment_features(doc, positive, negative - positive)


@mistake("sentiment_features", "A token can count towards several features. Is there an elif?")
def one_feature_a_token(doc, positive, negative):
    rest = [word for word in doc if word not in positive | negative]
    others = reference.sentiment_features(rest, set(), set())[2:5]
    return with_feature([2, 3, 4], others, doc, positive, negative - positive)


@mistake("sentiment_features", "The positive and the negative count have changed places.")
def swapped_lists(doc, positive, negative):
    return reference.sentiment_features(doc, negative, positive)


@mistake("custom_features", "An empty document has no length to divide by.")
def divides_by_length(doc):
    return {**Counter(doc), "share of !": doc.count("!") / len(doc)}


@mistake("custom_features", "Length says nothing of sentiment.", costs="performance")
def length_alone(doc):
    return {"length": len(doc)}
