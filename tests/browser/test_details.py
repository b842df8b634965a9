import pytest
from playwright.sync_api import expect

from benchside.db import fetch, transaction
from benchside.db.tables import GoalDocument, Job, Recording
from benchside.recordings.service import set_goal_document
from tests.support.processes import eventually
from tests.support.world import rows


@pytest.fixture
def open_details(page, server, world):
    def open_details():
        page.goto(f"{server.url}/recordings/{world.recording.id}")
        page.get_by_role("button", name="Details").click()
        return page.locator("#details")

    return open_details


def documents():
    return {each.name: each.text for each in rows(GoalDocument)}


def test_goal_documents_are_typed_uploaded_and_removed(open_details, page, tmp_path):
    dialog = open_details()
    for text in ("Make aspirin.", "Make aspirin.\n</textarea> Dry it."):
        dialog.get_by_label("A new goal document").fill(text)
        expect(dialog.get_by_text("Saved")).to_be_visible()
        assert documents() == {"goal.txt": text}

    (path := tmp_path / "plan #2?.md").write_text("Weigh it.")
    dialog.get_by_label("Add files").set_input_files(path)
    dialog.locator("summary", has_text="goal.txt").click()
    expect(dialog.get_by_role("textbox", name="goal.txt")).to_have_value(text)
    page.once("dialog", lambda question: question.accept())
    dialog.get_by_role("button", name="Remove").first.click()
    expect(dialog.locator("#goals summary")).to_have_count(1)
    assert documents() == {"plan #2_.md": "Weigh it."}


def test_refused_text_outlasts_a_reload_until_it_is_discarded(open_details, world):
    dialog = open_details()
    expect(dialog).to_be_visible()
    with transaction() as db:
        set_goal_document(db, world.recording.id, "goal.txt", "Theirs")
    dialog.get_by_label("A new goal document").fill("Mine")
    expect(dialog.get_by_role("alert")).to_contain_text("changed somewhere else")

    dialog = open_details()
    expect(dialog.get_by_role("alert")).to_contain_text("changed somewhere else")
    expect(dialog.get_by_role("textbox", name="goal.txt")).to_have_value("Mine")
    dialog.get_by_role("button", name="Discard my text").click()
    expect(dialog.locator("details textarea")).to_have_value("Theirs")
    assert documents() == {"goal.txt": "Theirs"}


def test_text_typed_after_the_sign_in_expired_is_saved_after_the_next(open_details, page):
    dialog = open_details()
    expect(dialog).to_be_visible()
    cookies = page.context.cookies()
    page.context.clear_cookies()
    dialog.get_by_label("A new goal document").fill("Mine")
    page.wait_for_url("**/sign-in*")
    page.context.add_cookies(cookies)
    expect(open_details().get_by_text("Saved")).to_be_visible()
    assert documents() == {"goal.txt": "Mine"}


def test_a_bad_intro_stays_in_its_field_and_the_proposal_mends_it(open_details):
    dialog = open_details()
    field = dialog.get_by_label("Intro length")
    field.fill("a minute")
    field.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("not a length")
    expect(field).to_have_value("a minute")
    dialog.get_by_role("button", name="Use 0:08").click()
    expect(dialog.get_by_role("alert")).to_have_count(0)
    assert rows(Recording)[0].intro_seconds == 8


def test_transcribing_again_shows_how_its_job_ends(open_details, page, world):
    with transaction() as db:
        fetch(db, Recording, world.recording.id).has_audio = True
    dialog = open_details()
    page.once("dialog", lambda question: question.accept())
    dialog.get_by_label("Language").fill("de")
    dialog.get_by_role("button", name="Transcribe again").click()
    expect(dialog.locator(".job.failed")).to_contain_text("has no media to transcribe")
    (job,) = eventually(lambda: rows(Job))
    assert (job.options["again"], job.options["language"]) == (True, "de")
