"""Questions that are variables: follow-through marks, templates, points and what stays hidden."""

import json
import re
import shutil
import struct
import zipfile

import pytest

from grader.build.stubs import Module
from grader.errors import StaffError

from .support import assignment, changed, cli, graded_class, shares, stored, write

RIGHT = """\
import csv
from units import METRES

rows = list(csv.DictReader(open("runs.csv")))

# BEGIN SOLUTION
distances = [float(row["miles"]) * METRES for row in rows]
# END SOLUTION

# BEGIN SOLUTION
total = sum(each for each in distances)
# END SOLUTION

# BEGIN SOLUTION
distances.append(total / len(distances))
count = len(distances)
# END SOLUTION

# BEGIN SOLUTION
half = total / 2
# END SOLUTION

# BEGIN SOLUTION
letter = "b"
# END SOLUTION
print(half)
"""
FILES = assignment(
    {"distances": 2, "total": 4, "count": 1, "half": 1, "letter": 0},
    RIGHT,
    'total_points = 7\nbonus = ["half"]',
    public="""
        @graded("distances", points=0.5)
        def test_a_list(student): assert isinstance(student.distances, list)
        @graded("total", points=0)
        def test_a_number(student): assert student.total > 0
        @graded("letter")
        def test_letter(student): assert student.letter == "b"
    """,
    hidden="""
        import reference
        @graded("distances", points=1.5)
        def test_distances(student): assert_close(student.distances[:3], reference.distances[:3])
        @graded("total", points=3, rtol=0.01)
        def test_roughly(student): assert_close(student.total, reference.total)
        @graded("total", points=1, rtol=1e-9)
        def test_exactly(student): assert_close(student.total, reference.total)
        @graded("count")
        def test_count(student): assert student.count == 4
        @graded("half")
        def test_half(student): assert_close(student.half, reference.total / 2)
    """,
) | {
    "assignment/supplied/runs.csv": "miles\n1\n2\n4.5\n",
    "assignment/supplied/units.py": "METRES = 1609.344",
    "assignment/mistakes/all.py": 'from grader import mistake\n@mistake("total", "Why minus?")\ndef minus(): return -1\n',
}
PLAIN = re.sub(r"# \w+ SOLUTION\n", "", RIGHT)
START, DISTANCES, TOTAL, COUNT, HALF, LETTER = PLAIN.split("\n\n")[1:]
START = f"import csv\nfrom units import METRES\nfrom grader.notebook import check\n{START}"
IN_MILES = DISTANCES.replace(" * METRES", "")
IN_STEPS = "distances = []\nfor row in rows:\n    distances.append(float(row['miles']))"
CASES = {
    "right": (PLAIN, {}),
    "follow-through": (changed(PLAIN, " * METRES", ""), {"distances": 0.25}),
    "two mistakes": (changed(PLAIN, " * METRES", "", "total / 2", "total / 3"), {"distances": 0.25, "half": 0}),
    "each tolerance": (changed(PLAIN, "in distances)", "in distances) + 1"), {"total": 0.75}),
    "left blank": ([START, "distances = ...", TOTAL, COUNT, HALF], {"distances": 0}),
    "never bound": ([START, TOTAL, COUNT, HALF], {"distances": 0}),
    "it raises": ([START, "distances = rows.miles", TOTAL, COUNT, HALF], {"distances": 0}),
    "a syntax error": ([START, "distances = [1, 2", TOTAL, COUNT, HALF], {"distances": 0}),
    "in steps, up to its check": ([START, IN_STEPS, 'check("distances")', TOTAL, COUNT, HALF], {"distances": 0.25}),
    "in steps, with no end": ("\n".join([START, IN_STEPS, TOTAL, COUNT, HALF]), {"distances": 0.25, "total": "held"}),
    "a blank after the attempt": ([START, DISTANCES, TOTAL, "total = ...", COUNT, HALF], {}),
    "nothing but the first": ([START, IN_MILES, "total = ...", "count = ...", "half = ..."], {"distances": 0.25, "total": 0, "count": 0, "half": 0}),
    "by way of another name": ([START, IN_MILES.replace("distances", "miles") + "\ndistances = miles", TOTAL.replace("distances", "miles"), COUNT, HALF], {"distances": 0.25, "total": "held"}),
    "a look at it, and two mistakes": ([START, IN_MILES, "distances.count(1)", TOTAL.replace("sum", "max"), COUNT, HALF], {"distances": 0.25, "total": 0}),
    "minus": (changed(PLAIN, "sum(each for each in distances)", "-1"), {"total": 0}),
    "a wrong letter": (changed(PLAIN, '"b"', '"c"'), {}),
}  # fmt: skip


@pytest.fixture(scope="session")
def lab(once):
    def build(folder):
        graded_class(folder, FILES, {name: code for name, (code, _) in CASES.items()})
        cli("release", "--out", "release", cwd=folder)

    return once("lab", build)


@pytest.mark.parametrize("case", CASES)
def test_what_it_loses(lab, case):
    assert shares(lab, case) == CASES[case][1]


def test_a_bonus_comes_on_top(lab):
    result = stored(lab / "out", "right")
    assert (result["score"], result["max_score"]) == (8, 7)
    assert sum(question["max_score"] for question in result["questions"]) == 7


def test_a_question_worth_nothing_still_says_that_it_is_wrong(lab):
    said = cli("grade", "a wrong letter.py", "--out", "alone", cwd=lab).stdout
    assert re.search(r"letter  0 / 0 .*\n.*\n +letter\n +is 'c'", said)


def test_nothing_from_a_try_with_a_stand_in_is_shown_early(lab):
    result = stored(lab / "out", "left blank")
    total = next(each for each in result["preview"] if each["name"] == "total")
    assert total["waiting_on"] == ["distances"]
    assert "12070" not in json.dumps([result["preview"], result["notes"]])


def unpacked(path):
    with zipfile.ZipFile(path) as store:
        return b"".join(map(store.read, store.namelist()))


def test_students_get_blanks_and_hints_but_no_value(lab, tmp_path):
    shutil.unpack_archive(lab / "release/student.zip", tmp_path)
    folder = tmp_path / "a"
    assert re.findall(r"(?m)^(\w+) = \.\.\.", (folder / "work.py").read_text()) == [
        "distances",
        "total",
        "count",
        "half",
        "letter",
    ]
    shutil.unpack_archive(lab / "release/gradescope.zip", tmp_path / "staff")
    public_bytes = unpacked(folder / "assignment/built/public-checks.zip")
    hidden_bytes = unpacked(tmp_path / "staff/assignment/built/hidden-checks.zip")
    total = struct.pack(">d", sum(miles * 1609.344 for miles in (1, 2, 4.5)))
    assert total in hidden_bytes
    assert total not in public_bytes
    write(folder, {"work.py": CASES["minus"][0]})
    said = cli("check", cwd=folder, expect=1).stdout
    assert "Likely cause: Why minus?" in said
    assert re.search(r"hidden count +has only hidden checks", said)
    assert "Public checks pass for 2 of 3 questions." in said


def test_the_untouched_notebook_does_not_rival_the_module(lab, tmp_path):
    shutil.unpack_archive(lab / "release/student.zip", tmp_path)
    cli("grade", write(tmp_path / "a", {"work.py": PLAIN}), "--out", tmp_path / "out", cwd=lab)
    assert shares(tmp_path, "a") == {}


def test_an_answer_in_the_handout_stops_the_release(tmp_path):
    files = FILES | {
        "assignment/handout.md": FILES["assignment/handout.md"]
        + "`sum(each for each in distances)`"
    }
    said = cli("release", "--out", "release", cwd=write(tmp_path, files), expect=2).stderr
    assert re.search(r"holds a part of the reference \(reference/work.py:1[01]: ", said)


def test_a_lab_needs_no_hidden_checks(tmp_path):
    public = '@graded("x")\ndef test_x(student): assert student.x == 2'
    files = assignment({"x": 1}, "# BEGIN SOLUTION\nx = 2\n# END SOLUTION", public=public)
    write(tmp_path, files | {"hw.py": "x = 1 + 1"})
    cli("grade", "hw.py", "--out", "out", "--format", "gradescope", cwd=tmp_path)
    results = json.loads((tmp_path / "out/hw/gradescope/results.json").read_bytes())
    assert results["score"] == 1
    assert "There are no hidden checks" in results["output"]


def test_the_names_of_one_assignment_are_replaced_together(tmp_path):
    right = "# BEGIN SOLUTION\nhead, tail = [1, 2], [3]\n# END SOLUTION\n# BEGIN SOLUTION\nboth = head + tail\n# END SOLUTION"
    checks = """
        @graded("head")
        def test_head(student): assert student.head == [1, 2]
        @graded("both")
        def test_both(student): assert student.both == [1, 2, 3]
    """
    graded_class(
        tmp_path,
        assignment({"head": 1, "both": 1}, right, hidden=checks),
        {"hw": "head, tail = [1], [3, 2]\nboth = head + tail"},
    )
    assert shares(tmp_path, "hw") == {"head": 0}


def test_a_public_check_of_form_keeps_no_result_of_the_reference(tmp_path):
    right = "def best(table):\n    # BEGIN SOLUTION\n    return 'z'.join(table)\n    # END SOLUTION"
    check = '@graded("best")\ndef test_form(student): assert isinstance(student.best("abc"), str)'
    cli("release", "--out", ".", cwd=write(tmp_path, assignment({"best": 1}, right, public=check)))
    shutil.unpack_archive(tmp_path / "student.zip", tmp_path)
    stored_bytes = unpacked(tmp_path / "a/assignment/built/public-checks.zip")
    assert b"abc" in stored_bytes
    assert b"azbzc" not in stored_bytes


@pytest.mark.parametrize(
    "marked",
    [
        "y = 3  # SOLUTION",
        "### START CODE HERE ###\ny = 3\n### END CODE HERE ###",
        "# *****START OF YOUR CODE*****\ny = 3\n# *****END OF YOUR CODE*****",
        "### YOUR CODE HERE (~1 line)\ny = 3\n### END YOUR CODE",
    ],
)
def test_a_solution_under_another_tools_marker_is_not_handed_out(marked):
    with pytest.raises(StaffError, match=r"work.py:[23]: this is marked as a solution"):
        Module("work.py", f"x = 1\n{marked}\n".encode())
    converted = marked.replace("y = 3", "# BEGIN SOLUTION\ny = 3\n# END SOLUTION")
    if "# SOLUTION" not in marked:
        assert "y = 3" not in Module("work.py", converted.encode()).stub(["y"])


def test_a_public_check_that_calls_itself_hidden_stops_the_release(tmp_path):
    public = (
        '@graded("x")\ndef test_x(student):\n    ### BEGIN HIDDEN TESTS\n    assert student.x == 2'
    )
    files = assignment({"x": 1}, "# BEGIN SOLUTION\nx = 2\n# END SOLUTION", public=public)
    said = cli("release", "--out", "release", cwd=write(tmp_path, files), expect=2).stderr
    assert "test_all.py holds a test that line 6 marks as hidden" in said
