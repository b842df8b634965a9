"""No edit is lost or doubled, whatever happens between the key press and the database."""

from playwright.sync_api import expect

from benchside.db import transaction
from benchside.db.tables import SignIn
from tests.support.pointer import drag, painted
from tests.support.processes import Server, eventually
from tests.support.studio_page import (
    KNOWLEDGE_KEY,
    KNOWLEDGE_PAINT,
    click_word,
    imported,
    made_here,
    open_studio,
    press,
    ready,
    save,
    saved,
    stored_lines,
)
from tests.support.world import PASSWORD, rows

BOTH = [("Today", ["ACTION", "KNOWLEDGE"]), ("That", ["KNOWLEDGE"])]


def make_three_edits(page):
    drag(page, (0, 1), (0, 3))
    press(page, KNOWLEDGE_KEY, "3")
    drag(page, (3, 1), (3, 3))
    press(page, KNOWLEDGE_KEY)


def test_the_tab_closes_at_once(studio, site, world):
    studio.route("**/edits/*", lambda route: None)  # none of them gets out in time
    make_three_edits(studio)
    expect(studio.get_by_role("status")).to_have_text("Saving…")
    studio.close()
    saved(open_studio(studio.context.new_page(), site, world.recording))
    assert made_here() == BOTH


def test_what_is_being_typed_outlives_the_page(studio, world):
    click_word(studio, 3)
    press(studio, "m", *"Sure?")
    studio.reload()
    click_word(ready(studio), 0)
    press(studio, "Enter", *"Now")
    studio.reload()
    saved(ready(studio))
    assert (imported("cloudy").note, stored_lines(world.recording)[0].text) == (
        "Sure?",
        "Now we make aspirin.",
    )


def test_the_network_drops_for_a_minute(page, site, world):
    page.clock.install()
    open_studio(page, site, world.recording)
    page.context.set_offline(True)
    make_three_edits(page)
    for _ in range(30):
        expect(page.get_by_role("status")).to_have_text("3 kept in this browser; retrying")
        page.clock.run_for(2000)
    assert (made_here(), painted(page, KNOWLEDGE_PAINT)) == ([], ["Today", "That"])
    page.context.set_offline(False)
    saved(page)
    assert made_here() == BOTH


def test_edits_whose_replies_are_lost_are_not_doubled(studio, world):
    answered = set()

    def lose_first_reply(route):
        reply = route.fetch(headers=route.request.all_headers() | {"sec-fetch-site": "same-origin"})
        assert reply.ok
        route.fulfill(response=reply) if route.request.url in answered else route.abort()
        answered.add(route.request.url)

    studio.route("**/edits/*", lose_first_reply)
    make_three_edits(studio)
    click_word(studio, 1, 12)
    save(studio, "Enter", "ArrowLeft", "Shift+Enter")
    assert (made_here(), len(stored_lines(world.recording)), len(answered)) == (BOTH, 5, 4)


def test_the_server_is_killed(page, server, world):
    studio = open_studio(page, server, world.recording)
    drag(studio, (1, 1), (1, 3))
    save(studio, "1")
    server.kill()
    make_three_edits(studio)
    expect(studio.get_by_role("status")).to_contain_text("3 kept in this browser")
    address = studio.url
    studio.close()
    with Server(port=server.port):
        page = studio.context.new_page()
        page.goto(address)
        saved(ready(page))
        assert made_here() == [BOTH[0], ("I'll", ["GOAL"]), BOTH[1]]


def test_the_sign_in_expires(studio):
    with transaction() as db:
        for sign_in in rows(SignIn):
            db.delete(sign_in)
    make_three_edits(studio)
    with studio.context.expect_page() as opened:
        studio.get_by_role("link", name="sign in").click()
    opened.value.get_by_label("Name").fill("Owner")
    opened.value.get_by_label("Password").fill(PASSWORD)
    opened.value.get_by_role("button", name="Sign in").click()
    saved(studio)
    assert made_here() == BOTH


def test_going_back_shows_the_spans_made_before_leaving(studio):
    make_three_edits(studio)
    saved(studio)
    studio.get_by_role("link", name="Done").click()
    studio.get_by_role("heading", name="Recordings").wait_for()
    studio.go_back()
    expect(studio.locator("#span-count")).to_have_text("6 spans")


def test_two_tabs_on_one_span_get_a_conflict_that_waits_for_a_choice(studio, site, world):
    other = open_studio(studio.context.new_page(), site, world.recording)
    studio.route("**/transcription?*", lambda route: route.abort())
    for page, key in [(other, "3"), (studio, KNOWLEDGE_KEY)]:
        click_word(page, 3)
        press(page, key)
        eventually(lambda: "ACTION" in imported("cloudy").labels)
    expect(studio.get_by_role("status")).to_have_text("1 not saved")
    studio.reload()
    conflict = studio.locator(".conflict")
    expect(conflict).to_contain_text("This span was changed in another tab while you were editing it.")
    expect(conflict.locator(".mine")).to_contain_text("labelled ASSESSMENT + KNOWLEDGE")
    expect(conflict.locator(".theirs")).to_contain_text("labelled ACTION + ASSESSMENT")
    studio.get_by_role("button", name="Keep mine").click()
    saved(studio)
    assert imported("cloudy").labels == ["ASSESSMENT", "KNOWLEDGE"]


def test_edits_against_an_older_transcript_are_placed_again_or_offered_back(studio, site, world):
    other = open_studio(studio.context.new_page(), site, world.recording)
    studio.route("**/contents", lambda route: route.abort())
    click_word(other, 0)
    save(other, "Enter", *"So today", "Enter")
    drag(studio, (0, 10), (0, 16))
    save(studio, KNOWLEDGE_KEY)
    click_word(studio, 0)
    press(studio, "Enter", *"Now", "Enter")
    studio.unroute("**/contents")
    expect(studio.locator(".conflict .mine")).to_have_text("Now we make aspirin.")
    expect(studio.locator(".conflict .theirs")).to_have_text("So today we make aspirin.")
    assert painted(studio, KNOWLEDGE_PAINT) == ["make aspirin."]
    studio.get_by_role("button", name="Keep mine").click()
    saved(studio)
    assert stored_lines(world.recording)[0].text == "Now we make aspirin."
