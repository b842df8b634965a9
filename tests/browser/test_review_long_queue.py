import pytest
from playwright.sync_api import expect

from benchmarks import large_project
from benchside.db.tables import Item
from tests.support.desk import Reviewer, colleague, stored
from tests.support.desk_page import press, show_answers, showing
from tests.support.world import rows


@pytest.fixture
def project():
    return large_project.build("long", 2, 70)


@pytest.fixture
def entries(owner, project):
    return owner.get(f"/projects/{project.id}/queue").json()["entries"]


def test_work_begins_before_the_outline_and_a_bulk_decision_keeps_to_it(page, site, project, entries):
    held, last = [], rows(Item, Item.id == entries[-1][0])[0]
    page.route("**/queue/outline?*", lambda route: held.append((route, route.fetch())), times=1)
    page.goto(f"{site.url}/projects/{project.id}/review")
    show_answers(page)
    showing(page, entries[0][3])
    press(page, "r", "1")
    showing(page, entries[1][3])
    while not held:
        page.wait_for_timeout(50)
    held[0][0].fulfill(response=held[0][1])
    expect(page.locator("#tally")).to_have_text("139 waiting · 0 accepted · 1 rejected")
    expect(page.get_by_text("Item 2 of 140")).to_be_visible()

    Reviewer(colleague(project), last).edit(question="Why was it reworded?")
    page.locator("#scroller").evaluate("list => list.scrollTo(0, list.scrollHeight)")
    expect(page.locator("#entries li").last).to_contain_text("Why was it reworded?")
    press(page, "b", "1")
    expect(page.get_by_role("alert")).to_contain_text("Skipped 1 that someone else had changed.")
    assert [stored(item).item.state for item in (*rows(Item, Item.id == entries[-2][0]), last)] == [
        "accepted",
        "draft",
    ]


def test_a_link_to_a_late_item_opens_at_its_place(page, site, entries):
    page.goto(f"{site.url}/items/{entries[119][0]}?state=draft")
    show_answers(page)
    expect(page.get_by_text("Item 120 of 140")).to_be_visible()
    expect(page.locator("#entries li.current")).to_be_in_viewport()
    expect(page.locator("#entries li.current + li")).to_contain_text(entries[120][3])
    press(page, "j")
    showing(page, entries[120][3])
