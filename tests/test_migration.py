"""format-1.zip is a synthetic week as commit 2bb599c wrote it: an assignment from `init`, a Moodle
download, its results with marks, a rubric item and overrides, and a second TA's marks."""

import shutil

import pytest

from grader.course.store import Store

from .downloads import rows_of
from .support import ROOT, cli, rows_in
from .week import Week, work

FINAL = {"4001": 20, "4002": 3.6, "4003": 2.7, "4004": 0}
AGAIN = "--class", "download", "--roster", "worksheet.csv"


@pytest.fixture
def week(tmp_path):
    shutil.unpack_archive(ROOT / "tests/format-1.zip", tmp_path / "stored")
    return Week(tmp_path / "week", tmp_path / "stored")


def test_it_opens_whole(week):
    before = {name: rows_of(week.out / name) for name in ("grades.csv", "moodle.csv")}
    old_log = (week.out / "marks.sqlite").read_bytes()
    week.run("export", "out")
    for name, rows in before.items():
        for old, new in zip(rows, rows_of(week.out / name), strict=True):
            assert {key: new[key] for key in old} | {"flags": ""} == old | {"flags": ""}
    assert len(Store(week.out / "marks.sqlite").entries()) == 7
    assert (week.out / "marks-format-1.sqlite").read_bytes() == old_log
    assert ["No example", "\N{MINUS SIGN}0.5"] in rows_in(week.out / "feedback/bo-tan-4002.html")


@pytest.mark.parametrize("options", [(), AGAIN, (*AGAIN, "--extensions", "extensions.csv")])
def test_a_regrade_keeps_every_decision_and_extension(week, options):
    said = week.grade(*options)
    assert ("unchanged" in said, week.finals()) == (not options, FINAL)


def test_old_marks_merge_and_are_held_when_their_work_changes(week):
    week.run("export", "out", "--merge", "lee.sqlite")
    assert week.finals() == FINAL | {"4005": 2.5}
    week.grade(*week.moodle({"4001": work(answer="Another."), "Di Okafor_4004": work()}))
    assert week.finals().keys() == {"4002", "4003", "4005"}


def test_old_marks_keep_the_points_that_they_were_given_under(week):
    week.edit(("total_points = 20", "total_points = 22"), ("\npoints = 2", "\npoints = 4"))
    week.grade(*AGAIN)
    week.run("export", "out", "--merge", "lee.sqlite")
    assert "The question changed" in week.rows()["4005"]["held"]


def test_old_marks_alone_find_their_work_again(week):
    shutil.rmtree(week.out)
    week.out.mkdir()
    shutil.copy(week.folder / "lee.sqlite", week.out / "marks.sqlite")
    week.grade(*AGAIN, "--extensions", "extensions.csv")
    assert week.finals() == FINAL | {"4005": 2.5}


def test_old_marks_of_another_week_are_refused(week, tmp_path):
    cli("init", tmp_path / "week4")
    week.run(
        "grade", "--out", "next", "--assignment", tmp_path / "week4", *week.moodle({"4001": work()})
    )
    assert "another assignment" in week.run("export", "next", "--merge", "lee.sqlite", expect=2)


@pytest.mark.parametrize("step", range(0, 24, 3))
def test_an_upgrade_that_is_killed_loses_nothing(week, step):
    week.run("export", "out", killed_at=step)
    week.run("export", "out")
    assert week.finals() == FINAL
