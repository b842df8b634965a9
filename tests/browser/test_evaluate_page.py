from playwright.sync_api import expect

from benchside.db.tables import Run
from tests.support.world import rows


def choose(picker, model):
    picker.get_by_label("Provider").select_option("openai")
    picker.get_by_label("Model id").fill(model)


def test_models_by_settings_by_repeats_start_together_once_their_cost_is_seen(
    page, openai_server, server, world
):
    page.goto(f"{server.url}/projects/{world.project.id}/runs")
    page.get_by_label("Video only").check()
    page.get_by_role("button", name="Evaluate").click()
    expect(page.get_by_text("cannot serve the condition “Video only”")).to_be_visible()
    page.get_by_label("Video only").uncheck()

    page.get_by_role("button", name="Add a model").click()
    for picker, model in zip(page.locator(".model-picker").all(), ("one", "two"), strict=True):
        choose(picker, model)
    page.get_by_label("Repeats").fill("2")
    page.get_by_role("button", name="Evaluate").click()
    expect(page.get_by_role("dialog")).to_contain_text("two: About 6 calls")
    assert openai_server.requests == []
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Answered 6 questions.")).to_have_count(2)
    assert sorted((run.model, run.repeat) for run in rows(Run)) == [
        ("one", 1),
        ("one", 2),
        ("two", 1),
        ("two", 2),
    ]

    page.get_by_role("button", name="Remove this model").last.click()
    page.get_by_role("button", name="Find hard items").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Answered 9 questions.")).to_be_visible()
    expect(page.get_by_role("region", name="Hard items")).to_contain_text("Hard for one")
