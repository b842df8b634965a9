from zipfile import ZipFile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchside.db.tables import Assignment, Recording
from tests.operations.test_overview import add_empty, job_of, store
from tests.support.world import colleague, rows


def test_a_selection_lasts_through_pages_and_refreshes_and_can_be_acted_on(page, site, world):
    add_empty(world, 32)
    colleague("Ann", world.project, "annotator")
    page.goto(f"{site.url}/projects/{world.project.id}")
    bar = page.get_by_role("form", name="Selected recordings")
    expect(bar).to_be_hidden()
    page.get_by_label("Select Run 00").check()
    page.get_by_label("Select Run 02").click(modifiers=["Shift"])
    page.get_by_label("Steps of aspirin").press("Enter")
    expect(page.get_by_role("button", name="Generate")).to_be_visible()
    expect(page.get_by_label("Steps of aspirin")).to_be_focused()
    expect(page.get_by_label("Select Run 01")).to_be_checked()

    page.get_by_role("link", name="Next").click()
    expect(bar).to_contain_text("3 selected, 3 not on this page")
    bar.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_text(["Run 00", "Run 01", "Run 02"])
    page.get_by_label("Type 3 to confirm").fill("3")
    page.get_by_role("button", name="Delete for good").dblclick()
    expect(bar).to_be_hidden()
    assert len(rows(Recording, Recording.project_id == world.project.id)) == 30

    page.get_by_label("Find a recording").fill("run 1")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_label("Totals")).to_contain_text("10 of 30 recordings")
    page.get_by_label("Select Run 10").check()
    bar.get_by_role("button", name="Select all 10").click()
    bar.get_by_role("button", name="Assign").click()
    page.get_by_label("Annotator").select_option(label="Ann")
    page.get_by_role("dialog").get_by_role("button", name="Assign").click()
    expect(page.get_by_role("cell", name="Ann", exact=True)).to_have_count(10)
    expect(page.locator("tbody :checked")).to_have_count(10)
    assert len(rows(Assignment)) == 10


def test_run_offers_a_plan_for_the_ticked_rows(page, site, world):
    add_empty(world, 1)
    page.goto(f"{site.url}/projects/{world.project.id}")
    page.get_by_label("Select aspirin").check()
    page.get_by_role("button", name="Run…").click()
    page.get_by_role("dialog").locator(".primary").click()
    expect(page.locator(f"#recording-{world.recording.id} .job")).to_contain_text("aspirin")
    page.get_by_role("button", name="Stop all").click()
    expect(page.get_by_role("button", name="Stop all")).to_be_hidden()


def test_an_export_of_nothing_says_so_on_the_page_and_the_next_one_downloads(page, site, world):
    add_empty(world, 1)
    page.goto(f"{site.url}/projects/{world.project.id}")
    export = page.get_by_role("button", name="Export")
    page.get_by_label("Select Run 00").check()
    export.click()
    expect(page.locator("#toast")).to_contain_text("no accepted items")
    page.get_by_label("Select aspirin").check()
    with page.expect_download() as download:
        export.dblclick()
    assert download.value.suggested_filename == f"{world.project.name}.zip"
    with ZipFile(download.value.path()) as archive:
        assert any(name.endswith("vqa.json") for name in archive.namelist())


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_the_table_fits_and_axe_finds_nothing(page, site, world, scheme, width):
    store(job_of(add_empty(world, 2)[0], state="failed", message="The disk is full."))
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{site.url}/projects/{world.project.id}?open={world.recording.id}")
    page.get_by_label("Select aspirin").check()
    assert [each["id"] for each in Axe().run(page).response["violations"]] == []
    assert page.locator("main > header > div").first.bounding_box()["width"] > 300
    assert page.locator("main, #table").evaluate_all(
        "all => all.every((e) => e.scrollWidth <= e.clientWidth)"
    )
    page.get_by_role("button", name="Run…").click()
    plan = page.get_by_role("dialog")
    expect(plan.get_by_role("table")).to_be_visible()
    assert plan.evaluate("e => e.scrollWidth <= e.clientWidth")
