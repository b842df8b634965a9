"""A view's cuts at awkward rates and offsets, decoded frame by frame."""

import random

import pytest

from benchside.core.times import Period
from benchside.db import fetch, transaction
from benchside.db.tables import Exclusion, Recording
from benchside.prompts.request import Video
from benchside.prompts.sampling import Focus
from benchside.recordings import views
from benchside_workers.media import cuts, view_copies, whole_videos
from tests.recordings.importing import finished, start
from tests.support.private_video import colours, is_black, is_private, private_video, tone_times
from tests.support.tracks import add_track
from tests.workers.media.samples import H264, make, picture, streams, times_shown

pytestmark = pytest.mark.slow


def view_of(world, path, *excluded, camera=None, **placed):
    recording_id = finished(start(world, path, name="filmed")).recording_id
    with transaction() as db:
        db.add_all(Exclusion(recording_id=recording_id, start=start, end=end) for start, end in excluded)
        recording = fetch(db, Recording, recording_id)
    track = camera and add_track(recording, camera, **placed)
    with transaction() as db:
        return views.through(db, recording, track and track.id)


def every_cut(view, starts):
    yield view_copies.small(view)
    yield view_copies.full(view)
    yield whole_videos.whole_video(Video(view, 0, view.duration, whole=True))
    for begins, fps in zip(starts, (2, 7.5, 0.5), strict=True):
        yield cuts.clip(Video(view, begins, view.duration, focus=Focus(fps=fps)))


@pytest.mark.parametrize(
    ("rate", "kept", "private"),
    [
        ("30000/1001", "1", Period(4.01, 7.99)),
        ("1/4", "1", Period(3.9, 4.1)),  # Its one frame stays on screen until 8 s.
        ("10", "not(between(t,1,5.95)+between(t,7,11))", Period(6, 7)),  # An earlier cut may borrow it.
        ("10", "lt(t,10)", Period(9, 10)),  # The picture ends there, and the sound goes on.
    ],
)
def test_no_frame_of_an_excluded_stretch_is_held_or_shown_early(world, tmp_path, rate, kept, private):
    source = private_video(tmp_path / "a.mp4", 16, private, rate=rate, kept=kept)
    assert any(map(is_private, colours(source)))
    view = view_of(world, source, private)
    for path in every_cut(view, (4, 8, 0)):
        assert not any(map(is_private, colours(path))), path.name
    black = list(map(is_black, colours(view_copies.small(view))))
    assert (black[0], black[int(private.start)]) == (rate == "1/4", True)
    assert tone_times(source)
    assert not tone_times(view.full_copy)


def test_a_camera_is_cut_on_the_recordings_clock_and_is_black_where_it_does_not_reach(world, tmp_path):
    camera = make(tmp_path / "bench.mp4", H264, picture(8))
    view = view_of(world, make(tmp_path / "a.mp4", H264, picture(16)), camera=camera, offset=3.4, drift=0.01)

    def expected(start, end, fps):
        times = [(start + n / fps - 3.4) / 1.01 for n in range(round((end - start) * fps))]
        return pytest.approx([time if 0 <= time < 8 else 0 for time in times], abs=0.2)

    assert times_shown(cuts.clip(Video(view, 0, 16))) == expected(0, 16, 1)
    for begins, end in ((0, 2), (2, 6), (7, 13), (11, 12), (14, 16)):
        assert times_shown(cuts.clip(Video(view, begins, end, focus=Focus()))) == expected(begins, end, 2)
    assert times_shown(view_copies.full(view))[::5] == expected(0, 16, 2)
    assert [frame.time for frame in cuts.frames(Video(view, 0, 16), 32)] == list(range(4, 12))


def test_a_stretch_is_hidden_from_a_camera_that_began_earlier(world, tmp_path):
    camera = private_video(tmp_path / "bench.mp4", 20, Period(7.35, 9.35), rate="25")
    main = make(tmp_path / "a.mp4", H264, picture(12))
    view = view_of(world, main, Period(5, 7), camera=camera, offset=-2.35)
    for path in every_cut(view, random.Random(0).sample(range(8), 3)):
        assert not any(map(is_private, colours(path))), path.name
    black = [second for second, each in enumerate(colours(view_copies.small(view))) if is_black(each)]
    assert black == [5, 6, 7]


def test_a_recording_of_sound_alone_is_silenced(world, tmp_path):
    video = private_video(tmp_path / "a.mp4", 6, Period(2, 3))
    view = view_of(world, make(tmp_path / "a.flac", "-vn", ["-i", video]), Period(2, 3))
    [sound] = streams(view_copies.full(view))
    assert (float(sound["duration"]), tone_times(view.full_copy)) == (pytest.approx(6, abs=0.1), [])
