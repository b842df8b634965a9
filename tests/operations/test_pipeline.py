"""A new recording goes on to its timeline by itself, but never to a hosted model unasked."""

import pytest

from benchside.annotation.transcripts import service as transcripts
from benchside.core.errors import InputError
from benchside.core.paths import MediaFolder
from benchside.core.settings import get_settings
from benchside.db import fetch, transaction
from benchside.db.tables import ClipState, Job, JobState, Project, Recording, TimelineEntry
from benchside.formats.scenes import SceneRow
from benchside.formats.transcript import TranscriptLine
from benchside.projects import service as projects
from benchside.recordings import media
from benchside.recordings import service as recordings
from benchside.timeline import entries, scenes
from benchside.timeline.replacement import IMPORTED
from benchside_workers.runner.loop import work_on
from tests.support.world import rows
from tests.workers.media.samples import make, picture


def work_through():
    while queued := rows(Job, Job.state == JobState.QUEUED):
        work_on(queued[0].id)
    return [(job.kind, job.state) for job in sorted(rows(Job), key=lambda job: job.created_at)]


@pytest.fixture
def arrive(world, tmp_path):
    def arrive(name):
        video = make(tmp_path / "video.mp4", "-pix_fmt yuv420p", picture(12))
        with transaction() as db:
            media.start_import(db, world.project.id, name, [video]).auto_continue = True

    return arrive


def test_a_video_with_no_sound_still_gets_its_scenes_and_timeline(arrive):
    arrive("silent")
    assert work_through() == [
        ("prepare", "done"),
        ("transcribe", "failed"),
        ("scenes", "done"),
        ("timeline", "done"),
    ]
    assert rows(TimelineEntry)[-1].end == pytest.approx(12)


def test_each_hosted_step_waits_until_its_estimate_has_been_seen(arrive, world, owner, openai_server):
    get_settings.cache_clear()
    with transaction() as db:
        projects.remember_model(fetch(db, Project, world.project.id), "states", "openai:m")
    arrive("aspirin")
    assert work_through() == [("prepare", "done"), ("scenes", "done")]

    url = f"/recordings/{world.recording.id}/steps/states"
    asked = owner.post(url, data={"confirmed": "openai:another"}).text
    assert "a silent clip of each scene" in asked
    assert (len(work_through()), openai_server.requests) == (2, [])

    owner.post(url, data={"confirmed": "openai:m"})
    assert work_through()[2:] == [("states", "done"), ("timeline", "done")]
    assert f"About {len(openai_server.requests)} call" in asked
    assert rows(TimelineEntry)[0].text == rows(ClipState)[0].action


def test_one_click_picks_gemini_only_when_there_are_credentials(world, owner, monkeypatch):
    url = f"/projects/{world.project.id}"
    assert "Use Gemini" not in owner.get(f"{url}/settings").text
    monkeypatch.setenv("GEMINI_API_KEY", "a-secret-key")
    get_settings.cache_clear()
    page = owner.get(f"{url}/settings").text
    assert ("Use Gemini" in page, "a-secret-key" in page, rows(Project)[0].models) == (True, False, {})
    owner.post(f"{url}/models/gemini")
    assert rows(Project)[0].models["questions"] == "gemini:gemini-3.1-pro-preview"


def test_a_timeline_is_out_of_date_once_its_scenes_change(arrive, world):
    arrive("aspirin")
    work_through()
    with transaction() as db:
        recording = fetch(db, Recording, world.recording.id)
        assert entries.is_current(db, recording)
        scenes.replace(db, recording.id, [SceneRow("Chilling", 0, 5)], IMPORTED)
        assert not entries.is_current(db, recording)


def test_a_file_found_damaged_late_takes_its_transcript_along(world, tmp_path, monkeypatch):
    def find_damage_after_transcribing(*_):
        with transaction() as db:
            recording = recordings.named(db, world.project.id, "heard")
            transcripts.replace(db, recording, [TranscriptLine(0, 1, "Half of it")])
        raise InputError("It is cut short.")

    monkeypatch.setattr(
        "benchside_workers.media.single_file.require_complete", find_damage_after_transcribing
    )
    with transaction() as db:
        media.start_import(
            db, world.project.id, "heard", [make(tmp_path / "camera.avi")]
        ).auto_continue = True
    assert work_through() == [("prepare", "failed"), ("transcribe", "cancelled")]
    assert [recording.name for recording in rows(Recording)] == ["aspirin"]


def test_transcription_is_queued_once_and_before_the_picture_is_ready(world, tmp_path):
    with transaction() as db:
        job = media.start_import(db, world.project.id, "heard", [make(tmp_path / "camera.avi")])
        job.auto_continue = True
    work_on(job.id)
    (prepared,), (transcription,) = rows(Job, Job.id == job.id), rows(Job, Job.id != job.id)
    picture_made = MediaFolder.of(prepared.recording_id).thumbnails.stat().st_mtime
    assert (transcription.kind, transcription.auto_continue) == ("transcribe", True)
    assert transcription.created_at.timestamp() < picture_made
