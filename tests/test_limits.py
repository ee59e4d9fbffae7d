import io
import os
import stat
import zipfile

import pytest

from grader.errors import Rejected
from grader.files import zipped
from grader.submission import files as submission
from grader.submission.files import read_submission

from .support import SIGMOID, losses, solution, write


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"hw.py": SIGMOID.encode()})


def claiming(*sizes):
    """A tiny zip whose entries say that they are huge."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, size in enumerate(sizes):
            archive.writestr(f"{number}.py", "")
            archive.infolist()[-1].file_size = size
    return buffer.getvalue()


def with_link():
    buffer, link = io.BytesIO(), zipfile.ZipInfo("hw.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(link, "../reference/activations.py")
    return buffer.getvalue()


ZIPS = {
    "leads outside the submission": zipped({"../hw.py": b""}),
    "entry /etc/hw.py leads outside": zipped({"/etc/hw.py": b""}),
    r"entry a/\.\./\.\./hw.py leads outside": zipped({"a\\..\\..\\hw.py": b""}),
    "is a link": with_link(),
    "is larger than 100 MB": claiming(101 * 2**20),
    "unpacks to more than 200 MB": claiming(*[90 * 2**20] * 3),
    "more than 2,000 files": zipped({f"{i}.txt": b"" for i in range(2001)}),
    "nested more than 20 deep": zipped({"a/" * 21 + "hw.py": b""}),
    "Zips are nested more than 3 deep": nested(4),
    "is damaged or cut off": nested(1)[:-30],
}


@pytest.mark.parametrize("message", ZIPS)
def test_a_zip_past_a_limit_is_refused(tmp_path, message):
    with pytest.raises(Rejected, match=message):
        read_submission(write(tmp_path, {"hw.zip": ZIPS[message]}) / "hw.zip")


def test_a_zip_within_the_limits_is_read(tmp_path):
    path = write(tmp_path, {"hw.zip": nested(submission.DEEPEST_ZIP)}) / "hw.zip"
    assert read_submission(path) == {"hw/hw.py": SIGMOID.encode()}


@pytest.mark.parametrize("target", ["secret/solution.py", "secret"])
def test_a_link_out_of_a_folder_is_refused(tmp_path, target):
    write(tmp_path, {"secret/solution.py": SIGMOID, "hw/hw.py": ""})
    (tmp_path / "hw/link.py").symlink_to(tmp_path / target)
    with pytest.raises(Rejected, match=r"link\.py is a link that leads outside"):
        read_submission(tmp_path / "hw")


def test_a_pipe_is_not_waited_on(tmp_path):
    os.mkfifo(tmp_path / "hw.py")
    with pytest.raises(Rejected, match="not an ordinary file"):
        read_submission(tmp_path)


ENTANGLED = {
    "aliases": "c{j} = c{i}",
    "functions passed along": "def f{i}(z): return g{i}\nc = f{i}(c)",
    "star imports": "from m{i} import *\nc = c + g{i}",
}


@pytest.mark.parametrize("line", ENTANGLED.values(), ids=ENTANGLED)
@pytest.mark.slow
def test_entangled_code_is_graded(grade, line):
    chain = "\n".join(line.format(i=i, j=i + 1) for i in range(3000))
    result = grade(f"{chain}\n{SIGMOID}\ndef softmax(z): return c, c3000", "sigmoid", "softmax")
    assert (result.status, result.score) == ("graded", 3)


OWN_NAIVE_BAYES = """
import helpers
train = helpers.load_sentiment("train")
vocabulary = build_vocabulary(train.docs)
counts = np.asarray(bag_of_words(train.docs, vocabulary))
model = np.asarray(nb_log_likelihood(counts, np.array(train.labels), 2))
def custom_features(doc):
    known = [vocabulary[word] for word in doc if word in vocabulary]
    return {"odds": float((model[1, known] - model[0, known]).sum()), **dict.fromkeys(doc, 1.0)}
"""
BY_LISTS = """
def bag_of_words(docs, vocabulary):
    rows = [[0] * len(vocabulary) for _ in docs]
    for row, doc in zip(rows, docs):
        for word in filter(vocabulary.__contains__, doc):
            row[vocabulary[word]] += 1
    return np.array(rows, float)
def nb_log_likelihood(counts, labels, n_classes, alpha=1.0):
    totals = np.array([counts[labels == c].sum(0) for c in range(n_classes)]) + alpha
    return np.log(totals / totals.sum(1, keepdims=True))
"""


@pytest.mark.parametrize("style", ["", BY_LISTS], ids=["arrays", "lists"])
def test_features_can_rest_on_the_students_own_naive_bayes(grade, style):
    assert losses(grade(solution(style, OWN_NAIVE_BAYES), "custom_features")) == {}
