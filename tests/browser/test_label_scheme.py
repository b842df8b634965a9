from playwright.sync_api import expect

from benchside.db.tables import Label
from tests.support.world import rows


def test_the_owner_adds_renames_moves_archives_and_restores_labels(page, site, world):
    page.goto(f"{site.url}/projects/{world.project.id}/settings")

    def row(name):
        return page.get_by_role("form", name=name, exact=True)

    new = row("New label")
    new.get_by_label("Name").fill("passage")
    new.get_by_label("Definition").fill("Goes <i>off</i> topic")
    new.get_by_role("button", name="Add").click()
    expect(page.get_by_role("alert")).to_contain_text("reserved")
    new.get_by_label("Name").fill("aside")
    new.get_by_role("button", name="Add").click()
    expect(row("ASIDE").get_by_label("Definition")).to_have_value("Goes <i>off</i> topic")
    expect(new.get_by_label("Name")).to_have_value("")

    row("ASIDE").get_by_label("Why", exact=True).check()
    row("ASIDE").get_by_label("Name").fill("small talk")
    page.keyboard.press("Enter")
    expect(row("SMALL_TALK").get_by_label("Name")).to_have_value("SMALL_TALK")
    assert rows(Label, Label.name == "SMALL_TALK")[0].stages == ["stage1"]

    row("SMALL_TALK").get_by_label("Move up").focus()
    for key in ("7", "6"):
        page.keyboard.press("Enter")
        expect(row("SMALL_TALK").locator("kbd")).to_have_text(key)

    row("GOAL").get_by_role("button", name="Archive").click()
    expect(row("PLAN").locator("kbd")).to_have_text("1")
    page.get_by_role("button", name="Restore").click()
    expect(row("GOAL").locator("kbd")).to_have_text("8")
