"""The review page and both reports, in a real browser."""

import shutil
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from .browsing import (
    click,
    going_on,
    press,
    ready,
    reviewing,
    sheet,
    visit,
)
from .support import PIXEL, SIGMOID, cli, markdown, notebook, rows_in, write

HOSTILE = r"<script>document.title='x'</script> $\text{<img src=x onerror=alert(1)>}$ ![a](http://127.0.0.1:9/a.png) [b](javascript:alert(1))"
CLASS = {
    "ada.ipynb": notebook(
        SIGMOID,
        markdown(
            r"### Answer 1" "\n" r"It is $\frac{a}{b}$. ![plot](attachment:p.png)",
            attachments={"p.png": {"image/png": PIXEL}},
        ),
    ),
    "bo/hw.py": SIGMOID.replace("-z", "z"),
    "bo/answers.md": f"# Answer 1\n{HOSTILE}",
    "cy.py": "import numpy as np\nsigmoid = np.sin",
    "zoë O'Neil.py": SIGMOID.replace("1 / (1 + np.exp(-z))", "np.reciprocal(np.exp(z) + 1)"),
    "di.pdf": "%PDF",
}
GRADE = "grade", "--class", "class", "--out", "out"


@pytest.fixture(scope="session")
def graded(once, kit):
    return once("graded", lambda folder: cli(*GRADE, cwd=write(folder / "class", CLASS).parent))


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "laptop")


ZOE = "zoë O'Neil"


def add_item(page, words, cost):
    page.locator("#item- [name=text]").fill(words)
    page.locator("#item- [name=points]").fill(cost)
    press(page, "Enter")


def type_mark(page, points="", comment=""):
    page.get_by_label("Comment").fill(comment)
    page.get_by_label("Points", exact=True).fill(points)


def marks(folder, *names):
    return [sheet(folder)[name]["written:1"] for name in names]


def test_marking_by_keyboard_with_a_rubric(folder, page):
    with reviewing(folder) as address:
        visit(page, address, "answers/1")
        expect(page.locator(".answer .formula")).to_be_visible()
        assert page.locator(".answer img").evaluate("image => image.naturalWidth") == 1
        add_item(page, "No mention of the prior", "0,5")
        page.keyboard.press("1")
        press(page, "Enter")
        expect(page.get_by_role("status")).to_have_text("Gave 1.5 of 2 to ada, for answer 1.")
        expect(page.locator(".answer")).to_contain_text("An HTML <script>, which is not shown")
        assert page.locator(".answer img, .answer script, .answer a").count() == 0
        page.keyboard.press("1")
        type_mark(page, "1", "Half a point more off.")
        press(page, "Enter")
        expect(page.get_by_text("No answer was found")).to_be_visible()
        press(page, "k")
        expect(page.get_by_text("kim gave 1 “No mention of the prior” “Half a")).to_be_visible()

        page.get_by_text("Change rubric items").click()
        page.locator("details [name=points]").fill("0.75")
        press(page, "Enter")
        assert marks(folder, "ada", "bo", "cy") == ["1.25", "0.75", ""]
        page.get_by_text("Change rubric items").click()
        click(page, "Delete")
        assert marks(folder, "ada", "bo") == ["2", "1.5"]
        press(page, "u")
        click(page, "Clear the mark")
        assert marks(folder, "ada", "bo") == ["1.25", ""]
        press(page, "u")
    assert (sheet(folder)["ada"]["written_score"], sheet(folder)["ada"]["score"]) == ("", "")
    rows = rows_in(folder / "out/feedback/bo.html")
    start = rows.index(["No mention of the prior", "\N{MINUS SIGN}0.75"])
    assert rows[start + 1 : start + 3] == [
        ["The marker's judgement", "\N{MINUS SIGN}0.5"],
        ["Points", "0.75"],
    ]


def test_what_is_typed_outlasts_a_new_item_a_move_and_a_mistyped_number(folder, page):
    with reviewing(folder) as address:
        visit(page, address, "answers/1/ada")
        add_item(page, "Vague", "1")
        page.keyboard.press("1")
        type_mark(page, comment="Say which class.")
        add_item(page, "Too long", "0.5")
        press(page, "j")
        press(page, "k")
        page.get_by_label("Points", exact=True).fill("7")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(
            "Not saved. Points must be a number from 0 to 2"
        )
        page.get_by_label("Points", exact=True).fill("")
        press(page, "Enter")
        press(page, "k")
        expect(page.get_by_text("kim gave 1 “Vague” “Say which class.”")).to_be_visible()
        expect(page.get_by_text("It is not saved yet")).to_have_count(0)


def test_a_draft_outlasts_a_save_in_another_tab_and_a_restart(folder, page):
    with reviewing(folder) as address:
        visit(page, address, "answers/1/ada")
        with page.expect_popup() as opened:
            page.evaluate("open(location.href)")
        ready(opened.value)
        type_mark(page, comment="Half written")
        press(opened.value, "f")
    with reviewing(folder) as address:
        visit(page, address, "answers/1/ada")
        expect(page.get_by_label("Comment")).to_have_value("Half written")


def test_unticking_an_item_gives_back_only_what_it_took(folder, page):
    with reviewing(folder) as address:
        visit(page, address, "answers/1/ada")
        add_item(page, "Wrong", "1.5")
        add_item(page, "Vague", "1")
        for key in "fk":
            press(page, key)
        page.keyboard.type("122")
        press(page, "Enter")
    assert marks(folder, "ada") == ["0.5"]


def test_a_second_tab_loses_nobodys_comment(folder, page, browser):
    with reviewing(folder) as address:
        tabs = page, browser.new_page(), browser.new_page()
        for tab in tabs:
            visit(tab, address, "answers/1/ada")
        type_mark(tabs[0], "1", "From the first tab.")
        press(tabs[0], "Enter")
        type_mark(tabs[1], "1")
        press(tabs[1], "Enter")
        tabs[2].keyboard.press("f")
        expect(tabs[2].get_by_role("alert")).to_contain_text("kim: 1 “From the first tab.”")
        assert marks(folder, "ada") == ["1"]
        press(tabs[1], "k")
        expect(tabs[1].get_by_label("Comment")).to_have_value("From the first tab.")
    assert "From the first tab." in (folder / "out/feedback/ada.html").read_text()


def test_back_and_enter_do_not_overwrite_a_newer_mark(folder, page, browser):
    with reviewing(folder) as address:
        visit(page, address, "answers/1/ada")
        type_mark(page, "0.5", "Old.")
        press(page, "Enter")
        visit(elsewhere := browser.new_page(), address, "answers/1/ada")
        type_mark(elsewhere, "1.5", "New.")
        press(elsewhere, "Enter")
        page.bring_to_front()
        page.evaluate("setTimeout(() => history.back())")
        expect(page.get_by_text("kim gave 1.5 “New.”")).to_be_visible()
        press(page, "Enter")
    assert marks(folder, "ada") == ["1.5"]
    assert "New." in (folder / "out/feedback/ada.html").read_text()


def test_an_old_draft_does_not_overwrite_a_newer_mark_unseen(folder, page, browser):
    with reviewing(folder) as address:
        visit(page, address, "answers/1/ada")
        type_mark(page, "0.5")
        visit(elsewhere := browser.new_page(), address, "answers/1/ada")
        press(elsewhere, "f")
        page.reload()
        ready(page)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("Save again to replace that")
        assert marks(folder, "ada") == ["2"]
        press(page, "Enter")
        assert marks(folder, "ada") == ["0.5"]


def test_a_key_that_bounces_marks_one_answer_and_saves_are_undone_in_turn(folder, page):
    with reviewing(folder) as address:
        visit(page, address, "answers/1/ada")
        page.clock.install()
        page.clock.pause_at("2100-01-01")
        page.keyboard.press("f")
        page.keyboard.press("f")
        expect(page.get_by_role("status")).to_contain_text("to ada")
        page.keyboard.press("f")
        page.clock.resume()
        press(page, "k")
        assert marks(folder, "ada", "bo") == ["2", ""]
        press(page, "z")
        for expected in ("2", ""):
            press(page, "u")
            assert marks(folder, "ada") == [expected]
        expect(page.get_by_role("status")).to_contain_text("Undone: Gave 2 of 2 to ada")


def test_blank_answers_are_marked_together_and_rejected_work_is_not_queued(folder, page):
    with reviewing(folder) as address:
        visit(page, address, "answers/1/cy")
        expect(page.get_by_text("3 of 4")).to_be_visible()
        expect(page.get_by_text("Give the same to the 1 other blank answer")).to_be_visible()
        page.keyboard.press("a")
        press(page, "z")
        assert marks(folder, "ada", "cy", "di", ZOE) == ["", "0", "", "0"]
        visit(page, address, "students/di")
        click(page, "Give 0")
    said = (folder / "out/feedback/di.html").read_text()
    assert "di.pdf is a PDF" in said
    assert "not yet marked" not in said


def test_a_record_that_cannot_be_written_is_said_beside_what_was_typed(folder, page):
    with reviewing(folder) as address:
        visit(page, address, "answers/1/ada")
        type_mark(page, "1", "Worth keeping.")
        (journal := folder / "out/marks.sqlite-journal").symlink_to(folder / "nowhere/journal")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert").first).to_contain_text("marks.sqlite could not be written")
        journal.unlink()
        press(page, "Enter")
    assert "Worth keeping." in (folder / "out/feedback/ada.html").read_text()


@pytest.mark.parametrize("query", ["Zoe", "oneil", "O\u2019Neil, Zoë"])
def test_a_name_is_found_as_it_is_typed(folder, page, query):
    with reviewing(folder) as address:
        visit(page, address)
        page.get_by_label("Find a student").fill(query)
        press(page, "Enter")
        expect(page.get_by_role("heading", name="Students (1)")).to_be_visible()
        expect(page.get_by_role("link", name=ZOE)).to_be_visible()


def override(page, question, points, reason):
    page.get_by_label("Question").select_option(question)
    page.get_by_label("Points").fill(points)
    page.get_by_label("Reason").fill(reason)


def test_decisions_on_earlier_work_are_held_until_kept_or_withdrawn(folder, page):
    with reviewing(folder) as address:
        visit(page, address, "answers/1/bo")
        press(page, "f")
        visit(page, address, "students/bo")
        expect(page.locator("#files")).to_contain_text("np.exp(z)")
        expect(page.get_by_text("Likely cause: A minus sign is lost")).to_be_visible()
        for points, reason in (("1", "A slip"), ("2", "Only a sign")):
            override(page, "sigmoid", points, reason)
            press(page, "Enter")
        expect(page.locator("#log")).to_contain_text("A slip")
        expect(page.get_by_role("heading", name="sigmoid 2 / 3")).to_be_visible()
        for points, problem in (("4", "from 0 to 3"), ("", "Give points")):
            override(page, "sigmoid", points, "Too many")
            ready(page)
            page.keyboard.press("Enter")
            expect(page.get_by_role("alert")).to_contain_text(problem)
        visit(page, address, "students/di")
        override(page, "total score", "40", "Marked from the PDF")
        press(page, "Enter")
        click(page, "Standing overrides", "link")
        expect(page.get_by_role("button", name="Withdraw")).to_have_count(2)
    assert [sheet(folder)["bo"]["auto_score"], sheet(folder)["di"]["score"]] == ["2", "40"]
    assert "Changed" not in sheet(folder)["bo"]["flags"]

    write(folder / "class", {"bo/hw.py": SIGMOID, "bo/answers.md": "# Answer 1\nSomething else."})
    cli(*GRADE, cwd=folder)
    assert (sheet(folder)["bo"]["auto_score"], sheet(folder)["bo"]["written:1"]) == ("", "")
    page.goto((folder / "out/report.html").as_uri())
    expect(page.get_by_text("changed since kim decided it")).to_have_count(2)
    with reviewing(folder) as address:
        visit(page, address, "students/bo")
        for label in ("Withdraw it", "Keep it"):
            click(page, label)
        assert (sheet(folder)["bo"]["auto_score"], sheet(folder)["bo"]["written:1"]) == ("3", "2")


def test_one_decision_prices_a_mistake_for_all_who_made_it(folder, page):
    with reviewing(folder) as address:
        visit(page, address)
        click(page, "sigmoid", "link")
        largest = page.locator(".card").first
        for shown in (
            "2 submissions",
            "A minus sign is lost",
            "np.reciprocal",
            "1 + np.exp(z)",
            ZOE,
        ):
            expect(largest).to_contain_text(shown)
        largest.get_by_label("Points").fill("1.5")
        largest.get_by_label("Comment").fill("Only a sign.")
        with going_on(page):
            page.keyboard.press("Enter")
        assert [sheet(folder)[name]["auto:sigmoid"] for name in ("bo", ZOE, "cy")] == [
            "1.5",
            "1.5",
            "0",
        ]
        press(page, "u")
        assert [sheet(folder)[name]["auto:sigmoid"] for name in ("bo", ZOE)] == ["0", "0"]


def test_merging_shows_conflicts_until_they_are_settled(folder, graded, tmp_path, page):
    other = shutil.copytree(graded, tmp_path / "other")
    for laptop, name, keys in ((folder, "kim", "ff"), (other, "lee", "zff")):
        with reviewing(laptop, name) as address:
            visit(page, address, "answers/1")
            for key in keys:
                press(page, key)
    for new in (3, 0):
        said = cli("export", "out", "--merge", other / "out/marks.sqlite", cwd=folder).stdout
        assert f"Took {new} new marks" in said
    assert marks(folder, "ada", "bo", "cy") == ["", "2", "2"]
    assert "Conflicting marks" in sheet(folder)["ada"]["flags"]
    with reviewing(folder) as address:
        visit(page, address, "answers/1")
        expect(page.get_by_text("lee gave 0")).to_be_visible()
        page.keyboard.press("p")
        page.keyboard.type("1")
        press(page, "Enter")
    cli("export", "out", "--merge", folder / "out", cwd=other)
    assert marks(folder, "ada") == marks(other, "ada") == ["1"]


def test_nothing_is_served_without_the_token(folder):
    with reviewing(folder) as address:
        base, _, token = address.partition("/?token=")
        cookie = {"Cookie": f"precept-{base.rpartition(':')[2]}={token}"}
        assert urllib.request.urlopen(urllib.request.Request(base, headers=cookie)).status == 200
        for request, status in [
            (urllib.request.Request(f"{base}/students/ada"), 403),
            (urllib.request.Request(f"{base}/?token=wrong"), 403),
            (urllib.request.Request(f"{base}/answers/1/ada", b"points=2&basis=", cookie), 403),
            (urllib.request.Request(base, headers={**cookie, "Host": "rebound.example"}), 400),
        ]:
            with pytest.raises(urllib.error.HTTPError, match=str(status)) as refusal:
                urllib.request.urlopen(request)
            assert token not in refusal.value.read().decode()
    assert base.startswith("http://127.0.0.1:")


def test_both_reports_stand_alone(graded, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((graded / "out/report.html").as_uri())
    expect(page.locator("summary", has_text="2 A minus sign is lost")).to_contain_text(f"bo; {ZOE}")
    expect(page.locator("summary", has_text="of no known cause")).to_contain_text("cy")
    expect(page.get_by_text("di.pdf is a PDF")).to_be_visible()
    page.goto((graded / "out/feedback/bo.html").as_uri())
    expect(page.get_by_text("Not final", exact=True)).to_be_visible()
    expect(page.locator(".listing")).to_contain_text("1 / (1 + np.exp(z))")
    assert page.title() != "x"
    assert len(fetched) == 2


def test_feedback_fits_a_phone(graded, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((graded / "out/feedback/bo.html").as_uri())
    width, height = page.evaluate(
        "[document.documentElement.scrollWidth, document.body.scrollHeight]"
    )
    assert (width, height < 4000) == (390, True)
    assert page.locator(".card pre").first.bounding_box()["width"] > 300
