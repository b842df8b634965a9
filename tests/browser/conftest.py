import pytest
from playwright.sync_api import expect, sync_playwright

from benchside.web.access import COOKIE
from tests.support import chromium
from tests.support.processes import Running, Server
from tests.support.site import Site
from tests.support.studio_page import open_studio
from tests.support.world import token_for

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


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


def signed_in(serving, world, page):
    with serving:
        page.context.add_cookies([{"name": COOKIE, "value": token_for(world.owner), "url": serving.url}])
        yield serving


@pytest.fixture
def server(world, page):
    """Serves the small project, with its owner signed in."""
    yield from signed_in(Server(), world, page)


@pytest.fixture
def site(world, page):
    """The same, with no worker."""
    yield from signed_in(Site(), world, page)


@pytest.fixture
def worker(home):
    with Running("worker"):
        yield


@pytest.fixture
def studio(page, site, world):
    return open_studio(page, site, world.recording)
