"""Inputs, and helpers, for both the public and the hidden checks."""

from hypothesis import strategies as st

words = st.sampled_from(["a", "b", "cat", "sat"])
sentences = st.lists(words, max_size=5)
corpora = st.lists(sentences, min_size=1, max_size=4)
alphas = st.sampled_from([1.0, 0.5, 0.01, 3.0])


def vocabulary_of(corpus):
    return sorted({word for sentence in corpus for word in sentence} | {"</s>"})


def fitted(model_class, corpus, *alpha):
    model = model_class(*alpha)
    model.fit(corpus)
    return model
