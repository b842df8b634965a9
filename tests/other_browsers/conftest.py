import pytest
from selenium.webdriver import Keys

from tests.other_browsers import browsers
from tests.other_browsers.page import Page
from tests.support.site import Site
from tests.support.world import PASSWORD


@pytest.fixture(scope="session", params=["firefox", "webkit"])
def driver(request):
    with getattr(browsers, request.param)() as driver:
        driver.set_window_size(1400, 900)
        yield driver


@pytest.fixture
def visitor(driver, world, tmp_path):
    """A page that fails its test if a script throws. Its last look is left in the test's folder."""
    with Site() as site:
        yield (page := Page(driver, site.url))
        driver.save_screenshot(tmp_path / "last.png")
        try:
            page.assert_no_faults()
        finally:
            driver.delete_all_cookies()
            driver.get("about:blank")


@pytest.fixture
def page(visitor, world):
    """The same, once the owner has signed in."""
    visitor.open("/sign-in")
    visitor.find("[name=name]").send_keys(world.owner.name)
    visitor.find("[name=password]").send_keys(PASSWORD, Keys.ENTER)
    visitor.until(lambda: "/sign-in" not in visitor.driver.current_url)
    return visitor
