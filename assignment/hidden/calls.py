"""For each function, strategies for the arguments of one call."""

from hypothesis import strategies as st

from ..public import strategies as inputs
from ..public.strategies import followed_by, logits, penalties, training_calls, without_labels

NB_CLASSIFIERS = "nb_log_joint", "nb_posterior", "nb_predict"
SIGMOIDS = "sigmoid", "sigmoid_derivative"
# Few enough weights that even a gradient by finite differences, in plain loops, is in time.
LARGER_MODELS = inputs.Sizes(st.integers(12, 40), st.integers(4, 7), st.integers(2, 6))


def _alone(argument):
    return st.tuples(argument)


def _logistic(binary, multinomial):
    return {
        "binary_probability": without_labels(binary),
        "binary_loss": followed_by(binary, penalties),
        "binary_gradient": followed_by(binary, penalties),
        "multinomial_probabilities": without_labels(multinomial),
        "multinomial_loss": followed_by(multinomial, penalties),
        "multinomial_gradient": followed_by(multinomial, penalties),
    }


def _numeric(sizes, model_sizes, steps):
    return {
        "softmax": inputs.tempered(logits(inputs.row_shapes(sizes))),
        "softmax_jacobian": _alone(logits(inputs.vector_shapes(sizes))),
        "nb_log_prior": inputs.labelled(sizes),
        "nb_log_likelihood": followed_by(inputs.labelled_counts(sizes), inputs.alphas),
        **dict.fromkeys(NB_CLASSIFIERS, inputs.nb_calls(sizes)),
        **_logistic(inputs.binary_calls(model_sizes), inputs.multinomial_calls(model_sizes)),
        "train_binary": training_calls(
            multinomial=False, steps=steps, l2=penalties, sizes=model_sizes
        ),
        "train_multinomial": training_calls(
            multinomial=True, steps=steps, l2=penalties, sizes=model_sizes
        ),
    }


@st.composite
def _larger_corpora(draw):
    words = inputs.WORDS + inputs.LOOKALIKES + inputs.PRONOUNS
    shape = draw(inputs.LARGER.documents), inputs.LONGEST_DOCUMENT
    picks = draw(inputs.integer_arrays(shape, 0, draw(st.integers(1, len(words) - 1))))
    return [[words[i] for i in row[: 3 * row[0]]] for row in picks[:24]]


# Default options and no edge cases: what a nearly right function still passes.
PLAIN = {
    "build_vocabulary": _alone(inputs.corpora(min_tokens=1)),
    "bag_of_words": inputs.known_word_calls(),
    "sentiment_features": inputs.plain_sentiment_calls(),
    **dict.fromkeys(SIGMOIDS, _alone(logits(inputs.vector_shapes()))),
    "softmax": _alone(logits(inputs.row_shapes())),
    "nb_log_likelihood": inputs.labelled_counts(),
    **dict.fromkeys(["binary_loss", "binary_gradient"], inputs.binary_calls()),
    **dict.fromkeys(["multinomial_loss", "multinomial_gradient"], inputs.multinomial_calls()),
    "train_binary": training_calls(multinomial=False, steps=st.integers(1, 4)),
    "train_multinomial": training_calls(multinomial=True, steps=st.integers(1, 4)),
}

VARIED = {
    "build_vocabulary": inputs.vocabulary_calls(),
    "bag_of_words": inputs.counting_calls(),
    "sentiment_features": inputs.sentiment_calls(),
    **dict.fromkeys(SIGMOIDS, _alone(logits(inputs.any_shapes))),
    **_numeric(inputs.SMALL, inputs.SMALL, steps=st.integers(0, 6)),
}

LARGER = {
    "build_vocabulary": st.tuples(_larger_corpora(), st.integers(1, 20)),
    "bag_of_words": st.tuples(_larger_corpora(), inputs.counting_calls().map(lambda call: call[1])),
    **_numeric(inputs.LARGER, LARGER_MODELS, steps=st.integers(1, 2)),
}

EXTREME = {
    **dict.fromkeys(SIGMOIDS, _alone(inputs.extreme_logits(inputs.any_shapes))),
    "softmax": inputs.extreme_softmax_calls(),
    "softmax_jacobian": _alone(inputs.extreme_logits(inputs.vector_shapes())),
    **dict.fromkeys(NB_CLASSIFIERS, inputs.long_document_calls()),
    **_logistic(
        inputs.overconfident(inputs.binary_calls()),
        inputs.overconfident(inputs.multinomial_calls()),
    ),
}
