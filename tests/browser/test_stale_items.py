from playwright.sync_api import expect

from tests.support.desk_page import show_answers
from tests.support.world import LINES, load, write_transcript


def test_a_stale_item_is_found_from_the_project_and_settled(page, site, world, tmp_path):
    lines = [*LINES[:2], "Gloves on because the base burns.", LINES[3]]
    load(write_transcript(tmp_path / "t.json", lines), name="aspirin")
    page.goto(f"{site.url}/projects/{world.project.id}")
    page.get_by_role("link", name="1 stale").click()
    show_answers(page)
    expect(page.locator("blockquote")).to_have_text(["because the acid burns", "because the base burns"])
    page.get_by_role("textbox", name="Question").fill("Why gloves for a base?")
    page.get_by_role("button", name="The item still holds").click()
    expect(page.locator("blockquote")).to_have_text(["because the base burns"])
    expect(page.get_by_role("textbox", name="Question")).to_have_value("Why gloves for a base?")
    expect(page.get_by_text("Stale").filter(visible=True)).to_have_count(0)
