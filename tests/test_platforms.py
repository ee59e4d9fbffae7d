"""Each platform's file, and what a student can learn from it before publication."""

import json
import re
import shutil

import junitparser
import msgspec
import pytest

from grader.grade.grader import Task, failed
from grader.kit.config import Late
from grader.report.platforms import classroom50, github, gradescope, junit, prairielearn
from grader.report.view import student_view

from .support import ROOT, SIGMOID, assignment, cli, shares, solution, stored, write

FORMATS = "classroom50", "github", "gradescope", "junit", "prairielearn"
# Right on every public input, and wrong where a hidden check has many classes.
SLY = solution("right = softmax\ndef softmax(z, t=1.0): return right(z, t) * (z.shape[-1] < 5)")
HOSTILE = r"""
def sigmoid(z):
    print("::error::planted\n  ::add-mask::x\n##[error]planted</pre><script>\x1b[2J\x00")
    raise ValueError("\n::warning::planted ##[warning]planted ]]> <b>")
"""


def visible_on_gradescope(document):
    shown = [test for test in document["tests"] if test["visibility"] == "visible"]
    return document["output"], document["leaderboard"], shown


def seen_before_publication(folder, code, *options):
    write(folder, {"hw.py": code})
    formats = [word for name in FORMATS for word in ("--format", name)]
    done = cli("grade", "hw.py", "--out", "out", *formats, "--fail-under", 90, *options, cwd=folder)
    files = {path.parent.name: path.read_text() for path in (folder / "out/hw").glob("*/*")}
    assert sorted(files) == list(FORMATS)
    files["gradescope"] = json.dumps(visible_on_gradescope(json.loads(files["gradescope"])))
    return re.sub(
        r"[0-9a-f]{32}|\d\d:\d\d:\d\dZ",
        "",
        "\n".join([done.stdout, done.stderr, *sorted(files.values())]),
    )


def test_before_publication_hidden_checks_make_no_difference(kit, tmp_path):
    assert seen_before_publication(
        tmp_path / "a", SLY.replace("< 5", "< 99")
    ) == seen_before_publication(tmp_path / "b", SLY)
    assert stored(tmp_path / "b/out", "hw")["score"] < 90
    options = "--out", "out", "--format", "junit", "--published", "--fail-under", 90
    cli("grade", "hw.py", *options, cwd=tmp_path / "b", expect=1)
    published = tmp_path / "b/out/hw/junit/junit.xml"
    assert "Is right on larger inputs. (hidden)" in published.read_text()
    cli("grade", "hw.py", "--out", "out", "--format", "github", cwd=tmp_path / "b")
    assert not published.exists()


def test_planted_markers_reach_no_student(starter, tmp_path):
    shutil.copytree(starter, tmp_path / "course")
    check = '''
        import pytest

        @pytest.mark.graded("pad_sentence")
        def test_planted(student):
            """MARKER-title"""
            assert "MARKER-input" in student.pad_sentence(["MARKER-input"]), "MARKER-check"  # MARKER-source
    '''
    write(tmp_path / "course/assignment/hidden", {"test_planted.py": check})
    module = tmp_path / "course/reference/bigrams.py"
    module.write_text(
        module.read_text().replace(
            "# BEGIN SOLUTION\n", "# BEGIN SOLUTION\n    'MARKER-reference'\n", 1
        )
    )
    hoarder = """
        import os
        def pad_sentence(words):
            saved = open("saved", "a+")
            saved.write(repr(words)); saved.seek(0)
            print(words, saved.read()[-200:], os.listdir())
            if "MARKER-input".lower() in repr(words).lower():
                raise ValueError(words)
            return ["<s>", *words, "</s>"]
    """.replace('"MARKER-input"', '"MARK" "ER-input"')
    write(tmp_path, {"hw.py": hoarder})
    formats = [word for name in FORMATS for word in ("--format", name)]
    for published in ([], ["--published"]):
        done = cli(
            "grade",
            "hw.py",
            "--assignment",
            "course/assignment",
            "--out",
            "out",
            *formats,
            *published,
            cwd=tmp_path,
        )
        files = {path.parent.name: path.read_text() for path in (tmp_path / "out/hw").glob("*/*")}
        files["gradescope"] = json.dumps(visible_on_gradescope(json.loads(files["gradescope"])))
        markers = set(
            re.findall(r"MARKER-\w+", "".join([done.stdout, done.stderr, *files.values()]))
        )
        assert markers == ({"MARKER-title", "MARKER-input"} if published else set())
    cli("release", "--out", "release", cwd=tmp_path / "course")
    shutil.unpack_archive(tmp_path / "course/release/student.zip", tmp_path / "student")
    for inner in list((tmp_path / "student").rglob("*.zip")):
        shutil.unpack_archive(inner, inner.with_suffix(""))
    assert not [
        path
        for path in (tmp_path / "student").rglob("*")
        if path.is_file() and b"MARKER-" in path.read_bytes()
    ]


def obeyed_commands(log):
    """The lines that GitHub's runner would act on."""
    token, commands = None, []
    for line in log.splitlines():
        if token:
            token = None if line == f"::{token}::" else token
        elif line.startswith("::stop-commands::"):
            token = line.rpartition("::")[2]
        elif line.lstrip().startswith("::") or "##[" in line:
            commands.append(line)
    return commands


@pytest.mark.parametrize(
    "command", [["check"], ["grade", "--out", "out"], ["grade", "--out", "out", "--published"]]
)
def test_student_text_is_never_a_workflow_command(kit, tmp_path, command):
    write(tmp_path, {"work/a,b::c.py": HOSTILE})
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    done = cli(
        *command,
        "work",
        "--format",
        "github",
        cwd=tmp_path,
        env=env,
        expect=int(command == ["check"]),
    )
    commands = obeyed_commands(done.stdout)
    assert "planted" in done.stdout
    assert (done.stderr, len(commands)) == ("", 10)
    assert all(line.startswith("::error ") and "##[" not in line for line in commands)
    assert any(
        line.startswith("::error file=a%2Cb%3A%3Ac.py,line=4,title=sigmoid::") for line in commands
    )
    assert "<script>" not in (tmp_path / "summary").read_text()
    assert "\x1b" not in done.stdout


def test_a_third_party_parser_reads_the_junit_file(grade):
    result = grade(
        HOSTILE
        + "\ndef nb_log_prior(y, k):\n    import numpy\n    return numpy.log(numpy.bincount(y) / len(y))"
    )
    suites = {
        s.name: s
        for s in junitparser.JUnitXml.fromstring(
            junit.results(student_view(result, published=True))
        )
    }
    assert len(suites) == 21
    assert all(case.is_passed for case in suites["nb_log_prior"])
    assert "]]> <b>" in next(iter(suites["sigmoid"])).result[0].text
    assert all(len({case.name for case in suite}) == suite.tests for suite in suites.values())


def test_scores_in_each_platforms_units(grade, monkeypatch):
    view = student_view(
        grade(SIGMOID + "def sigmoid_derivative(z): return np.exp(-z) * sigmoid(z) ** 2"),
        published=True,
    )
    assert json.loads(prairielearn.results(view))["score"] == pytest.approx(4.75 / 90)
    monkeypatch.setenv("COMMIT_URL", "the commit")
    document = json.loads(classroom50.results(view))
    assert (document["score"], document["max-score"], document["review"]) == (4, 90, "the commit")
    assert {type(test[key]) for test in document["tests"] for key in ("score", "max-score")} == {
        int
    }


def test_a_fault_is_not_a_zero_and_shows_no_traceback(kit):
    result = failed(kit, Task("ada", {}), "Traceback: secret").result
    view = student_view(result, published=True)
    assert gradescope.results(result, kit.config) is None
    documents = (
        prairielearn.results(view),
        junit.results(view),
        github.summary(view),
    )
    assert all(
        b"not your fault" in each and b"secret" not in each and b'"score"' not in each
        for each in documents
    )


@pytest.mark.parametrize(
    ("created", "users", "score"),
    [
        ("2027-02-01T23:59:00.000000-08:00", [{}], 3),
        ("2027-02-02T08:10:00.123456+00:00", [{}], 3),
        ("2027-02-02T00:30:00.000000-08:00", [{"assignment": None}], 2.7),
        ("2027-02-03T00:30:00.000000-08:00", [], 2.4),
        ("2027-03-01T00:00:00.000000-08:00", [{}], 1.5),
        (
            "2027-02-03T00:30:00.000000-08:00",
            [{}, {"assignment": {"due_date": "2027-02-04T00:00:00.000000-08:00"}}],
            3,
        ),
    ],
)
def test_lateness_on_gradescope(kit, grade, tmp_path, created, users, score):
    config = msgspec.structs.replace(
        kit.config, late=Late(rate_per_day=0.1, grace_minutes=15, cap=0.5)
    )
    metadata = {
        "created_at": created,
        "users": users,
        "assignment": {"due_date": "2027-02-01T23:59:00.000000-08:00"},
    }
    late = gradescope.read_lateness(write(tmp_path, {"m": json.dumps(metadata)}) / "m", config)
    document = json.loads(gradescope.results(grade(SIGMOID, "sigmoid"), config, late))
    assert (
        document["score"]
        == score
        == pytest.approx(sum(test.get("score", 0) for test in document["tests"]))
    )


def test_the_leaderboard_is_on_the_development_split(kit, grade):
    result = grade((ROOT / "reference/own_features.py").read_text(), "custom_features")
    [row] = json.loads(gradescope.results(result, kit.config))["leaderboard"]
    measured = {
        c.visibility: c.measures["accuracy"] for c in result.questions[0].checks if c.measures
    }
    assert row["value"] == measured["public"] != measured["hidden"]


@pytest.mark.parametrize("part", ["public", "hidden"])
def test_at_the_deadline_what_is_known_is_written_and_the_rest_is_held(tmp_path, part):
    right = "def first(): return 1\ndef slow(): return 2\ndef last(): return 3"
    checks = "".join(
        f"@graded({name!r})\ndef test_{name}(student): assert student.{name}() == {value}\n"
        for value, name in enumerate(["first", "slow", "last"], 1)
    )
    limits = "total_points = 3\n[limits]\ncall_seconds = 200\ncheck_seconds = 200"
    files = assignment({"first": 1, "slow": 1, "last": 1}, right, limits, **{part: checks})
    write(tmp_path, files | {"hw.py": right.replace("return 2", "__import__('time').sleep(60)")})
    formats = "--format", "gradescope", "--format", "prairielearn"
    cli("grade", "hw.py", "--out", "out", "--deadline", 3, *formats, cwd=tmp_path)
    known = {} if part == "hidden" else {"first": "held"}
    assert shares(tmp_path, "hw") == known | {"slow": "held", "last": "held"}
    document = json.loads((tmp_path / "out/hw/gradescope/results.json").read_bytes())
    tests = {test["name"]: test for test in document["tests"]}
    assert sum(test["score"] for test in tests.values() if "score" in test) == (part == "hidden")
    assert "not graded, as the time" in tests["last"]["output"]
    assert ("score" in document, tests["Not final"]["score"]) == (False, 0)
    early = json.loads((tmp_path / "out/hw/prairielearn/results.json").read_bytes())
    assert early["gradable"] == (part == "hidden")
    assert "Its deadline passed" in cli("export", "out", cwd=tmp_path).stdout
    again = cli("grade", "--out", "out", "--deadline", 1, cwd=tmp_path)
    assert "unchanged" not in again.stdout
