import json
from zipfile import ZipFile

from playwright.sync_api import expect
from sqlmodel import delete

from benchside.db import transaction
from benchside.db.tables import Item, Job, Revision
from benchside.operations import freezing
from benchside_workers.runner.loop import work_on
from tests.support.published import write_guessable
from tests.support.world import load, rows


def test_one_action_redraws_a_guessable_set_and_shows_before_and_after(page, server, world, tmp_path):
    with transaction() as db:
        db.exec(delete(Item))
    load(write_guessable(tmp_path / "one"), write_guessable(tmp_path / "two"))
    page.goto(f"{server.url}/projects/{world.project.id}/audit")
    stage2 = page.get_by_role("region", name="Prepared when")
    widest = stage2.get_by_role("row").filter(has_text="the widest time")
    widest.get_by_text("80 items to blame").click()
    assert widest.get_by_role("link").first.get_attribute("href").removeprefix("/items/") in {
        each.id for each in rows(Item)
    }

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Redraw 80 items").click()
    expect(page.get_by_role("heading", name="Not tested for meaning")).to_be_visible()
    expect(widest.get_by_role("cell")).to_contain_text(["100.0%", "33.3%"])
    assert len(rows(Item, Item.state == "draft", Item.version == 2, Item.doubt < 10)) == 80
    assert len(rows(Revision, Revision.number == 1)) == 80


def test_a_release_is_frozen_and_downloaded_for_the_public(page, site, world):
    page.goto(f"{site.url}/projects/{world.project.id}/releases")
    page.get_by_label("Name").fill("Spring <b>set</b>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Spring _b_set__b_")).to_be_visible()
    page.get_by_role("button", name="Download the items…").click()
    expect(page.get_by_text("No item names a speaker")).to_be_hidden()
    page.get_by_label("For the public").check()
    expect(page.get_by_text("No item names a speaker")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    with ZipFile(download.value.path()) as archive:
        vqa, _, card = archive.namelist()
        assert (len(json.loads(archive.read(vqa))), card) == (3, "DATA_CARD.md")
        assert not any(b"aspirin" in name.encode() + archive.read(name) for name in archive.namelist())


def test_a_large_release_appears_when_its_job_is_done_and_open_parts_stay_open(
    page, site, world, monkeypatch
):
    page.goto(f"{site.url}/projects/{world.project.id}/releases")
    page.get_by_role("button", name="Freeze").click()
    page.get_by_text("Data card", exact=True).click()
    monkeypatch.setattr(freezing, "MAX_AT_ONCE", 2)
    page.get_by_role("button", name="Freeze").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    work_on(rows(Job)[0].id)
    expect(page.get_by_role("heading", name="v2")).to_be_visible()
    expect(page.locator("article", has_text="v1").get_by_text("Content hash")).to_be_visible()
