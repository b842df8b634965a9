import os

import pytest
from playwright.sync_api import expect

from benchside.db.tables import Job, MediaFile, Recording
from tests.support.processes import Server
from tests.support.tracks import LabSession
from tests.support.world import rows
from tests.workers.media.samples import H264, make, picture, sound

CHUNK = 8 * 2**20


def choose(page, paths):
    page.get_by_label("Upload a recording").set_input_files(paths)


def confirm(page):
    page.get_by_role("button", name="Upload", exact=True).click()


def test_a_file_that_is_chosen_before_the_script_has_loaded_is_taken(page, site, world, tmp_path):
    page.route("**/upload/main.js", lambda _route: None)  # It is held until the route is removed.
    page.goto(f"{site.url}/projects/{world.project.id}", wait_until="commit")
    choose(page, make(tmp_path / "early.mp4", H264, picture(1)))
    page.unroute_all()
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_contain_text("early.mp4")


def test_a_transcript_among_the_files_is_imported_without_being_chosen_again(page, site, world, tmp_path):
    (tmp_path / "talk.SRT").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello.\n")
    page.goto(f"{site.url}/projects/{world.project.id}")
    choose(page, [tmp_path / "talk.SRT", make(tmp_path / "talk.mp4", H264, picture(1))])
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_contain_text(["talk.mp4"])
    expect(page.get_by_role("dialog")).not_to_contain_text("talk.SRT")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#uploads")).to_contain_text("Not imported yet: talk.SRT")
    page.get_by_role("button", name="Import…").dblclick()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="All recordings").click()
    expect(page.get_by_role("link", name="talk", exact=True)).to_be_visible()
    expect(page.locator("#uploads")).to_be_empty()


def test_a_transcript_alone_is_previewed_at_once_and_can_be_cancelled(page, site, world, tmp_path):
    page.goto(f"{site.url}/projects/{world.project.id}")
    for words in "Hello.", "Goodbye.":
        (tmp_path / "talk.srt").write_text(f"1\n00:00:01,000 --> 00:00:02,000\n{words}\n")
        choose(page, tmp_path / "talk.srt")
        expect(page.get_by_role("dialog").get_by_role("cell", name=words)).to_be_visible()
        page.get_by_role("link", name="Cancel").click()
        expect(page.get_by_role("dialog")).to_be_hidden()
    assert rows(Recording, Recording.name == "talk") == []


def test_chapters_are_grouped_and_can_be_reordered_joined_and_separated(page, server, world, tmp_path):
    names = ["GX030042.MP4", "GX010042.MP4", "<b>late.mp4", "GX040042.MP4"]
    paths = [make(tmp_path / name, H264, picture(seconds)) for seconds, name in enumerate(names, 1)]
    page.goto(f"{server.url}/projects/{world.project.id}")
    choose(page, paths)
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("listitem")).to_contain_text(["GX010042", "GX030042", "GX040042", "<b>late"])
    expect(dialog.get_by_text("GX020042.MP4 is missing")).to_be_visible()

    dialog.get_by_role("button", name="Join to the one above").click()
    dialog.get_by_role("button", name="Play <b>late.mp4 earlier").click()
    dialog.get_by_role("button", name="Separate GX030042.MP4").click()
    dialog.get_by_label("How many people speak?").first.fill("3")
    confirm(page)

    expect(page.get_by_text("0:09 video")).to_be_visible()
    expect(page.get_by_text("0:01 video")).to_be_visible()
    (recording,) = rows(Recording, Recording.name == "GX010042")
    files = sorted(
        (file.position, file.name) for file in rows(MediaFile, MediaFile.recording_id == recording.id)
    )
    assert files == [(0, "GX010042.MP4"), (1, "<b>late.mp4"), (2, "GX040042.MP4")]
    assert recording.speakers == 3


@pytest.fixture
def large(tmp_path):
    """A short video, padded to three chunks."""
    path, padding = make(tmp_path / "large.mp4", H264, picture(2)), os.urandom(2 * CHUNK)
    path.write_bytes(path.read_bytes() + (len(padding) + 8).to_bytes(4) + b"free" + padding)
    return path


def test_an_upload_outlives_its_connection_its_page_and_the_server(page, server, world, home, large):
    passed, allowed = [], {0}

    def carry(route):
        offset = int(route.request.url.rpartition("=")[2])
        if offset in allowed:
            passed.append(offset)
            route.continue_()
        else:
            route.abort("connectionreset")

    page.route("**/uploads/*?offset=*", carry)
    page.on("dialog", lambda leaving: leaving.accept())
    page.goto(f"{server.url}/projects/{world.project.id}")
    choose(page, large)
    confirm(page)
    expect(page.get_by_text("Connection lost")).to_be_visible()

    page.reload()
    expect(page.locator("#uploads")).to_contain_text("large.mp4 This upload did not finish.")
    expect(page.locator("#uploads")).to_contain_text("8.4 MB of 16.8 MB")
    allowed.add(CHUNK)
    choose(page, large)
    confirm(page)
    expect(page.get_by_text("16.8 MB of 16.8 MB")).to_be_visible()

    server.kill()
    allowed.add(2 * CHUNK)
    with Server(port=server.port):
        expect(page.get_by_text("0:02 video")).to_be_visible()
        page.reload()
        expect(page.locator("#uploads")).to_be_empty()
    assert (passed.count(0), passed.count(CHUNK)) == (1, 1)
    assert [path.read_bytes() for path in home.glob("media/*/originals/*")] == [large.read_bytes()]


def test_a_taken_name_is_caught_and_a_microphone_is_suggested(page, site, world, tmp_path):
    session = LabSession.build(world, tmp_path)
    video, microphone = make(tmp_path / "session.mp4", H264), make(tmp_path / "mic.wav", inputs=sound(4))
    page.goto(f"{site.url}/projects/{world.project.id}")
    choose(page, video)
    expect(page.get_by_text("There is already a recording called “session”")).to_be_visible()
    expect(page.get_by_label("Upload it as")).to_be_hidden()
    confirm(page)
    page.get_by_label("Name", exact=True).fill("<b>day 2")
    choose(page, microphone)
    expect(page.get_by_role("heading", name="2 new recordings")).to_be_visible()
    page.get_by_role("button", name="Add it to <b>day 2").click()
    page.get_by_label("Name", exact=True).last.fill("Ada’s")
    page.get_by_role("button", name="Upload", exact=True).dblclick()
    expect(page.get_by_text("Prepare session.mp4")).to_be_visible()
    (job,) = rows(Job, Job.state == "queued")
    assert (job.options["name"], [track["name"] for track in job.options["tracks"]]) == (
        "_b_day 2",
        ["Ada’s"],
    )

    page.goto(f"{site.url}/recordings/{session.recording.id}")
    page.get_by_role("button", name="Details").click()
    page.get_by_role("link", name="Add a camera or microphone").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(microphone)
    confirm(page)
    expect(page.locator(f"#recording-{session.recording.id}")).to_contain_text("Add the track mic.wav")
