"""A video that cannot be fetched says why, and goes on from the same place. Silent spans end with it."""

import pytest
from playwright.sync_api import expect

from benchside.db import transaction
from benchside.db.tables import Item, Recording, SignIn
from benchside.web.access import COOKIE
from tests.support.desk_page import show_answers
from tests.support.processes import benchside
from tests.support.studio_page import open_studio, press, save, spans_made
from tests.support.world import rows, token_for
from tests.workers.media.samples import make

SECONDS = 60
SILENCE = ["-f", "lavfi", "-i", f"anullsrc=r=8000:cl=mono:d={SECONDS}"]
PAGES = {
    "studio": "/recordings/{recording}",
    "timeline": "/recordings/{recording}/timeline",
    "review": "/items/{item}",
}


@pytest.fixture
def recording(site, world, tmp_path):
    benchside("import", make(tmp_path / "aspirin.wav", "", SILENCE))
    return rows(Recording)[0]


def until(page, condition):
    page.wait_for_function(f"() => {{ const video = document.querySelector('video'); return {condition} }}")


def fetch_again_at(page, seconds):
    """So short a recording is buffered whole. A long one is fetched like this at every jump."""
    until(page, "video.readyState > 0")
    page.get_by_label("Speed").select_option("2")
    page.locator("video").evaluate(
        "(video, t) => Object.assign(video, { src: video.src + '?again', currentTime: t })", seconds
    )


def expect_recovered_at(page, seconds):
    until(page, "video.readyState > 1 && !video.error && !video.seeking")
    expect(page.locator(".pane .notice")).to_have_count(0)
    assert page.locator("video").evaluate("video => [video.currentTime, video.playbackRate]") == [seconds, 2]


@pytest.mark.parametrize("name", PAGES)
def test_an_outage(page, site, recording, name):
    page.goto(site.url + PAGES[name].format(recording=recording.id, item=rows(Item)[0].id))
    if name == "review":
        show_answers(page)
    page.route("**/media?again", lambda route: route.abort())
    fetch_again_at(page, 33)
    expect(page.locator(".pane .notice")).to_contain_text("Benchside cannot be reached.")
    page.unroute("**/media?again")
    expect_recovered_at(page, 33)


def test_an_expired_sign_in(page, site, world, recording):
    until(open_studio(page, site, recording, "#t=33"), "video.readyState > 0")
    with transaction() as db:
        for sign_in in rows(SignIn):
            db.delete(sign_in)
    fetch_again_at(page, 33)
    expect(page.locator(".pane .notice").get_by_role("link", name="Sign in")).to_be_visible()
    press(page, "l")
    page.context.add_cookies([{"name": COOKIE, "value": token_for(world.owner), "url": site.url}])
    expect_recovered_at(page, 38)


def test_a_file_that_the_browser_cannot_play(page, site, recording):
    page.route("**/media", lambda route: route.fulfill(body="damaged", content_type="video/mp4"))
    open_studio(page, site, recording)
    expect(page.locator(".pane .notice")).to_contain_text("This browser cannot play the recording.")


def test_a_silent_span_stops_growing_at_the_end(page, site, recording):
    open_studio(page, site, recording, "#t=58")
    save(page, "i", ".", "o", "3", *"]" * 8)
    assert [(span.start, span.end) for span in spans_made()] == [(58, recording.duration)]
