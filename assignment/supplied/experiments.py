"""The five experiments. They run your functions on real text, and plot what happens.

In the notebook, each has a cell. With the modules, run `python experiments.py`: the plots go
into plots/.
"""

import functools
import importlib
import inspect
import sys
from collections import Counter
from pathlib import Path

import helpers
import matplotlib.pyplot as plt
import numpy as np
from tqdm import tqdm

WORDS = 2000  # The whole vocabulary, as a dense matrix, would take over a gigabyte.
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
STYLE = {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
EXPERIMENTS = []


def experiment(run):
    @functools.wraps(run)
    def guarded(*functions, save_to=None):
        with plt.rc_context(STYLE):
            try:
                figure = run(*functions)
            except NotImplementedError:
                print("This experiment needs:", ", ".join(inspect.signature(run).parameters))
                print("Write those first, then run it again.")
                return
        if save_to:
            figure.savefig(save_to, dpi=120)
            print(f"Saved {save_to}")
        else:
            plt.show()
        plt.close(figure)

    EXPERIMENTS.append(guarded)
    return guarded


def _progress(items, doing):
    return tqdm(items, doing, file=sys.stdout, ncols=70)


def _panels(count, width=10):
    return plt.subplots(1, count, figsize=(width, 3.8), layout="constrained")


def _counted(build_vocabulary, bag_of_words, train, dev, words=WORDS, skip=0):
    """Counts of the commonest words, after the first `skip`, in both sets of documents."""
    commonest = Counter(word for doc in train for word in doc).most_common(skip + words)[skip:]
    vocabulary = build_vocabulary([[word for word, _ in commonest]])
    return vocabulary, *(np.asarray(bag_of_words(d, vocabulary), float) for d in (train, dev))


def _all_reviews():
    train, more = helpers.load_sentiment("train"), helpers.load_sentiment("more")
    return train._replace(docs=train.docs + more.docs, labels=train.labels + more.labels)


def _reviews(build_vocabulary, bag_of_words, size=None, words=WORDS):
    """Without the 20 commonest tokens, such as "the", descent can take much longer steps."""
    train, dev = _all_reviews(), helpers.load_sentiment("dev")
    counted = _counted(build_vocabulary, bag_of_words, train.docs[:size], dev.docs, words, skip=20)
    vocabulary, X, dev_X = counted
    return vocabulary, X, np.array(train.labels[:size]), dev_X, np.array(dev.labels)


def _fit(train_binary, X, y, steps=400, l2=1.0):
    w, b = train_binary(X, y, 4 / (len(y) + l2), steps, l2)
    return np.asarray(w), float(b)


@experiment
def authorship(build_vocabulary, bag_of_words, nb_log_likelihood, nb_log_joint, nb_predict):
    def two_writers(corpus):
        rows = [i for i, label in enumerate(corpus.labels) if label in (1, 3)]
        return [corpus.docs[i] for i in rows], np.array([corpus.labels[i] // 3 for i in rows])

    speeches = helpers.load_speeches("train")
    first, second = speeches.class_names[1], speeches.class_names[3]
    (train, y), (dev, dev_y) = two_writers(speeches), two_writers(helpers.load_speeches("dev"))
    _, counts, dev_counts = _counted(build_vocabulary, bag_of_words, train, dev)
    model = np.asarray(nb_log_likelihood(counts, y, 2))
    joint = np.asarray(nb_log_joint(dev_counts, np.log([0.5, 0.5]), model))
    evidence = joint[:, 1] - joint[:, 0]
    powers = np.arange(-6, 7)
    priors = [np.log(np.array([1, 10.0**power]) / (1 + 10.0**power)) for power in powers]
    chosen = np.array(
        [nb_predict(dev_counts, prior, model) for prior in _progress(priors, "Priors")]
    )

    figure, (left, right) = _panels(2)
    bins = np.linspace(-40, 40, 33)
    for label, (name, colour) in enumerate([(first, BLUE), (second, ORANGE)]):
        theirs, legend = dev_y == label, f"really by {name}"
        left.hist(evidence[theirs].clip(-40, 40), bins, color=colour, alpha=0.6, label=legend)
        right.plot(10.0**powers, 100 * chosen[:, theirs].mean(axis=1), "o-", c=colour, label=legend)
    left.axvline(0, color=GREY, linestyle=":")
    left.set(title="The evidence in each unseen paragraph", ylabel="paragraphs")
    left.set_xlabel(f"log P(d | {second}) - log P(d | {first}), cut at ±40")
    right.set(title="The prior moves the close calls", xscale="log", ylim=(0, 100))
    right.set(xlabel=f"prior odds, {second} to {first}", ylabel=f"% given to {second}")
    left.legend(loc="upper right")
    right.legend()
    return figure


@experiment
def temperature(
    build_vocabulary, bag_of_words, nb_log_prior, nb_log_likelihood, nb_log_joint, softmax
):
    train, dev = helpers.load_speeches("train"), helpers.load_speeches("dev")
    _, counts, dev_counts = _counted(build_vocabulary, bag_of_words, train.docs, dev.docs)
    y, names = np.array(train.labels), train.class_names
    model = nb_log_prior(y, len(names)), nb_log_likelihood(counts, y, len(names))
    joint = np.asarray(nb_log_joint(dev_counts, *map(np.asarray, model)))
    # A close call: the best class leads the others by about 1, 2 and 4.
    leads = joint.max(axis=1, keepdims=True) - np.sort(joint, axis=1)[:, -2::-1]
    row = np.abs(leads - [1, 2, 4]).sum(axis=1).argmin()
    temperatures = [0.1, 1.0, 10.0]
    shares = [np.asarray(softmax(joint[row], each)) for each in temperatures]

    figure, panels = _panels(3)
    for panel, each, probabilities in zip(panels, temperatures, shares, strict=True):
        panel.bar_label(panel.bar(names, probabilities, color=BLUE), fmt="%.2f")
        panel.set(title=f"temperature {each:g}", ylim=(0, 1.08))
        panel.tick_params(axis="x", labelsize=9)
    panels[0].set_ylabel("probability")
    figure.suptitle(f'"{" ".join(dev.docs[row][:14])} ..." (really by {names[dev.labels[row]]})')
    return figure


@experiment
def learning_curves(
    build_vocabulary,
    bag_of_words,
    nb_log_prior,
    nb_log_likelihood,
    nb_predict,
    train_binary,
    binary_probability,
):
    _, X, y, dev_X, dev_y = _reviews(build_vocabulary, bag_of_words)
    sizes = [size for size in (100, 200, 400, 800, 1600, 3200, 6400) if size <= len(y)]
    # Small samples are noisy, so each of those is the mean of several.
    runs = [
        (size, start)
        for size in sizes
        for start in range(0, min(len(y) - size + 1, 1600), size)[:6]
    ]
    accuracies = {size: [] for size in sizes}
    for size, start in _progress(runs, "Training"):
        some_X, some_y = X[start : start + size], y[start : start + size]
        model = map(np.asarray, (nb_log_prior(some_y, 2), nb_log_likelihood(some_X, some_y, 2)))
        by_nb = np.asarray(nb_predict(dev_X, *model))
        by_lr = np.asarray(binary_probability(dev_X, *_fit(train_binary, some_X, some_y))) > 0.5
        accuracies[size].append([100 * np.mean(by_nb == dev_y), 100 * np.mean(by_lr == dev_y)])
    means = np.array([np.mean(accuracies[size], axis=0) for size in sizes])

    figure, panel = _panels(1, width=7)
    panel.plot(sizes, means[:, 0], "o-", color=BLUE, label="Naive Bayes")
    panel.plot(sizes, means[:, 1], "s-", color=ORANGE, label="logistic regression (400 steps)")
    panel.set(title="Learning curves", xscale="log", xlabel="training sentences")
    panel.set_ylabel("accuracy on the development split (%)")
    panel.set_xticks(sizes, map(str, sizes))
    panel.minorticks_off()
    panel.legend()
    return figure


@experiment
def repeated_feature(
    build_vocabulary,
    bag_of_words,
    nb_log_prior,
    nb_log_likelihood,
    nb_posterior,
    train_binary,
    binary_probability,
):
    vocabulary, X, y, _, _ = _reviews(build_vocabulary, bag_of_words, size=3000, words=1000)
    words = sorted(vocabulary, key=vocabulary.get)
    leaning = np.abs(X[y == 1].sum(axis=0) - X[y == 0].sum(axis=0)) / np.sqrt(X.sum(axis=0) + 200)
    column, copies, by_nb, by_lr = leaning.argmax(), [1, 2, 3, 4], [], []
    sentence = np.eye(1, len(words), column)
    for count in _progress(copies, "Training"):
        columns = [*range(len(words)), *[column] * (count - 1)]
        more_X, more_sentence = X[:, columns], sentence[:, columns]
        model = map(np.asarray, (nb_log_prior(y, 2), nb_log_likelihood(more_X, y, 2)))
        by_nb.append(nb_posterior(more_sentence, *model)[0][1])
        w, b = _fit(train_binary, more_X, y, steps=800, l2=0.3)
        by_lr.append(binary_probability(more_sentence, w, b)[0])
        if count == 1:
            weights = w

    figure, (left, right) = _panels(2)
    left.plot(copies, by_nb, "o-", color=BLUE, label="Naive Bayes")
    left.plot(copies, by_lr, "s-", color=ORANGE, label="logistic regression")
    left.set(title=f'The one-word review "{words[column]}"', xticks=copies, yscale="log")
    left.set(xlabel="copies of that word's column", ylabel="P(positive)")
    left.legend()
    order = np.argsort(weights)[[*range(7), *range(-7, 0)]]
    names = [f"{words[i]} ({X[:, i].sum():.0f})" for i in order]
    right.barh(names, weights[order], color=GREY)
    right.set(title="The largest weights (and each word's count)", xlabel="weight, with no copies")
    return figure


@experiment
def gradients(
    build_vocabulary,
    bag_of_words,
    binary_loss,
    binary_gradient,
    multinomial_loss,
    multinomial_gradient,
):
    speeches, rng = helpers.load_speeches("train"), np.random.default_rng(0)
    rows = rng.choice(len(speeches.docs), 100, replace=False)
    docs, y = [speeches.docs[row] for row in rows], np.array(speeches.labels)[rows]
    _, X, _ = _counted(build_vocabulary, bag_of_words, docs, docs[:1], words=30, skip=20)
    models = {
        "binary": (binary_loss, binary_gradient, y % 2, rng.normal(0, 0.3, 30), 0.0),
        "multinomial": (
            multinomial_loss,
            multinomial_gradient,
            y,
            rng.normal(0, 0.3, (4, 30)),
            np.zeros(4),
        ),
    }
    points = {}
    for name, (loss, gradient, labels, weights, bias) in models.items():
        nudges = _progress(1e-5 * np.eye(weights.size).reshape(-1, *weights.shape), name)
        ends = np.array(
            [[loss(X, labels, weights + s * h, bias, 1.0) for s in (1, -1)] for h in nudges]
        )
        points[name] = (
            (ends[:, 0] - ends[:, 1]) / 2e-5,
            np.ravel(gradient(X, labels, weights, bias, 1.0)[0]),
        )

    figure, panels = _panels(2)
    for panel, (name, (measured, derived)) in zip(panels, points.items(), strict=True):
        panel.axline((0, 0), slope=1, color=GREY, linestyle=":", label="agreement")
        panel.plot(measured, derived, "o", color=BLUE, alpha=0.6, label="one weight")
        panel.set_title(f"{name}: largest difference {np.abs(measured - derived).max():.1g}")
        panel.set(xlabel="finite difference of your loss", ylabel="your gradient")
        panel.legend()
    return figure


def main():
    modules = map(importlib.import_module, ["features", "activations", "naive_bayes", "logistic"])
    functions = {name: value for module in modules for name, value in vars(module).items()}
    (folder := Path(__file__).parent / "plots").mkdir(exist_ok=True)
    for number, run in enumerate(EXPERIMENTS, 1):
        print(f"\nExperiment {number}: {run.__name__.replace('_', ' ')}")
        needed = (functions[name] for name in inspect.signature(run).parameters)
        run(*needed, save_to=folder / f"{number}-{run.__name__}.png")


if __name__ == "__main__":
    main()
