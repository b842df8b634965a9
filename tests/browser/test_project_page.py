from playwright.sync_api import expect

from benchside.db.tables import Job, Recording
from tests.support.world import rows
from tests.workers.media.samples import make, picture


def test_a_file_that_is_not_media_gets_one_message_and_leaves_nothing(page, server, world, home, tmp_path):
    (tmp_path / "notes.mp4").write_text("These are my notes.")
    page.goto(f"{server.url}/projects/{world.project.id}")
    page.get_by_label("Upload a recording").set_input_files(tmp_path / "notes.mp4")
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.locator(".job.failed .job-message")).to_contain_text("notes.mp4")
    assert (len(rows(Recording)), list(home.glob("incoming/*"))) == (1, [])
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".job")).to_have_count(0)


def test_a_silent_video_is_kept_and_says_why_it_has_no_transcript(page, server, world, tmp_path):
    page.goto(f"{server.url}/projects/{world.project.id}")
    page.get_by_label("Upload a recording").set_input_files(make(tmp_path / "silent.mp4", inputs=picture(2)))
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.locator(".job.failed")).to_contain_text("silent has no sound")
    expect(page.get_by_text("0:02 video")).to_be_visible()


def test_choosing_a_hosted_model_warns_and_a_missing_key_can_be_retried(page, server, world):
    page.goto(f"{server.url}/projects/{world.project.id}/settings")
    form = page.get_by_role("form", name="Questions")
    expect(form.get_by_text("will be sent")).to_be_hidden()
    form.get_by_label("Provider").select_option("gemini")
    expect(form.get_by_text("will be sent")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_text("Saved")

    page.get_by_role("link", name="Recordings").click()
    page.get_by_role("button", name="Generate").click()
    expect(page.get_by_role("dialog")).to_contain_text("About 4 calls")
    assert rows(Job) == []
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".job.failed")).to_contain_text("GEMINI_API_KEY")
    with page.expect_response("**/retry") as retried:
        page.get_by_role("button", name="Retry").click()
    assert retried.value.ok
