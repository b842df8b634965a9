"""Each channel beeps at a time of its own, so the beeps that are heard tell which channels survived."""

import wave

import numpy as np
import pytest

from benchside.core.errors import InputError
from benchside.core.paths import MediaFolder
from benchside_workers.media import mixing, process
from benchside_workers.media.channel_weights import choose_weights
from benchside_workers.media.multi_file import prepare_chapters
from benchside_workers.media.probe import probe
from benchside_workers.media.single_file import prepare_file
from tests.workers.media.samples import H264, beep_times, ignore_progress, make, picture


def beep(at, level=0.5):
    return f"{level}*between(t,{at},{at + 0.2})*sin(2*PI*440*t)"


def track(*channels, seconds=4, layout=""):
    source = f"aevalsrc='{'|'.join(channels)}':s=16000:d={seconds}"
    return ["-f", "lavfi", "-i", source + (f":c={layout}" if layout else "")]


@pytest.fixture
def folder(tmp_path):
    return MediaFolder(tmp_path / "media")


def run(source, folder):
    prepare_file(source, probe(source, source.name), folder, ignore_progress)


def assert_heard(folder, times):
    """Speech models read `audio.wav`, the waveform is drawn from the peaks, and browsers play the copy."""
    assert beep_times(folder.audio) == pytest.approx(times, abs=0.04)
    assert beep_times(folder.playable) == pytest.approx(times, abs=0.04)
    assert all(folder.peaks.read_bytes()[int((time + 0.1) * 20)] > 25 for time in times)


@pytest.mark.parametrize(
    ("name", "options"), [("a.wav", ""), ("a.mp4", H264), ("a.webm", "-c:v libvpx -strict -2")]
)
def test_inverted_channels_do_not_cancel(tmp_path, folder, name, options):
    run(make(tmp_path / name, options, picture(4) + track(beep(1), beep(1, -0.48))), folder)
    assert_heard(folder, [1])


def test_a_channel_may_be_inverted_for_only_a_while(tmp_path, folder):
    run(make(tmp_path / "a.wav", "", track(f"{beep(1)}+{beep(3)}", f"{beep(1)}-{beep(3)}")), folder)
    assert_heard(folder, [1, 3])


def test_an_excerpt_of_a_long_file_finds_the_inversion(tmp_path, folder, monkeypatch):
    monkeypatch.setattr(mixing, "EXCERPT_SECONDS", 20)
    run(make(tmp_path / "a.wav", "", track(beep(27), beep(27, -0.5), seconds=30)), folder)
    assert_heard(folder, [27])


@pytest.mark.parametrize(
    ("name", "count", "layout"),
    [("a.m4a", 6, "5.1"), ("a.ac3", 6, "5.1(side)"), ("a.flac", 8, "7.1"), ("a.wav", 4, "quad")],
)
def test_every_channel_of_any_layout_is_heard(tmp_path, folder, name, count, layout):
    times = [0.5 * (n + 1) for n in range(count)]
    channels = [beep(time) for time in times]
    if name in ("a.m4a", "a.ac3"):  # These codecs keep only the deepest sounds of the fourth channel.
        channels[3] = channels[3].replace("440", "60")
    run(make(tmp_path / name, "", track(*channels, seconds=5, layout=layout)), folder)
    assert_heard(folder, times)


def test_a_field_recorders_channels_need_no_layout(tmp_path, folder):
    times = np.arange(1, 12) / 2
    clock = np.arange(6 * 16000)[:, None] / 16000
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((len(times), 2, 16000, 0, "NONE", ""))
        file.writeframes((16000 * np.sin(2800 * clock) * (abs(clock - times - 0.1) < 0.1)).astype("<i2"))
    run(tmp_path / "a.wav", folder)
    assert_heard(folder, times)


def test_inverted_speech_is_found_beside_noise_and_louder_channels():
    music, speech, left, right = np.random.default_rng(1).normal(size=(4, 400_000)).astype(np.float32)
    speech[20_000:] = 0
    channels = [9 * music, speech + left / 3, -speech + right / 3]
    _, first, second = choose_weights(np.stack(channels, axis=1))
    assert first == -second != 0


def test_every_sound_track_is_heard_at_its_own_time(tmp_path, folder):
    late = ["-itsoffset", 1, *track(beep(1), beep(1, -0.5), seconds=2)]
    inputs = picture(4) + track(beep(1), seconds=1.5) + late + track("0") + track(beep(3))
    run(make(tmp_path / "a.mkv", f"{H264} -c:a flac -map 0 -map 1 -map 2 -map 3 -map 4", inputs), folder)
    assert_heard(folder, [1, 2, 3])


@pytest.mark.parametrize(
    "marks", ["-metadata:s:a:0 language=deu -metadata:s:a:1 language=eng", "-disposition:a:0 comment"]
)
def test_a_translation_or_commentary_is_left_out(tmp_path, folder, marks):
    options = f"-map 0 -map 1 -c:a flac -disposition:a:0 0 -disposition:a:1 default {marks}"
    run(make(tmp_path / "a.mka", options, track(beep(1)) + track(beep(3))), folder)
    assert_heard(folder, [3])


def test_each_chapter_is_mixed_in_its_own_way(tmp_path, folder):
    paths = [
        make(tmp_path / "inverted.wav", "", track(beep(1), beep(1, -0.5))),
        make(tmp_path / "plain.wav", "", track(beep(1), beep(1))),
        make(tmp_path / "two.mka", "-map 0 -map 1 -c:a flac", track(beep(1)) + track(beep(2))),
    ]
    prepare_chapters([(path, probe(path, path.name)) for path in paths], folder, ignore_progress)
    assert_heard(folder, [1, 5, 9, 10])


def test_a_stopped_job_goes_on_with_the_same_mix(tmp_path, folder):
    source = make(tmp_path / "a.mkv", "-c:v ffv1 -c:a flac", picture(4) + track(beep(1), beep(1, -0.5)))
    run(source, folder)
    folder.playable.unlink()
    run(source, folder)
    assert_heard(folder, [1])


@pytest.mark.parametrize("channels", [(beep(1), beep(1)), (beep(1), beep(2)), (beep(1), "0"), ("0", "0")])
def test_ordinary_stereo_is_decoded_once_and_not_copied(tmp_path, folder, monkeypatch, channels):
    source, programs, real = make(tmp_path / "a.wav", "", track(*channels)), [], process.run
    monkeypatch.setattr(
        process, "run", lambda command, watch: programs.append(command[0]) or real(command, watch)
    )
    run(source, folder)
    assert programs.count("ffmpeg") == 1
    assert {path.name for path in folder.path.iterdir() if path.suffix != ".lock"} == {
        "audio.wav",
        "peaks.bin",
    }


def test_like_channels_are_not_summed_past_their_own_level():
    noise = np.random.default_rng(1).uniform(-1, 1, 20_000).astype(np.float32)
    assert choose_weights(np.stack([noise, noise, noise, noise], axis=1)) == [0.25] * 4


def test_more_channels_than_can_be_mixed_are_refused(tmp_path):
    source = make(tmp_path / "a.mka", "-c:a pcm_s16le" + " -map 0" * 9, track(*"0" * 8, seconds=0.1))
    with pytest.raises(InputError, match="more than 64 channels"):
        probe(source, source.name)
