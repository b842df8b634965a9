import shutil

import pytest

from benchside.core.errors import BenchsideError
from benchside.core.paths import MediaFolder
from benchside.db.tables import Recording
from benchside.prompts.request import Video
from benchside.prompts.sampling import Focus
from benchside.prompts.view import View
from benchside_workers.media.cuts import clip, frames
from tests.support.processes import benchside
from tests.support.world import rows
from tests.workers.media.samples import H264, make, picture, sound, streams, times_shown

pytestmark = pytest.mark.slow


def imported(path, *flags):
    small = make(path.with_stem("clock").with_suffix(".mp4"), H264, picture(12) + sound(12))
    benchside("import", make(path, f"{H264} -s 1024x576 -aspect 16:9", ["-i", small]), *flags)
    return MediaFolder.of(rows(Recording)[0].id)


@pytest.mark.parametrize("name", ["bench.mp4", "bench.ts"])
def test_it_cuts_from_the_recording_itself_at_the_chosen_size_and_rate(home, tmp_path, name):
    media = imported(tmp_path / name)
    taken = frames(Video(View.plain(media), 0, 12, focus=Focus(), times=(0, 0.5, 2.5, 10.5, 11)), 32)
    assert [frame.time for frame in taken] == [0, 0.5, 2.5, 10.5, 11]
    assert taken[1].label == "Frame at 0.5s:"
    for frame in taken:
        (path := tmp_path / "frame.jpg").write_bytes(frame.jpeg)
        assert times_shown(path) == pytest.approx([frame.time], abs=0.25)
    assert [(each["width"], each["height"]) for each in streams(path)] == [(768, 432)]
    assert frames(Video(View.plain(media), 0, 50, focus=Focus(), times=(40,)), 32)[0].time <= 12

    path = clip(Video(View.plain(media), 2.4, 4.2, focus=Focus(resolution=1920, fps=2.5)))
    assert times_shown(path) == pytest.approx([3, 3.4, 3.8, 4.2, 4.6], abs=0.2)
    assert [(each["codec_type"], each["width"]) for each in streams(path)] == [("video", 1024)]


def test_a_linked_file_that_has_moved_is_named_and_the_small_copy_still_serves(home, tmp_path):
    media = imported(tmp_path / "bench.mp4", "--link")
    assert frames(Video(View.plain(media), 0, 12, focus=Focus(), times=(1,)), 32)
    shutil.move(tmp_path / "bench.mp4", tmp_path / "moved.mp4")
    with pytest.raises(BenchsideError, match=r"bench\.mp4"):
        frames(Video(View.plain(media), 0, 12, focus=Focus(), times=(2,)), 32)
    assert frames(Video(View.plain(media), 0, 12, focus=Focus(resolution=480, fps=1), times=(2,)), 32)
