import json
import re
from itertools import pairwise

import numpy as np
import pytest

from benchside.core.errors import BenchsideError, InputError
from benchside_workers.checkpoints.whisper import convert_whisper
from benchside_workers.speech.audio import SAMPLE_RATE, read
from benchside_workers.speech.chunks import AudioChunk
from benchside_workers.speech.vocabulary import VocabularyHints
from benchside_workers.speech.whisper import Whisper, choose_device
from tests.workers.checkpoints.originals import original
from tests.workers.media.samples import ignore_progress, write_wav
from tests.workers.speech.sounds import PROTOCOL, clatter, needs_whisperx, remarks, sound_of

TINY = "openai/whisper-tiny"
TIME = np.arange(20 * SAMPLE_RATE) / SAMPLE_RATE
TONE = 0.3 * np.sin(2 * np.pi * 443 * TIME)
HISS = np.random.default_rng(0).normal(0, 0.02, len(TIME))


@pytest.fixture(scope="module", params=["faster-whisper", pytest.param("WhisperX", marks=needs_whisperx)])
def whisper(request):
    if request.param == "WhisperX":
        from benchside_workers.speech.whisperx.transcriber import WhisperX

        return WhisperX(TINY, "cpu", ignore_progress)
    return Whisper(TINY, "cpu", ignore_progress)


@pytest.fixture
def call(shared):
    return shared / "media" / "sample.wav"


def hear(whisper, *chunk, progress=ignore_progress, **expected):
    return whisper.transcribe(AudioChunk(*chunk, **expected), progress).lines


def words(text):
    return re.findall(r"[a-z']+", text.lower())


def spoken(lines):
    return words(" ".join(line.text for line in lines))


def word_error_rate(reference, heard):
    row = list(range(len(heard) + 1))
    for word in reference:
        above, row = row, [row[0] + 1]
        for place, other in enumerate(heard):
            row.append(min(above[place] + (word != other), above[place + 1] + 1, row[-1] + 1))
    return row[-1] / len(reference)


def when(lines, text):
    return next(w.start for line in lines for w in line.words if text in line.text[w.offset : w.stop])


def test_it_transcribes_a_call_with_few_errors_and_true_times(whisper, call):
    turns = [line.split(maxsplit=5) for line in call.with_suffix(".stm").read_text().splitlines()]
    lines = hear(whisper, call, 0, 30)
    assert word_error_rate(words(" ".join(turn[5] for turn in turns)), spoken(lines)) < 0.3
    for opening in ("Neither", "This", "Well"):
        start = next(float(turn[3]) for turn in turns if turn[5].startswith(opening))
        assert when(lines, opening) == pytest.approx(start, abs=0.35)


def test_it_hears_radio_speech_from_start_to_end(whisper, shared, tmp_path):
    audio = write_wav(tmp_path / "a.wav", sound_of(shared / "media" / "apollo15_hammer_feather.webm"))
    fractions = []
    lines = hear(whisper, audio, 0, 60, progress=lambda message, fraction: fractions.append(fraction))
    assert {"feather", "hammer", "galileo", "ground"} <= set(spoken(lines))
    assert lines[0].start < 2
    assert 41 < lines[-1].end < 47.5
    times = [time for line in lines for word in line.words for time in (word.start, word.end)]
    assert all(earlier <= later for earlier, later in pairwise(times))
    assert len(fractions) > 3
    assert (fractions[0], fractions[-1]) == (0, 1)


def test_it_transcribes_only_the_stretch_on_the_recordings_clock(whisper, call):
    lines = hear(whisper, call, 14.3, 21.6)
    assert not {"hello", "yankee"} & set(spoken(lines))
    assert 14.3 <= lines[0].start < lines[-1].end <= 21.6
    assert 16.5 < when(lines, "Chicago") < 17.8


@pytest.mark.parametrize(
    "samples",
    [[], TIME * 0, TONE, TONE * (TIME % 2.03 < 0.4), np.sign(TONE) * 0.2, HISS],
    ids=["nothing", "silence", "tone", "beeps", "buzz", "hiss"],
)
def test_it_invents_no_words(whisper, tmp_path, samples):
    assert (
        hear(whisper, write_wav(tmp_path / "a.wav", samples), 0, 20, hints=VocabularyHints("burette")) == []
    )


@pytest.mark.parametrize("gain", [1, 0.02])
def test_it_finds_even_faint_speech_between_long_silences(whisper, call, tmp_path, gain):
    remark, silence = read(call, 17.8, 21.6) * gain, np.zeros(40 * SAMPLE_RATE)
    audio = write_wav(tmp_path / "a.wav", np.concatenate([silence, remark, silence, remark, silence]))
    lines = hear(whisper, audio, 0, 130)
    assert spoken(lines).count("chicago") == 2
    assert all(39 <= line.start < line.end <= 45 or 82.8 <= line.start < line.end <= 89 for line in lines)


def test_it_stops_when_progress_raises(whisper, call):
    def cancel(message, fraction):
        if 0 < fraction < 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hear(whisper, call, 12.5, 18, progress=cancel)


@pytest.mark.parametrize(
    "hints",
    [VocabularyHints("phenolphthalein\nburette"), VocabularyHints("", (PROTOCOL,))],
    ids=["vocabulary", "documents"],
)
def test_it_spells_primed_terms_rightly_after_the_first_window_too(whisper, tmp_path, hints):
    audio = write_wav(tmp_path / "a.wav", remarks(45, {0: "rinse", 38: "drops"}))
    assert {"burette", "phenolphthalein"} <= set(spoken(hear(whisper, audio, 0, 45, "en", hints)))


def test_it_misspells_those_terms_unprimed(whisper, tmp_path):
    audio = write_wav(tmp_path / "a.wav", remarks(5, {0: "drops"}))
    heard = spoken(hear(whisper, audio, 0, 5, "en"))
    assert "drops" in heard
    assert "phenolphthalein" not in heard


def test_it_invents_no_primed_terms_in_clatter(whisper, tmp_path):
    audio = write_wav(tmp_path / "a.wav", clatter(20))
    assert hear(whisper, audio, 0, 20, "en", VocabularyHints("phenolphthalein, burette", (PROTOCOL,))) == []


def test_it_names_the_languages_when_given_an_unknown_one(whisper, tmp_path):
    with pytest.raises(InputError, match=r"“english” is not a language code.* de, el, en"):
        hear(whisper, write_wav(tmp_path / "a.wav", TONE), 0, 20, "english")


def test_it_explains_a_missing_gpu():
    if choose_device("auto") == "cuda":
        pytest.skip("needs a machine without a GPU")
    with pytest.raises(InputError, match="No NVIDIA GPU"):
        choose_device("cuda")


def test_it_converts_the_settings_that_decoding_and_word_times_need(tmp_path):
    source = original(TINY, "config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
    convert_whisper(source, tmp_path, ignore_progress)
    published = json.loads((source / "generation_config.json").read_text())
    config = json.loads((tmp_path / "config.json").read_text())
    assert config["alignment_heads"] == published["alignment_heads"]
    assert config["suppress_ids"] == published["suppress_tokens"]
    assert len(config["lang_ids"]) == 99
    assert json.loads((tmp_path / "vocabulary.json").read_text())[-1] == "<|30.00|>"


def test_it_refuses_to_convert_another_kind_of_model(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "llama"}')
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(InputError, match="not a Whisper model"):
        convert_whisper(tmp_path, tmp_path, ignore_progress)


def test_it_explains_a_damaged_model(tmp_path):
    (tmp_path / "model.bin").write_bytes(b"not weights")
    with pytest.raises(BenchsideError, match="could not be loaded as a Whisper model"):
        Whisper(str(tmp_path), "cpu", ignore_progress)
