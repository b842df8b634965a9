import numpy as np
import pytest

from benchside_workers.media.alignment import align
from benchside_workers.speech.audio import SAMPLE_RATE
from tests.workers.media.rooms import heard, hum, recorded, worst_error
from tests.workers.media.samples import write_wav
from tests.workers.speech.sounds import DEMO, sound_of


def speech(start, seconds):
    return recorded(sound_of(DEMO / "videos" / "titration.mp4", 0, 300), start, seconds)


@pytest.fixture
def aligned(tmp_path):
    """Aligns two sounds, each heard in a place of its own."""

    def aligned(reference, track, **room):
        random = np.random.default_rng(0)
        reference_wav = write_wav(tmp_path / "reference.wav", heard(reference, random, echo=0.3))
        return align(reference_wav, write_wav(tmp_path / "track.wav", heard(track, random, **room)))

    return aligned


@pytest.mark.parametrize(
    ("offset", "seconds", "drift", "room"),
    [
        (12.345, 100, 0, {}),
        (-20.2, 200, 1e-3, {}),
        (3.21, 140, -1e-3, {"snr": 0, "echo": 0.7, "band": (300, 3400)}),
        (110, 100, 2e-4, {"gain": 0.01}),
        (4.5, 20, 0, {"gain": 30}),
    ],
    ids=["later", "earlier-and-longer", "noise-and-echo", "faint-and-partial", "short-and-clipped"],
)
def test_a_track_is_placed_within_40_ms_at_both_ends(aligned, offset, seconds, drift, room):
    found = aligned(speech(0, 150), recorded(speech(0, 300), offset, seconds, drift), **room)
    assert found.verdict == "matched"
    assert worst_error(found, offset, drift, seconds, 150) < 0.04


def test_muffled_speech_is_matched_by_the_few_bands_that_noise_leaves(aligned):
    muffled = heard(speech(0, 40), np.random.default_rng(1), snr=60, band=(60, 300))
    found = aligned(muffled, recorded(muffled, 3.3, 30), snr=0, echo=0.5)
    assert (found.verdict, found.offset) == ("matched", pytest.approx(3.3, abs=0.04))


@pytest.mark.slow
def test_a_long_silence_does_not_hide_the_drift(aligned):
    sound = np.concatenate([speech(0, 30), np.zeros(200 * SAMPLE_RATE), speech(30, 30)])
    found = aligned(sound, recorded(sound, 1, 258, 5e-4))
    assert found.verdict == "matched"
    assert worst_error(found, 1, 5e-4, 258, 260) < 0.04


@pytest.mark.slow
def test_drift_is_not_guessed_from_the_first_seconds_of_a_long_track(aligned):
    sound = np.concatenate([speech(0, 25), np.zeros(400 * SAMPLE_RATE)])
    found = aligned(sound, sound)
    assert found.verdict == "doubtful"
    assert "drift" in found.message


@pytest.mark.parametrize("background", [0, hum(60, 50), hum(60, 60)], ids=["quiet", "50-hz", "60-hz"])
def test_the_same_voices_in_the_same_room_saying_other_things_are_unrelated(aligned, background):
    assert aligned(speech(0, 60) + background, speech(150, 60) + background).verdict == "unrelated"


def test_one_phrase_in_common_is_no_match(aligned):
    track = np.concatenate([speech(150, 30), speech(7, 3), speech(183, 30)])
    assert aligned(speech(0, 60), track).verdict != "matched"


@pytest.mark.parametrize("period", [1, 7.3, 30])
def test_a_loop_is_doubtful(aligned, period):
    loop = np.tile(speech(7, period), int(90 / period))
    found = aligned(loop, recorded(loop, 2, 50))
    assert found.verdict == "doubtful"
    assert "repeats" in found.message


@pytest.mark.parametrize("lost", [0.15, 20])
@pytest.mark.parametrize("paused_side", [0, 1])
def test_a_pause_on_either_side_is_doubtful(aligned, lost, paused_side):
    sounds = [speech(0, 150)]
    sounds.insert(paused_side, np.concatenate([speech(0, 75), speech(75 + lost, 50)]))
    found = aligned(*sounds)
    assert found.verdict == "doubtful"
    assert "pauses or jumps near 1:" in found.message


def test_a_track_that_goes_on_with_other_speech_is_doubtful(aligned):
    found = aligned(speech(0, 120), np.concatenate([speech(0, 40), speech(190, 80)]))
    assert found.verdict == "doubtful"
    assert "differs elsewhere" in found.message


def test_a_short_overlap_is_doubtful_but_gives_its_best_guess(aligned):
    found = aligned(speech(0, 11), speech(5, 60))
    assert (found.verdict, found.offset) == ("doubtful", pytest.approx(5, abs=0.04))
    assert "few seconds" in found.message


@pytest.mark.parametrize("hiss", [None, 0, 0.0002, 0.003])
def test_silence_on_either_side_is_named(tmp_path, hiss):
    spoken, silent = write_wav(tmp_path / "spoken.wav", speech(0, 30)), tmp_path / "silent.wav"
    if hiss is not None:
        write_wav(silent, np.random.default_rng(0).normal(0, hiss, 30 * SAMPLE_RATE))
    for found, side in (align(spoken, silent), "The track"), (align(silent, spoken), "The recording"):
        assert found.verdict == "silent"
        assert found.message.startswith(side)


@pytest.mark.parametrize("seconds", [0, 0.5, 1, 3])
def test_a_moment_of_sound_is_doubtful(tmp_path, seconds):
    spoken = write_wav(tmp_path / "spoken.wav", speech(0, 30))
    assert align(spoken, write_wav(tmp_path / "moment.wav", speech(7, seconds))).verdict == "doubtful"
