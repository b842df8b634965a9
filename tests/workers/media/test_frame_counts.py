import pytest

from benchside.core.errors import BenchsideError
from benchside_workers.media.frame_counts import frame_count
from tests.workers.media.samples import H264, make, picture, streams


@pytest.mark.parametrize("options", [H264, f"{H264} -bf 2 -movflags +faststart"])
def test_it_counts_the_frames_that_ffprobe_does(tmp_path, options):
    video = make(tmp_path / "small.mp4", options, picture(4))
    assert frame_count(video) == int(streams(video)[0]["nb_frames"]) == 40


@pytest.mark.parametrize("kept_bytes", [0, 5, 300])
def test_a_copy_with_no_whole_header_is_called_damaged(tmp_path, kept_bytes):
    video = make(tmp_path / "small.mp4", f"{H264} -bf 2 -movflags +faststart", picture(4))
    video.write_bytes(video.read_bytes()[:kept_bytes])
    with pytest.raises(BenchsideError, match="small copy is damaged"):
        frame_count(video)
