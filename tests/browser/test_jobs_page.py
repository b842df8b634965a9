import pytest
from playwright.sync_api import expect

from benchside.db import transaction
from benchside.db.tables import Budget, ModelLimits, Recording
from benchside.questions import generation
from tests.questions.bench import change
from tests.standins.model_server import Response
from tests.standins.openai import completion
from tests.support.processes import eventually
from tests.support.world import load, rows, write_folder, written_reply


@pytest.fixture
def model(openai_server):
    blocked = Response(completion("", "content_filter"))
    openai_server.reply = lambda request: (
        blocked if "Remark: That looks cloudy" in request.text else written_reply(request)
    )
    return openai_server


def enter(page, label, value):
    page.get_by_label(label).fill(value)
    page.get_by_label(label).press("Enter")


def test_the_owner_sets_a_budget_raises_it_and_retries_what_failed(model, page, server, world, tmp_path):
    jobs_page = f"{server.url}/projects/{world.project.id}/jobs"
    page.goto(f"{server.url}/projects/{world.project.id}/settings")
    page.get_by_text("Prices and rate limits").click()
    enter(page, "Model to add", "openai:m")
    page.get_by_label("Calls a minute").fill("many")
    page.get_by_label("Calls a minute").press("Tab")
    expect(page.get_by_role("alert")).to_contain_text("must be a whole number")
    page.get_by_label("Calls a minute").fill("600")
    enter(page, "Input, $/million", "1,000")
    enter(page, "Budget, in dollars", "0.01")
    eventually(lambda: rows(Budget) and rows(ModelLimits, ModelLimits.input_price == 1000))

    load(write_folder(tmp_path / "other"))
    change(world.project, models={"questions": "openai:m"})
    with transaction() as db:
        [recording] = rows(Recording, Recording.name == "other")
        generation.start(db, recording, generation.GenerateOptions(model="openai:m", stage="stage1"))
    page.goto(jobs_page)
    expect(page.locator(".job.failed")).to_contain_text("Stopped at the project’s budget")
    assert model.requests == []

    page.get_by_role("link", name="Budget and prices").click()
    expect(page.get_by_label("Calls a minute")).to_have_value("600")
    enter(page, "Budget, in dollars", "5")
    expect(page.get_by_role("alert")).to_have_text("Saved")
    page.goto(jobs_page)
    expect(page.locator(".spend")).to_contain_text("of a $5.00 budget")
    page.get_by_role("button", name="Retry", exact=True).click()
    expect(page.locator(".calls")).to_contain_text("7 calls · 126 tokens · $0.08")
    expect(page.locator(".outcomes")).to_contain_text("Blocked 1 call, 1 unanswered.")

    model.reply = written_reply
    page.get_by_role("button", name="Retry failed").click()
    expect(page.locator(".job.done")).to_be_visible()
    expect(page.locator(".outcomes")).to_contain_text("Blocked 1 call, asked again.")
    assert len(model.requests) == 10
