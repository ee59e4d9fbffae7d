"""Ordinary weeks in which a wrong number could reach the gradebook. All work is synthetic."""

import io
import json
import shutil
import signal
import subprocess
import sys
import time
import unicodedata
import zipfile

import pytest

from grader.course.marks import TOTAL

from .downloads import POLICY, rows_of
from .support import cli, stored, write
from .week import PADS_ONLY, PEOPLE, RIGHT, Week, work

pytestmark = pytest.mark.slow  # Each plays several commands of a grading week.

ADA, BO, CY = PEOPLE
SUBMITTED = "Last modified (submission)"
WORTH_4 = (
    ("total_points = 20", "total_points = 22"),
    ('"Smoothing"\npoints = 2', '"Smoothing"\npoints = 4'),
)
LONG_CHECK = """
    import pytest

    @pytest.mark.graded("pad_sentence")
    def test_long(student):
        assert len(student.pad_sentence(["a"] * 100)) == 102
"""


@pytest.fixture
def week(starter, tmp_path):
    return Week(tmp_path / "week", starter)


@pytest.fixture
def strict(starter, tmp_path):
    """With a late policy."""
    return Week(tmp_path / "week", starter, POLICY)


@pytest.fixture
def marked(week):
    """Ada has 20 and Bo 4. Cy has handed nothing in."""
    week.grade(*week.canvas({ADA: work(), BO: work(PADS_ONLY)}), *week.gradebook())
    week.mark()
    return week


def test_canvas_gets_scores_on_its_columns_scale_and_the_excused_stay_so(week):
    works = {ADA: work(), BO: work(PADS_ONLY), CY: work()}
    week.grade(*week.canvas(works), *week.gradebook("10,00", {CY: "EX"}))
    week.mark()
    assert week.for_canvas() == {ADA: 10, BO: 2}
    assert (week.rows()[CY]["status"], week.rows()[CY]["score"]) == ("excused", "")


def test_a_column_of_unknown_scale_gets_no_scores(week):
    said = week.grade(*week.canvas({ADA: work()}), "--canvas-column", "Lab 2")
    week.mark()
    assert "The maximum of Lab 2 is not known" in said
    assert week.for_canvas() == {}
    week.grade(*week.gradebook("5", column="Lab 2 (9)"))
    assert week.for_canvas() == {ADA: 5}


def test_late_by_an_unknown_time_is_held_until_settled(strict):
    strict.grade(*strict.canvas(dict.fromkeys(PEOPLE, work()), late=[BO, CY]), *strict.gradebook())
    strict.mark()
    assert strict.for_canvas() == {ADA: 20}
    with strict.review() as page:
        page.set_time(BO, "submitted", "2027-02-02 09:00")
        page.press("Take no penalty", CY)
    assert strict.for_canvas() == {ADA: 20, BO: 18, CY: 20}
    strict.grade(*strict.canvas(dict.fromkeys([BO, CY], work(RIGHT + "\n# Later")), late=[BO, CY]))
    assert strict.for_canvas() == {ADA: 20}


def test_moodles_due_dates_and_extensions_count(strict):
    columns = {
        "Due date": dict.fromkeys(PEOPLE, "1 February 2027, 11:59 PM")
        | {ADA: "5 February 2027, 11:59 PM"},
        "Status": {
            BO: "Submitted for grading - Extension granted until: 6 February 2027, 11:59 PM"
        },
        SUBMITTED: dict.fromkeys(PEOPLE, "Thursday, 4 February 2027, 9:00 AM"),
    }
    times = strict.file("e.csv", f"id,submitted\n{BO},2027-02-05 10:00")
    works = dict.fromkeys(PEOPLE, work())
    strict.grade(*strict.moodle(works), *strict.worksheet(**columns), "--extensions", times)
    strict.mark()
    assert strict.for_moodle() == {ADA: 20, BO: 20, CY: 14}


@pytest.mark.parametrize("gives_old_worksheet", [True, False])
def test_a_worksheet_says_nothing_of_later_work(strict, gives_old_worksheet):
    strict.grade(*strict.moodle({ADA: work(PADS_ONLY), BO: work()}), *strict.worksheet())
    strict.mark()
    strict.grade(
        *strict.moodle({ADA: work(), BO: work()}), *strict.worksheet() * gives_old_worksheet
    )
    assert (strict.for_moodle(), strict.rows()[ADA]["late"]) == ({BO: 20}, "unknown")
    strict.grade(*strict.worksheet(**{SUBMITTED: {ADA: "2 February 2027, 9:00 AM"}}))
    assert strict.for_moodle() == {ADA: 18, BO: 20}


def test_options_are_remembered_until_they_are_dropped(strict):
    download = strict.gradescope(dict.fromkeys(PEOPLE, work()), dict.fromkeys(PEOPLE, 30))
    extensions = strict.file("e.csv", f"ID,Extended until\n{ADA},2/5/2027\n{BO},2/15/2027")
    roster = strict.gradebook("10", column="Lab (3)")
    strict.grade(*download, *roster, "--extensions", extensions, "--canvas-column", "Lab")
    strict.mark()
    sheets = [(strict.out / name).read_bytes() for name in ("grades.csv", "canvas.csv")]
    strict.grade(*download)
    assert [(strict.out / name).read_bytes() for name in ("grades.csv", "canvas.csv")] == sheets
    assert strict.for_canvas() == {ADA: 10, BO: 10, CY: 8}
    assert "2027-02-05T23:59:59" in (strict.out / "class.json").read_text()
    strict.grade("--drop-extension", "Bo Tan", "--drop", CY)
    assert strict.for_canvas() == {ADA: 10, BO: 8}
    strict.grade("--restore", CY, "--forget", "extensions")
    assert strict.for_canvas() == dict.fromkeys(PEOPLE, 8)


def test_an_unknown_column_of_extensions_is_refused_by_name(strict):
    extensions = strict.file("e.csv", f"id,days,Grace till\n{ADA},1,2027-02-09")
    said = strict.grade(*strict.gradescope({ADA: work()}), "--extensions", extensions, expect=2)
    assert "'Grace till'" in said
    assert not strict.out.exists()


def test_a_later_download_adds_and_the_first_does_not_undo_it(marked):
    marked.grade(*marked.canvas({BO: work(), CY: work()}))
    marked.mark(1, [CY])
    marked.grade("--class", "download1.zip")
    assert marked.for_canvas() == {ADA: 20, BO: 20, CY: 19}
    assert len(list(marked.out.glob("feedback/*.html"))) == 3


def test_an_older_upload_that_comes_back_is_held(marked):
    marked.grade(*marked.canvas({BO: work()}))
    marked.grade("--class", shutil.copy(marked.folder / "download1.zip", marked.folder / "old.zip"))
    assert "Older work has come back" in marked.rows()[BO]["held"]


def test_marks_are_held_when_the_points_change_and_kept_in_proportion(marked):
    marked.mark(1.5, [BO])
    marked.edit(*WORTH_4)
    marked.grade()
    assert marked.finals() == {}
    with marked.review() as page:
        page.press("Keep it", cause="The question changed since it was marked")
    assert marked.finals() == {ADA: 22, BO: 5}


def test_marks_stay_with_their_question_when_another_goes_before_it(marked):
    new = '[[written]]\ntitle = "Entropy"\npoints = 3\n\n[[written]]'
    marked.edit(("total_points = 20", "total_points = 23"), ("[[written]]", new))
    marked.grade()
    assert [marked.rows()[ADA][key] for key in ("written:1", "written:2", "score")] == ["", "2", ""]


def test_a_zero_for_missing_work_does_not_outlive_the_work(marked):
    with marked.review() as page:
        page.press("Give 0", cause="No submission")
    assert marked.for_canvas()[CY] == 0
    marked.grade(*marked.canvas({CY: work()}))
    assert CY not in marked.for_canvas()
    with marked.review() as page:
        page.mark(CY, 2)
        page.press("Withdraw it", CY)
    assert marked.for_canvas()[CY] == 20


def test_a_total_takes_no_penalty_and_is_held_when_a_part_changes(strict):
    strict.grade(*strict.gradescope({ADA: work()}, {ADA: 3}))
    with strict.review() as page:
        page.mark(ADA, 1)
        page.override(ADA, TOTAL, 15)
    assert (strict.finals(), strict.rows()[ADA]["penalty"]) == ({ADA: 15}, "")
    assert "day late" not in (strict.out / "feedback/ada-quill-4001.html").read_text()
    strict.mark(2)
    assert strict.finals() == {}


def test_only_the_decisions_whose_basis_changed_are_held(marked):
    with marked.review() as page:
        page.override(BO, "count_bigrams", 1)
    write(marked.folder, {"assignment/hidden/test_long.py": LONG_CHECK})
    marked.grade(*marked.canvas({ADA: work(answer="Another reason.")}))
    assert marked.for_canvas() == {BO: 5}


def test_a_button_on_a_page_that_is_out_of_date_decides_nothing(marked):
    with marked.review() as page:
        zero = page.choices("Give 0", CY)
        marked.grade(*marked.canvas({CY: work()}))
        page.post("/settle", {"choices": zero}, expect=409)


def test_regrading_one_student_leaves_no_other_on_the_old_points(week):
    works = {ADA: work(), BO: work(PADS_ONLY)}
    week.grade(*week.moodle(works), *week.worksheet())
    week.mark()
    week.edit(("total_points = 20", "total_points = 30"), ("Model = 12", "Model = 22"))
    week.grade(write(week.folder / "Ada Quill_4001_assignsubmission_file", work()))
    assert week.for_moodle() == {ADA: 20, BO: 2.67}
    assert len(week.rows()) == 3


def test_export_says_when_the_checks_have_changed(marked):
    write(marked.folder, {"assignment/hidden/test_long.py": LONG_CHECK})
    assert "stale" in marked.run("export", "out")
    assert marked.for_canvas() == {}
    marked.grade()
    assert marked.for_canvas() == {ADA: 20, BO: 4}


def test_another_assignment_of_the_same_name_is_refused(marked, tmp_path):
    cli("init", tmp_path / "week4")
    before, other = marked.snapshot(), ("--assignment", tmp_path / "week4")
    assert "another assignment" in marked.grade("--class", "download1.zip", *other, expect=2)
    assert marked.snapshot() == before
    marked.run("grade", "--class", "download1.zip", "--out", "next", *other)
    assert "another of that name" in marked.run("export", "next", "--merge", "out", expect=2)


def test_the_one_file_to_back_up_is_enough(marked):
    marked.grade(*marked.gradebook(names=PEOPLE | {ADA: "Ada Vale"}), *marked.canvas({ADA: work()}))
    record, sheet = (marked.out / "marks.sqlite").read_bytes(), marked.rows()
    shutil.rmtree(marked.out)
    write(marked.out, {"marks.sqlite": record})
    marked.grade()
    assert (marked.rows(), marked.for_canvas()) == (sheet, {ADA: 20, BO: 4})


@pytest.mark.parametrize(
    "damage",
    [
        lambda p: p.write_bytes(b""),
        lambda p: p.write_bytes(p.read_bytes()[:5000]),
        lambda p: p.unlink(),
    ],
)
def test_a_damaged_record_is_refused_by_name(marked, damage):
    damage(marked.out / "marks.sqlite")
    before = marked.snapshot()
    for command in (["export", "out"], ["grade", "--class", "download1.zip", "--out", "out"]):
        assert "marks.sqlite is missing, empty or damaged" in marked.run(*command, expect=2)
    assert marked.snapshot() == before


@pytest.mark.parametrize(
    "name", ["result.json", "work.json", ".made.json", "class.json", "*.html", "*.py"]
)
def test_what_can_be_made_again_is(marked, name):
    before = marked.snapshot()
    for path in marked.out.rglob(name):
        path.write_bytes(b"")
    marked.run("export", "out")
    marked.grade()
    assert marked.for_canvas() == {ADA: 20, BO: 4}
    assert all(path.stat().st_size for path, content in before.items() if content)


def test_a_damaged_kit_is_built_again(week, tmp_path):
    write(week.folder, {"ada.py": RIGHT})
    for number, name in enumerate(["nothing", "reference/bigrams.py", "built/hidden-checks.zip"]):
        for path in (tmp_path / "cache").rglob(name):
            path.write_bytes(b"")
        environment = {"PRECEPT_CACHE": str(tmp_path / "cache")}
        said = cli("grade", "ada.py", "--out", number, cwd=week.folder, env=environment).stderr
        assert ("Preparing" in said, stored(week.folder / str(number), "ada")["score"]) == (
            True,
            18,
        )


def test_fractions_of_points_add_up(week):
    points = ("sentence = 2", "sentence = 0.1"), ("bigrams = 4", "bigrams = 0.2"), ("= 12", "= 1.1")
    week.edit(("total_points = 20", "total_points = 3.4"), *points)
    week.grade(week.file("ada.py", RIGHT), "--format", "prairielearn")
    assert (stored(week.out, "ada")["score"], stored(week.out, "ada")["max_score"]) == (1.4, 1.4)
    assert json.loads((week.out / "ada/prairielearn/results.json").read_text())["score"] == 1


def test_a_sheet_that_cannot_be_replaced_is_named_and_tried_again(marked):
    sheet, sign = marked.out / "grades.csv", marked.out / "grades.csv IS OUT OF DATE.txt"
    sheet.unlink()
    sheet.mkdir()  # No file can take its place, as on Windows while Excel has it open.
    assert "grades.csv is out of date" in marked.run("export", "out", expect=2)
    with marked.review() as page:
        page.mark(ADA, 1)
        assert "grades.csv is out of date" in page.get("/")
        assert (sign.exists(), marked.for_canvas()[ADA]) == (True, 19)
        sheet.rmdir()
        deadline = time.monotonic() + 60
        while page.desk.problems and time.monotonic() < deadline:
            time.sleep(0.1)
        assert (sign.exists(), marked.finals()[ADA]) == (False, 19)


def test_review_brings_everything_up_to_date_as_it_starts(marked):
    (marked.out / "canvas.csv").unlink()
    command = [sys.executable, "-m", "grader", "review", marked.out]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        server.send_signal(signal.SIGKILL)
    assert marked.for_canvas() == {ADA: 20, BO: 4}


def test_every_member_of_a_moodle_group_gets_its_work(week):
    groups = {ADA: "Team 1: Owls", BO: "Team 1: Owls", CY: "Ada's team"}
    works = {"Team 1 Owls_7": work(), "Adas team_8": work(PADS_ONLY)}
    week.grade(*week.moodle(works), *week.worksheet(Group=groups))
    week.mark()
    assert week.for_moodle() == {ADA: 20, BO: 20, CY: 4}


def test_every_member_of_a_canvas_group_gets_its_work(week):
    rows = [
        ["name", "canvas_user_id", "group_name"],
        ["Ada", ADA, "Some One!"],
        ["Bo", BO, "some one!"],
    ]
    week.grade(*week.canvas({BO: work()}), *week.gradebook(), "--groups", week.file("g.csv", rows))
    week.mark()
    assert week.for_canvas() == {ADA: 20, BO: 20}


def test_a_draft_is_held_and_moodles_cells_go_back_as_they_came(week):
    comments = {ADA: "- good start", BO: " two\r\nlines "}
    columns = {"Status": {ADA: "Draft (not submitted)"}, "Grade": {ADA: "3.00"}}
    roster = week.worksheet(**columns, **{"Feedback comments": comments})
    week.grade(*week.moodle({ADA: work(), BO: work()}), *roster)
    week.mark()
    assert week.for_moodle() == {BO: 20}
    assert rows_of(week.out / "moodle.csv")[0]["Feedback comments"] == comments[ADA]
    assert b"two\r\nlines " in (week.out / "moodle.csv").read_bytes()
    with week.review() as page:
        page.press("Grade it as it is", ADA)
    assert week.for_moodle() == {ADA: 20, BO: 20}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_files_as_windows_and_macos_save_them(week, encoding):
    name = unicodedata.normalize("NFD", "José Núñez").encode()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(f"{'x' * len(name)}/hw.py", RIGHT)
        archive.writestr(f"{'x' * len(name)}/answers.md", "# Answer 1\r\n2 × 3".encode(encoding))  # noqa: RUF001
        archive.writestr("Bo.py", PADS_ONLY)
    download = week.file("mac.zip", buffer.getvalue().replace(b"x" * len(name), name))
    roster = week.file("r.csv", "ID;Name\r\n1;José Núñez\r\n2;Bo".encode(encoding))
    week.grade("--class", download, "--roster", roster)
    assert (week.rows()["1"]["student"], week.rows()["1"]["auto_score"]) == ("José Núñez", "18")
    assert "2 × 3" in (week.out / "feedback/José Núñez.html").read_text()  # noqa: RUF001


def test_a_worksheet_in_another_language_is_refused_with_the_cause(week):
    rows = [
        ["ID", "Vollständiger Name", "Bewertung"],
        *([f"Teilnehmer/in{k}", v, ""] for k, v in PEOPLE.items()),
    ]
    said = week.grade(*week.moodle({ADA: work()}), "--roster", week.file("w.csv", rows), expect=2)
    assert "in another language" in said


def test_points_that_the_grader_may_have_cost_are_held_everywhere(week):
    code = "import a_missing_library\n" + RIGHT.replace("[START,", "[a_missing_library.START,")
    formats = [f"--format={name}" for name in ("prairielearn", "gradescope", "classroom50")]
    week.grade(*week.canvas({ADA: work(code)}), *week.gradebook(), "--published", *formats)
    week.mark()
    folder = week.out / "someone-4001"
    assert not json.loads((folder / "prairielearn/results.json").read_text())["gradable"]
    assert "score" not in json.loads((folder / "gradescope/results.json").read_text())
    assert not (folder / "classroom50/result.json").exists()
    assert (week.for_canvas(), week.rows()[ADA]["auto_score"]) == ({}, "")
    with week.review() as page:
        assert "a_missing_library" in page.get("/students/someone-4001")
        page.press("Keep 0", ADA)
    assert week.for_canvas() == {ADA: 18}


def on(day):
    return {SUBMITTED: dict.fromkeys(PEOPLE, f"{day} February 2027, 9:00 AM")}


def copied(week, option, name):
    return option[0], shutil.copy(week.folder / option[1], week.folder / name)


def test_a_canvas_column_is_known_by_its_number(marked):
    marked.grade(
        *marked.gradebook("10", {BO: "EX"}, column="New (77)"), "--canvas-column", "Old (77)"
    )
    assert marked.for_canvas() == {ADA: 10}


def test_the_latest_extension_counts_and_outlasts_a_group(strict):
    groups = {"Group": {ADA: "Owls", BO: "Owls"}}
    strict.grade(*strict.moodle({"Owls_7": work()}), *strict.worksheet(**groups))
    with strict.review() as page:
        page.set_time(ADA, "due", "2027-02-04 23:59")
    later = strict.file("e.csv", f"id,due\n{BO},2027-02-09")
    works = {ADA: work(), BO: work()}
    strict.grade(*strict.moodle(works), *strict.worksheet(Group={}, **on(5)), "--extensions", later)
    strict.mark()
    assert strict.for_moodle() == {ADA: 18, BO: 20}


def test_a_file_that_staff_put_right_outlasts_the_same_download(marked):
    marked.grade(write(marked.folder / "someone-4002", work()))
    marked.grade(*copied(marked, ("--class", "download1.zip"), "again.zip"))
    assert marked.for_canvas()[BO] == 20


def test_an_older_worksheet_and_download_replace_nothing(strict):
    old = *strict.moodle({ADA: work(PADS_ONLY)}), *copied(strict, strict.worksheet(), "old.csv")
    new = *strict.moodle({ADA: work()}), *strict.worksheet(**on(2))
    strict.grade(*new)
    strict.mark()
    strict.grade(*old)
    assert (strict.for_moodle(), strict.rows()[ADA]["auto_score"]) == ({}, "18")
    strict.grade(*new)
    assert strict.for_moodle() == {ADA: 18}


def test_a_worksheet_that_shows_later_work_holds_even_a_total(week):
    week.grade(*week.moodle({ADA: work()}), *week.worksheet(**{SUBMITTED: {BO: "-", CY: "-"}}))
    with week.review() as page:
        page.override(ADA, TOTAL, 5)
        page.press("Give 0", cause="No submission")
    respelled = {ADA: "February 1, 2027, 9:00 AM", BO: "-", CY: "-"}
    week.grade(*week.worksheet(**{SUBMITTED: respelled}))
    assert week.for_moodle() == {ADA: 5, BO: 0, CY: 0}
    week.grade(*week.worksheet(**on(3)), *copied(week, ("--class", "download1.zip"), "moved.zip"))
    assert week.for_moodle() == {}


def test_a_group_is_held_when_one_member_has_later_work(week):
    groups = week.file("g.csv", f"id,group\n{ADA},Team 1\n{BO},Team 1")
    week.grade(
        *week.canvas({ADA: work(PADS_ONLY)}, name="team1"), *week.gradebook(), "--groups", groups
    )
    week.grade(*week.canvas({ADA: work()}, name="owls"))
    week.mark()
    week.grade("--class", "download1.zip")
    assert week.for_canvas() == {ADA: 20}


def test_a_damaged_download_replaces_nothing(marked):
    content = bytearray((marked.folder / "download1.zip").read_bytes())
    content[content.find(b"hw.py") + 60] ^= 255
    marked.grade("--class", marked.file("damaged.zip", bytes(content)))
    assert marked.for_canvas() == {BO: 4}
    marked.grade("--class", "download1.zip")
    assert marked.for_canvas() == {ADA: 20, BO: 4}


def test_a_mark_is_held_when_a_document_arrives_beside_the_answer(marked):
    marked.grade(*marked.canvas({ADA: work() | {"answers.pdf": "%PDF"}}))
    assert marked.for_canvas() == {BO: 4}


def test_old_files_never_take_a_newer_worksheets_time(strict):
    strict.grade(*strict.moodle({ADA: work(PADS_ONLY), BO: work(PADS_ONLY)}), *strict.worksheet())
    strict.mark()
    strict.grade(*strict.moodle({ADA: work(PADS_ONLY), BO: work()}), *strict.worksheet(**on(2)))
    assert strict.for_moodle() == {BO: 18}
    strict.grade(*strict.moodle({ADA: work()}), *strict.worksheet(**on(2)))
    assert strict.for_moodle() == {ADA: 18, BO: 18}
    taken_back = {SUBMITTED: on(2)[SUBMITTED] | {ADA: "-"}, "Status": {ADA: "No submission"}}
    strict.grade(*strict.worksheet(**taken_back))
    assert strict.for_moodle() == {BO: 18}


def test_a_plain_folder_is_graded_as_it_now_stands(week):
    own = write(week.folder / "class" / ADA, work(PADS_ONLY))
    week.grade("--class", "class", *week.gradebook())
    week.mark()
    week.grade(write(own, work()))
    assert week.for_canvas() == {ADA: 20}
    write(own, work(PADS_ONLY))
    week.grade("--class", "class")
    assert week.for_canvas() == {ADA: 4}


def test_a_canvas_students_files_can_be_named_together(marked):
    files = {f"someone_{BO}_900{n}_{name}": text for n, (name, text) in enumerate(work().items())}
    marked.grade(*(marked.file(name, text) for name, text in files.items()))
    assert marked.for_canvas()[BO] == 20
