import pytest

from tests.support.tracks import LabSession


@pytest.fixture
def session(world, tmp_path):
    return LabSession.build(world, tmp_path)


def test_a_tracks_media_is_served_in_ranges(owner, session, tmp_path):
    url = f"/recordings/{session.recording.id}/tracks/{session.camera.id}"
    part = owner.get(f"{url}/media", headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, (tmp_path / "bench.mp4").read_bytes()[10:20])
    assert owner.get(f"{url}/peaks").content == session.camera.folder.peaks.read_bytes()
