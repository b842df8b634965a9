from playwright.sync_api import expect

from benchside.db.tables import Label
from benchside.web.access import COOKIE
from tests.support.desk_page import give_film
from tests.support.studio_page import click_word, open_studio, press, ready, save, serious_findings
from tests.support.world import assign, colleague, rows, token_for


def guidelines(page):
    return page.get_by_role("dialog", name="Guidelines").get_by_role("article")


def test_0_opens_the_guidelines_at_the_chosen_spans_label(studio):
    click_word(studio, 3)
    press(studio, "0")
    expect(guidelines(studio)).to_contain_text("Judges the state of things")
    assert serious_findings(studio) == []
    press(studio, "2")
    expect(guidelines(studio)).to_contain_text("thawed by the time we need it")
    press(studio, "0")
    expect(guidelines(studio)).to_be_hidden()
    studio.get_by_role("button", name="Guidelines").click()
    expect(guidelines(studio)).to_contain_text("Judges the state of things")


def test_an_adjudicator_opens_them_with_the_same_key(page, site, world):
    assign(world.recording, *(colleague(name, world.project, "annotator") for name in ("Ann", "Bo")))
    open_studio(page, site, world.recording, "/adjudication")
    press(page, "0")
    expect(guidelines(page)).to_be_visible()


def test_the_owner_edits_guidelines_and_keeps_text_that_is_refused(page, site, world):
    page.goto(f"{site.url}/projects/{world.project.id}/settings")
    opener = page.get_by_role("form", name="PLAN", exact=True).get_by_role("button", name="Guidelines")
    opener.click()
    examples = page.get_by_label("Examples", exact=True)
    examples.fill("x" * 301)
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("at most 300 characters")
    assert serious_findings(page) == []
    page.reload()
    opener.click()
    expect(examples).to_have_value("x" * 301)
    examples.fill("Later.\nTomorrow.")
    expect(page.get_by_role("dialog").get_by_text("Saved")).to_be_visible()
    assert rows(Label, Label.name == "PLAN")[0].examples == ["Later.", "Tomorrow."]


def test_a_new_annotator_practises_sees_where_they_differ_and_tries_again(page, site, world):
    page.goto(f"{site.url}/projects/{world.project.id}/assignments")
    page.get_by_role("link", name="Practice").click()
    page.get_by_label("Practise on").select_option(label="aspirin")
    page.get_by_label("from", exact=True).fill("0:10")
    page.get_by_role("button", name="Add").dblclick()
    expect(page.get_by_role("heading", name="aspirin, 0:10–0:38")).to_have_count(1)
    assert serious_findings(page) == []

    ann = colleague("Ann", world.project, "annotator")
    page.context.add_cookies([{"name": COOKIE, "value": token_for(ann), "url": site.url}])
    page.goto(f"{site.url}/projects/{world.project.id}/work")
    page.get_by_role("button", name="Practise").dblclick()
    expect(ready(page).locator("#span-count")).to_have_text("0 spans")
    expect(page.locator(".line")).to_have_count(3)
    finish = page.get_by_role("button", name="Finish and compare")
    finish.click()
    expect(page.get_by_role("alert")).to_contain_text("Label the lines first")
    click_word(page, 0)
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Only spans can be changed")
    save(page, "3", "z", "Shift+Z", "Shift+Digit2")
    page.reload()
    expect(ready(page).locator("#span-count")).to_have_text("1 span")

    page.context.set_offline(True)
    click_word(page, 2)
    press(page, "4")
    finish.click()
    expect(page.get_by_role("alert")).to_contain_text("1 change could not be saved")
    page.context.set_offline(False)
    save(page)
    finish.dblclick()

    expect(page.get_by_role("heading", level=1)).to_have_text("33% match the agreed labels")
    expect(page.locator("tbody .badge")).to_have_text(["Missed", "Missed", "Same"])
    assert serious_findings(page) == []
    page.get_by_label("Only the differences").check()
    expect(page.locator("tbody tr:visible")).to_have_count(2)
    page.get_by_role("table").get_by_role("button", name="RISK_MANAGEMENT").click()
    expect(guidelines(page)).to_contain_text("Guards against harm or failure")
    press(page, "Escape")
    page.get_by_role("button", name="Try again").click()
    expect(ready(page).locator("#span-count")).to_have_text("0 spans")
    page.get_by_role("link", name="My work").click()
    expect(page.get_by_role("cell", name="33% In progress")).to_be_visible()


def test_the_video_plays_in_practice_until_part_of_the_recording_is_excluded(page, site, world, owner):
    give_film(world.recording, 40, "64x36")
    owner.post(
        f"/projects/{world.project.id}/practice", data={"recording": world.recording.id, "start": "10"}
    )
    ann = colleague("Ann", world.project, "annotator")
    page.context.add_cookies([{"name": COOKIE, "value": token_for(ann), "url": site.url}])
    page.goto(f"{site.url}/projects/{world.project.id}/work")
    page.get_by_role("button", name="Practise").click()
    save(ready(page), "2", " ")
    expect(page.locator(".pane-time")).to_contain_text("0:11")

    url = f"/recordings/{world.recording.id}"
    owner.post(f"{url}/exclusions", data={"start": "21", "end": "22", "note": "A call"}).raise_for_status()
    expect(page.get_by_text("Part of this recording is private")).to_be_visible()
    expect(page.locator(".line")).to_have_count(2)
    expect(page.locator("#span-count")).to_have_text("1 span")
    assert "A call" not in page.request.get(f"{page.url}/contents").text()
    for part in ("media", "thumbnails", "peaks"):
        assert "not assigned to you" in page.request.get(f"{site.url}{url}/{part}").text()
