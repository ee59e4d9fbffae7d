"""Starting an assignment, and hearing of one's errors before any student is graded."""

import random
import re
import shutil

import pytest

from grader import read_labelled_text
from grader.errors import StaffError
from grader.kit.config import read_config

from .downloads import as_csv
from .support import ASSIGNMENT, cli, stored, write


@pytest.fixture
def course(starter, tmp_path):
    return shutil.copytree(starter, tmp_path / "course")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_each_new_assignment_has_a_seed_of_its_own(starter, tmp_path):
    cli("init", "bigrams", cwd=tmp_path)
    cli("init", "copy", "--example", "nb-lr", cwd=tmp_path)
    folders = (
        starter / "assignment",
        tmp_path / "bigrams/assignment",
        tmp_path / "copy/assignment",
        ASSIGNMENT,
    )
    assert len({read_config(folder).seed for folder in folders}) == 4
    assert (tmp_path / "copy/student_template/nb-lr.ipynb").exists()
    assert "already exists" in cli("init", "copy", cwd=tmp_path, expect=2).stderr


@pytest.mark.slow
def test_the_audit_exits_1_on_an_escape_or_a_false_failure(course):
    harmless = '\n@mistake("pad_sentence", "Hint.")\ndef only_long(words):\n    return reference.pad_sentence(words[:50])\n'
    with open(course / "assignment/mistakes/bigrams.py", "a") as catalogue:
        catalogue.write(harmless)
    edit(course / "assignment/solutions/plain_loops.py", "alpha=1)", "alpha=2)")
    said = cli("audit", cwd=course, expect=1).stdout
    assert re.search(r"Escaped\n  pad_sentence: only_long \(mistakes/bigrams.py:\d+\)", said)
    assert "Wrongly failed\n  solutions/plain_loops.py: BigramModel" in said


def test_a_class_fails_with_calls_that_can_be_pasted_and_stepped_through(course):
    code = (
        (course / "reference/bigrams.py")
        .read_text()
        .replace("{word for _, word in self.pairs}", '{"<s>", *(word for _, word in self.pairs)}')
    )
    write(course, {"hw.py": code})
    cli("grade", "hw.py", "--out", "out", cwd=course)
    failure = next(
        c
        for c in stored(course / "out", "hw")["questions"][2]["checks"]
        if c["outcome"] != "passed"
    )
    assert failure["message"].splitlines()[:5] == [
        "instance = BigramModel()",
        "instance.fit([['a', 'b']])",
        "  returned None",
        "instance.probability('a', 'b')",
        "  returned 0.4",
    ]
    assert failure["diagnosis"].startswith("The start marker is never predicted")
    assert (
        "-> if word not in self.vocabulary:"
        in cli("check", "hw.py", "--debug", cwd=course, stdin="c\n", expect=1).stdout
    )


def test_a_class_that_calls_a_wrong_function_keeps_its_points(course):
    write(
        course,
        {
            "hw.py": (course / "reference/bigrams.py")
            .read_text()
            .replace("[START, *words, END]", "words")
        },
    )
    cli("grade", "hw.py", "--out", "out", cwd=course)
    assert [question["score"] for question in stored(course / "out", "hw")["questions"]] == [
        0,
        4,
        12,
    ]


CHECK = 'import pytest\nfrom hypothesis import given, strategies as st\n\n@pytest.mark.graded("pad_sentence")\n'
ERRORS = [
    ("assignment.toml", ("barred_imports", "bared_imports"), r"assignment.toml:7: bared_imports is not a setting here. Did you mean barred_imports\?"),
    ("assignment.toml", ("pad_sentence = 2", "pad_sentence = 3"), "assignment.toml:6: the points add up to 21, but total_points is 20"),
    ("assignment.toml", ("pad_sentence = 2", "pad_sentense = 2"), "assignment.toml:11: `import reference` gives no pad_sentense"),
    ("assignment.toml", ("pad_sentence = 2", "pad_sentence = 1\nCounter = 1"), "assignment.toml:12: Counter has no checks"),
    ("assignment.toml", ("pad_sentence = 2", "pad_sentence = 2 2"), r"assignment.toml: .*line 11"),
    ("hidden/test_new.py", CHECK + "def test_it(student): assert student.pad_sentence([]) == []", "hidden/test_new.py:4: the reference fails test_it"),
    ("public/test_new.py", "import os\nfrom reference import pad_sentence", "public/test_new.py:2: students get this file, so it cannot use reference"),
    ("public/test_new.py", "from ..hidden import test_bigrams", "public/test_new.py:1: students get this file, so it cannot use assignment.hidden"),
    ("public/test_new.py", CHECK + "def test_it(student): __import__('reference')", "public/test_new.py:4: the reference fails test_it\nModuleNotFoundError"),
    ("hidden/test_new.py", CHECK + "def test_it(student): assert 1 + 1 == 2", "hidden/test_new.py:4: test_it never calls the student's code"),
    ("hidden/test_new.py", CHECK + "@given(data=st.data())\ndef test_it(student, data): student.pad_sentence([])", r"hidden/test_new.py:4: test_it: .*st.data\(\).*@st.composite"),
    ("hidden/test_new.py", CHECK + "def test_it(student, tmp_path): pass", "test_new.py:4: test_it uses the fixture tmp_path"),
    ("hidden/test_new.py", CHECK + "def test_it(student, state): pass", "test_new.py:4: test_it uses the fixture state, which is not defined"),
    ("hidden/test_new.py", CHECK + "@pytest.mark.skip\ndef test_it(student): pass", "test_new.py:4: test_it is skipped"),
    ("hidden/new.py", CHECK + "def test_it(student): pass", "new.py:4: pytest would not run test_it"),
    ("hidden/test_new.py", CHECK + "def test_it(student): pass\ndef test_it(): pass", "test_new.py:4: .*line 6 reuses its name"),
    ("hidden/test_new.py", "def test_it(student): pass", "hidden/test_new.py:1: test_it needs @pytest.mark.graded"),
    ("hidden/test_new.py", CHECK + "def test_it(student): student.count_trigrams([])", "(?s)hidden/test_new.py:4: .*has no count_trigrams"),
    ("hidden/test_new.py", "import os\n1 / 0", "hidden/test_new.py:2: ZeroDivisionError"),
    ("hidden/conftest.py", "import os\nimport absent", "hidden/conftest.py:2: ModuleNotFoundError"),
    ("hidden/prepare.py", "def prepare(rng):\n    open('absent.csv')", "hidden/prepare.py:2: FileNotFoundError"),
    ("hidden/test_new.py", CHECK.replace('")', '", points=1)') + "def test_it(student): student.pad_sentence([])", "assignment.toml:11: pad_sentence is worth 2, but the points of its checks add up to 1"),
    ("hidden/test_new.py", CHECK.replace('")', '", rtol="low")') + "def test_it(student): pass", "test_new.py:4: test_it has rtol='low'"),
    ("hidden/test_new.py", CHECK + "def test_it(student, monkeypatch):\n    monkeypatch.setattr('math.log', lambda _: 0)\n    (model := student.BigramModel()).fit([['a']])\n    assert model.perplexity([['a']]) == 1", "test_new.py:4: test_it cannot be replayed"),
    ("assignment.toml", ("barred_imports", 'allowed_imports = ["absent"]\nbarred_imports'), "assignment.toml:7: This assignment uses absent, which is not installed"),
    ("assignment.toml", ("barred_imports", 'bonus = ["extra"]\nbarred_imports'), "assignment.toml:7: extra is not among the questions"),
    ("assignment.toml", ("BigramModel = 12", '"BigramModel.train" = 12'), "assignment.toml:13: the reference has no class BigramModel with a method train"),
    ("assignment.toml", ("BigramModel = 12", "BigramModel.fit = 12"), r"assignment.toml:\d+: .*Put a method in quotes"),
]  # fmt: skip


@pytest.mark.parametrize(("file", "change", "message"), ERRORS, ids=range(len(ERRORS)))
def test_an_authors_error_names_its_file_and_line(course, file, change, message):
    path = course / "assignment" / file
    edit(path, *change) if isinstance(change, tuple) else path.write_text(change)
    said = cli("grade", "student_template", "--out", "out", cwd=course, expect=2).stderr
    assert re.search(message, said)
    assert str(path if "points of its checks" not in said else course) in said
    assert "Traceback" not in said
    assert not (course / "out").exists()


def test_a_release_whose_template_earns_a_point_is_refused(course):
    with open(course / "reference/bigrams.py", "a") as module:
        module.write(
            '\n\ncount_bigrams = lambda sentences: {("<s>", "a"): len(sentences), ("a", "</s>"): len(sentences)}\n'
        )
    edit(
        course / "assignment/hidden/test_bigrams.py",
        "@given(corpus=corpora)",
        "@given(corpus=st.just([['a']]))",
    )
    edit(
        course / "reference/bigrams.py",
        "Counter(count_bigrams(sentences))",
        "Counter(p for s in sentences for p in pairwise(pad_sentence(s)))",
    )
    assert (
        "modules would earn points for count_bigrams"
        in cli("release", "--out", "out", cwd=course, expect=2).stderr
    )
    assert not (course / "out").exists()


def synthetic_reviews(count):
    rng = random.Random(0)
    for number in range(count):
        label, opinion = rng.choice([("Positive", "fine"), ("negative", "dire")])
        yield (
            " ".join([opinion, *(f"w{rng.randrange(600)}" for _ in range(15)), f"n{number},"]),
            label,
        )


@pytest.mark.slow
def test_staff_can_use_their_own_labelled_text(kit, tmp_path):
    cli("init", ".", "--example", "nb-lr", cwd=tmp_path)
    write(
        tmp_path,
        {"assignment/hidden/sentiment.csv": as_csv([["Text", "Label"], *synthetic_reviews(1800)])},
    )
    cli("grade", "reference", "--out", "out", cwd=tmp_path)
    result = stored(tmp_path / "out", "reference")
    assert (result["score"], result["flags"][0]["cause"]) == (
        90,
        "Implausibly high held-out accuracy",
    )
    cli("release", "--out", "release", cwd=tmp_path)
    shutil.unpack_archive(tmp_path / "release/student.zip", tmp_path)
    given = "".join(path.read_text() for path in tmp_path.glob("nb-lr/data/sentiment-*"))
    assert len(set(re.findall(r" n\d+ ", given))) == 1200


def test_a_stray_label_names_its_row(tmp_path):
    path = (
        write(
            tmp_path,
            {"a.csv": as_csv([["text", "label"], *synthetic_reviews(20), ["hm", "neutral"]])},
        )
        / "a.csv"
    )
    with pytest.raises(StaffError, match="row 22: the label 'neutral' is not one of"):
        read_labelled_text(path, classes=2, at_least=10)
