"""Real browsers for tests. A test file asks for them with `pytest_plugins = ["tests.browsers"]`.

PYTEST_DONT_REWRITE, as test files import from here before pytest could.
"""

import os
import shutil
import tempfile
import time
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 360, "height": 740}
PHONE_SIDEWAYS = {"width": 740, "height": 360}

_PROGRAMS = {"chromium": ["chromium"], "firefox": ["firefox-esr", "firefox"]}
# Neither browser may call home.
_CHROMIUM_OFF = ["gpu", "quic", "background-networking", "component-update", "sync"]
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}

_PATIENCE = 30  # seconds
_FIREFOX_DOWNLOADS = tempfile.TemporaryDirectory()

expect.set_options(timeout=_PATIENCE * 1000)


def _program(name):
    variable = f"DIHYDRO_{name.upper()}"
    program = os.environ.get(variable) or next(filter(None, map(shutil.which, _PROGRAMS[name])), None)
    if not program:
        reason = f"needs {name.capitalize()}: put it on PATH or name the program in {variable}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return program


@pytest.fixture(scope="session")
def launch():
    """Gives the browser of that name, which starts once."""
    with sync_playwright() as playwright:

        @cache
        def launch(name):
            if name == "firefox":  # this channel drives an ordinary Firefox, by WebDriver BiDi
                return playwright.firefox.launch(
                    channel="moz-firefox",
                    executable_path=_program(name),
                    firefox_user_prefs=_FIREFOX_PREFERENCES,
                    downloads_path=_FIREFOX_DOWNLOADS.name,
                )
            flags = ["--no-first-run", *(f"--disable-{feature}" for feature in _CHROMIUM_OFF)]
            return playwright.chromium.launch(executable_path=_program(name), args=flags)

        yield launch


@pytest.fixture(params=list(_PROGRAMS))
def browser(request, launch):
    """Each browser in turn, unless the test is marked `chromium_only`."""
    return launch(request.param)


chromium_only = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


@pytest.fixture
def tab(browser):
    """An empty tab. No test may see a script fail, the page's policy broken, a dialog or another host."""
    faults, requests = [], []
    with browser.new_context(viewport=DESKTOP) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Security" in line.text and faults.append(line.text))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert not faults, faults
    local = ("http://127.0.0.1:", "file:", "blob:", "data:", "about:")
    assert all(asked.startswith(local) for asked in requests), requests


def saved(page, control):
    """The name and the text of the file that a click on `control` saves."""
    if page.context.browser.browser_type.name == "firefox":
        return _saved_by_firefox(page, control)
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, Path(download.value.path()).read_text("utf-8")


def _saved_by_firefox(page, control):
    """Playwright is not told of a file that a script saves in Firefox, so watch the folder."""
    folder, deadline = Path(_FIREFOX_DOWNLOADS.name), time.monotonic() + _PATIENCE
    for earlier in folder.iterdir():
        earlier.unlink()
    control.click()
    while time.monotonic() < deadline:
        # An empty file holds the name while the content goes to a .part.
        for file in folder.iterdir():
            if file.suffix != ".part" and file.stat().st_size:
                return file.name, file.read_text("utf-8")
        page.wait_for_timeout(20)
    return pytest.fail("nothing was saved")
