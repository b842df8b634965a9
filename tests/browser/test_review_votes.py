"""Three people at the desk of a project whose items need two reviewers."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchside.web.access import COOKIE
from tests.support.desk import Reviewer, add_item, colleague, need_reviewers, stored
from tests.support.desk_page import press, show_answers, showing

QUESTION = "Why is the flask chilled?"


@pytest.fixture
def desk_of(browser, site, world):
    with ExitStack() as stack:

        def open_as(name):
            context = stack.enter_context(browser.new_context(viewport={"width": 1280, "height": 720}))
            token = colleague(world.project, name).cookies[COOKIE]
            context.add_cookies([{"name": COOKIE, "value": token, "url": site.url}])
            page = context.new_page()
            page.goto(f"{site.url}/projects/{world.project.id}/review")
            show_answers(page)
            return page

        yield open_as


def test_two_vote_apart_and_a_third_settles(page, site, world, desk_of):
    item, project = add_item(world.recording, QUESTION), f"{site.url}/projects/{world.project.id}"
    page.goto(f"{project}/settings")
    page.get_by_label("Reviewers for each item").select_option("2")
    expect(page.locator("#review")).to_contain_text("too few")
    first, second = desk_of("First"), desk_of("Second")
    showing(first, QUESTION)
    press(first, "r", "2")
    expect(first.locator("#done")).to_contain_text("Other reviewers have yet to vote on 1 item.")
    expect(first.locator("#saved")).to_have_text("Saved")
    second.reload()
    showing(second, QUESTION)
    expect(second.locator("#desk")).not_to_contain_text("First")
    press(first, "z")
    showing(first, QUESTION)
    press(first, "r", "1")
    second.get_by_role("button", name="Accept A").dblclick()
    expect(second.locator("#saved")).to_have_text("Saved")
    expect(first.locator("#saved")).to_have_text("Saved")
    page.goto(f"{project}/review")
    show_answers(page)
    page.get_by_role("link", name="Settle disagreements").click()
    expect(page.locator("#votes")).to_contain_text("First voted to reject: the answer is wrong")
    expect(page.locator("#votes")).to_contain_text("Second voted to accept")
    page.get_by_role("button", name="Settle: Accept").click()
    expect(page.locator("#done")).to_contain_text("Every item is decided")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert stored(item).item.state == "accepted"
    page.goto(f"{project}/statistics")
    expect(page.locator("#reviewers tbody tr > *")).to_have_text(["1", "2", "2", "0", "0.00", "0.00"])


def test_the_desk_passes_over_an_item_that_has_got_its_votes(owner, world, desk_of):
    items = [add_item(world.recording, f"Why step {number}?") for number in range(5)]
    voters = [colleague(world.project, name) for name in ("First", "Second")]
    need_reviewers(owner, world.project, 2)
    page = desk_of("Third")
    expect(page.locator("#position")).to_have_text("Item 1 of 5")
    questions = page.locator("#entries .headline").all_text_contents()
    decided = next(item for item in items if item.annotation_id == questions[3])
    for client in voters:
        Reviewer(client, decided).decide("rejected")
    for number in range(3):
        showing(page, questions[number])
        if number == 2:
            expect(page.locator("#tally")).to_contain_text("1 rejected")
        press(page, "r", "1")
    showing(page, questions[4])


def test_a_key_that_follows_a_dialog_within_one_frame_reaches_the_desk(owner, world, desk_of):
    add_item(world.recording, QUESTION)
    need_reviewers(owner, world.project, 2)
    page = desk_of("First")
    showing(page, QUESTION)
    press(page, "r")
    page.evaluate("""async () => {
      for (const [key, code] of [["1", "Digit1"], ["z", "KeyZ"]]) {
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, code, bubbles: true }));
        for (let turn = 0; turn < 10; turn++) await null;
      }
    }""")
    expect(page.get_by_text("Undone.")).to_be_visible()


def test_a_queue_that_was_listed_before_a_vote_does_not_deal_its_item_again(owner, world, desk_of):
    item, held = add_item(world.recording, QUESTION), []
    need_reviewers(owner, world.project, 2)
    page = desk_of("First")
    expect(page).to_have_url(re.compile(item.id))
    page.route("**/queue/outline?*", lambda route: held.append((route, route.fetch())), times=1)
    page.reload()
    showing(page, QUESTION)
    while not held:
        page.wait_for_timeout(20)
    press(page, "r", "1")
    expect(page.locator("#saved")).to_have_text("Saved")
    [(route, response)] = held
    route.fulfill(response=response)
    expect(page.get_by_role("heading", name="Nothing needs your vote")).to_be_visible()
