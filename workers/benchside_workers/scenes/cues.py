"""Scenes without a model, from changes in the picture and pauses in speech."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchside.formats.scenes import SceneRow
from benchside.timeline.scenes import SpokenWord
from benchside_workers.scenes.picture import PictureChange

SHORTEST_SCENE = 10
SHORTEST_PAUSE = 1.5
NEAR = 3  # seconds between a pause and a change that bear each other out

# What is enough, alone, to start a scene.
TELLING_SHARE = 0.15
TELLING_PAUSE = 20.0
TELLING_PAUSE_UNSEEN = 4.0  # where there is no picture to go by


class Pause(NamedTuple):
    start: float
    end: float


class BoundaryCue(NamedTuple):
    strength: float
    second: int


def scenes_from_cues(
    changes: Sequence[PictureChange] | None, words: Sequence[SpokenWord], duration: float
) -> list[SceneRow]:
    """`changes` is None for sound alone."""
    pauses = list(_pauses(words))
    cues = _pause_cues(pauses, TELLING_PAUSE_UNSEEN) if changes is None else _picture_cues(changes, pauses)
    starts = _spaced(cues, duration)
    bounds = zip(starts, [*starts[1:], duration], strict=True)
    return [SceneRow(f"Scene {number}", start, end) for number, (start, end) in enumerate(bounds, 1)]


def _pauses(words: Sequence[SpokenWord]) -> Iterator[Pause]:
    quiet_from = words[0].end if words else 0
    for word in words:
        if word.start - quiet_from >= SHORTEST_PAUSE:
            yield Pause(quiet_from, word.start)
        quiet_from = max(quiet_from, word.end)


def _pause_cues(pauses: Sequence[Pause], telling: float) -> list[BoundaryCue]:
    """People announce a task and then work on in silence, so the scene starts where speech resumes."""
    return [BoundaryCue(end - start, int(end)) for start, end in pauses if end - start >= telling]


def _picture_cues(changes: Sequence[PictureChange], pauses: Sequence[Pause]) -> list[BoundaryCue]:
    """A large change, a small one at a pause, or a long pause in which the picture shows nothing."""
    seen = [
        BoundaryCue(change.share, change.second)
        for change in changes
        if change.share >= TELLING_SHARE or any(_is_near(change, pause) for pause in pauses)
    ]
    unexplained = [pause for pause in pauses if not any(_is_near(change, pause) for change in changes)]
    return seen + _pause_cues(unexplained, TELLING_PAUSE)


def _is_near(change: PictureChange, pause: Pause) -> bool:
    return pause.start - NEAR <= change.second <= pause.end + NEAR


def _spaced(cues: Sequence[BoundaryCue], duration: float) -> list[float]:
    """The starts of scenes. Of cues that are too close together, the strongest stands."""
    starts = [0.0]
    for cue in sorted(cues, reverse=True):
        is_apart = all(abs(cue.second - start) >= SHORTEST_SCENE for start in starts)
        if is_apart and cue.second <= duration - SHORTEST_SCENE:
            starts.append(float(cue.second))
    return sorted(starts)
