"""A note that is being typed, while a colleague works on the same recording."""

import pytest
from playwright.sync_api import expect

from tests.support.processes import eventually
from tests.support.studio import Studio
from tests.support.studio_page import click_word, imported, made_here, open_studio, press, saved
from tests.support.world import colleague


@pytest.fixture
def typing(page, site, world):
    """The page's clock moves only when it is told to, so no pause in the typing comes by chance."""
    page.clock.install()
    open_studio(page, site, world.recording)
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))
    click_word(page, 3)
    press(page, "m", *"Is it ")
    return page


@pytest.fixture
def colleague_changes(typing, world, browser_of):
    theirs = Studio(browser_of(colleague("Bo", world.project, "reviewer")), world.recording)

    def change(**fields):
        span = imported("cloudy")
        edit = [{"id": span.id, "version": span.version} | fields, theirs.new_span((0, 0), (0, 5))]
        theirs.send(spans=edit).raise_for_status()
        typing.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        eventually(
            lambda: typing.clock.run_for(2) or typing.locator("#spans .quote", has_text="Today").count() == 2
        )

    return change


def test_a_note_is_not_called_saved_until_a_pause_has_sent_it(typing):
    expect(typing.get_by_role("status")).to_have_text("Saving…")
    typing.clock.run_for(2000)
    saved(typing)
    assert imported("cloudy").note == "Is it"
    press(typing, *"so?", "Enter")
    saved(typing)
    assert imported("cloudy").note == "Is it so?"


def test_a_colleagues_change_of_label_leaves_the_typing_alone(typing, colleague_changes):
    press(typing, "Home")
    colleague_changes(labels=["ACTION"])
    press(typing, *"1. ", "Enter")
    saved(typing)
    assert (imported("cloudy").note, imported("cloudy").labels) == ("1. Is it", ["ACTION"])


@pytest.mark.parametrize("change", [{"deleted": True}, {"note": "Theirs"}], ids=["deleted", "noted"])
def test_a_note_that_clashes_is_finished_and_then_offered(typing, colleague_changes, change):
    colleague_changes(**change)
    with typing.expect_request("**/edits/*") as sent:
        press(typing, *"123?", "Enter")
    assert [span["note"] for span in sent.value.post_data_json["spans"]] == ["Is it 123?"]
    expect(typing.locator(".conflict")).to_be_visible()
    assert (imported("cloudy").note, len(made_here())) == (change.get("note", ""), 1)
