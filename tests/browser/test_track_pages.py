import pytest
from playwright.sync_api import expect

from benchside.db import fetch, transaction
from benchside.db.tables import Track, TrackAlignment
from tests.recordings.importing import finished, start
from tests.support.tracks import LabSession, add_track, reread
from tests.support.world import rows
from tests.workers.media.samples import make, sound


@pytest.fixture
def session(world, tmp_path):
    return LabSession.build(world, tmp_path)


def stored(track):
    (found,) = rows(Track, Track.id == track.id)
    return found


def change_elsewhere(track, **values):
    with transaction() as db:
        fetch(db, Track, track.id).sqlmodel_update(values)


def test_details_change_tracks_and_never_overwrite_another_owner(page, site, session):
    page.on("dialog", lambda question: question.accept())
    page.goto(f"{site.url}/recordings/{session.recording.id}")
    page.get_by_role("button", name="Details").click()
    camera, microphone = (page.locator(f"#track-{each.id}") for each in (session.camera, session.microphone))
    expect(camera).to_contain_text("It began 2.00 s after the recording")
    expect(microphone).to_contain_text("It began 1.00 s before the recording")

    name = camera.get_by_label("The track’s name")
    name.fill("lapel")
    name.press("Enter")
    expect(page.get_by_text("already has a track called “lapel”")).to_be_visible()
    expect(page.locator(".htmx-request")).to_have_count(0)
    change_elsewhere(session.camera, name="hood")
    name.fill("<b>side")
    name.press("Enter")
    expect(page.get_by_text("Someone else has just changed this track’s name")).to_be_visible()
    expect(name).to_have_value("hood")
    name.fill("<b>side")
    name.press("Enter")
    microphone.get_by_label("Whose microphone is it?").fill("Ada")
    page.get_by_label("The view that models get").focus()
    page.get_by_label("The view that models get").select_option(label="<b>side")
    expect(microphone.get_by_label("Whose microphone is it?")).to_have_attribute("value", "Ada")
    expect(page.get_by_text("Someone else")).to_be_hidden()

    expect(page.locator(".htmx-request")).to_have_count(0)
    sound_menu = page.get_by_label("The sound that is heard")
    with transaction() as db:
        db.merge(reread(session.recording.id)).sound_track_id = session.camera.id
    sound_menu.select_option(label="Main track")
    expect(page.get_by_text("Someone else has just changed the sound")).to_be_visible()
    expect(sound_menu).to_have_value(session.camera.id)
    assert reread(session.recording.id).view_track_id == session.camera.id

    removals = []
    page.on("request", lambda request: request.method == "DELETE" and removals.append(request.url))
    camera.get_by_role("button", name="Remove").dblclick()
    expect(sound_menu.locator("option")).to_have_text(["Main track", "lapel"])
    assert len(removals) == 1
    assert [(each.name, each.speaker) for each in rows(Track)] == [("lapel", "Ada")]
    with page.expect_event("load"):
        page.keyboard.press("Escape")


def open_line_up(page, site, track):
    page.goto(f"{site.url}/recordings/{track.recording_id}/tracks/{track.id}/line-up")
    expect(page.locator("#offset")).not_to_have_value("")


def expect_offset(page, track, offset):
    expect(page.locator("#offset")).to_have_value(f"{offset:.3f}")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert stored(track).offset == offset


def test_a_doubtful_track_is_flagged_and_lined_up_by_eye_and_that_can_be_undone(page, site, world, session):
    camera = session.camera
    change_elsewhere(camera, offset=0, alignment=TrackAlignment.DOUBTFUL, message="Two places match.")
    page.goto(f"{site.url}/projects/{world.project.id}")
    expect(page.get_by_text("Not lined up")).to_be_visible()
    page.get_by_role("link", name="Line up").click()
    expect(page.locator("#words")).to_contain_text("Two places match.")

    for key in ["Shift+ArrowRight"] * 5 + ["2"] + ["Shift+ArrowRight"] * 3 + ["ArrowLeft"] * 3:
        page.keyboard.press(key)
    expect(page.locator("time")).to_have_text(["0:05.00", "0:02.90"])
    page.get_by_role("button", name="These are the same moment").dblclick()
    expect_offset(page, camera, 2.1)
    for _ in range(3):
        page.keyboard.press("[")
    expect_offset(page, camera, 2.001)

    page.get_by_role("button", name="Play both").click()
    expect(page.locator("#main time")).to_contain_text("0:06")
    page.get_by_role("button", name="Pause both").click()
    expect(page.get_by_role("button", name="Play both")).to_be_visible()
    main, track = page.locator("video").evaluate_all("videos => videos.map(video => video.currentTime)")
    assert main - track == pytest.approx(2, abs=0.01)

    for _ in range(4):
        page.keyboard.press("Control+z")
    expect_offset(page, camera, 0)
    assert (stored(camera).alignment, stored(camera).message) == ("doubtful", "Two places match.")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_done_leads_back_to_the_details_once(page, site, session):
    open_line_up(page, site, session.camera)
    page.get_by_role("link", name="Done").click()
    expect(page.get_by_label("The view that models get")).to_be_visible()
    expect(page).to_have_url(f"{site.url}/recordings/{session.recording.id}")


def test_a_typed_offset_is_checked_and_never_overwrites_another_owner(page, site, session):
    open_line_up(page, site, session.microphone)

    def type_offset(text):
        page.get_by_label("Offset in seconds").fill(text)
        page.keyboard.press("Enter")

    type_offset("soon")
    expect(page.locator("#refusal")).to_contain_text("“soon” is not an offset")
    type_offset("1:00")
    expect(page.locator("#refusal")).to_contain_text("none of “lapel” (0:12) lies within")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    change_elsewhere(session.microphone, offset=3)
    type_offset("-0,5")
    expect(page.locator("#refusal")).to_contain_text("Someone else has just changed")
    expect(page.locator("#offset")).to_have_value("3.000")
    type_offset("-0,5")
    expect_offset(page, session.microphone, -0.5)


def test_a_second_moment_gives_the_drift(page, site, world, tmp_path):
    main = make(tmp_path / "main.wav", "-ar 8000", sound(125))
    recording = reread(finished(start(world, main)).recording_id)
    track = add_track(recording, main, alignment=TrackAlignment.SILENT)
    open_line_up(page, site, track)
    page.locator("#main").get_by_role("button", name="+1 s").click()
    page.get_by_role("button", name="These are the same moment").click()
    page.get_by_role("button", name="Use as a second moment").click()
    expect(page.locator("#refusal")).to_contain_text("at least a minute apart")
    for key in ["1"] + ["PageDown"] * 4 + ["ArrowRight"] * 3 + ["2"] + ["PageDown"] * 4:
        page.keyboard.press(key)
    page.get_by_role("button", name="Use as a second moment").click()
    expect(page.locator("#words")).to_contain_text("Its clock loses 3.00 s an hour")
    assert (stored(track).offset, stored(track).drift) == pytest.approx((1, 0.1 / 120), abs=1e-6)

    assert reread(recording.id).sound_track_id == track.id
    for _ in range(2):
        page.get_by_role("button", name="Undo").click()
    expect_offset(page, track, 0)
    assert reread(recording.id).sound_track_id is None
