"""Nothing that a reviewer writes is lost to a colleague, the network or a closed tab."""

import pytest
from playwright.sync_api import expect

from benchside.db import fetch, transaction
from benchside.db.tables import Comment, Item, Job, JobState
from benchside.questions import service as questions
from tests.support.desk import PROSE, Reviewer, add_item, colleague, stored
from tests.support.desk_page import open_desk, press, showing
from tests.support.processes import eventually
from tests.support.world import rows

FIRST, SECOND = "Why is the flask chilled?", "Why stir the acid?"


@pytest.fixture
def item(page, site, world):
    first = add_item(world.recording, FIRST)
    add_item(world.recording, SECOND, reference_start=30)
    open_desk(page, site, world, FIRST)
    return first


def test_the_loser_of_a_conflict_keeps_their_text_through_a_reload(page, world, item):
    page.get_by_role("textbox", name="Question").fill("Mine?")
    Reviewer(colleague(world.project), item).edit(options=["To grow crystals on it", *PROSE["distractors"]])
    press(page, "Enter")
    expect(page.locator("#refused")).to_contain_text("Colleague edited this item")
    page.reload()
    showing(page, FIRST)
    expect(page.locator("#refused dd")).to_have_text("Mine?")
    press(page, "u", "Enter")
    eventually(lambda: stored(item).item.version == 3, 10)
    assert (stored(item).revision.question, stored(item).revision.answer) == (
        "Mine?",
        "To grow crystals on it",
    )
    expect(page.locator("#refused")).to_be_hidden()


def test_work_done_without_a_network_arrives_when_the_desk_is_next_opened(page, site, world, item):
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    page.get_by_role("textbox", name="Question").fill("Why cool it?")
    press(page, "Enter", "a")
    showing(page, SECOND)
    expect(page.get_by_role("status")).to_contain_text("2 kept in this browser")
    again = page.context.new_page()
    page.close()
    again.context.set_offline(False)
    again.goto(f"{site.url}/projects/{world.project.id}/review")
    eventually(lambda: stored(item).item.state == "accepted", 10)
    assert stored(item).revision.question == "Why cool it?"


def test_half_typed_text_outlives_a_crash(page, site, world, item):
    page.get_by_role("textbox", name="Comment").fill("Half a thou")
    page.get_by_role("textbox", name="Question").fill("Why cool")
    # What is on disk at this moment is all that a crash would leave.
    with page.context.browser.new_context(storage_state=page.context.storage_state()) as restarted:
        again = restarted.new_page()
        again.goto(f"{site.url}/items/{item.id}")
        eventually(lambda: stored(item).revision.question == "Why cool", 10)
        expect(again.get_by_role("textbox", name="Comment")).to_have_value("Half a thou")
    assert rows(Comment) == []


def test_a_regenerated_item_appears_when_its_job_is_done(page, item):
    press(page, "g")
    page.keyboard.type("Shorter")
    press(page, "Tab", "Space", "Enter")
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    (job,) = rows(Job)
    assert (job.options["note"], job.options["distractors_only"]) == ("Shorter", True)
    with transaction() as db:
        questions.revise(db, fetch(db, Item, item.id), 1, None, distractors=["To dry it", "To store it"])
        fetch(db, Job, job.id).state = JobState.DONE
    expect(page.get_by_role("textbox", name="Option 2")).to_have_value("To dry it")
    expect(page.get_by_text("Waiting for a worker")).to_be_hidden()


def test_a_card_is_shown_even_if_each_reply_comes_after_the_next_request(page, item):
    press(page, "g", "Tab", "Space", "Enter")
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    held = []

    def answer_the_one_before(route):
        held.append(route)
        if len(held) > 1:
            held.pop(0).continue_()

    page.route(f"**/items/{item.id}/card*", answer_the_one_before)
    page.wait_for_event("requestfinished", lambda request: bool(held))
    with transaction() as db:
        questions.revise(db, fetch(db, Item, item.id), 1, None, distractors=["To dry it", "To store it"])
    expect(page.get_by_role("textbox", name="Option 2")).to_have_value("To dry it")


def test_undo_says_that_it_cannot_reach_past_a_rewrite(page, item):
    press(page, "e", "!", "Enter")
    expect(page.get_by_text("Revision 2")).to_be_visible()
    with transaction() as db:
        questions.revise(db, fetch(db, Item, item.id), 2, None, distractors=["To dry it", "To store it"])
    page.reload()
    expect(page.get_by_text("Revision 3")).to_be_visible()
    press(page, "z")
    expect(page.get_by_text("That item has been rewritten since.")).to_be_visible()
    expect(page.locator("#refused")).to_be_hidden()
