import tracemalloc
from itertools import pairwise

import numpy as np
import pytest

from benchside.core.errors import BenchsideError
from benchside_workers.speech.audio import SAMPLE_RATE
from benchside_workers.speech.chunks import plan_chunks
from tests.workers.media.samples import write_wav


def noise(seconds):
    return np.resize(
        np.random.default_rng(0).uniform(-0.3, 0.3, SAMPLE_RATE).astype(np.float32), seconds * SAMPLE_RATE
    )


def test_it_cuts_in_the_pauses_and_covers_everything(tmp_path):
    samples = noise(330)
    for pause in (50, 113, 247):
        samples[pause * SAMPLE_RATE : (pause + 1) * SAMPLE_RATE] *= 0.01
    samples[125 * SAMPLE_RATE : round(125.1 * SAMPLE_RATE)] = 0
    chunks = plan_chunks(write_wav(tmp_path / "a.wav", samples))
    assert [end for _, end in chunks] == pytest.approx([113.5, 247.5, 330], abs=0.3)
    assert chunks[0][0] == 0
    assert all(earlier[1] == later[0] for earlier, later in pairwise(chunks))


@pytest.mark.parametrize(("seconds", "chunks"), [(0, []), (1, [(0, 1)]), (145, [(0, 145)])])
def test_it_leaves_short_sound_whole(tmp_path, seconds, chunks):
    assert plan_chunks(write_wav(tmp_path / "a.wav", noise(seconds))) == chunks


def test_it_needs_no_more_memory_for_longer_sound(tmp_path):
    def peak(seconds):
        audio = write_wav(tmp_path / "a.wav", noise(seconds))
        tracemalloc.start()
        try:
            plan_chunks(audio)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1000) < 1.25 * peak(200)


def test_it_explains_missing_sound(tmp_path):
    with pytest.raises(BenchsideError, match="sound is missing or damaged"):
        plan_chunks(tmp_path / "audio.wav")
