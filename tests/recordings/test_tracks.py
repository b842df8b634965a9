import math

import pytest

from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts.options import TranscribeOptions
from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.core.paths import MediaFolder
from benchside.db import fetch, insert, transaction
from benchside.db.tables import Recording, Track, TrackFile
from benchside.recordings import tracks
from tests.support.tracks import LabSession, reread
from tests.support.world import rows


@pytest.fixture
def session(world):
    """Rows and a file each, with no media behind them."""
    with transaction() as db:
        recording = fetch(db, Recording, world.recording.id)
        recording.duration = 10
        shared = {"recording_id": recording.id, "duration": 6, "alignment": "matched", "has_audio": True}
        camera = insert(db, Track(name="bench", has_video=True, **shared))
        microphone = insert(db, Track(name="lapel", **shared))
        recording.sound_track_id = microphone.id
    for track in (camera, microphone):
        track.folder.path.mkdir(parents=True)
        track.folder.peaks.touch()
    return LabSession(recording, camera, microphone)


@pytest.mark.slow
def test_a_tracks_media_is_served_in_ranges(owner, world, tmp_path):
    session = LabSession.build(world, tmp_path)
    url = f"/recordings/{session.recording.id}/tracks/{session.camera.id}"
    part = owner.get(f"{url}/media", headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, (tmp_path / "bench.mp4").read_bytes()[10:20])
    assert owner.get(f"{url}/peaks").content == session.camera.folder.peaks.read_bytes()


def test_a_track_is_not_served_through_another_recording(owner, world, session):
    with transaction() as db:
        other = insert(db, Recording(project_id=world.project.id, name="other"))
    for recording, status in ((session.recording, 200), (other, 404)):
        assert owner.get(f"/recordings/{recording.id}/tracks/{session.camera.id}/peaks").status_code == status


def test_the_waveform_is_that_of_the_chosen_sound_on_the_recordings_clock(owner, session):
    url = f"/recordings/{session.recording.id}"
    with transaction() as db:
        fetch(db, Recording, session.recording.id).has_audio = False
        fetch(db, Track, session.microphone.id).sqlmodel_update({"offset": 2, "drift": 0.25})
    session.microphone.folder.peaks.write_bytes(bytes([50] * 40 + [90] * 40))
    heard = [50] * 50 + [90] * 50
    assert list(owner.get(f"{url}/peaks?heard=true").content) == [0] * 40 + heard + [0] * 60
    assert "data-audible" in owner.get(url).text

    MediaFolder.of(session.recording.id).peaks.write_bytes(main := bytes([200] * 200))
    assert list(owner.get(f"{url}/peaks?heard=true").content) == [200] * 40 + heard + [200] * 60
    assert owner.get(f"{url}/peaks").content == main


def change(service, world, row, *values):
    with transaction() as db:
        service(db, world.owner, fetch(db, type(row), row.id), *values)


@pytest.mark.slow
def test_removing_the_chosen_sound_and_view_falls_back_to_the_main_track(world, tmp_path):
    session = LabSession.build(world, tmp_path)
    change(tracks.choose_view, world, session.recording, session.camera.id)
    for track in (session.camera, session.microphone):
        change(tracks.remove, world, track)
        assert not track.folder.path.exists()
    recording = reread(session.recording.id)
    assert (recording.sound_track_id, recording.view_track_id, rows(TrackFile)) == (None, None, [])
    assert (tmp_path / "lapel.wav").exists()


def test_a_removal_that_is_not_committed_keeps_the_files(world, session):
    with transaction() as db:
        tracks.remove(db, world.owner, fetch(db, Track, session.camera.id))
        db.rollback()
    assert session.camera.folder.peaks.exists()


def test_a_track_that_a_job_may_be_reading_is_not_removed(world, session):
    with transaction() as db:
        transcripts.start_transcribing(db, session.recording, TranscribeOptions())
    with pytest.raises(ConflictError, match="may be using this track"):
        change(tracks.remove, world, session.microphone)


def test_a_second_owner_who_changes_a_removed_track_is_told(world, session):
    with transaction() as db:
        seen = fetch(db, Track, session.camera.id)
        change(tracks.remove, world, session.camera)
        with pytest.raises(NotFoundError, match="has been removed"):
            tracks.set_offset(db, world.owner, seen, 1)


@pytest.mark.parametrize("chosen", [False, True])
def test_a_doubtful_microphone_is_the_sound_only_once_confirmed(world, session, chosen):
    change(tracks.remove, world, session.microphone)
    guess = {"alignment": "doubtful", "offset": 1, "drift": 1e-4, "duration": 6, "has_audio": True}
    with transaction() as db:
        track = insert(db, Track(recording_id=session.recording.id, name="room", **guess))
        tracks.use_by_default(db, fetch(db, Recording, session.recording.id), track)
    assert reread(session.recording.id).sound_track_id is None
    with pytest.raises(InputError, match="not lined up yet"):
        change(tracks.choose_sound, world, session.recording, track.id)
    if chosen:
        change(tracks.choose_sound, world, session.recording, None)
    change(tracks.set_offset, world, track, 1)
    assert reread(session.recording.id).sound_track_id == (None if chosen else track.id)
    assert [(each.alignment, each.drift) for each in rows(Track, Track.id == track.id)] == [("manual", 1e-4)]


@pytest.mark.parametrize("values", [(10.5,), (-6.5,), (math.nan,), (math.inf,), (0, 0.5), (0, math.nan)])
def test_a_track_cannot_be_put_where_it_is_of_no_use(world, session, values):
    with pytest.raises(InputError):
        change(tracks.set_offset, world, session.camera, *values)


def test_two_tracks_cannot_share_a_name(world, session):
    with pytest.raises(ConflictError, match="already has a track called “lapel”"):
        change(tracks.rename, world, session.camera, " lapel ")


def test_a_doubtful_match_is_called_so_and_its_offset_a_guess(session):
    track = Track(duration=6, offset=-1.5, alignment="doubtful", message="Two offsets fit.")
    assert tracks.describe(session.recording, track) == (
        "The match is doubtful. Two offsets fit. The best guess is an offset of -1.500 s. "
        "It is not used until it is lined up."
    )
