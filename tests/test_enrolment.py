"""Rosters, extensions and downloads, as people really save and type them."""

from contextlib import ExitStack
from datetime import timedelta

import msgspec
import pytest

from grader.cli.intake import take_in
from grader.cli.main import parser
from grader.course.record import new_book
from grader.errors import StaffError
from grader.kit.config import Late, read_config

from .downloads import DUE
from .support import ASSIGNMENT, write

CONFIG = msgspec.structs.replace(
    read_config(ASSIGNMENT), late=Late(0.1, due=DUE, time_zone="America/Los_Angeles")
)
ROSTER = "ID,Name,Email\n007,Ada Quill,ada@example.org\n042,Bo Tan,bo@example.org\n100,Bo Tan,bo2@example.org\n"


def enrol(folder, files, roster=ROSTER, extensions=None):
    write(folder / "class", dict.fromkeys(files, "x = 1") if isinstance(files, list) else files)
    arguments = ["grade", "--class", str(folder / "class"), "--out", "unused"]
    for option, name, text in (
        ("--roster", "r.csv", roster),
        ("--extensions", "e.csv", extensions),
    ):
        arguments += [option, str(write(folder, {name: text}) / name)] if text else []
    with ExitStack() as stack:
        take_in(parser().parse_args(arguments), book := new_book(CONFIG), stack)
    return book.students, {n: [f"{n}/{path}" for path in u.files] for n, u in book.uploads.items()}


def pairs(students):
    return [(student.name, student.submission) for student in students]


@pytest.mark.parametrize(
    "roster",
    [
        ROSTER,
        b"\xef\xbb\xbf" + ROSTER.replace("\n", "\r\n").encode(),
        ROSTER.replace(",", ";"),
        "sep=;\n" + ROSTER.replace(",", ";"),
        ROSTER.replace(",", "\t"),
        ROSTER.replace("ID,Name,Email", " student id , FULL NAME,E-mail"),
        "NLP, spring 2027,\n,,\n" + ROSTER.replace("\n", "\n,,\n\n"),
        ROSTER.replace("\n00", "\n").replace("\n04", "\n4"),
        ROSTER.replace("007", "7.0"),
        ROSTER + "007,Ada Quill,ada@example.org\n",
        "SID,First name,Last name\n007,Ada,Quill\n042,Bo,Tan\n100,Bo,Tan",
    ],
    ids=range(11),
)
def test_a_roster_however_it_is_saved(tmp_path, roster):
    students, _ = enrol(tmp_path, ["007.py", "100.py"], roster)
    assert pairs(students) == [("Ada Quill", "007"), ("Bo Tan", None), ("Bo Tan", "100")]


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        (ROSTER + "007,Cy,cy@example.org", "row 5: 007 is also on row 2"),
        (ROSTER + "1.23E+08,Cy,", "row 5: a spreadsheet has rounded the id"),
        (ROSTER + "9,Vale, Cy,cy@example.org", "row 5: it has more cells than the header"),
        (ROSTER.replace("Ada", '"Ada'), "row 2: a cell runs over several lines"),
        ("a,b\n1,2", "has no header row"),
        (b"PK\3\4\x14\0\0\0", "If it is a workbook"),
    ],
    ids=range(6),
)
def test_a_roster_that_cannot_be_trusted(tmp_path, roster, message):
    with pytest.raises(StaffError, match=message):
        enrol(tmp_path, ["007.py"], roster)


def test_nobody_is_guessed_or_dropped(tmp_path):
    students, _ = enrol(tmp_path, ["quill_ada.py", "Bo Tan.py", "stranger.py"])
    assert [(s.name, s.submission, s.problem) for s in students] == [
        ("Ada Quill", "quill_ada", None),
        ("Bo Tan", None, None),
        ("Bo Tan", None, None),
        ("Bo Tan", "Bo Tan", "It could be bo-tan-042 and bo-tan-100."),
        ("stranger", "stranger", "It is not on the roster."),
    ]


def test_two_submissions_by_one_student_are_both_listed(tmp_path):
    students, _ = enrol(tmp_path, ["007.py", "ada.py"])
    assert [s.problem for s in students if s.submission] == ["One student has 007 and ada."] * 2


def test_canvas_names_with_numbers_in_them(tmp_path):
    files = [
        "team_1_4821_90377_2027_01_lab-3.py",
        "o_neil_LATE_4822_90378_a.py",
        "x_4823_text.html",
        "LATE_anon_Ab3xY_90379_a.py",
    ]
    students, read = enrol(tmp_path, files, roster=None)
    assert [(s.id, s.is_marked_late) for s in students] == [
        ("Ab3xY", True),
        ("4822", True),
        ("4821", False),
        ("4823", False),
    ]
    assert read["team-1-4821"] == ["team-1-4821/2027_01_lab.py"]


def test_a_moodle_group_is_not_taken_for_the_participant_with_its_number(tmp_path):
    roster = "Identifier,Full name,Group\nParticipant 7,Ada Quill,Owls\nParticipant 8,Bo Tan,Owls\nParticipant 9,Cy Vale,Larks"
    files = ["Owls_9_assignsubmission_file/src/hw.py", "Wrens_7_assignsubmission_file_/hw.py"]
    students, _ = enrol(tmp_path, files, roster)
    assert pairs(students) == [
        ("Ada Quill", "owls-9"),
        ("Bo Tan", "owls-9"),
        ("Cy Vale", None),
        ("Wrens", "wrens-7"),
    ]


def test_a_gradescope_group_shares_its_work_and_its_extension(tmp_path):
    metadata = "submission_1:\n  :submitters:\n  - {':name': A, ':sid': '7'}\n  - {':name': B, ':email': BO@example.org}"
    files = {"submission_1/hw.py": "x", "submission_metadata.yml": metadata}
    ada, bo, _ = enrol(tmp_path, files, extensions="id,days\n42,2")[0]
    assert (ada.submission, ada.due) == (bo.submission, DUE + timedelta(days=2))
    assert ada.key != bo.key


@pytest.mark.parametrize(
    "row",
    ["id,due\n007,2027-02-13 23:59", "ID;Due date\n7;13/02/2027 23:59", "email,until\nADA@example.org,2/13/2027 11:59 PM",
     'Name,Deadline\n"Quill, Ada","Feb 13, 2027 23:59"', "id,due\n7,2027-02-14T07:59:00Z", "id,due\n7,14 Feb 2027 09:59 UTC+2",
     "id,due\n7,13.02.2027 23:59", "Extensions\n\nid;days\n7;12,0", "id,days,hours\n7,11,24"],
)  # fmt: skip
def test_an_extension_however_it_is_typed(tmp_path, row):
    ada, bo, _ = enrol(tmp_path, ["007.py"], extensions=row)[0]
    assert (ada.due, bo.due) == (DUE + timedelta(days=12), DUE)


def test_a_day_alone_means_its_end_in_the_courses_zone(tmp_path):
    ada = enrol(tmp_path, ["007.py"], extensions="id,due\n7,2027-04-01")[0][0]
    assert ada.due.isoformat() == "2027-04-01T23:59:59-07:00"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("7,03/02/2027", "is ambiguous: 02 March or 03 February"),
        ("7,Feb 13", "lacks a day, a month or a year"),
        ("7,46431", "is a number, not a date"),
        ("7,2027-02-13 10:00 CST", "not a date in a known time zone"),
        ("7,2026-02-13", "is before the usual due time"),
        ("7,", "gives no new due time"),
        ("8,2027-02-13", "'8' is not in this class"),
    ],
)
def test_an_extension_that_cannot_be_trusted(tmp_path, row, message):
    with pytest.raises(StaffError, match=f"e.csv, row 2: .*{message}"):
        enrol(tmp_path, ["007.py"], extensions=f"id,due\n{row}")


def test_numbers_in_a_plain_folders_names_merge_nobody(tmp_path):
    assert list(enrol(tmp_path, ["lab_2_4001_ada.py", "lab_2_4002_bo.py"], roster=None)[1]) == [
        "lab_2_4001_ada",
        "lab_2_4002_bo",
    ]


def test_a_students_own_numbered_files_keep_their_names(tmp_path):
    _, read = enrol(tmp_path, ["ada_4001_901_part-1.py", "ada_4001_902_part-2.py"], roster=None)
    assert read == {"ada-4001": ["ada-4001/part-1.py", "ada-4001/part-2.py"]}


@pytest.mark.parametrize(
    "file", ["team11_4004_901_hw.py", "Team 11_77_assignsubmission_file_hw.py"]
)
def test_groups_with_similar_names_stay_apart(tmp_path, file):
    students, _ = enrol(
        tmp_path, [file], "ID,Name,Group\n4003,Cy,Team 1.1\n4004,Di,Team 11\n4005,Ed,Team 11"
    )
    assert [bool(student.submission) for student in students] == [False, True, True]


def test_moodles_own_extensions_count_and_an_unclear_time_is_unknown(tmp_path):
    roster = (
        "Identifier,Full name,Status,Last modified (submission)\n"
        'Participant 7,Ada,"Submitted - Extension granted until: Friday, 5 February 2027, 11:59 PM",2027-02-03 10:00\n'
        "Participant 8,Bo,Submitted,02/03/2027 21:00"
    )
    ada, bo = enrol(
        tmp_path, ["Ada_7_assignsubmission_file_a.py", "Bo_8_assignsubmission_file_a.py"], roster
    )[0]
    assert ada.due == DUE + timedelta(days=4)
    assert (bo.submitted, "is ambiguous" in bo.unclear_time) == (None, True)
