"""Written answers: where each is found, and how it is shown. All of them are synthetic."""

import base64

import pytest
from bs4 import BeautifulSoup

from grader.grade.work import work_of
from grader.report.answers.formulas import Formula
from grader.report.answers.maths import Typesetter
from grader.report.answers.pages import answers_as_html
from grader.submission.outputs import Part
from grader.submission.program import Program

from .browsing import reviewing, visit
from .derivations import DERIVATIONS, GLYPH_BOTTOMS, assert_drawn
from .support import PIXEL, SIGMOID, as_files, cli, markdown, notebook, write
from .week import RIGHT, Week


def code(source, *outputs):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": list(outputs)}


def shown(**data):
    return {
        "output_type": "display_data",
        "data": {k.replace("_", "/"): v for k, v in data.items()},
    }


def work_in(kit, *cells, **others):
    files = as_files({"s/hw.ipynb": notebook(*cells), **others})
    return work_of(kit, files, Program(files, kit))


@pytest.fixture
def show(kit, tmp_path):
    def show(*cells, **others):
        cells = [markdown(each) if isinstance(each, str) else each for each in cells]
        work = work_in(kit, markdown("#### Answer 1"), *cells, **others)
        return BeautifulSoup(answers_as_html(tmp_path, work)[1], "html.parser")

    return show


def glyphs(page):
    """The characters that its formulas draw."""
    return "".join(chr(int(use["xlink:href"].rpartition("-")[2], 16)) for use in page.select("use"))


@pytest.mark.parametrize(
    "heading",
    ["#### Answer 2", "# answer 2:", "**Answer 2**", "## **Answer 2.**", "Answer 2", "###Answer2"],
)
def test_an_answer_runs_from_its_heading_to_where_the_handout_goes_on(kit, heading):
    cells = (
        markdown(f"{heading}\n*Write your answer here.*"),
        markdown("One\n## Mine\n![x](plot (1).png)"),
        code("x = 1", {"output_type": "stream", "text": ["10%\r", "\x1b[1m100%\n"]}),
        'check("sigmoid")',
        markdown("Two\n### 3. Learning curves\nNot mine"),
        "y = 2",
    )
    work = work_in(kit, *cells, **{"s/plot (1).png": base64.b64decode(PIXEL)})
    assert work.answers == {
        2: [
            Part("markdown", f"One\n## Mine\n![x](data:image/png;base64,{PIXEL})"),
            Part("code", "x = 1"),
            Part("printed", "100%"),
            Part("markdown", "Two"),
        ]
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Answer 2\nb\n# Answer 4\nd\n**Answer 2** shows it\ne", {2: "b", 4: "d\n**Answer 2** shows it\ne"}),
        ("# Answer 2\n# Answer 4\nd\n**Answer 2**\ne", {4: "d\n**Answer 2**\ne"}),
        ("# Answer 1\na\n## Answer 2 has more\nb\n# Answer 2\nc", {1: "a\n## Answer 2 has more\nb", 2: "c"}),
        ("**Answer 1** a\n**Answer 2** b\n**Answer 1** said so", {1: "a", 2: "b\n**Answer 1** said so"}),
        ("# Answer 1\n# Answer 2\n**Answer 1:** a\n**Answer 2:** b", {1: "a", 2: "b"}),
        ("# Answer 1\na\n**Answer 2** shows it\n# Answer 2", {1: "a\n**Answer 2** shows it"}),
        ("# Answer 1: -0.5\n# Answer 2 .25\n# __Answer 3__ - x", {1: "-0.5", 2: ".25", 3: "x"}),
        ("# Answer 2\nb\n# Answer 1\na", {1: "a", 2: "b"}),
        ("**Answer 2** b\n**Answer 1** a", {1: "a", 2: "b"}),
        ("# Answer 1\n```\n# Answer 2\n```", {1: "```\n# Answer 2\n```"}),
    ],
)  # fmt: skip
def test_a_mention_of_another_answer_moves_nothing(kit, text, expected):
    work = work_in(kit, SIGMOID, **{"s/answers.md": text})
    assert work.answers == {number: [Part("markdown", each)] for number, each in expected.items()}


@pytest.mark.parametrize("name", DERIVATIONS)
def test_every_formula_that_jupyterlab_typesets_is_typeset(show, name):
    count, text = DERIVATIONS[name]
    page = show(text)
    assert (len(page.select(".formula")), page.select(".unshown")) == (count, [])
    assert {use["xlink:href"][1:] for use in page.select("use")} <= {
        p["id"] for p in page.select("defs path")
    }


def test_markdown_takes_nothing_from_a_formula(show):
    page = show(DERIVATIONS["block under text"][1])
    assert (glyphs(page).count("\N{MINUS SIGN}"), page.select("h1, li")) == (4, [])
    rows = show(DERIVATIONS["bars in a table"][1]).select("tbody tr")
    assert [cell.get_text() for cell in rows[0].select("td")] == ["", "0.2", "0.8"]
    assert show("~~struck~~").s.string == "struck"


def test_a_macro_serves_a_students_later_answers_and_no_other_student(kit, show, tmp_path):
    cells = (
        r"$\newcommand{\half}{7}$",
        "#### Answer 1\n" r"$\def\two{8}$",
        "#### Answer 2\n" r"$\half\two$",
    )
    page = answers_as_html(tmp_path, work_in(kit, *map(markdown, cells)))[2]
    assert glyphs(BeautifulSoup(page, "html.parser")) == "78"
    assert "7" not in glyphs(show(r"$\half$"))


def test_outputs_are_shown_and_what_cannot_be_says_so(show):
    page = show(
        "An unclosed `code span, <b>tag and $formula",
        code(
            "plot()",
            shown(image_png=[PIXEL, "\n"], text_plain="<Figure>"),
            shown(text_html="<table class='dataframe'><tr><td>0.81</table><button>x</button>"),
            shown(text_latex=r"$\frac12$"),
            {"output_type": "error", "traceback": ["\x1b[31mKeyError\x1b[0m", "<b>"]},
            {"data": {"application/vnd.plotly.v1+json": {}, "text/html": "<div></div>"}},
            7,
        ),
        r"![a](gone.png) ![b](https://example.org/b.png) $\frac{1}$ <iframe src=x></iframe>",
    )
    assert page.img["src"] == f"data:image/png;base64,{PIXEL}"
    assert (page.td.get_text(), glyphs(page), page.select_one(".printed").get_text()) == (
        "0.81",
        "12",
        "\nKeyError\n<b>",
    )
    expected = (
        "interactive",
        "kind that cannot",
        "not handed in: gone.png",
        "web",
        "Missing argument",
        "<iframe>",
    )
    for notice, words in zip(page.select(".unshown"), expected, strict=True):
        assert words in notice.get_text()
    assert not page.select("b pre, b img")


LOUD = "http://127.0.0.1:9/x"
HOSTILE = [
    f"<img src=x onerror=alert(1)><svg onload=alert(1)><image href='{LOUD}'/></svg>",
    f"<style>@import '{LOUD}'; body {{display: none}}</style><link rel=stylesheet href='{LOUD}'>",
    f"<p style='background: url({LOUD}); position: fixed; color: red'>x</p><meta http-equiv=refresh content='0;{LOUD}'>",
    "[a](javascript:alert(1)) <a href='javascript:alert(1)'>b</a> <a href=/undo>c</a> <form id=mark></form>",
    """<a title='$" onmouseover="alert(1)$' href="$x$">a</a><span data-formula="9"></span>""",
    rf"$\href{{javascript:alert(1)}}{{x}} \style{{background:url({LOUD})}}{{y}} \cssId{{mark}}{{z}} \class{{a}}{{b}}$",
    rf'$\mmlToken{{mi}}[href="{LOUD}",style="fill:url({LOUD})"]{{x}} \text{{</svg><script>alert(1)</script>}}$',
    rf'$\unicode[.8,0,x"onload="alert(1)]{{x22D6}} \color{{url({LOUD})}}{{x}} \require{{{LOUD}}}$',
    r"$\def\a{\a\a}\a$ $" + "{" * 3000 + "}" * 3000 + "$",
    '<div style="color:$;position:fixed;inset:0;$">x</div>',
    "<div>\nSee <![plot](p.png)\n</div>",
    r"$\unicode{xD835}$",
    "<div>" * 3000 + "$x$",
]


@pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
def test_nothing_in_an_answer_can_run_or_load(show, text):
    page = show(text, code("x", shown(text_html=text)))
    assert not page.select("script, style, link, meta, form, img, image, [href], #mark")
    for tag in page.find_all(True):
        for name, value in tag.attrs.items():
            assert not name.startswith("on")
            assert name in ("title", "aria-label") or not ("url" in value or "fixed" in value)


def test_a_browser_draws_the_maths_and_fetches_nothing(starter, tmp_path, page):
    week, fetched = Week(tmp_path / "week", starter), []
    drawing = (
        f"<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'><image href='{LOUD}'/></svg>"
    )
    texts = ["#### Answer 1", *(text for _, text in DERIVATIONS.values()), *HOSTILE[:-1]]
    cells = *map(markdown, texts), code("pass", shown(**{"image_svg+xml": drawing}))
    week.grade("--class", write(week.folder / "class", {"ada.ipynb": notebook(RIGHT, *cells)}))
    page.on("request", lambda request: fetched.append(request.url))
    with reviewing(week.folder) as address:
        visit(page, address, "answers/1/ada")
        assert_drawn(page.evaluate(GLYPH_BOTTOMS))
    assert not [each for each in fetched if LOUD in each]


def test_a_question_can_ask_for_code_or_a_plot(starter, tmp_path):
    week = Week(tmp_path / "week", starter)
    week.edit(
        (
            'title = "Smoothing"',
            'title = "Smoothing"\nasks_for = "plot"\ncode_of = ["pad_sentence"]',
        )
    )
    cli("template", cwd=week.folder)
    handed_out = next(week.folder.glob("student_template/*.ipynb")).read_text()
    assert "save the notebook with this cell's output" in handed_out
    plotted = notebook(RIGHT, markdown("#### Answer 1"), code("pass", shown(image_png=PIXEL)))
    works = {"ada.ipynb": plotted, "bo.py": RIGHT, "cy.ipynb": handed_out}
    week.grade("--class", write(week.folder / "class", works))
    with week.review() as page:
        ada, bo, cy = (page.get(f"/answers/1/{name}") for name in ("ada", "bo", "cy"))
    assert "[START, *words, END]" in BeautifulSoup(bo, "html.parser").get_text()
    assert (PIXEL in ada, "none was saved" in ada, "none was saved" in bo) == (True, False, True)
    assert "No answer was found" in cy


def test_typesetting_does_not_wear_out_over_a_large_class():
    formula = Formula("$x$", "x", False)
    assert all("<use" in Typesetter().html(formula) for _ in range(1000))


def test_only_what_is_surely_the_same_is_marked_together(starter, tmp_path):
    week = Week(tmp_path / "week", starter)
    cli("template", cwd=week.folder)
    loop = "#### Answer 1\n```\nfor x in y:\n    f(x)\n{}return\n```"
    works = {
        "blank.py": RIGHT,
        "untouched.ipynb": next(week.folder.glob("student_template/*.ipynb")).read_text(),
        "misplaced.ipynb": notebook(RIGHT, markdown("### Question 1\nBecause.")),
        "photo/hw.py": RIGHT,
        "photo/answer1.png": base64.b64decode(PIXEL),
        **{
            f"{name}.ipynb": notebook(RIGHT, markdown(loop.format(indent)))
            for name, indent in [("in", "    "), ("in2", "    "), ("out", "")]
        },
    }
    week.grade("--class", write(week.folder / "class", works))
    with week.review() as page:
        pages = {
            name: page.get(f"/answers/1/{name}") for name in ("blank", "in", "misplaced", "photo")
        }
    alike = {
        k: [e["value"] for e in BeautifulSoup(v, "html.parser").select("[name=alike]")]
        for k, v in pages.items()
    }
    assert alike == {"blank": ["untouched"], "in": ["in2"], "misplaced": [], "photo": []}
    assert ("Because." in pages["misplaced"], "answer1.png" in pages["photo"]) == (True, True)
