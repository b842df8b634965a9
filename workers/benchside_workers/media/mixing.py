"""Decodes a file's sound so that speech in any track or channel is heard.

ffmpeg's own mix takes one track, drops some channels of surround sound, and lets inverted ones cancel.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from benchside_workers.media.atomic_files import make_once, translate_disk_errors
from benchside_workers.media.channel_weights import choose_weights
from benchside_workers.media.decoder import decode, run_pass
from benchside_workers.media.encodings import BROWSER_SAMPLE_RATE, gapless_audio
from benchside_workers.media.ffmpeg import Filters, Mixed, OnSeconds, Output
from benchside_workers.media.probe import MediaInfo, is_mono_or_stereo
from benchside_workers.media.streams import Stream

EXCERPT_SECONDS = 160  # of all channels together, in moments spread over the whole file


@dataclass(frozen=True)
class Mix:
    """Without `weights`, which are one for each channel of each track, ffmpeg mixes the one track."""

    tracks: Sequence[Stream]
    weights: Sequence[float] = ()

    def at_rate(self, rate: int) -> Mixed:
        if not self.weights:
            return Mixed({self.tracks[0].index: gapless_audio(rate)})

        def summed(first: int, count: int) -> str:
            terms = (f"{self.weights[first + n]:+.4f}*c{n}" for n in range(count))
            return "mono|c0=" + "".join(terms).removeprefix("+")

        return _panned(self.tracks, rate, summed)


class _ChannelsCancelError(Exception):
    pass


def decode_sound(
    source: Path, info: MediaInfo, outputs_of: Callable[[Mix], Sequence[Output]], on_seconds: OnSeconds
) -> Mix:
    """Write the outputs, unless they exist, and return their mix."""
    mix = Mix(info.sounds)
    if _channels(info.sounds) > 1:
        mix = _measure(source, info, outputs_of(mix), on_seconds)
    decode(source, info, outputs_of(mix), on_seconds)
    return mix


def _measure(source: Path, info: MediaInfo, outputs: Sequence[Output], on_seconds: OnSeconds) -> Mix:
    """Stereo is written to `outputs` in the same pass, and kept unless its channels turn out to cancel."""
    excerpt = _excerpt_output(outputs[0].path.with_name(".excerpt"), info)
    measured: list[Mix] = []

    def measure(partials: Sequence[Output]) -> None:
        try:
            run_pass(source, info, [*partials, excerpt], on_seconds)
            measured.append(_choose_mix(info.sounds, excerpt.path))
        finally:
            excerpt.path.unlink(missing_ok=True)
        if partials and measured[0].weights:
            raise _ChannelsCancelError

    if is_mono_or_stereo(info.sounds):
        with suppress(_ChannelsCancelError):
            make_once(outputs, measure)
    if not measured:
        with translate_disk_errors():
            excerpt.path.parent.mkdir(parents=True, exist_ok=True)
            measure([])
    return measured[0]


def _excerpt_output(path: Path, info: MediaInfo) -> Output:
    """Every channel side by side, in the range of speech."""

    def placed(first: int, count: int) -> str:
        return "|".join([f"{channels}c", *(f"c{first + n}=c{n}" for n in range(count))])

    channels = _channels(info.sounds)
    one_in = math.ceil(info.duration * channels / EXCERPT_SECONDS)
    filters: Filters = {"aselect": {"expr": f"not(mod(n,{one_in}))"}, "highpass": {"f": 150}}
    first, *others = info.sounds
    tracks = _panned(info.sounds, BROWSER_SAMPLE_RATE, placed).tracks if others else {first.index: {}}
    return Output(path, {}, {"f": "f32le"}, Mixed(tracks, filters))


def _choose_mix(tracks: Sequence[Stream], excerpt: Path) -> Mix:
    weights = choose_weights(np.nan_to_num(np.fromfile(excerpt, "<f4")).reshape(-1, _channels(tracks)))
    return Mix(tracks) if is_mono_or_stereo(tracks) and min(weights) > 0 else Mix(tracks, weights)


def _panned(tracks: Sequence[Stream], rate: int, arguments: Callable[[int, int], str]) -> Mixed:
    """`arguments` gets the number of a track's first channel among them all, and how many it has."""
    firsts = accumulate((track.channels for track in tracks), initial=0)
    return Mixed(
        {
            track.index: {**gapless_audio(rate), "pan": {"args": arguments(first, track.channels)}}
            for track, first in zip(tracks, firsts, strict=False)
        }
    )


def _channels(tracks: Sequence[Stream]) -> int:
    return sum(track.channels for track in tracks)
