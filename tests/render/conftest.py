import shutil

import pytest
from render import diagrams


@pytest.fixture(scope="module")
def glucose():
    return diagrams.model("glucose")


@pytest.fixture(scope="module")
def nile():
    return diagrams.model("nile")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """An offline page. Any fault in its script fails the test."""
    opened = browser.new_page(viewport={"width": 1300, "height": 850}, offline=True, reduced_motion="reduce")
    faults = []
    opened.on("pageerror", lambda error: faults.append(error))
    yield opened
    opened.close()
    assert faults == []
