"""What browsers do in their own ways: drawing SVG, and refilling forms after Back."""

import shutil

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from .browsing import reviewing
from .conftest import from_conda_forge
from .derivations import DERIVATIONS, GLYPH_BOTTOMS, assert_drawn
from .support import markdown, notebook, write
from .week import RIGHT, Week

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox(once):
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.binary_location = (
        shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("needs Firefox")
    )
    driver = (
        shutil.which("geckodriver") or from_conda_forge(once, "geckodriver") / "bin/geckodriver"
    )
    with webdriver.Firefox(options, webdriver.FirefoxService(str(driver))) as started:
        yield started


def wait_for(firefox, words):
    def is_shown(_):
        return words in firefox.find_element("css selector", "body[data-ready]").text

    WebDriverWait(firefox, 30, 0.1, [WebDriverException]).until(is_shown)


def test_maths_is_drawn_and_back_overwrites_nothing(starter, tmp_path, firefox):
    week = Week(tmp_path / "week", starter)
    cells = map(markdown, ["#### Answer 1", *(text for _, text in DERIVATIONS.values())])
    works = {"ada.ipynb": notebook(RIGHT, *cells), "bo.py": RIGHT}
    week.grade("--class", write(week.folder / "class", works))
    with reviewing(week.folder) as address:
        firefox.get(address)
        firefox.get(f"{address.partition('/?')[0]}/answers/1/ada")
        wait_for(firefox, "Answer 1")
        assert_drawn(firefox.execute_script(f"return {GLYPH_BOTTOMS}"))
        ActionChains(firefox).send_keys("p", "0.5", Keys.ENTER).perform()
        wait_for(firefox, "Gave 0.5 of 2 to ada")
        week.mark(1.5, ids=[""])
        firefox.back()
        wait_for(firefox, "kim gave 1.5")
        ActionChains(firefox).send_keys(Keys.ENTER).perform()
        wait_for(firefox, "is marked for everyone")
    assert week.rows()["ada"]["written:1"] == "1.5"
