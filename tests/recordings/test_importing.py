from hashlib import sha256

import pytest

from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.db.tables import MediaFile, Recording
from tests.recordings.importing import finished, start
from tests.support.world import rows
from tests.workers.media.samples import H264, beep_time, make, sound


def test_files_become_one_recording_in_the_order_given_and_only_once(world, home, tmp_path):
    paths = [make(tmp_path / "b.wav", "", sound(1)), make(tmp_path / "a.wav", "", sound(2))]
    job = finished(start(world, *paths))
    assert (job.message, job.auto_continue) == ("Prepared 0:03 of sound.", False)
    assert sorted((file.position, file.name) for file in rows(MediaFile)) == [(0, "b.wav"), (1, "a.wav")]
    kept = {path.read_bytes() for path in home.glob("media/*/originals/*")}
    assert (kept, list(home.glob("incoming/*"))) == ({path.read_bytes() for path in paths}, [])
    assert start(world, *paths) is None
    with pytest.raises(InputError, match=r"already holds b\.wav, a\.wav"):
        start(world, *reversed(paths))


def test_a_linked_file_plays_in_place_says_when_it_has_moved_and_is_found_again(world, owner, home, tmp_path):
    path = make(tmp_path / "a.mp4", H264)
    url = f"/recordings/{finished(start(world, path, link=True)).recording_id}"
    assert list(home.glob("media/*/originals/*")) == []
    assert owner.get(f"{url}/media").content == path.read_bytes()

    moved = path.rename(tmp_path / "moved.mp4")
    assert f"“a.mp4” was linked at {path}, and has since moved" in owner.get(f"{url}/media").text
    assert max(owner.get(f"{url}/peaks").content) == pytest.approx(128, abs=10)
    assert owner.get(f"{url}/thumbnails").content.startswith(b"\xff\xd8")

    finished(start(world, moved, link=True))
    assert owner.get(f"{url}/media").content == moved.read_bytes()


def test_a_file_whose_channels_cancel_is_played_from_its_copy(world, owner, tmp_path):
    path = make(tmp_path / "a.wav", "-af pan=stereo|c0=c0|c1=-1*c0", sound(3))
    played = owner.get(f"/recordings/{finished(start(world, path)).recording_id}/media")
    (tmp_path / "played.mp4").write_bytes(played.content)
    assert beep_time(tmp_path / "played.mp4") == pytest.approx(2, abs=0.03)


def test_a_link_that_moves_before_its_job_runs_can_be_retried(world, tmp_path):
    path = make(tmp_path / "a.wav")
    job = start(world, path, link=True)
    path.unlink()
    job = finished(job)
    assert f"“a.wav” was linked at {path}" in job.message
    assert job.can_retry


@pytest.mark.parametrize("link", [False, True])
def test_one_bad_chapter_leaves_nothing_and_spares_the_users_files(world, home, tmp_path, link):
    good, playlist = make(tmp_path / "1.wav"), tmp_path / "2.mp4"
    playlist.write_text("ffconcat version 1.0\nfile 1.wav\n")
    assert "“2.mp4” is a playlist" in finished(start(world, good, playlist, link=link)).message
    assert [
        *home.glob("incoming/*"),
        *home.glob("media/*"),
        *rows(Recording, Recording.name == "bench"),
    ] == []
    assert [good.exists(), playlist.exists()] == [True, True]


def test_a_recording_without_media_has_no_peaks_or_thumbnails(world, owner):
    for name in ("peaks", "thumbnails"):
        assert owner.get(f"/recordings/{world.recording.id}/{name}").status_code == 404


@pytest.mark.parametrize("stored_by_0_1_0", [False, True])
def test_a_copy_that_differs_only_in_the_middle_is_another_file(world, tmp_path, stored_by_0_1_0):
    path = make(tmp_path / "a.wav", "", sound(40))
    finished(start(world, path))
    if stored_by_0_1_0:
        data = path.read_bytes()
        ends = sha256(b"%d" % len(data) + data[: 2**20] + data[-(2**20) :]).hexdigest()
        with transaction() as db:
            db.merge(rows(MediaFile)[0]).fingerprint = ends
    assert start(world, path) is None
    assert path.stat().st_size > 2**21 + 2000
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"redacted")
    with pytest.raises(InputError, match="already holds"):
        start(world, path)
