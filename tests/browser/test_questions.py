from playwright.sync_api import expect

from benchside.core.settings import get_settings
from benchside.db.tables import Job, Project, Recording, Span
from tests.questions.bench import MODEL, Bench, change, finish, reply
from tests.support.contrast import add_set, load_remarks
from tests.support.desk_page import give_film
from tests.support.processes import eventually
from tests.support.studio_page import serious_findings
from tests.support.world import rows


def test_a_person_writes_the_item_that_a_model_declined(page, site, openai_server, tmp_path):
    get_settings.cache_clear()
    openai_server.reply = lambda request: reply(request, question="", rationale="Never used.")
    bench = Bench(tmp_path)
    bench.write(stage="stage2")
    page.goto(site.url + bench.url)
    assert serious_findings(page) == []
    page.locator(".slot", has_text="Never used.").get_by_role("link", name="Write").click()
    page.get_by_role("textbox", name="Question").fill("When did they prepare to filter?")
    page.get_by_label("The later moment").fill("1:00")
    page.get_by_role("button", name="Add to review").click()
    expect(page.get_by_role("alert")).to_contain_text("must end before")
    page.reload()
    expect(page.get_by_role("textbox", name="Question")).to_have_value("When did they prepare to filter?")
    assert serious_findings(page) == []
    page.get_by_label("The later moment").fill("16:40")
    page.keyboard.press("Enter")
    page.wait_for_url("**/items/*")
    assert bench.items()["chill:stage2"][1].current_point == "1000s-1001s"


def test_a_time_is_taken_from_the_pane_which_starts_at_the_span(page, site, tmp_path):
    bench = Bench(tmp_path)
    [span] = rows(Span, Span.recording_id == bench.id, Span.annotation_id == "chill")
    give_film(*rows(Recording, Recording.id == bench.id), 600)
    page.goto(f"{site.url}{bench.url}/{span.id}/stage2")
    expect(page.locator("#video")).to_have_js_property("currentTime", span.start)
    page.get_by_role("slider", name="Time").fill("500")
    page.get_by_role("button", name="Take from the video").last.click()
    expect(page.get_by_label("The later moment")).to_have_value("8:20")


def test_drafts_are_selected_set_by_set_and_regenerated_once(page, site, world, openai_server, tmp_path):
    get_settings.cache_clear()
    change(world.project, models={"questions": MODEL})
    recording = load_remarks(tmp_path / "titration")
    add_set(recording)
    add_set(recording)
    page.goto(f"{site.url}/recordings/{recording.id}/questions")
    page.get_by_role("link", name="Regenerate…").click()
    expect(page.get_by_role("button", name="Regenerate…")).to_be_disabled()
    page.get_by_label("Written with").select_option("older")
    page.wait_for_url("**writer=older")
    page.get_by_label("Select all 6").check()
    page.locator("[data-unit]").first.uncheck()
    assert serious_findings(page) == []
    page.get_by_label("Model id").fill("other")
    page.get_by_role("button", name="Regenerate 3…").click()
    expect(page.get_by_role("dialog")).to_contain_text("About 4 calls")
    page.get_by_role("button", name="Start").dblclick()
    expect(page.locator(".job")).to_contain_text("Rewrite 3 questions")
    assert [job.options["model"] for job in rows(Job)] == ["openai:other"]


def test_a_prompt_is_tried_then_used_then_restored(page, site, world, openai_server, tmp_path):
    get_settings.cache_clear()
    openai_server.reply = reply
    change(world.project, models={"questions": MODEL})
    Bench(tmp_path)
    page.goto(f"{site.url}/projects/{world.project.id}/settings")
    page.get_by_role("link", name="View and edit prompts").click()
    page.get_by_role("textbox", name="Request").fill("Mine, all mine:\n{quote}")
    page.get_by_role("textbox", name="Worked examples").fill("")
    page.get_by_label("Recording", exact=True).select_option(label="dye")
    expect(page.get_by_label("Span", exact=True)).to_contain_text("6:45")
    page.get_by_role("button", name="Try").click()
    page.get_by_role("button", name="Start").click()
    eventually(lambda: rows(Job))
    finish()
    expect(page.locator(".exchange")).to_contain_text("Mine, all mine: I'll chill the flask")
    assert serious_findings(page) == []
    assert rows(Project)[0].prompts == {}

    page.get_by_role("button", name="Use in this project").click()
    expect(page.get_by_text("This project’s own")).to_be_visible()
    assert rows(Project)[0].prompts == {"stage1.txt": "Mine, all mine:\n{quote}", "stage1_examples.toml": ""}
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Benchside’s own wording · version")).to_be_visible()
