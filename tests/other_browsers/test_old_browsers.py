from benchside.web.access import COOKIE
from tests.other_browsers import browsers
from tests.other_browsers.page import Page
from tests.support.site import Site
from tests.support.world import token_for


def test_without_highlights_the_studio_says_so_and_other_pages_work(world, tmp_path):
    with Site() as site, browsers.firefox(**{"dom.customHighlightAPI.enabled": False}) as driver:
        page = Page(driver, site.url)
        page.open("/sign-in")
        driver.add_cookie({"name": COOKIE, "value": token_for(world.owner)})
        page.open(f"/projects/{world.project.id}")
        assert "too old" not in page.find("body", world.recording.name).text
        page.open(f"/recordings/{world.recording.id}")
        driver.save_screenshot(tmp_path / "last.png")
        assert page.find("body").text.startswith("This browser is too old")
        assert page.visible("main") == []
