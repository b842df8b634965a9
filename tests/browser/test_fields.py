from playwright.sync_api import expect

from benchside.db.tables import Recording
from tests.support.studio_page import serious_findings
from tests.support.world import load, rows, write_folder


def test_an_owner_adds_a_field_changes_it_twice_and_filters_by_it(page, site, world, tmp_path):
    load(write_folder(tmp_path / "other", items=True))
    page.goto(f"{site.url}/recordings/{world.recording.id}")
    page.get_by_role("button", name="Details").click()
    page.get_by_label("A new field’s name").fill("Lab")
    page.get_by_label("The new field’s value").fill("North")
    page.locator("#fields").get_by_role("button", name="Add").dblclick()
    for value in ("South", "East"):
        page.get_by_label("lab", exact=True).fill(value)
        page.keyboard.press("Enter")
        expect(page.locator("#fields").get_by_role("status")).to_have_text("Saved")
    assert rows(Recording, Recording.id == world.recording.id)[0].fields == {"lab": "East"}
    assert serious_findings(page) == []

    page.goto(f"{site.url}/projects/{world.project.id}/review?state=all")
    page.get_by_role("button", name="Show each item with its answer").click()
    expect(page.locator(".queue")).to_contain_text("· aspirin")
    page.get_by_label("Field", exact=True).select_option(label="lab: not set")
    expect(page.locator(".queue")).not_to_contain_text("· aspirin")
    expect(page.locator(".queue")).to_contain_text("· other")
