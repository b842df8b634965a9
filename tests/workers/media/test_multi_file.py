import wave

import numpy as np
import pytest

from benchside.core.errors import InputError
from benchside.core.paths import MediaFolder
from benchside_workers.media.multi_file import prepare_chapters
from benchside_workers.media.probe import probe
from tests.workers.media import samples
from tests.workers.media.samples import (
    H264,
    beep_times,
    ignore_progress,
    make,
    picture,
    sound,
    streams,
    times_shown,
)


@pytest.fixture
def folder(tmp_path):
    return MediaFolder(tmp_path / "100% media: é?#")


def run(paths, folder, progress=ignore_progress):
    prepare_chapters([(path, probe(path, path.name)) for path in paths], folder, progress)


def packet_sizes(path):
    lines = samples.ffmpeg(
        "-i", f"file:{path}", "-map", "0:v", "-c", "copy", "-f", "framecrc", "-"
    ).splitlines()
    return [int(line.split(b",")[4]) for line in lines if not line.startswith(b"#")]


def test_it_does_not_drift_when_sound_and_picture_differ_in_length(tmp_path, folder):
    short_sound = make(tmp_path / "it's 1.mp4", H264, picture(2.3) + sound(2.1, beep_at=1))
    short_picture = make(tmp_path / "2.mp4", H264, picture(1.1) + sound(2.4, beep_at=1))
    paths = [short_sound, short_picture] * 3
    run(paths, folder)

    starts = np.array([0, 2.3, 4.7, 7, 9.4, 11.7])
    assert beep_times(folder.audio) == pytest.approx(starts + 1, abs=0.005)
    assert beep_times(folder.playable) == pytest.approx(starts + 1, abs=0.005)
    with wave.open(str(folder.audio)) as audio:
        assert audio.getnframes() / 16000 == pytest.approx(14.1, abs=0.005)
    # Where a picture ends early, its last whole second stays.
    shown = [0, 1, 2, 0.7, 0.7, 0.3, 1.3, 0, 1, 1, 0.6, 1.6, 0.3]
    assert times_shown(folder.small)[:13] == pytest.approx(shown, abs=0.11)
    assert packet_sizes(folder.playable) == [size for path in paths for size in packet_sizes(path)]


def test_it_brings_unlike_chapters_to_one_shape_and_fills_a_silent_one(tmp_path, folder):
    paths = [
        make(tmp_path / "silent.mp4", H264, picture(1.5)),
        make(
            tmp_path / "wide.mkv",
            "-c:v ffv1 -r 25 -ar 44100 -ac 6 -c:a flac",
            picture(3, "128x72") + sound(3),
        ),
        samples.rotate(make(tmp_path / "upright.mov", f"{H264} -c:a pcm_s16le", picture(3) + sound(3))),
    ]
    run(paths, folder)
    assert beep_times(folder.audio) == pytest.approx([3.5, 6.5], abs=0.02)
    assert times_shown(folder.small)[:8] == pytest.approx([0, 1, 0.5, 1.5, 2.5, 0.5, 1.5, 2.5], abs=0.15)
    assert [streams(folder.playable)[0][side] for side in ("width", "height")] == [128, 72]


def test_copied_chapters_stay_upright(tmp_path, folder):
    run([samples.rotate(make(tmp_path / "a.mp4", H264, picture(1)))] * 2, folder)
    joined = probe(folder.playable, "playable").video
    assert (joined.size, joined.rotation) == ((48, 64), -90)


def test_a_line_break_in_a_name_stays_a_name(tmp_path, folder):
    run([make(tmp_path / "a\nb.mp4", H264, picture(1))] * 2, folder)
    assert len(times_shown(folder.playable)) == 20


def test_it_joins_sound_alone_and_keeps_no_pieces(tmp_path, folder):
    run([make(tmp_path / name, "", sound(3)) for name in ("a.wav", "b.flac")], folder)
    assert beep_times(folder.playable) == pytest.approx([2, 5], abs=0.005)
    assert {path.name for path in folder.path.glob("[!.]*")} == {"audio.wav", "playable.mp4", "peaks.bin"}


def test_it_plays_before_the_picture_is_decoded_and_goes_on_where_it_stopped(tmp_path, folder):
    def stop_in_the_second_chapter(message, fraction):
        if message == "Preparing the picture" and (folder.path / "pieces" / "0.small").exists():
            raise KeyboardInterrupt

    paths = [make(tmp_path / "a.mp4", H264, picture(2))] * 2
    with pytest.raises(KeyboardInterrupt):
        run(paths, folder, stop_in_the_second_chapter)
    assert probe(folder.playable, "playable").duration == 4
    reports = []
    run(paths, folder, lambda *report: reports.append(report))
    assert reports[0] == ("Preparing the picture", 0.5)
    assert times_shown(folder.small) == pytest.approx([0, 1, 0, 1], abs=0.11)


def test_it_will_not_join_sound_alone_to_video(tmp_path, folder):
    with pytest.raises(InputError, match=r"“b\.wav” has no picture"):
        run([make(tmp_path / "a.mp4", H264), make(tmp_path / "b.wav")], folder)


def test_it_names_the_chapter_that_is_damaged(tmp_path, folder):
    damaged = samples.cut_short(make(tmp_path / "b.flac", "", ["-f", "lavfi", "-i", "anoisesrc=d=10"]), 0.5)
    with pytest.raises(InputError, match=r"“b\.flac” cannot be decoded to its end"):
        run([make(tmp_path / "a.wav"), damaged], folder)
