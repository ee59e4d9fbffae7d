"""Mistakes that are priced once, and feedback that adds up. All work is synthetic."""

import zipfile

import pytest
from bs4 import BeautifulSoup

from grader.course.groups import groups_of
from grader.course.marks import TOTAL

from .downloads import POLICY
from .support import changed, write
from .week import PEOPLE, RIGHT, Week, work

ADA, BO, CY = PEOPLE
PRICES = "/mistakes/pad_sentence"


def pads(body):
    return changed(RIGHT, "return [START, *words, END]", body)


NO_END, ALSO_NO_END = pads("return [START, *words]"), pads("return [START] + list(words)")


@pytest.fixture
def week(starter, tmp_path):
    return Week(tmp_path / "week", starter)


def hand_in(week, **works):
    week.grade("--class", write(week.folder / "class", {f"{k}.py": v for k, v in works.items()}))


def price(page, points, *members, expect=200):
    fields = {"points": points, "text": "A slip.", "member": list(members)}
    return page.submit(PRICES, ".card form", fields, expect)


def padding(week):
    return {name: row["auto:pad_sentence"] for name, row in week.rows().items()}


def test_only_the_same_results_or_catalogued_mistake_make_a_group(week):
    hand_in(
        week,
        catalogued=NO_END,
        catalogued2=ALSO_NO_END,
        swapped=pads("return [END, *words, START]"),
        swapped2=pads("return [START, *words[::-1], END][::-1]"),
        doubled=pads("return [START, START, *words, END]"),
        raises=pads("return wrds"),
        raises2=pads("return padded"),
        hangs=pads("while True: pass"),
        hangs2=pads("while True: words"),
        unwritten=pads("raise NotImplementedError"),
    )
    with week.review() as page:
        groups = groups_of(page.desk.gradebook.grades())
    assert list(groups) == ["pad_sentence"]
    found = [
        ([each.student.name for each in g.members], bool(g.key)) for g in groups["pad_sentence"]
    ]
    assert found == [
        (["catalogued", "catalogued2"], True),
        (["swapped", "swapped2"], True),
        (["doubled"], True),
        *(([name], False) for name in ("hangs", "hangs2", "raises", "raises2")),
    ]


def test_a_price_spares_an_override_and_waits_to_be_confirmed_for_a_latecomer(week):
    hand_in(week, ada=NO_END, bo=ALSO_NO_END, cy=NO_END, di=NO_END)
    with week.review() as page:
        page.override("cy", "pad_sentence", 0.25)
        assert ticked(page) == ["ada", "bo", "di"]
        price(page, 1, "ada", "bo")
        page.override("bo", "pad_sentence", 2)
        stale = page.form(PRICES, ".card form")
    assert padding(week) == {"ada": "1", "bo": "2", "cy": "0.25", "di": "0"}

    hand_in(week, ed=ALSO_NO_END, flo=NO_END, ada=RIGHT)
    assert [padding(week)[name] for name in ("ada", "di", "ed", "flo")] == ["", "0", "", ""]
    assert "Joined a mistake that has a price" in week.rows()["ed"]["held"]
    with week.review() as page:
        page.post(stale[0], stale[1] | {"points": 2, "member": "di"}, expect=409)
        page.press("Give 1, like the others", "ed")
        page.press("Keep 0", "flo")
        page.press("Withdraw it", "ada")
        assert padding(week) == {
            "ada": "2",
            "bo": "2",
            "cy": "0.25",
            "di": "0",
            "ed": "1",
            "flo": "0",
        }
        page.submit(PRICES, 'form:-soup-contains("Withdraw the price")', {})
    assert padding(week) == {"ada": "2", "bo": "2", "cy": "0.25", "di": "0", "ed": "0", "flo": "0"}


def ticked(page):
    return sorted(
        e["value"]
        for e in BeautifulSoup(page.get(PRICES), "html.parser").select("[name=member][checked]")
    )


def test_a_price_outlasts_a_reworded_hint_and_spares_an_override_that_is_held(week):
    hand_in(week, ada=NO_END, bo=NO_END)
    with week.review() as page:
        price(page, 1, "ada", "bo")
        page.override("bo", "pad_sentence", 1.75)
    [catalogue] = week.folder.glob("assignment/mistakes/bi*.py")
    catalogue.write_text(changed(catalogue.read_text(), "marker too", "marker as well"))
    hand_in(week, bo=NO_END + "x = 1", cy=ALSO_NO_END)
    assert padding(week) == {"ada": "1", "bo": "", "cy": ""}
    with week.review() as page:
        assert ticked(page) == ["ada", "cy"]
        price(page, 1, "ada", "cy")
        page.press("Keep it", "bo")
    assert padding(week) == {"ada": "1", "bo": "1.75", "cy": "1"}


def accounts(path):
    """Each table of lines, as its parts and its sum."""
    for table in BeautifulSoup(path.read_text(), "html.parser").select(".account"):
        cells = [each.get_text().replace("\N{MINUS SIGN}", "-") for each in table.select(".number")]
        yield [float(each) for each in cells[:-1] if each != "\N{EN DASH}"], float(cells[-1])


def test_the_parts_add_up_with_overrides_and_lateness(starter, tmp_path):
    week = Week(tmp_path / "week", starter, POLICY)
    wrong = changed(NO_END, "if alpha <= 0:", "if False:")
    week.grade(*week.gradescope({ADA: work(wrong), BO: work(wrong), CY: work()}, {ADA: 30, BO: 30}))
    week.mark(1.25)
    with week.review() as page:
        page.override(ADA, "pad_sentence", 1.5)
        page.override(BO, TOTAL, 7)
        said = page.set_time(ADA, "due", "1 day")["said"]
    assert "1 day late, which costs 10% of" in said
    for id, name in PEOPLE.items():
        [path] = week.out.glob(f"feedback/{name.lower().replace(' ', '-')}*")
        tables = list(accounts(path))
        assert (tables[0][1], len(tables)) == (week.finals()[id], 2 if id == CY else 4)
        for parts, total in tables:
            assert sum(parts) == pytest.approx(total, abs=1e-9)


def test_final_feedback_is_zipped_for_canvas(week):
    week.grade(
        *week.canvas({ADA: work(), BO: work()}),
        *week.gradebook(names=PEOPLE | {ADA: "Ada_2 Quill"}),
    )
    week.mark(ids=[ADA])
    with zipfile.ZipFile(week.out / "canvas-feedback.zip") as archive:
        [name] = archive.namelist()
        assert b"20 / 20" in archive.read(name)
    # Canvas takes the first two numbers for the user and one of their attachments.
    assert [part for part in name.split("_") if part.isdecimal()] == [ADA, "9001"]
    assert not (week.out / "moodle-feedback.zip").exists()


def test_final_feedback_is_zipped_for_moodle_also_without_work(week):
    week.grade(*week.moodle({ADA: work(), BO: work()}), *week.worksheet())
    with week.review() as page:
        page.mark(ADA, 2)
        assert not (week.out / "moodle-feedback.zip").exists()
        page.press("Give 0", CY)
    with zipfile.ZipFile(week.out / "moodle-feedback.zip") as archive:
        assert archive.namelist() == [
            f"{PEOPLE[id]}_{id}_assignsubmission_file_/feedback.html" for id in (ADA, CY)
        ]
