import pytest

from benchside.db import transaction
from benchside.db.tables import Job, JobKind, Recording, Track, new_id
from benchside.projects import service as projects
from tests.recordings.importing import finished, start
from tests.recordings.test_adding_tracks import microphone
from tests.support.world import rows
from tests.workers.media.samples import make, sound


def described(path):
    return {"name": path.name, "size": path.stat().st_size, "modified": 1}


def send(owner, world, upload, *paths):
    """Send an upload's files, and return its job."""
    url, job_id = f"/projects/{world.project.id}", new_id()
    parts = owner.post(f"{url}/uploads", json=upload).raise_for_status().json()
    for part, path in zip(parts, paths, strict=True):
        owner.put(f"{url}/uploads/{part['id']}?offset=0", content=path.read_bytes())
    owner.put(f"{url}/arrivals/{job_id}", json=upload).raise_for_status()
    return rows(Job, Job.id == job_id)[0]


@pytest.mark.slow
def test_a_recording_and_its_track_come_in_one_upload(owner, world, tmp_path):
    main, lapel = microphone(tmp_path / "a.wav", 0), microphone(tmp_path / "b.wav", 2)
    track = {"name": "lapel", "files": [described(lapel)]}
    finished(
        send(owner, world, {"name": "day 1", "files": [described(main)], "tracks": [track]}, main, lapel)
    )
    finished(*rows(Job, Job.kind == JobKind.TRACK))
    (added,), (recording,) = rows(Track), rows(Recording, Recording.name == "day 1")
    assert (added.name, added.offset) == ("lapel", pytest.approx(2, abs=0.04))
    assert recording.sound_track_id == added.id


@pytest.mark.slow
def test_an_unrelated_track_is_added_by_a_retry_or_deleted_by_dismissing(owner, world, tmp_path, home):
    recording_id = finished(start(world, microphone(tmp_path / "a.wav", 0))).recording_id
    kept, dismissed = (
        finished(send(owner, world, {"files": [described(path)], "track_of": recording_id}, path))
        for path in (microphone(tmp_path / "kept.wav", 0, seed=1), microphone(tmp_path / "b.wav", 1, seed=1))
    )
    assert "matches nothing in bench. Retry adds it anyway" in kept.message
    assert rows(Track) == []
    owner.post(f"/jobs/{dismissed.id}/dismiss").raise_for_status()
    owner.post(f"/jobs/{kept.id}/retry").raise_for_status()
    finished(kept)
    assert [(each.name, each.aligned) for each in rows(Track)] == [("kept", False)]
    assert list(home.glob("incoming/*")) == []


def test_what_cannot_be_added_is_refused_before_it_is_sent(owner, world, tmp_path, home):
    recording_id = finished(start(world, make(tmp_path / "a.wav", inputs=sound(1)))).recording_id
    with transaction() as db:
        other = projects.create(db, "Other")
        db.add(foreign := Recording(project_id=other.id, name="theirs", media_ready=True))
    first, second, third = (
        {"files": [{"name": "bench.wav", "size": size, "modified": 1}]} for size in (1, 2, 3)
    )

    def begin(**upload):
        return owner.post(f"/projects/{world.project.id}/uploads", json=first | upload)

    assert "already a recording called “bench”" in begin(name=" bench.").text
    assert "name cannot be empty" in begin(name=" ").text
    assert "two tracks called “bench”" in begin(tracks=[second, third]).text
    assert "holds a file twice" in begin(tracks=[first]).text
    assert "not in the project" in begin(track_of=foreign.id).text
    assert "nothing to line a track up" in begin(track_of=world.recording.id).text
    assert "cannot have tracks of its own" in begin(track_of=recording_id, tracks=[second]).text
    assert list(home.glob("incoming/*")) == []
    assert [begin().status_code, begin(name=world.recording.name).status_code] == [200, 200]
