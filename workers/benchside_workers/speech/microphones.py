"""Tells who speaks from one microphone for each person: the one that is loudest for its own usual level."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from benchside.formats.rttm import Turn
from benchside_workers.speech.loudness import FRAMES_PER_SECOND, frame_power
from benchside_workers.speech.transcribed_sound import Floats, Source

# Levels are averaged over a syllable, which also hides small errors of alignment.
SMOOTHED_FRAMES = 5
MAX_PAUSE_SECONDS = 0.5
# In decibels, speech is at least so far above the background, and at most so far below its usual level.
ABOVE_BACKGROUND, BELOW_USUAL = 4, 15
# A microphone that wins by less than a tie hears only another person. A voice is weaker by `BLEED` in those.
TIE, BLEED = 2.5, 7
ROUNDS = 5
NOBODY = -1

Indexes = NDArray[np.intp]


def turns_by_microphone(microphones: Sequence[tuple[str, Source]], seconds: float) -> list[Turn]:
    """Each microphone comes with its speaker's name. Where two speak at once, the louder has the turn."""
    times = (np.arange(round(seconds * FRAMES_PER_SECOND)) + 0.5) / FRAMES_PER_SECOND
    present = [(name, source) for name, source in microphones if source.reaches(times).any()]
    if not present:
        return []
    names = [name for name, _ in present]
    levels = np.array([_levels(source, times) for _, source in present])
    background, loud = np.array([np.percentile(each[np.isfinite(each)], [10, 99]) for each in levels]).T
    audible = levels > background[:, None] + ABOVE_BACKGROUND
    relative = levels - _usual_levels(levels, audible, loud, loud - background)[:, None]
    winners = _loudest(relative, audible)
    _credit_the_missing(winners, relative, audible, names)
    return _turns(winners, names)


def _levels(source: Source, times: Floats) -> Floats:
    """In decibels, and minus infinity where the microphone was not recording."""
    power = np.convolve(frame_power(source.audio), np.ones(SMOOTHED_FRAMES) / SMOOTHED_FRAMES)
    middles = (np.arange(len(power)) - SMOOTHED_FRAMES // 2 + 0.5) / FRAMES_PER_SECOND
    levels = np.interp(source.own_times(times), middles, 10 * np.log10(power))
    return np.where(source.reaches(times), levels, -np.inf)


def _loudest(relative: Floats, audible: NDArray[np.bool_]) -> Indexes:
    speaking = audible & (relative > -BELOW_USUAL)
    return np.where(speaking.any(axis=0), np.where(speaking, relative, -np.inf).argmax(axis=0), NOBODY)


def _usual_levels(levels: Floats, audible: NDArray[np.bool_], loud: Floats, clarity: Floats) -> Floats:
    """Each microphone's level while its own person speaks, which takes its gain out of the comparison."""
    usual = loud.copy()
    for _ in range(ROUNDS):
        winners = _loudest(levels - usual[:, None], audible)
        for index in set(winners.tolist()) - {NOBODY}:
            usual[index] = np.percentile(levels[index, winners == index], 75)
    # Someone who hardly speaks has been given the level of the others' voices in their microphone.
    relative = levels - usual[:, None]
    for index in set(winners.tolist()) - {NOBODY}:
        won = relative[:, winners == index]
        if (
            len(clearer := won[clarity > clarity[index]])
            and np.median(won[index] - clearer.max(axis=0)) < TIE
        ):
            usual[index] += BLEED
    return usual


def _credit_the_missing(
    winners: Indexes, relative: Floats, audible: NDArray[np.bool_], names: list[str]
) -> None:
    """While one person's microphone is off, a voice that is faint in all the others is theirs."""
    around = np.pad(relative.max(axis=0), FRAMES_PER_SECOND // 2, "edge")
    faint = sliding_window_view(around, FRAMES_PER_SECOND + 1).max(axis=1) < -BLEED / 2
    off = {name: np.isinf(relative[np.array(names) == name]).all(axis=0) for name in names}
    only_one = np.sum(list(off.values()), axis=0) == 1
    for name, is_off in off.items():
        winners[is_off & only_one & faint & audible.any(axis=0)] = names.index(name)


def _turns(winners: Indexes, names: list[str]) -> list[Turn]:
    turns: list[Turn] = []
    frame = 0
    for index, run in groupby(winners.tolist()):
        start, frame = frame / FRAMES_PER_SECOND, frame + len(list(run))
        if index == NOBODY:
            continue
        if turns and turns[-1].speaker == names[index] and start - turns[-1].end <= MAX_PAUSE_SECONDS:
            start = turns.pop().start
        turns.append(Turn(start, frame / FRAMES_PER_SECOND, names[index]))
    return turns
