from playwright.sync_api import expect

from benchside.db.tables import Recording
from tests.support.studio_page import ready
from tests.support.talks import SAID, SAMPLES, said
from tests.support.world import rows


def test_files_are_previewed_imported_and_downloaded(page, site, world):
    page.goto(f"{site.url}/projects/{world.project.id}")
    page.get_by_role("link", name="Import files").click()
    page.get_by_label("Choose files").set_input_files([SAMPLES / "teams.vtt", SAMPLES / "spans.csv"])
    expect(page.get_by_role("cell", name="Is the pH <7 yet?")).to_be_visible()
    page.get_by_label("Named").fill("Day 2")
    expect(page.get_by_text("Makes the recording Day 2")).to_be_visible()
    assert len(rows(Recording)) == 1

    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="Open in the studio").click()
    ready(page).get_by_role("button", name="Details").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the transcript as ELAN").click()
    assert download.value.suggested_filename == "Day 2_transcript.eaf"
    assert said(download.value.path().read_bytes()) == SAID


def test_an_encoding_is_chosen_for_the_files_that_need_one(page, site, world, tmp_path):
    def choose(name, words, encoding):
        (tmp_path / name).write_text(f"start,end,text\n1,2,{words}\n", encoding)
        page.get_by_label("Choose files").set_input_files(tmp_path / name)

    page.goto(f"{site.url}/projects/{world.project.id}/import")
    choose("moscow.csv", "Добавьте раствор", "cp1251")
    expect(page.get_by_text("moscow.csv was read as Windows-1251")).to_be_visible()
    expect(page.get_by_role("cell", name="Добавьте раствор")).to_be_visible()

    choose("lyon.csv", "Ajoutez le réactif", "mac-roman")
    expect(page.get_by_text("lyon.csv was read as Windows-1252")).to_be_visible()
    page.get_by_label("Encoding").focus()
    page.get_by_label("Encoding").select_option("mac-roman")
    expect(page.get_by_role("cell", name="Ajoutez le réactif")).to_be_visible()
    expect(page.get_by_label("Encoding")).to_be_focused()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="Open in the studio").click()
    expect(ready(page).get_by_text("Ajoutez le réactif")).to_be_visible()


def test_spans_are_imported_as_suggestions_and_cleared_in_details(page, site, world, tmp_path):
    def choose(label):
        (tmp_path / "coded.csv").write_text(f"start,end,label,text\n20,22,{label},Gloves on\n")
        page.get_by_label("Choose files").set_input_files([])
        page.get_by_label("Choose files").set_input_files(tmp_path / "coded.csv")
        expect(page.get_by_role("cell", name=label)).to_be_visible()

    page.goto(f"{site.url}/projects/{world.project.id}/import?recording={world.recording.id}")
    choose("PLAN")
    with page.expect_response("**/preview"):
        page.get_by_label("Import spans as suggestions").check()
    choose("ACTION")
    expect(page.get_by_label("Import spans as suggestions")).to_be_checked()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Added 1 suggestion.")).to_be_visible()

    page.get_by_role("link", name="Open in the studio").click()
    ready(page).get_by_role("button", name="Details").click()
    expect(page.get_by_text("1 suggestion from coded.csv.")).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation():
        page.get_by_role("button", name="Clear suggestions").click()
    ready(page).get_by_role("button", name="Details").click()
    expect(page.get_by_role("heading", name="Files")).to_be_visible()
    expect(page.get_by_role("button", name="Clear suggestions")).to_have_count(0)
