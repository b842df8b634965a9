import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchside.core.errors import BenchsideError
from benchside.core.paths import MediaFolder
from benchside.prompts.request import Video
from benchside.prompts.view import View
from benchside_workers.media.cuts import clip, frames
from benchside_workers.media.probe import probe
from benchside_workers.media.single_file import prepare_file
from tests.workers.media.samples import H264, ignore_progress, make, picture, sound, streams, times_shown


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    folder = MediaFolder(tmp_path_factory.mktemp("100%d"))
    source = make(folder.path / "source.mp4", H264, picture(12) + sound(12))
    prepare_file(source, probe(source, source.name), folder, ignore_progress)
    return folder


@pytest.mark.parametrize(
    ("start", "end", "shown"),
    [
        (3, 6, [3, 4, 5]),
        (2.4, 5.2, [3, 4, 5]),
        (-15, 2, [0, 1]),
        (9, math.inf, [9, 10, 11]),
        (40, 70, [11]),
        (4.2, 4.6, [4]),
    ],
)
def test_it_cuts_a_silent_clip_of_the_window(media, start, end, shown):
    path = clip(Video(View.plain(media), start, end))
    assert times_shown(path) == pytest.approx(shown, abs=0.15)
    assert [(stream["codec_name"], stream["width"]) for stream in streams(path)] == [("h264", 480)]


def test_it_cuts_a_clip_once_for_many_threads(media):
    def cut(_):
        path = clip(Video(View.plain(media), 1, 9))
        return path, path.stat().st_mtime_ns

    with ThreadPoolExecutor(8) as pool:
        [(path, _)] = set(pool.map(cut, range(16)))
    assert path.parent == media.cuts
    assert len(times_shown(path)) == 8


@pytest.mark.parametrize(
    ("start", "end", "most", "times"),
    [
        (0, 12, 4, [2, 5, 8, 11]),
        (2, 9, 1, [6]),
        (2.5, 6, 100, [3, 4, 5]),
        (9, 60, 8, [9, 10, 11]),
        (50, 60, 8, [11]),
        (0, 12, 0, []),
    ],
)
def test_it_gives_evenly_spaced_frames_that_show_their_times(media, tmp_path, start, end, most, times):
    taken = frames(Video(View.plain(media), start, end), most)
    assert [frame.time for frame in taken] == times
    for frame in taken:
        (tmp_path / "frame.jpg").write_bytes(frame.jpeg)
        assert times_shown(tmp_path / "frame.jpg") == pytest.approx([frame.time], abs=0.3)


def test_it_explains_a_recording_with_no_picture(tmp_path):
    with pytest.raises(BenchsideError, match="no picture"):
        clip(Video(View.plain(MediaFolder(tmp_path)), 0, 30))
