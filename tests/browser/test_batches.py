from playwright.sync_api import expect

from benchside.db import fetch, transaction
from benchside.db.tables import Job, ModelLimits, Project, Recording
from benchside.projects import service as projects
from tests.support.desk_page import give_film
from tests.support.studio_page import serious_findings
from tests.support.world import load, rows, write_folder


def test_the_plan_is_shown_once_for_a_selection_and_a_double_click_starts_it_once(
    page, site, world, tmp_path
):
    load(write_folder(tmp_path / "buffer"), write_folder(tmp_path / "crystal"))
    give_film(world.recording, 40)
    with transaction() as db:
        db.add(ModelLimits(model="gemini:flash", input_price=1, output_price=4))
        for step in ("scenes", "states", "timeline", "questions"):
            projects.remember_model(fetch(db, Project, world.project.id), step, "gemini:flash")
    page.goto(f"{site.url}/projects/{world.project.id}")
    for recording in rows(Recording):
        page.get_by_label(f"Select {recording.name}").check()
    page.get_by_role("button", name="Run…").click()
    plan = page.get_by_role("dialog")
    expect(plan).to_contain_text("Run the steps for 3 recordings?")
    plan.get_by_label("Screen the drafts too").check()
    expect(plan.get_by_role("rowheader", name="Screening")).to_be_visible()
    expect(plan.get_by_role("columnheader", name="Cost")).to_be_visible()
    assert (serious_findings(page), rows(Job)) == ([], [])

    plan.get_by_role("button", name="Start").dblclick()
    expect(page.get_by_text("Running the steps for 3 recordings")).to_be_visible()
    assert [list(job.chain)[-1] for job in rows(Job)] == ["screen"] * 3
    page.get_by_role("button", name="Stop all").click()
    expect(page.get_by_role("button", name="Stop all")).to_be_hidden()
    assert {job.state for job in rows(Job)} == {"cancelled"}


def test_planning_is_shown_while_it_lasts_and_a_free_plan_has_no_cost(page, site, world, tmp_path):
    load(write_folder(tmp_path / "buffer"))
    page.goto(f"{site.url}/projects/{world.project.id}")
    page.get_by_label("Select buffer").check()
    page.route("**/batches", lambda _route: None)  # It is held until the route is removed.
    page.get_by_role("button", name="Run…").click()
    expect(page.get_by_text("Planning the steps")).to_be_visible()
    page.unroute_all()
    expect(page.get_by_role("dialog").locator("thead th")).to_have_text(
        ["Step", "Recordings", "Model", "Time"]
    )
    expect(page.get_by_text("Planning the steps")).to_be_hidden()
