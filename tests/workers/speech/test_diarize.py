from itertools import pairwise

import numpy as np
import pytest

from benchmarks.diarization import SCRIPT, VIDEO, error, extract, turns_in
from benchside.formats.rttm import Turn
from benchside.formats.transcript import read_transcript
from benchside_workers.speech import diarize as diarizer
from benchside_workers.speech.audio import SAMPLE_RATE, read
from tests.workers.media.samples import ignore_progress, write_wav

LINES = [line for line in read_transcript(SCRIPT.read_bytes(), SCRIPT.name) if line.end < 120]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    audio = tmp_path_factory.mktemp("demo") / "audio.wav"
    extract(VIDEO, audio, "-t", "120")
    return audio


def words(lines=LINES):
    return [(word.start, word.end) for line in lines for word in line.words]


def diarize(audio, speech, least=None, most=None, progress=ignore_progress):
    return diarizer.diarize(audio, speech, least=least, most=most, progress=progress)


def speakers(turns):
    return list(dict.fromkeys(turn.speaker for turn in turns))


def demo_error(turns):
    return sum(error([Turn(line.start, line.end, line.speaker) for line in LINES], turns))


@pytest.mark.parametrize("count", [2, None])
def test_it_tells_two_voices_apart_with_or_without_their_number(demo, count):
    turns = diarize(demo, words(), count, count)
    assert speakers(turns) == ["SPEAKER_00", "SPEAKER_01"]
    assert all(before.start < before.end <= after.start for before, after in pairwise(turns))
    assert demo_error(turns) < demo_error(diarize(demo, words(), 1, 1)) / 3


def test_it_carries_the_voices_of_a_sample_over_a_long_recording(demo, monkeypatch):
    monkeypatch.setattr(diarizer, "SAMPLE_CELLS", 200)
    monkeypatch.setattr(diarizer, "CELLS_AT_ONCE", 50)
    reports = []
    turns = diarize(demo, words(), 2, 2, lambda _, fraction: reports.append(fraction))
    assert demo_error(turns) < 0.05
    assert reports == sorted(reports)
    assert len(set(reports)) > 6


def test_it_leaves_one_voice_whole_unless_told_of_more(demo):
    speech = words([line for line in LINES if line.speaker == "SPEAKER_00"])
    assert len(speakers(diarize(demo, speech))) == 1
    assert len(speakers(diarize(demo, speech, least=3))) == 3


def test_it_leaves_a_real_lecturer_whole(shared, tmp_path):
    extract(shared / "media" / "physicsworks_audio.webm", tmp_path / "lecture.wav", "-t", "60")
    assert speakers(diarize(tmp_path / "lecture.wav", [(0, 60)])) == ["SPEAKER_00"]


@pytest.mark.parametrize("name", ["sample", "dev00"])
def test_it_beats_one_speaker_on_real_conversations(shared, tmp_path, name):
    audio, reference = tmp_path / "audio.wav", turns_in(shared / "media" / f"{name}.rttm")
    extract(shared / "media" / f"{name}.wav", audio)
    speech = [(turn.start, turn.end) for turn in reference]
    one, two = (sum(error(reference, diarize(audio, speech, count, count))) for count in (1, 2))
    assert two < one


@pytest.mark.parametrize(
    "speech",
    [[], [(1, 1)], [(1, 1.3)], [(1, 2.5)], [(500, 501)], [(119, 130)], [(n, n + 0.005) for n in range(99)]],
)
def test_it_copes_with_scraps_of_speech(demo, speech):
    turns = diarize(demo, speech, 8, 8)
    covered = sum(min(end, 120) - min(start, 120) for start, end in speech)
    assert sum(turn.end - turn.start for turn in turns) == pytest.approx(covered, abs=0.05)


def test_words_heard_in_silence_make_no_speaker(demo, tmp_path, monkeypatch):
    silence = write_wav(tmp_path / "silence.wav", np.zeros(10 * SAMPLE_RATE))
    assert diarize(silence, [(1, 9)], 2, 2) == [Turn(1, 9, "SPEAKER_00")]
    monkeypatch.setattr(diarizer, "SAMPLE_CELLS", 400)
    trailing = write_wav(tmp_path / "trailing.wav", np.r_[read(demo, 0, 120), np.zeros(180 * SAMPLE_RATE)])
    assert len(speakers(diarize(trailing, [*words(), (121, 300)], 2, 2))) == 2


def test_the_error_counts_missed_false_and_confused_speech():
    reference = [Turn(0, 6, "a"), Turn(5, 9, "b")]
    assert error(reference, [Turn(0, 8, "x"), Turn(8, 12, "y")]) == pytest.approx((0.1, 0.3, 0.2))
