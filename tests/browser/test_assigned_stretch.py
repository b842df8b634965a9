from playwright.sync_api import expect

from benchside.annotation import assignments
from benchside.annotation.spans import service as spans
from benchside.core.times import Period
from benchside.db import transaction
from benchside.db.tables import Recording
from tests.support.studio import Studio
from tests.support.studio_page import (
    made_here,
    open_studio,
    press,
    ready,
    recording_that_says,
    save,
    serious_findings,
)
from tests.support.world import LINES, assign, colleague

STEPS = [f"Step {number} is to stir the flask." for number in range(90)]  # one every ten seconds


def set_stretch(world, recording, person, start, end):
    with transaction() as db:
        terms = assignments.Terms(Period(start, end))
        assignments.change_terms(db, world.owner, db.get(Recording, recording.id), person.id, terms)


def test_a_stretch_is_assigned_and_a_mistake_in_changing_it_can_be_mended(page, site, world):
    colleague("Ann", world.project, "annotator")
    page.goto(f"{site.url}/projects/{world.project.id}")
    page.get_by_role("navigation", name="Project").get_by_role("link", name="Assignments").click()
    expect(page.get_by_label("From")).to_be_hidden()
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_label("Tick all").check()
    page.get_by_label("Assign the ticked").select_option(label="Ann")
    page.get_by_text("Only a stretch").click()
    page.get_by_label("From").fill("0:10")
    page.get_by_label("To", exact=True).fill("0:30")
    page.get_by_label("Switch suggestions off").check()
    page.get_by_role("button", name="Assign", exact=True).dblclick()
    expect(page.locator(".share")).to_contain_text("0:10–0:30 · no suggestions")

    page.get_by_role("button", name="Change the assignment of Ann").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("To", exact=True).fill("0:05")
    dialog.get_by_label("Switch suggestions off").uncheck()
    dialog.get_by_role("button", name="Change").click()
    expect(dialog.get_by_role("alert")).to_contain_text("must end after it starts")
    assert serious_findings(page) == []
    dialog.get_by_label("To", exact=True).fill("0:20")
    dialog.get_by_role("button", name="Change").dblclick()
    expect(dialog).to_be_hidden()
    expect(page.locator(".share")).to_contain_text("0:10–0:20 · 1 span")


def test_the_studio_keeps_to_the_stretch_and_follows_a_change_of_it(page, site, world, tmp_path):
    recording = recording_that_says(STEPS, tmp_path)
    assign(recording, world.owner)
    set_stretch(world, recording, world.owner, 595, 630)
    open_studio(page, site, recording)
    expect(page.locator("#stretch")).to_contain_text("9:55 – 10:30")
    expect(page.locator(".line.current")).to_contain_text(STEPS[60])
    expect(page.locator(".line.current")).to_be_in_viewport()
    expect(page.locator(".line.outside", has_text=STEPS[59])).to_be_visible()
    save(page, "2")
    press(page, "ArrowUp", "2")
    expect(page.get_by_text("That is outside your stretch")).to_be_visible()
    expect(page.locator("#span-count")).to_have_text("1 span")
    assert serious_findings(page) == []

    set_stretch(world, recording, world.owner, 580, 600)
    expect(page.locator(".line.outside", has_text=STEPS[60])).to_be_visible()
    save(page, "2", "z", "z", "Shift+Z", "Shift+Z")
    assert [quote for quote, _ in made_here()] == STEPS[59:61]


def test_the_strip_opens_on_the_stretch(page, site, world, tmp_path):
    recording = recording_that_says(STEPS, tmp_path)
    assign(recording, world.owner)
    set_stretch(world, recording, world.owner, 300, 500)
    expect(open_studio(page, site, recording).locator(".strip-shown")).to_have_text("4:10 – 9:10")


def test_one_key_takes_all_that_only_one_person_was_given(page, site, browser_of, world, tmp_path):
    recording = recording_that_says(LINES, tmp_path)
    ann, bo = (colleague(name, world.project, "annotator") for name in ("Ann", "Bo"))
    assign(recording, ann, bo)
    set_stretch(world, recording, bo, 10, 30)
    for person, lines in ((ann, range(4)), (bo, [1])):
        studio = Studio(browser_of(person), recording)
        studio.send(spans=[studio.new_span((line, 0), (line, 4)) for line in lines]).raise_for_status()
        studio.client.put(f"{studio.url}/done")
    page.goto(f"{site.url}/projects/{world.project.id}/agreement")
    page.get_by_role("link", name="Adjudicate").click()
    expect(ready(page).locator("#standing")).to_have_text("Difference 1 of 1")
    expect(page.locator("#take-agreed")).to_contain_text("Take the 3 spans that nobody disputes")
    save(page, "g", "e")
    with transaction() as db:
        assert [span.start for span in spans.agreed(db, recording.id)] == [0, 10, 30]
    page.goto(f"{site.url}/projects/{world.project.id}/assignments")
    expect(page.get_by_text("Settled")).to_be_visible()
