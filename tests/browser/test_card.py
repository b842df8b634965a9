from playwright.sync_api import expect

from benchside.core.versions import version_of
from benchside.db.tables import Release
from tests.support.processes import benchside
from tests.support.releasing import write_recording
from tests.support.studio_page import serious_findings
from tests.support.world import rows


def test_an_owner_fills_in_the_card_beside_another_and_previews_it(page, site, world, owner, tmp_path):
    benchside("import", write_recording(tmp_path / "titration"))
    benchside("release", "titration")
    [release] = rows(Release)
    page.goto(f"{site.url}/releases/{release.id}/publish")
    status, title = page.locator("#card-status"), page.get_by_label("Title")
    expect(status).to_contain_text("a licence")
    expect(page.get_by_label("Terms")).to_be_hidden()
    page.get_by_label("Licence").select_option("other")
    expect(status).to_contain_text("the terms of its licence")
    page.get_by_label("Terms").fill("Research only.")

    theirs = {"text": "Their title", "version": version_of("")}
    owner.put(f"/releases/{release.id}/card/title", data=theirs).raise_for_status()
    title.fill("My title")
    expect(page.get_by_role("alert")).to_contain_text("changed somewhere else")
    page.get_by_role("button", name="Discard my text").click()
    expect(title).to_have_value("Their title")

    title.fill("<b>Our</b> title")
    page.get_by_text("Splits and hidden answers").click()
    page.get_by_label("Hide the test split").check()
    page.get_by_label("Summary").fill("Typed a moment ago.")
    page.get_by_role("button", name="Preview").dblclick()
    preview = page.get_by_role("article", name="The card")
    expect(preview.get_by_role("heading", level=1)).to_have_text("<b>Our</b> title")
    for words in ("Typed a moment ago.", "Research only.", "The test answers are hidden"):
        expect(preview).to_contain_text(words)
    page.keyboard.press("Escape")
    assert set(rows(Release)[0].card_entries) == {"title", "summary", "licence", "terms"}
    assert serious_findings(page) == []
