"""Marking a recording done, changing it afterwards, and losing the assignment."""

import pytest
from playwright.sync_api import expect

from benchside.db.tables import Assignment, Span
from benchside.web.access import COOKIE
from tests.support.pointer import drag
from tests.support.studio import Studio
from tests.support.studio_page import click_word, made_here, open_studio, press, ready, save, saved
from tests.support.world import assign, colleague, rows, token_for

BOTH = [("Today", ["KNOWLEDGE"]), ("That", ["KNOWLEDGE"])]


@pytest.fixture
def ann(page, site, world):
    """The page is hers, with the studio open."""
    person = colleague("Ann", world.project, "annotator")
    assign(world.recording, person)
    page.context.add_cookies([{"name": COOKIE, "value": token_for(person), "url": site.url}])
    open_studio(page, site, world.recording)
    return person


def label_two_words(page):
    for line in (0, 3):
        drag(page, (line, 1), (line, 3))
        press(page, "7")


def my_work(page, site, world):
    tab = page.context.new_page()
    tab.goto(f"{site.url}/projects/{world.project.id}/work")
    return tab


def is_done():
    return bool(rows(Assignment)[0].done_at)


def test_kept_edits_are_sent_before_the_recording_is_done(page, site, world, ann):
    page.route("**/edits/*", lambda route: route.abort())
    label_two_words(page)
    work = my_work(page, site, world)
    work.route("**/edits/*", lambda route: route.abort())
    work.get_by_role("button", name="Mark done").click()
    expect(work.get_by_role("alert")).to_contain_text("Not marked done. Benchside cannot be reached.")
    assert not is_done()

    work.unroute("**/edits/*")
    work.get_by_role("button", name="Mark done").dblclick()
    expect(work.get_by_role("button", name="Reopen")).to_be_visible()
    page.unroute("**/edits/*")
    saved(page)
    assert (made_here(), is_done()) == (BOTH, True)
    work.get_by_role("button", name="Reopen").click()
    expect(work.get_by_role("button", name="Mark done")).to_be_visible()


def test_a_kept_edit_that_is_refused_holds_up_done(page, site, world, ann, owner):
    page.route("**/edits/*", lambda route: route.abort())
    click_word(page, 3)
    press(page, "m", *"Mine", "Enter")
    [span] = rows(Span, Span.annotation_id == "cloudy")
    Studio(owner, world.recording).send(spans=[{"id": span.id, "version": "", "note": "Theirs"}])
    work = my_work(page, site, world)
    work.get_by_role("button", name="Mark done").click()
    expect(work.get_by_role("alert")).to_contain_text("1 change could not be saved")
    assert not is_done()


def test_a_span_made_after_done_waits_until_the_recording_is_reopened(page, world, ann, browser_of):
    client, url = browser_of(ann), f"/recordings/{world.recording.id}/done"
    client.put(url).raise_for_status()
    drag(page, (0, 1), (0, 3))
    press(page, "7")
    expect(page.locator(".conflict")).to_contain_text("Reopen it on My work")
    assert made_here() == []
    client.delete(url).raise_for_status()
    page.locator(".conflict .keep-mine").click()
    saved(page)
    assert made_here() == BOTH[:1]


def test_edits_after_unassignment_say_why_they_wait_and_land_on_reassignment(page, site, world, ann, owner):
    owner.delete(f"/recordings/{world.recording.id}/assignments/{ann.id}").raise_for_status()
    label_two_words(page)
    expect(page.get_by_role("status")).to_have_text(
        "2 kept in this browser. This recording is not assigned to you."
    )
    page.close()
    assign(world.recording, ann)
    saved(open_studio(page.context.new_page(), site, world.recording))
    assert made_here() == BOTH


@pytest.fixture
def layers(page, site, world, browser_of):
    """Two annotators, who are not done, have labelled the last line's first word alike."""
    people = [colleague(name, world.project, "annotator") for name in ("Ann", "Bo")]
    studio = Studio(browser_of(world.owner), world.recording)
    studio.send(spans=[{"id": key, "version": "", "deleted": True} for key in studio.spans])
    assign(world.recording, *people)
    studios = [Studio(browser_of(person), world.recording) for person in people]
    for each in studios:
        each.send(spans=[each.new_span((3, 0), (3, 4))]).raise_for_status()
    return studios


def test_a_span_deleted_after_its_ruling_comes_up_again(page, site, world, owner, layers):
    ann = layers[0]
    page.goto(f"{site.url}{ann.url}/adjudication")
    save(ready(page), "g")
    [span] = ann.reload().spans.values()
    ann.send(spans=[{"id": span["id"], "version": span["version"], "deleted": True}]).raise_for_status()
    for each in layers:
        each.client.put(f"{each.url}/done")
    assignments = f"/projects/{world.project.id}/assignments"
    assert "1 span to settle" in owner.get(assignments).text

    page.reload()
    expect(ready(page).locator(".layer .deleted")).to_contain_text("Deleted since it was settled.")
    save(page, "q", "z")
    expect(page.locator("#standing")).to_have_text("Difference 1 of 1")
    save(page, "q")
    expect(page.locator("#standing")).to_have_text("Everything is settled")
    assert rows(Span, Span.layer.is_(None), Span.deleted_at.is_(None)) == []
    assert "Settled" in owner.get(assignments).text


def test_a_new_difference_does_not_replace_the_one_in_view(page, site, layers):
    ann = layers[0]
    ann.send(spans=[ann.new_span((2, 0), (2, 6))]).raise_for_status()
    page.goto(f"{site.url}{ann.url}/adjudication")
    expect(ready(page).locator("#standing")).to_have_text("Difference 1 of 1")
    ann.send(spans=[ann.new_span((0, 0), (0, 5))]).raise_for_status()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#standing")).to_have_text("Difference 2 of 2")
    expect(page.locator(".layer mark")).to_have_text(["Gloves"])
