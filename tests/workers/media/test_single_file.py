import wave
from pathlib import Path

import numpy as np
import pytest

from benchside.core.errors import BenchsideError, InputError
from benchside.core.paths import MediaFolder
from benchside_workers.media.probe import probe
from benchside_workers.media.single_file import prepare_file
from tests.workers.media import samples
from tests.workers.media.samples import (
    H264,
    HEVC,
    beep_time,
    ignore_progress,
    make,
    picture,
    sound,
    streams,
    times_shown,
)

SOUND, PICTURE = {"audio.wav", "peaks.bin"}, {"small.mp4", "thumbnails.jpg"}


@pytest.fixture
def folder(tmp_path):
    return MediaFolder(tmp_path / "100% media: é")


def run(source, folder, progress=ignore_progress):
    prepare_file(source, probe(source, source.name), folder, progress)


def files(folder):
    return {path.name for path in folder.path.iterdir() if path.suffix != ".lock"}


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("a.mp4", H264, SOUND | PICTURE),
        ("mute.mp4", f"{H264} -an", PICTURE),
        ("a.wav", "", SOUND),
        ("a.aiff", "-vn", {*SOUND, "playable.mp4"}),
        ("-a:%d.mkv", H264, {*SOUND, *PICTURE, "playable.mp4"}),
    ],
)
def test_it_makes_only_what_is_needed_and_leaves_the_original(tmp_path, folder, name, options, expected):
    source = make(tmp_path / name, options)
    before = source.read_bytes()
    run(source, folder)
    assert files(folder) == expected
    assert source.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hevc.mov", HEVC),
        ("a.mts", f"{H264} -c:a ac3"),
        ("interlaced.mts", "-c:v libx264 -flags +ildct -vf setfield=tff -c:a ac3"),
        ("a.avi", "-c:v libx264 -bf 0 -c:a pcm_s16le"),
        ("late.mp4", f"{H264} -output_ts_offset 5"),
        ("odd.mkv", "-vf scale=63:47 -c:v ffv1 -ac 6 -c:a flac"),
        ("variable.mkv", "-vf select='lt(t,1.1)+mod(n,2)' -c:v ffv1"),
        ("gap.mkv", f"{H264} -af aselect='not(between(t,0.5,1.5))' -c:a flac"),
    ],
)
def test_it_keeps_every_copy_on_one_clock(tmp_path, folder, name, options):
    run(make(tmp_path / name, options), folder)
    assert beep_time(folder.audio) == pytest.approx(2, abs=0.06)
    assert beep_time(folder.playable) == pytest.approx(beep_time(folder.audio), abs=0.03)
    assert times_shown(folder.small)[:4] == pytest.approx([0, 1, 2, 3], abs=0.21)
    assert probe(folder.playable, name).browser_type == "video/mp4"
    data = folder.playable.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "flac"), ("a.mts", "ac3")])
def test_it_pads_sound_that_starts_after_the_picture(tmp_path, folder, name, codec):
    inputs = [*picture(4), "-itsoffset", 1, *sound(3)]
    run(make(tmp_path / name, f"-c:v mpeg2video -r 25 -c:a {codec}", inputs), folder)
    assert beep_time(folder.audio) == pytest.approx(3, abs=0.02)


def test_it_draws_peaks_and_thumbnails_at_their_times(tmp_path, folder):
    run(make(tmp_path / "a.mp4", H264, picture(8) + sound(10, beep_at=7)), folder)
    peaks = folder.peaks.read_bytes()
    assert len(peaks) == pytest.approx(200, abs=1)
    assert [n for n, peak in enumerate(peaks) if peak > 100] == pytest.approx(range(140, 150), abs=1)
    sheet = samples.ffmpeg("-i", f"file:{folder.thumbnails}", "-pix_fmt", "gray", "-f", "rawvideo", "-")
    centres = np.frombuffer(sheet, np.uint8).reshape(900, 3200)[45::90, 80::160].ravel()
    shown = centres / 255 * 219 / samples.LEVELS_A_SECOND
    assert shown == pytest.approx([min(n // 20, 7) for n in range(200)], abs=0.2)


def test_a_picture_that_can_be_copied_plays_before_it_is_decoded(tmp_path, folder):
    there = {}
    run(make(tmp_path / "a.mkv", H264), folder, lambda message, _: there.setdefault(message, files(folder)))
    assert there["Preparing the picture"] == {"audio.wav", "playable.mp4"}


def join(tmp_path, second_half):
    first = make(tmp_path / "1.ts", f"{H264} -c:a ac3 -output_ts_offset 1")
    second = make(tmp_path / "2.ts", f"{H264} -c:a ac3 -output_ts_offset 5 {second_half}")
    first.write_bytes(first.read_bytes() + second.read_bytes())
    return first


def test_it_keeps_the_clock_when_the_picture_changes_size(tmp_path, folder):
    run(join(tmp_path, "-s 96x48"), folder)
    assert times_shown(folder.small)[5:8] == pytest.approx([1, 2, 3], abs=0.21)


def test_it_refuses_a_file_whose_sound_would_leave_the_clock(tmp_path, folder):
    with pytest.raises(InputError, match="joined from unlike parts"):
        run(join(tmp_path, "-ac 2"), folder)


def test_it_makes_a_browser_recording_seekable(tmp_path, folder):
    run(samples.make_live_webm(tmp_path / "live.webm"), folder)
    info = probe(folder.playable, "playable")
    assert (info.duration, info.browser_type) == (pytest.approx(4, abs=0.1), "video/mp4")


def test_it_copies_a_picture_that_browsers_play(tmp_path, folder):
    source = make(tmp_path / "a.mov", f"{H264} -c:a pcm_s16le")
    run(source, folder)
    packets = ["-map", "0:v", "-c", "copy", "-f", "md5", "-"]
    assert samples.ffmpeg("-i", folder.playable, *packets) == samples.ffmpeg("-i", source, *packets)


def test_it_keeps_a_rotated_picture_upright(tmp_path, folder):
    run(samples.rotate(make(tmp_path / "a.mov", H264)), folder)
    assert [(small["width"], small["height"]) for small in streams(folder.small)] == [(480, 640)]
    assert streams(folder.playable)[0]["side_data_list"][0]["rotation"] == -90


@pytest.mark.parametrize(
    ("name", "seconds"), [("apollo15_hammer_feather.webm", 47.4), ("nasa_13013.mp4", 13)]
)
def test_it_prepares_real_recordings(shared, folder, name, seconds):
    run(shared / "media" / name, folder)
    with wave.open(str(folder.audio)) as audio:
        assert audio.getparams()[:3] == (1, 2, 16000)
        assert audio.getnframes() / 16000 == pytest.approx(seconds, abs=0.1)
    assert len(times_shown(folder.small)) == pytest.approx(seconds, abs=1)


def test_it_does_nothing_the_second_time(tmp_path, folder):
    source = make(tmp_path / "a.mp4", H264)
    run(source, folder)
    made = folder.small.stat().st_mtime_ns
    run(source, folder)
    assert folder.small.stat().st_mtime_ns == made


def test_it_finishes_what_a_killed_run_left(tmp_path, folder):
    source = make(tmp_path / "a.mp4", H264)
    run(source, folder)
    samples.cut_short(folder.small.rename(folder.path / ".small.mp4.part"))
    run(source, folder)
    assert files(folder) == SOUND | PICTURE
    assert len(times_shown(folder.small)) == 4


def test_it_leaves_nothing_half_made_when_cancelled(tmp_path, folder):
    def cancel_once_written(message, fraction):
        if files(folder):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(make(tmp_path / "a.mkv", H264), folder, cancel_once_written)
    assert files(folder) in (set(), {"audio.wav", "playable.mp4"})


def test_it_refuses_a_file_that_ends_long_before_it_says(tmp_path, folder):
    source = samples.cut_short(make(tmp_path / "a.flac", "", ["-f", "lavfi", "-i", "anoisesrc=d=10"]), 0.5)
    with pytest.raises(InputError, match=r"“a\.flac” cannot be decoded to its end"):
        run(source, folder)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("draft", [".audio.wav.part", ".small.mp4.part"])
def test_it_explains_a_full_disk_and_can_be_retried(tmp_path, folder, draft):
    source = make(tmp_path / "a.mp4", H264)
    folder.path.mkdir()
    (folder.path / draft).symlink_to("/dev/full")
    with pytest.raises(BenchsideError, match="The disk is full") as raised:
        run(source, folder)
    assert not isinstance(raised.value, InputError)
    assert files(folder) <= {"audio.wav"}
    run(source, folder)
    assert files(folder) == SOUND | PICTURE
