import shutil

import pytest

from benchside.core.paths import MediaFolder
from benchside.db import fetch, transaction
from benchside.db.tables import Project
from benchside.operations.health import HealthStatus, check_all
from tests.recordings.importing import finished, start
from tests.support.processes import Running, benchside, eventually
from tests.support.tracks import LabSession, add_track
from tests.workers.media.samples import make, picture


def troubles():
    return {
        each.component: each.message
        for each in check_all()
        if each.status != HealthStatus.FINE and "GB free" not in each.message
    }


def test_a_sound_home_passes_once_it_has_a_worker(world):
    assert list(troubles()) == ["Workers"]
    with Running("worker"):
        eventually(lambda: not troubles())
        assert "Every queue has one" in benchside("doctor").stdout


def test_it_names_each_fault(world, home, tmp_path, monkeypatch):
    benchside("import", make(tmp_path / "lost.mp4", inputs=picture(1)))
    shutil.rmtree(home / "media")
    with transaction() as db:
        fetch(db, Project, world.project.id).models = {"questions": "gemini:flash"}
    monkeypatch.setenv("PATH", str(tmp_path))
    said = benchside("doctor", expect=1).stdout
    assert all(cause in said for cause in ("Install ffmpeg", "“lost.mp4”", "Set GEMINI_API_KEY"))


def test_it_never_shows_the_password_of_a_database_that_it_cannot_reach(home, monkeypatch, tmp_path):
    monkeypatch.setenv("BENCHSIDE_DATABASE_URL", f"postgresql://lab:hunter2@/lab?host={tmp_path}")
    done = benchside("doctor", expect=1)
    assert "cannot be used" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.slow
def test_it_names_missing_copies_which_importing_again_rebuilds(world, tmp_path):
    video = make(tmp_path / "bench.mp4", inputs=picture(1))
    folder = MediaFolder.of(finished(start(world, video)).recording_id)
    assert "Media" not in troubles()
    folder.small.unlink()
    folder.thumbnails.unlink()
    assert "missing for “bench”" in troubles()["Media"]
    finished(start(world, video))
    assert folder.small.exists()
    assert folder.thumbnails.exists()
    assert "Media" not in troubles()
    assert start(world, video) is None


@pytest.mark.slow
def test_it_names_a_track_that_has_lost_files_or_is_not_lined_up(world, tmp_path):
    session = LabSession.build(world, tmp_path)
    assert not troubles().keys() & {"Media", "Tracks"}
    (tmp_path / "lapel.wav").rename(tmp_path / "moved.wav")
    assert "1 original, such as “lapel.wav”" in troubles()["Media"]
    session.camera.folder.small.unlink()
    assert "missing for the track “bench” of “session”" in troubles()["Media"]
    add_track(session.recording, tmp_path / "moved.wav", alignment="doubtful")
    assert "not used: the track “moved” of “session”" in troubles()["Tracks"]
