"""The review page and both reports, in a real browser."""

import base64
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from grader.submission.answers import find_answers
from grader.submission.program import Program

from .downloads import rows_of
from .support import SIGMOID, cli, markdown, notebook, write

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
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
    "di.pdf": "%PDF",
}
GRADE = "grade", "--class", "class", "--out", "out"


@pytest.fixture(scope="session")
def graded(once, kit):
    return once("graded", lambda folder: cli(*GRADE, cwd=write(folder / "class", CLASS).parent))


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "laptop")


@pytest.fixture(scope="module")
def browser():
    chromium = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if chromium is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )


@pytest.fixture
def page(browser):
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
    yield page
    page.close()
    assert trouble == []


@contextmanager
def reviewing(folder, name="kim"):
    command = [sys.executable, "-m", "grader", "review", "out", "--name", name]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.terminate()


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def open_answer(page, address, path):
    page.goto(address)
    page.goto(f"{address.partition('/?')[0]}/answers/{path}")


def sheet(folder):
    return {row["student"]: row for row in rows_of(folder / "out/grades.csv")}


def test_marking_by_keyboard_with_a_rubric(folder, page):
    with reviewing(folder) as address:
        page.goto(address)
        page.get_by_role("link", name="1. Authorship").click()
        expect(page.locator(".answer math mfrac")).to_be_visible()
        assert page.locator(".answer img").evaluate("image => image.naturalWidth") == 1
        page.get_by_label("Rubric item").fill("No mention of the prior")
        page.get_by_label("Points off").fill("0,5")
        press(page, "Enter")
        page.keyboard.press("1")
        press(page, "Enter")
        expect(page.locator(".answer")).to_contain_text("<script>")
        assert page.locator(".answer img, .answer script, .answer a").count() == 0
        press(page, "f")
        expect(page.get_by_text("No answer was found")).to_be_visible()
        press(page, "k")
        expect(page.get_by_text("kim gave 2")).to_be_visible()

        page.get_by_text("Change rubric items").click()
        page.locator("details [name=points]").fill("0.75")
        press(page, "Enter")
    rows = sheet(folder)
    assert [rows[name]["written:1"] for name in ("ada", "bo", "cy")] == ["1.25", "2", ""]
    assert (rows["ada"]["written_score"], rows["ada"]["score"]) == ("", "")
    assert "No mention of the prior (-0.75)" in (folder / "out/feedback/ada.html").read_text()


def override(page, question, points, reason):
    page.get_by_label("Question").select_option(question)
    page.get_by_label("Points").fill(points)
    page.get_by_label("Reason").fill(reason)
    press(page, "Enter")


def test_decisions_on_earlier_work_are_held_until_kept_or_withdrawn(folder, page):
    with reviewing(folder) as address:
        open_answer(page, address, "1/bo")
        press(page, "f")
        page.goto(address)
        page.get_by_role("link", name="bo", exact=True).click()
        expect(page.locator(".code")).to_contain_text("np.exp(z)")
        expect(page.get_by_text("Likely cause: A minus sign is lost")).to_be_visible()
        override(page, "sigmoid", "1", "A slip")
        override(page, "sigmoid", "2", "Only a sign")
        expect(page.get_by_role("cell", name="A slip")).to_be_visible()
        override(page, "sigmoid", "4", "Too many")
        expect(page.get_by_text("from 0 to 3")).to_be_visible()
        page.goto(address)
        page.get_by_role("link", name="di", exact=True).click()
        override(page, "total score", "40", "Marked from the PDF")
    assert [sheet(folder)["bo"]["auto_score"], sheet(folder)["di"]["score"]] == ["2", "40"]
    assert "Changed" not in sheet(folder)["bo"]["flags"]

    write(folder / "class", {"bo/hw.py": SIGMOID, "bo/answers.md": "# Answer 1\nSomething else."})
    cli(*GRADE, cwd=folder)
    assert (sheet(folder)["bo"]["auto_score"], sheet(folder)["bo"]["written:1"]) == ("", "")
    page.goto((folder / "out/report.html").as_uri())
    expect(page.get_by_text("changed since kim decided it")).to_have_count(2)
    with reviewing(folder) as address:
        page.goto(address)
        page.get_by_role("link", name="bo", exact=True).click()
        for label in ("Withdraw it", "Keep it"):
            with page.expect_navigation():
                page.get_by_role("button", name=label).click()
        assert (sheet(folder)["bo"]["auto_score"], sheet(folder)["bo"]["written:1"]) == ("3", "2")


def test_merging_shows_conflicts_until_they_are_settled(folder, graded, tmp_path, page):
    other = shutil.copytree(graded, tmp_path / "other")
    for laptop, name, keys in ((folder, "kim", "ff"), (other, "lee", "zff")):
        with reviewing(laptop, name) as address:
            open_answer(page, address, "1")
            for key in keys:
                press(page, key)
    for new in (3, 0):
        assert (
            f"Took {new} new marks"
            in cli("export", "out", "--merge", other / "out/marks.sqlite", cwd=folder).stdout
        )
    assert [sheet(folder)[name]["written:1"] for name in ("ada", "bo", "cy")] == ["", "2", "2"]
    assert "Conflicting marks" in sheet(folder)["ada"]["flags"]
    with reviewing(folder) as address:
        open_answer(page, address, "1")
        expect(page.get_by_text("lee gave 0")).to_be_visible()
        page.keyboard.press("p")
        page.keyboard.type("1")
        press(page, "Enter")
    cli("export", "out", "--merge", folder / "out", cwd=other)
    assert sheet(folder)["ada"]["written:1"] == sheet(other)["ada"]["written:1"] == "1"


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
            with pytest.raises(urllib.error.HTTPError, match=str(status)):
                urllib.request.urlopen(request)
    assert base.startswith("http://127.0.0.1:")


def test_both_reports_stand_alone(graded, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((graded / "out/report.html").as_uri())
    expect(page.get_by_role("row", name="1 sigmoid A minus sign is lost")).to_be_visible()
    expect(page.get_by_text("di.pdf is a PDF")).to_be_visible()
    expect(page.get_by_text("1 in sigmoid")).to_be_visible()
    page.goto((graded / "out/feedback/bo.html").as_uri())
    expect(page.get_by_text("Not final", exact=True)).to_be_visible()
    expect(page.get_by_text("Is right for vectors. (hidden)")).to_be_visible()
    assert page.title() != "x"
    assert len(fetched) == 2


@pytest.mark.parametrize(
    "heading",
    ["#### Answer 2", "# answer 2:", "**Answer 2**", "## **Answer 2.**", "Answer 2", "###Answer2"],
)
def test_an_answer_runs_from_its_heading_to_where_the_handout_goes_on(kit, heading):
    cells = (
        markdown(f"{heading}\n*Write your answer here.*"),
        markdown("One\n## Mine\n![x](my%20plot.png)"),
        "x = 1",
        markdown("Two\n### 3. Learning curves\nNot mine"),
    )
    files = {"s/hw.ipynb": notebook(*cells).encode(), "s/my plot.png": base64.b64decode(PIXEL)}
    answers = find_answers(files, Program(files, kit).sources, kit.headings)
    assert answers == {2: f"One\n## Mine\n![x](data:image/png;base64,{PIXEL})\n\nTwo"}
