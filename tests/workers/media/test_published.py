import numpy as np
import pytest

from benchside.core.times import Period
from benchside_workers.media import ffmpeg as product_ffmpeg
from benchside_workers.media import published
from benchside_workers.media.timed_pictures import Source
from tests.workers.media.samples import H264, ffmpeg, make, picture, rotate, sound, streams, times_shown

pytestmark = pytest.mark.slow


def write(source, periods, blacked_out=(), length=12):
    (folder := source.with_name("published")).mkdir()
    videos, shares = {folder / f"{start}-{end}.mp4": Period(start, end) for start, end in periods}, []
    hidden = [Period(*each) for each in blacked_out]
    published.write(Source(source, None, hidden), length, videos, shares.append)
    assert set(folder.iterdir()) == set(videos)
    assert all(0 <= share <= 1 for share in shares)
    return videos


def halves(start, end):
    return list(np.arange(start, end, 0.5))


def test_overlapping_clips_come_from_one_pass_with_few_encoders_open(tmp_path, monkeypatch):
    source, runs, convert = make(tmp_path / "a.mp4", H264, picture(12)), [], product_ffmpeg.convert

    def counting(path, outputs, **options):
        runs.append((path, len(outputs)))
        return convert(path, outputs, **options)

    monkeypatch.setattr(product_ffmpeg, "convert", counting)
    monkeypatch.setattr(published, "ENCODERS_AT_ONCE", 2)
    for path, period in write(source, [(0, 12), (1, 4), (1, 9), (3, 5), (11, 12)]).items():
        assert times_shown(path) == pytest.approx(halves(*period), abs=0.2)
    assert [(path == source, outputs) for path, outputs in runs] == [
        (True, 1),
        (False, 2),
        (False, 2),
        (False, 1),
    ]


def test_every_period_is_blacked_out_of_every_video_and_the_clock_is_kept(tmp_path):
    hidden = [(0, 2.2), (5, 6), (10.5, 11)]
    videos = write(make(tmp_path / "a.mp4", H264, picture(12)), [(0, 3), (10, 12), (11, 12)], hidden)
    for path, period in videos.items():
        expected = [0 if any(start <= at < end for start, end in hidden) else at for at in halves(*period)]
        assert times_shown(path) == pytest.approx(expected, abs=0.2)


def test_a_clip_after_the_picture_has_ended_holds_the_last_one(tmp_path):
    [path] = write(make(tmp_path / "a.mp4", H264, picture(4) + sound(12)), [(9, 11)], length=4)
    assert times_shown(path) == pytest.approx([3.5] * 4, abs=0.2)


def test_only_an_upright_picture_is_left_of_a_cameras_file(tmp_path):
    (chapters := tmp_path / "chapters.txt").write_text(
        ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=2\ntitle=secret-chapter\n"
    )
    tags = (
        "-metadata title=secret -metadata location=+52.2-000.1/ -metadata creation_time=2024-03-04T05:06:07Z"
    )
    options = f"{H264} {tags} -metadata:s:v handler_name=secret-camera -timecode 01:02:03:04"
    source = rotate(make(tmp_path / "a.mp4", options, [*picture(4), *sound(4), "-i", chapters]))
    assert len(streams(source)) > 2
    [path] = write(source, [(0, 4)], length=4)
    [stream] = streams(path)
    assert (stream["width"], stream["height"], stream["start_time"]) == (48, 64, "0.000000")
    assert not {"side_data_list", "rotate", "creation_time", "timecode"} & {*stream, *stream["tags"]}
    assert b"secret" not in path.read_bytes()
    assert b"location" not in ffmpeg("-i", path, "-f", "ffmetadata", "-")
