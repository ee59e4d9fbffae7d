"""The review page in a real browser."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from .downloads import rows_of


@contextmanager
def chromium():
    names = "chromium", "chromium-browser", "google-chrome"
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )


@contextmanager
def reviewing(folder, name="kim"):
    command = [sys.executable, "-m", "grader", "review", "out", "--name", name]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.terminate()


def ready(page):
    page.wait_for_selector("body[data-ready]")


def visit(page, address, path=""):
    page.goto(address)
    page.goto(f"{address.partition('/?')[0]}/{path}")
    ready(page)


@contextmanager
def going_on(page):
    """What is done within it leads to another page, or loads this one again."""
    ready(page)
    page.evaluate("document.body.dataset.left = ''")
    yield
    page.wait_for_selector("body[data-ready]:not([data-left])")


def press(page, key):
    with going_on(page):
        page.keyboard.press(key)


def click(page, name, role="button"):
    with going_on(page):
        page.get_by_role(role, name=name, exact=role == "link").first.click()


def sheet(folder):
    return {row["student"]: row for row in rows_of(folder / "out/grades.csv")}
