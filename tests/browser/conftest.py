import pytest
from playwright.sync_api import expect, sync_playwright

from benchside.web.access import COOKIE
from tests.support import chromium
from tests.support.processes import Server
from tests.support.world import token_for

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium.find(playwright))


@pytest.fixture
def page(browser):
    """A page that fails its test if a script throws or the content security policy is broken."""
    faults = []

    def note(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", note)
        yield context.new_page()
    assert faults == []


@pytest.fixture
def server(world, page):
    """Serves the small project, with its owner signed in."""
    with Server() as server:
        page.context.add_cookies([{"name": COOKIE, "value": token_for(world.owner), "url": server.url}])
        yield server
