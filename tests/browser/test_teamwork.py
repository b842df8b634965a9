import pytest
from playwright.sync_api import expect

from benchside.annotation.spans import service as spans
from benchside.db import transaction
from benchside.db.tables import Span
from tests.support.studio import Studio
from tests.support.studio_page import (
    click_word,
    press,
    ready,
    recording_that_says,
    save,
    serious_findings,
)
from tests.support.world import LINES, PASSWORD, assign, colleague, rows


def agreed(recording):
    with transaction() as db:
        return [(span.quote, *span.labels) for span in spans.agreed(db, recording.id)]


def reopen_and_change(studio, span, **fields):
    studio.client.delete(f"{studio.url}/done")
    studio.send(spans=[{"id": span["id"], "version": span["version"]} | fields]).raise_for_status()
    studio.client.put(f"{studio.url}/done")


def test_someone_is_invited_and_assigned_and_labels_a_layer_of_their_own(page, browser, site, world):
    page.goto(f"{site.url}/projects/{world.project.id}/people")
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_label("The link").input_value()
    with browser.new_context() as laptop:
        hers = laptop.new_page()
        hers.goto(link)
        hers.get_by_label("Name").fill("Ann")
        hers.get_by_label("Password").fill(PASSWORD)
        hers.get_by_role("button", name="Make account").click()
        hers.get_by_role("link", name="default").click()
        expect(hers.get_by_text("Nothing is assigned to you")).to_be_visible()

        page.reload()
        assert serious_findings(page) == []
        page.get_by_role("link", name="assign them recordings").click()
        for name in ("Ann", "Owner"):
            page.get_by_label("Tick all").uncheck()
            page.get_by_label("Tick all").check()
            page.get_by_label("Assign the ticked").select_option(label=name)
            page.get_by_role("button", name="Assign", exact=True).click()
            expect(page.locator(".share", has_text=name)).to_be_visible()

        hers.reload()
        hers.get_by_role("link", name="Label").click()
        expect(ready(hers).locator("#span-count")).to_have_text("0 spans")
        click_word(hers, 0)
        save(hers, "2")
        hers.get_by_role("link", name="My work").click()
        hers.get_by_role("button", name="Mark done").click()
        expect(hers.get_by_role("button", name="Reopen")).to_be_visible()
    page.reload()
    expect(page.get_by_role("list", name="Progress")).to_contain_text("1 of 1 done")
    assert serious_findings(page) == []
    assert [span.labels for span in rows(Span, Span.layer.is_not(None))] == [["PLAN"]]


@pytest.fixture
def labelled_twice(browser_of, world, tmp_path):
    """They agree on the first line, and differ in bounds, then in label, then in whether there is a span."""
    recording = recording_that_says(LINES, tmp_path)
    people = [colleague(name, world.project, "annotator") for name in ("Ann", "Bo")]
    assign(recording, *people)
    layers = [
        [(0, 0, 22, "GOAL"), (1, 5, 20, "PLAN"), (2, 0, 9, "ACTION"), (3, 0, 10, "ASSESSMENT")],
        [(0, 0, 22, "GOAL"), (1, 5, 24, "PLAN"), (2, 0, 9, "RISK_MANAGEMENT")],
    ]
    studios = [Studio(browser_of(person), recording) for person in people]
    for studio, layer in zip(studios, layers, strict=True):
        made = [
            studio.new_span((line, start), (line, end), labels=[label]) for line, start, end, label in layer
        ]
        studio.send(spans=made).raise_for_status()
        studio.client.put(f"{studio.url}/done")
    return recording, studios


def test_adjudication_takes_what_agrees_and_steps_through_the_rest(page, site, world, labelled_twice):
    recording, (ann, _) = labelled_twice
    page.goto(f"{site.url}/projects/{world.project.id}/agreement")
    assert serious_findings(page) == []
    page.get_by_role("link", name="Adjudicate").click()
    standing = ready(page).locator("#standing")
    expect(standing).to_have_text("Difference 1 of 3")
    expect(page.locator(".layer mark")).to_have_text(["chill the flask", "chill the flask now"])
    assert serious_findings(page) == []

    save(page, "g", "q", "z", "e", "b")
    page.reload()
    expect(standing).to_have_text("Difference 1 of 1")
    save(ready(page), "x")
    expect(standing).to_have_text("Everything is settled")
    assert sorted(agreed(recording)) == [
        ("Gloves on", "ACTION"),
        ("Gloves on", "RISK_MANAGEMENT"),
        ("Today we make aspirin.", "GOAL"),
        ("chill the flask now", "PLAN"),
    ]

    span = next(each for each in ann.reload().spans.values() if each["labels"] == ["PLAN"])
    reopen_and_change(ann, span, labels=["ACTION"])
    page.reload()
    expect(standing).to_have_text("Difference 1 of 1")
    save(ready(page), "q")
    assert [each for each in agreed(recording) if "chill" in each[0]] == [("chill the flask", "ACTION")]
    page.goto(f"{site.url}/projects/{world.project.id}/assignments")
    expect(page.get_by_text("Settled")).to_be_visible()


def test_two_adjudicators_cannot_both_settle_one_difference(page, site, labelled_twice):
    recording, _ = labelled_twice
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(f"{site.url}/recordings/{recording.id}/adjudication")
        expect(ready(tab).locator("#standing")).to_have_text("Difference 1 of 3")
    save(page, "q")
    press(other, "e")
    expect(other.locator(".conflict")).to_contain_text("settled somewhere else")
    assert agreed(recording) == [("chill the flask", "PLAN")]


def test_annotators_who_come_to_agree_after_a_ruling_do_not_double_its_span(page, site, labelled_twice):
    recording, (ann, _) = labelled_twice
    page.goto(f"{site.url}/recordings/{recording.id}/adjudication")
    save(ready(page), "q")
    span = next(each for each in ann.reload().spans.values() if each["labels"] == ["PLAN"])
    reopen_and_change(ann, span, extent=ann.extent((1, 5), (1, 24)))
    page.reload()
    save(ready(page), "g", "q")
    assert agreed(recording) == [("Today we make aspirin.", "GOAL"), ("chill the flask now", "PLAN")]


def test_an_adjudicated_span_remembers_that_it_began_as_a_suggestion(page, site, labelled_twice):
    recording, (_, bo) = labelled_twice
    with transaction() as db:
        db.merge(rows(Span, Span.layer == bo.layer, Span.start == 0)[0]).suggested_by = "builtin"
    page.goto(f"{site.url}/recordings/{recording.id}/adjudication")
    save(ready(page), "g")
    taken = rows(Span, Span.recording_id == recording.id, Span.layer.is_(None))
    assert [span.suggested_by for span in taken] == ["builtin"]
