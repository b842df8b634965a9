import json

import pytest
from playwright.sync_api import expect

from benchside.db.tables import Job, JobKind, Project, Run
from tests.standins.local_servers import LlamaCppStandIn
from tests.support.profiles import define
from tests.support.world import rows


@pytest.fixture
def box(home, monkeypatch):
    def reply(request):
        return json.dumps({"colour": "green"}) if request.schema else "Red" if request.images else "A"

    with LlamaCppStandIn(reply) as server:
        define(monkeypatch, "box", model="openai:smol", base_url=server.url, max_images=2)
        yield server


def test_a_profile_is_tested_chosen_and_evaluated(page, box, server, world):
    address, project = box.origin.removeprefix("http://"), f"{server.url}/projects/{world.project.id}"
    page.goto(f"{project}/settings")
    page.get_by_role("button", name="Test").dblclick()
    expect(page.get_by_role("group", name="Profile box")).to_contain_text("It saw 2 pictures.")
    assert len(rows(Job, Job.kind == JobKind.PROFILE_TEST)) == 1

    questions = page.get_by_role("form", name="Questions", exact=True)
    with page.expect_response("**/models/questions"):
        questions.get_by_label("Provider").select_option("profile:box")
    page.reload()
    expect(questions.get_by_label("Model id")).to_have_value(f"smol at {address}")
    expect(questions.get_by_label("Model id")).not_to_be_editable()
    assert rows(Project)[0].models["questions"] == "profile:box"
    questions.get_by_label("Provider").select_option("openai")
    expect(questions.get_by_label("Model id")).to_be_empty()

    page.goto(f"{project}/runs")
    page.get_by_label("Provider").select_option("profile:box")
    page.get_by_role("button", name="Evaluate").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"smol (box) at {address}: About 3 calls")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Answered 3 questions.")).to_be_visible()
    assert [run.model for run in rows(Run)] == ["smol (box)"]
