from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from benchside.db.tables import Project, Recording
from tests.operations.test_overview import job_of, store
from tests.support.world import rows

CUT_OFF = """() => [document.documentElement, ...document.querySelectorAll(".card:not(:has(> table))")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.id || each.tagName)"""


@pytest.mark.slow
def test_the_pages_fit_a_phone_and_show_their_own_tab(page, site, world):
    store(job_of(world.recording, state="failed", message="No answer came.", finished_at=datetime.now(UTC)))
    page.set_viewport_size({"width": 390, "height": 800})
    for path in ("", "/import", "/jobs", "/people", "/activity", "/assignments", "/agreement", "/settings"):
        page.goto(f"{site.url}/projects/{world.project.id}{path}")
        expect(page.locator(".top [aria-current]")).to_be_in_viewport(ratio=1)
        assert page.evaluate(CUT_OFF) == [], path


def test_a_taken_project_name_is_refused_beside_its_field(page, site, world):
    page.goto(site.url)
    page.get_by_label("New project’s name").fill(world.project.name)
    page.get_by_role("button", name="Create project").click()
    expect(page.get_by_role("alert")).to_contain_text("There is already a project called")
    expect(page.get_by_label("New project’s name")).to_have_value(world.project.name)


def test_a_model_without_an_id_asks_for_one_and_can_then_be_priced(page, site, world):
    page.goto(f"{site.url}/projects/{world.project.id}/settings")
    scenes = page.get_by_role("form", name="Scenes")
    scenes.get_by_label("Provider").select_option("openai")
    expect(scenes.get_by_text("Type the model’s id")).to_be_visible()
    scenes.get_by_label("Model id").fill("m")
    scenes.get_by_label("Model id").press("Enter")
    expect(scenes.get_by_text("Type the model’s id")).to_be_hidden()
    expect(page.get_by_label("Input, $/million, openai:m")).to_be_attached()
    assert rows(Project, Project.id == world.project.id)[0].models["scenes"] == "openai:m"


def test_the_only_recording_is_deleted_from_its_card(page, site, world):
    page.goto(f"{site.url}/projects/{world.project.id}")
    page.get_by_role("button", name="Delete…").click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Delete…").click()
    page.get_by_label("Type 1 to confirm").fill("1")
    page.get_by_role("button", name="Delete for good").click()
    expect(page.locator(f"#recording-{world.recording.id}")).to_be_hidden()
    assert rows(Recording, Recording.project_id == world.project.id) == []
