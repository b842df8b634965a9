import pytest
from playwright.sync_api import expect

from benchside.spans.models import Origin, Span
from tests.support.pointer import drag, painted
from tests.support.processes import Server, eventually
from tests.support.world import rows

KNOWLEDGE_KEY, KNOWLEDGE_HUE = "7", "hue-7"


@pytest.fixture
def studio(page, server, world):
    page.goto(f"{server.url}/recordings/{world.recording.id}")
    return page


def made_here():
    return [
        (span.quote, span.labels) for span in rows(Span, Span.origin == Origin.PERSON) if not span.deleted_at
    ]


def press_and_save(page, key):
    with page.expect_response("**/spans/*"):
        page.keyboard.press(key)


def test_a_selection_snaps_to_words_and_is_stored_as_painted_after_an_emoji(studio):
    drag(studio, (2, 32), (3, 7))
    press_and_save(studio, KNOWLEDGE_KEY)
    assert made_here() == [("burns <b>skin</b>. That looks", ["KNOWLEDGE"])]
    studio.reload()
    expect(studio.locator("#spans li")).to_have_count(5)
    assert painted(studio, KNOWLEDGE_HUE) == ["burns <b>skin</b>.", "That looks"]


def test_a_span_gains_a_label_and_can_be_deleted_and_brought_back(studio):
    drag(studio, (0, 1), (0, 3))
    for key in (KNOWLEDGE_KEY, "3", "Delete"):
        press_and_save(studio, key)
    assert (made_here(), painted(studio, KNOWLEDGE_HUE)) == ([], [])
    press_and_save(studio, "z")
    assert made_here() == [("Today", ["ACTION", "KNOWLEDGE"])]


def test_a_span_made_while_the_server_is_down_outlives_its_tab(studio, server):
    drag(studio, (0, 1), (0, 3))
    server.kill()
    studio.keyboard.press(KNOWLEDGE_KEY)
    expect(studio.get_by_role("status")).to_contain_text("1 kept in this browser")
    address = studio.url
    studio.close()
    with Server(port=server.port):
        studio.context.new_page().goto(address)
        assert eventually(made_here) == [("Today", ["KNOWLEDGE"])]


def test_going_back_shows_the_spans_made_before_leaving(studio):
    drag(studio, (0, 1), (0, 3))
    press_and_save(studio, KNOWLEDGE_KEY)
    expect(studio.get_by_role("status")).to_have_text("Saved")
    studio.get_by_role("link", name="Done").click()
    studio.get_by_role("heading", name="Recordings").wait_for()
    studio.go_back()
    expect(studio.locator("#spans li")).to_have_count(5)
