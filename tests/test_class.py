"""From the download to the gradebook upload."""

import ast
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest

from grader.course.record import exclusive

from .downloads import (
    canvas,
    course,
    download,
    gradescope,
    mark_everything,
    moodle,
    pupils,
    rows_of,
)
from .support import SIGMOID, cli, stored, write

GRADE = "grade", "--class", "download.zip", "--roster", "roster.csv", "--out", "out"


@pytest.mark.parametrize("platform", [canvas, moodle, gradescope])
@pytest.mark.slow
def test_three_hundred_students_reach_the_export(kit, tmp_path, platform):
    people = pupils(300)
    download(course(tmp_path), platform, people)
    cli(*GRADE, cwd=tmp_path)
    out = tmp_path / "out"
    assert {row["score"] for row in rows_of(out / "grades.csv")} == {""}
    mark_everything(out)
    cli("export", out)

    rows = {row["id"]: row for row in rows_of(out / "grades.csv")}
    assert len(rows) == 300
    finals = {}
    for p in people:
        row = rows[p.id]
        assert row["status"] == (
            "missing" if not p.files else "rejected" if p.auto is None else "graded"
        )
        if p.auto is None:
            assert (row["auto_score"], row["score"]) == ("", "")
            continue
        assert (float(row["auto_score"]), float(row["raw_score"])) == (p.auto, p.auto + 5)
        if platform is canvas and p.hours_late > 0:  # It says only "late".
            assert row["score"] == ""
        else:
            finals[p.id] = (p.auto + 5) * p.kept
            assert float(row["score"]) == pytest.approx(finals[p.id])
        assert row["late"] == ("yes" if p.hours_late > (0 if platform is canvas else 1) else "no")
        assert ("Late by an unknown time" in row["flags"]) == (
            platform is canvas and p.hours_late > 0
        )
    if platform is canvas:
        _, *uploaded = rows_of(out / "canvas.csv")
        assert list(uploaded[0]) == [
            "Student",
            "ID",
            "SIS User ID",
            "SIS Login ID",
            "Section",
            "nb-lr (7731)",
        ]
        assert {row["ID"]: float(row["nb-lr (7731)"]) for row in uploaded} == finals
    if platform is moodle:
        filled = {
            row["Identifier"][12:]: float(row["Grade"])
            for row in rows_of(out / "moodle.csv")
            if row["Grade"]
        }
        assert filled == pytest.approx({key: score / 2 for key, score in finals.items()})
    assert len(list(out.glob("feedback/*.html"))) == len(people)
    scripts = list(out.glob("code/submissions/*/submission.py"))
    assert len(scripts) == sum(p.auto is not None for p in people)
    assert all("sigmoid" in ast.dump(ast.parse(script.read_text())) for script in scripts)
    assert "NotImplementedError" in (out / "code/base/activations.py").read_text()


@pytest.mark.slow
def test_killed_at_random_moments_it_ends_the_same(kit, tmp_path):
    download(course(tmp_path), gradescope, pupils(40))
    started = time.monotonic()
    cli(*GRADE, cwd=tmp_path)
    duration, out = time.monotonic() - started, tmp_path / "out"
    mark_everything(out)
    cli("export", out)
    due, rng = (out / "grades.csv").read_bytes(), random.Random(1)
    for result in out.glob("*/result.json"):
        result.unlink()
    for _ in range(6):
        with subprocess.Popen(
            [sys.executable, "-m", "grader", *GRADE], cwd=tmp_path, stdout=subprocess.DEVNULL
        ) as running:
            time.sleep(rng.uniform(0.2, 0.6) * duration)
            os.kill(running.pid, signal.SIGKILL)
    cli(*GRADE, cwd=tmp_path)
    assert (out / "grades.csv").read_bytes() == due


def test_a_second_run_grades_only_what_changed(kit, tmp_path):
    write(tmp_path / "class", {"ada.py": SIGMOID, "bo/hw.py": SIGMOID})
    command = "grade", "--class", "class", "--out", "out"
    cli(*command, cwd=tmp_path)
    untouched = (tmp_path / "out/ada/result.json").stat().st_mtime_ns
    write(tmp_path / "class", {"bo/hw.py": "def sigmoid(z): return z"})
    said = cli(*command, cwd=tmp_path).stdout
    assert "(1 unchanged)" in said
    assert "bo: 3 to 0, as the submission changed. sigmoid, 3 to 0: it now fails" in said
    assert (tmp_path / "out/ada/result.json").stat().st_mtime_ns == untouched


def test_after_a_change_to_the_checks_it_shows_whose_score_moved(starter, tmp_path):
    shutil.copytree(starter, tmp_path, dirs_exist_ok=True)
    right = "def pad_sentence(words): return ['<s>', *words, '</s>']"
    write(
        tmp_path / "class",
        {"ada.py": right, "bo.py": right.replace("*words", "*words[:99]"), "cy.py": right},
    )
    cli("grade", "--class", "class", "--out", "out", cwd=tmp_path)
    check = 'import pytest\n@pytest.mark.graded("pad_sentence")\ndef test_long(student):\n    """Keeps long sentences whole."""\n    assert len(student.pad_sentence(["a"] * 100)) == 102'
    write(tmp_path, {"assignment/hidden/test_long.py": check})
    said = cli("grade", "--out", "out", "--drop", "cy", cwd=tmp_path).stdout
    assert re.search(
        r'1 score moved:\n  bo: .* as the checks changed\. .* now fails "Keeps long sentences whole."',
        said,
    )
    assert not (tmp_path / "out/cy/result.json").exists()


def test_a_second_run_on_a_busy_folder_is_refused(kit, tmp_path):
    write(tmp_path, {"hw.py": SIGMOID})
    with exclusive(tmp_path / "out"):
        assert (
            "Another run is writing"
            in cli("grade", "hw.py", "--out", "out", cwd=tmp_path, expect=2).stderr
        )
    assert not (tmp_path / "out/hw").exists()


def test_an_unconfined_result_is_not_reused_by_a_confined_run(kit, tmp_path):
    write(tmp_path, {"hw.py": SIGMOID})
    for options, method in ((["--unconfined"], "none"), ([], "landlock")):
        cli("grade", "hw.py", "--out", "out", *options, cwd=tmp_path)
        assert stored(tmp_path / "out", "hw")["confinement"] == method


def test_names_stay_text(kit, tmp_path):
    names = ["=cmd()", "<script>x", "\x1b[2J[bold]", "grades.csv", "feedback", "-rf"]
    write(tmp_path / "class", {f"{name}.py": SIGMOID for name in names})
    said = cli("grade", "--class", "class", "--out", "out", cwd=tmp_path).stdout
    assert "\x1b" not in said
    assert "[2J[bold]" in said
    rows = rows_of(tmp_path / "out/grades.csv")
    assert [row["auto_score"] for row in rows] == ["3"] * 6
    assert not [cell for row in rows for cell in row.values() if cell[:1] in ("=", "-", "+", "@")]
    assert not [
        page for page in (tmp_path / "out").rglob("*.html") if "<script>" in page.read_text()
    ]


def test_marks_follow_work_that_changes_its_name(kit, tmp_path):
    for folder in ("Participant_5512", "Mara Quill_5512", "Mara Vale_5512"):
        shutil.rmtree(tmp_path / "class", ignore_errors=True)
        write(tmp_path / "class", {f"{folder}_assignsubmission_file/hw.py": SIGMOID})
        cli("grade", "--class", "class", "--out", "out", cwd=tmp_path)
        if folder == "Participant_5512":
            mark_everything(tmp_path / "out")
        else:
            assert [row["score"] for row in rows_of(tmp_path / "out/grades.csv")] == ["8"]


def test_a_mark_above_the_maximum_counts_as_unmarked(kit, tmp_path):
    cli(
        "grade",
        "--class",
        write(tmp_path / "class", {"ada.py": SIGMOID}),
        "--out",
        tmp_path / "out",
    )
    mark_everything(tmp_path / "out", points=2)  # The second answer is worth 1.
    cli("export", tmp_path / "out")
    [row] = rows_of(tmp_path / "out/grades.csv")
    assert (row["written:1"], row["written:2"], row["score"]) == ("2", "", "")
    assert "The question changed since it was marked" in row["flags"]


def test_a_change_of_policy_regrades_nothing_and_is_listed(kit, tmp_path):
    [late] = [pupil for pupil in pupils(30) if pupil.hours_late == 30 and pupil.auto][:1]
    cli(*GRADE, cwd=download(course(tmp_path), gradescope, [late]))
    settings = tmp_path / "assignment/assignment.toml"
    settings.write_text(
        settings.read_text().replace("\nrate_per_day = 0.1", "\nrate_per_day = 0.05")
    )
    said = cli(*GRADE, cwd=tmp_path).stdout
    assert "(1 unchanged)" in said
    assert f"{late.name}: 20% to 10%" in said
