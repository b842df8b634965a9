import numpy as np
import pytest

from benchmarks.diarization import SCRIPT, VIDEO, error, extract, solo_remarks, splice, turns_in
from benchside.core.errors import BenchsideError
from benchside.core.settings import get_settings
from benchside.db import fetch, transaction
from benchside.db.tables import JobState, Recording
from benchside.formats.rttm import Turn
from benchside_workers.speech import diarize as diarizer
from benchside_workers.speech import diarize_voices
from benchside_workers.speech.audio import SAMPLE_RATE, duration, read
from benchside_workers.speech.tasks import has_whisperx
from tests.workers.media.samples import ignore_progress, write_wav
from tests.workers.speech.sounds import clatter, lines_of, recording_of, remarks, sound_of, transcribe

pytestmark = pytest.mark.usefixtures("home")
default_engine = pytest.mark.skipif(has_whisperx(), reason="needs the default engine")

DEMO_TURNS = [turn for turn in turns_in(SCRIPT) if turn.end < 60]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    audio = tmp_path_factory.mktemp("demo") / "audio.wav"
    extract(VIDEO, audio, "-t", str(DEMO_TURNS[-1].end + 0.2))
    return audio


def diarize(audio, turns, least=None, most=None, progress=ignore_progress):
    speech = [turn[:2] for turn in turns]
    return diarizer.diarize(audio, speech, least=least, most=most, progress=progress)


def speakers(turns):
    return list(dict.fromkeys(turn.speaker for turn in turns))


def use_model(monkeypatch, name):
    monkeypatch.setenv("BENCHSIDE_SEGMENTATION_MODEL", str(name))
    get_settings.cache_clear()


@pytest.mark.slow
@pytest.mark.parametrize("count", [2, None])
def test_it_tells_two_voices_apart_with_or_without_their_number(demo, count):
    turns = diarize(demo, DEMO_TURNS, count, count)
    assert speakers(turns) == ["SPEAKER_00", "SPEAKER_01"]
    assert error(DEMO_TURNS, turns).confused < 0.01


@pytest.mark.slow
@pytest.mark.parametrize(("name", "limit"), [("sample", 0.12), ("dev00", 0.28)])
@pytest.mark.parametrize("delay", [0, 1.1])
def test_its_error_on_real_conversations_with_no_count(shared, tmp_path, name, limit, delay):
    sound = sound_of(shared / "media" / f"{name}.wav")
    audio = write_wav(tmp_path / "audio.wav", np.pad(sound, (round(delay * SAMPLE_RATE), 0)))
    reference = [
        Turn(start + delay, end + delay, speaker)
        for start, end, speaker in turns_in(shared / "media" / f"{name}.rttm")
    ]
    turns = diarize(audio, reference)
    assert len(speakers(turns)) == 2
    assert sum(error(reference, turns)) <= limit


@pytest.mark.slow
def test_it_hears_two_people_at_once(shared):
    turns = diarize(shared / "media" / "sample.wav", [(0, 30)])
    assert len({turn.speaker for turn in turns if turn.start < 28.1 < turn.end}) == 2


@pytest.mark.slow
def test_it_knows_voices_again_throughout_a_long_recording(demo, shared, tmp_path, monkeypatch):
    monkeypatch.setattr(diarizer, "MAX_READ_SECONDS", 40)
    monkeypatch.setattr(diarize_voices, "SAMPLE_SEGMENTS", 60)
    lecture = sound_of(shared / "media" / "physicsworks_audio.webm", 30, 70)
    voices = solo_remarks(demo, DEMO_TURNS) | {"lecturer": np.array_split(lecture, 8)}
    reference, reports = splice(voices, 160, tmp_path / "long.wav"), []
    turns = diarize(tmp_path / "long.wav", reference, progress=lambda _, fraction: reports.append(fraction))
    assert len(speakers(turns)) == 3
    assert error(reference, turns).confused < 0.03
    assert reports == sorted(reports)
    assert len(set(reports)) > 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("least", "most", "found"), [(None, None, 1), (None, 4, 1), (3, None, 3), (14, 14, 14)]
)
def test_it_leaves_one_voice_whole_unless_told_of_more(tmp_path, least, most, found):
    audio = write_wav(tmp_path / "audio.wav", remarks(18, {0: "rinse", 4: "goggles", 12: "drops"}))
    assert len(speakers(diarize(audio, [(0, 17)], least, most))) == found


@pytest.mark.slow
def test_it_leaves_a_real_lecturer_whole(shared, tmp_path):
    extract(shared / "media" / "physicsworks_audio.webm", tmp_path / "lecture.wav")
    assert speakers(diarize(tmp_path / "lecture.wav", [(0, 200)])) == ["SPEAKER_00"]


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [0.01, 0.3, 1, 2.5])
@pytest.mark.parametrize("count", [None, 8])
def test_it_copes_with_scraps_of_speech(demo, tmp_path, seconds, count):
    audio = write_wav(tmp_path / "audio.wav", read(demo, 1, 1 + seconds))
    turns = diarize(audio, [(0, 9)], count, count)
    assert 1 <= len(speakers(turns)) <= (count or 1)
    assert all(0 <= turn.start < turn.end <= duration(audio) for turn in turns)


@pytest.mark.slow
def test_words_in_which_the_model_hears_nobody_go_to_the_nearest_voice(tmp_path):
    silence = write_wav(tmp_path / "silence.wav", np.zeros(10 * SAMPLE_RATE))
    assert diarize(silence, [(1, 9)], 2, 2) == [Turn(1, 9, "SPEAKER_00")]
    audio = write_wav(tmp_path / "audio.wav", remarks(30, {0: "goggles", 7: "label"}) + clatter(30) / 20)
    turns = diarize(audio, [(0, 11), (25, 26)])
    assert turns[-1] == Turn(25, 26, "SPEAKER_01")


def test_one_speaker_or_no_words_need_no_model(demo, tmp_path, monkeypatch):
    use_model(monkeypatch, tmp_path)
    assert diarize(demo, [(1, 2), (2.1, 3), (500, 501)], 1, 1) == [Turn(1, 3, "SPEAKER_00")]
    assert diarize(demo, []) == []


def test_a_damaged_model_is_named(demo, tmp_path, monkeypatch):
    (tmp_path / "onnx").mkdir()
    (tmp_path / "onnx" / "model.onnx").write_text("damaged")
    use_model(monkeypatch, tmp_path)
    with pytest.raises(
        BenchsideError, match=r"is not a speaker segmentation model: check its onnx/model\.onnx"
    ):
        diarize(demo, DEMO_TURNS)


@pytest.mark.slow
@default_engine
def test_offline_the_transcript_is_kept_and_a_retry_finds_its_speakers(monkeypatch):
    recording = recording_of(remarks(12, {0: "goggles", 7: "label"}))
    transcribe(recording, diarize=False)  # Whisper itself must not be what is missing.
    with transaction() as db:
        fetch(db, Recording, recording.id).transcribed_until = recording.duration
    before = [line.text for line in lines_of(recording)]
    with monkeypatch.context() as offline:
        offline.setenv("HF_HUB_OFFLINE", "1")
        use_model(offline, "onnx-community/not-downloaded")
        job = transcribe(recording)
    assert job.state == JobState.FAILED
    assert job.message.startswith("The transcript is kept, but has no speakers yet.")
    assert "has not been downloaded yet" in job.message
    assert [line.text for line in lines_of(recording)] == before
    assert transcribe(recording).message.endswith("by 2 speakers.")


@pytest.mark.slow
@default_engine
def test_the_lines_of_a_real_call_go_to_the_right_people(shared):
    recording = recording_of(sound_of(shared / "media" / "sample.wav"))
    assert transcribe(recording).message.endswith("by 2 speakers.")
    lines = [Turn(line.start, line.end, line.speaker) for line in lines_of(recording)]
    assert error(turns_in(shared / "media" / "sample.rttm"), lines).confused < 0.1


def test_the_error_counts_missed_false_and_confused_speech():
    reference = [Turn(0, 6, "a"), Turn(5, 9, "b")]
    assert error(reference, [Turn(0, 8, "x"), Turn(8, 12, "y")]) == pytest.approx((0.1, 0.3, 0.2))
