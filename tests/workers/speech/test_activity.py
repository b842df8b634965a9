import numpy as np
import pytest

from benchside_workers.speech.activity import active_times, any_between, stretches_around
from benchside_workers.speech.audio import SAMPLE_RATE, read


@pytest.mark.parametrize("interference", ["none", "hiss as loud as the speech", "a far louder tone"])
def test_it_rules_out_no_turn_of_a_call(shared, interference):
    call = read(shared / "media" / "sample.wav", 0, 30)
    added = {
        "none": 0,
        "hiss as loud as the speech": np.random.default_rng(0).normal(0, call.std(), len(call)),
        "a far louder tone": 10 * call.std() * np.sin(2 * np.pi * 443 * np.arange(len(call)) / SAMPLE_RATE),
    }
    active = active_times(call + added[interference])
    turns = [line.split() for line in (shared / "media" / "sample.stm").read_text().splitlines()]
    assert [turn for turn in turns if not any_between(active, float(turn[3]), float(turn[4]))] == []


def test_it_skips_only_long_gaps():
    assert stretches_around(np.array([0.5, 3, 11, 40, 41])) == [(0, 12), (39, 42)]
