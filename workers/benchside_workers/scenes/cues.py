"""Scenes without a model, from changes in the picture and pauses in speech."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchside.core.times import Period
from benchside.formats.scenes import SceneRow
from benchside.timeline.scenes import SpokenWord
from benchside_workers.scenes.picture import PictureChange

MIN_SCENE_SECONDS = 10
MIN_PAUSE_SECONDS = 1.5
NEAR_SECONDS = 3  # A pause and a change in the picture confirm each other when they are this close.

# A change in this share of the picture, or a pause of this many seconds, starts a scene by itself.
DECISIVE_SHARE = 0.15
DECISIVE_PAUSE = 20.0
DECISIVE_PAUSE_WITHOUT_PICTURE = 4.0


class BoundaryCue(NamedTuple):
    strength: float
    second: int


def scenes_from_cues(
    changes: Sequence[PictureChange] | None, words: Sequence[SpokenWord], duration: float
) -> list[SceneRow]:
    """`changes` is None if the recording has no picture."""
    pauses = list(_pauses(words))
    cues = (
        _pause_cues(pauses, DECISIVE_PAUSE_WITHOUT_PICTURE)
        if changes is None
        else _picture_cues(changes, pauses)
    )
    starts = _scene_starts(cues, duration)
    bounds = zip(starts, [*starts[1:], duration], strict=True)
    return [SceneRow(f"Scene {number}", start, end) for number, (start, end) in enumerate(bounds, 1)]


def _pauses(words: Sequence[SpokenWord]) -> Iterator[Period]:
    quiet_from = words[0].end if words else 0
    for word in words:
        if word.start - quiet_from >= MIN_PAUSE_SECONDS:
            yield Period(quiet_from, word.start)
        quiet_from = max(quiet_from, word.end)


def _pause_cues(pauses: Sequence[Period], min_seconds: float) -> list[BoundaryCue]:
    """People announce a task and then work on in silence, so the scene starts where speech resumes."""
    return [BoundaryCue(end - start, int(end)) for start, end in pauses if end - start >= min_seconds]


def _picture_cues(changes: Sequence[PictureChange], pauses: Sequence[Period]) -> list[BoundaryCue]:
    """A cue is a large change, a small one at a pause, or a long pause in which nothing changes."""
    picture_cues = [
        BoundaryCue(change.share, change.second)
        for change in changes
        if change.share >= DECISIVE_SHARE or any(_is_near(change, pause) for pause in pauses)
    ]
    unexplained = [pause for pause in pauses if not any(_is_near(change, pause) for change in changes)]
    return picture_cues + _pause_cues(unexplained, DECISIVE_PAUSE)


def _is_near(change: PictureChange, pause: Period) -> bool:
    return pause.start - NEAR_SECONDS <= change.second <= pause.end + NEAR_SECONDS


def _scene_starts(cues: Sequence[BoundaryCue], duration: float) -> list[float]:
    """Where cues are too close together, only the strongest starts a scene."""
    starts = [0.0]
    for cue in sorted(cues, reverse=True):
        is_apart = all(abs(cue.second - start) >= MIN_SCENE_SECONDS for start in starts)
        if is_apart and cue.second <= duration - MIN_SCENE_SECONDS:
            starts.append(float(cue.second))
    return sorted(starts)
