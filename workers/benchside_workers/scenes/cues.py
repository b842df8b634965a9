"""Scenes without a model. Signs in the picture and in speech are added up, and a sum of 1 starts a scene."""

from bisect import bisect, insort
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from operator import attrgetter
from typing import NamedTuple

from benchside.core.times import Period
from benchside.formats.scenes import SceneRow
from benchside.timeline.scenes import SpokenWord
from benchside_workers.scenes.clock import IncludedClock
from benchside_workers.scenes.picture import PictureChange
from benchside_workers.scenes.speech import SentenceCue, sentence_cues

MIN_SCENE_SECONDS = 10
MIN_SPOKEN_SCENE_SECONDS = 20  # for a scene that only speech suggests
NEAR_SECONDS = 2  # A change in the picture and a break between sentences are one sign when this close.
LEAD_SECONDS = 8  # by which an announcement may come before the change
SILENT_SECONDS = 15  # This far from any word, the picture decides alone.
BRIEF_VIEW_SECONDS = 15
STILL_SECONDS = 120

DECISIVE_PAUSE = 20.0
DECISIVE_PAUSE_WITHOUT_PICTURE = 4.0
DECISIVE_SHARE_IN_SILENCE = 0.15

NEW_VIEW = 0.7  # to which the changed share of the picture is added
BRIEF_VIEW = -0.5
MID_SENTENCE = -0.3
STILL_PICTURE = 0.5  # Less is asked of speech where the picture is missing or never changes.


class BoundaryCue(NamedTuple):
    strength: float
    second: float
    min_scene_seconds: float


def scenes_from_cues(
    changes: Sequence[PictureChange] | None,
    words: Sequence[SpokenWord],
    duration: float,
    excluded: Sequence[Period] = (),
) -> list[SceneRow]:
    """`changes` is None if the recording has no picture. Excluded stretches count as if they were cut out."""
    clock = IncludedClock(excluded)
    words = [
        SpokenWord(clock.included(word.start), clock.included(word.end), word.text)
        for word in words
        if not clock.excludes(word.start)
    ]
    sentences = sentence_cues(words, DECISIVE_PAUSE_WITHOUT_PICTURE if changes is None else DECISIVE_PAUSE)
    views = [each._replace(second=clock.included(each.second)) for each in changes or ()]
    cues = [*_picture_cues(views, sentences, words), *_speech_cues(views, sentences)]
    chosen = _scene_starts(cues, clock.included(duration))
    starts = [0.0, *(float(int(round(clock.recorded(second), 3))) for second in chosen)]
    bounds = zip(starts, [*starts[1:], duration], strict=True)
    return [SceneRow(f"Scene {number}", start, end) for number, (start, end) in enumerate(bounds, 1)]


def _picture_cues(
    changes: Sequence[PictureChange], sentences: Sequence[SentenceCue], words: Sequence[SpokenWord]
) -> Iterator[BoundaryCue]:
    for change, following in zip_longest(changes, changes[1:]):
        # However different a cutaway looks, that says nothing of the task.
        second, share = change.second, 0 if change.is_cutaway else change.share
        if _is_silent(second, words):
            yield BoundaryCue(share / DECISIVE_SHARE_IN_SILENCE, second, MIN_SCENE_SECONDS)
            continue
        is_brief = following is not None and following.second - second < BRIEF_VIEW_SECONDS
        seen = NEW_VIEW + share + BRIEF_VIEW * is_brief
        if announcement := _announcement_of(second, sentences):
            yield BoundaryCue(seen + announcement.strength, announcement.start, MIN_SCENE_SECONDS)
        else:
            heard = max((each.strength for each in _breaks_at(second, sentences)), default=MID_SENTENCE)
            yield BoundaryCue(seen + heard, second, MIN_SCENE_SECONDS)


def _speech_cues(changes: Sequence[PictureChange], sentences: Sequence[SentenceCue]) -> Iterator[BoundaryCue]:
    """People announce a task and then work on in silence, so the scene starts where speech resumes."""
    counted = {each for change in changes for each in _breaks_at(change.second, sentences)}
    seconds = [change.second for change in changes]
    for sentence in sentences:
        if sentence not in counted:
            start = sentence.start
            is_still = bisect(seconds, start - STILL_SECONDS) == bisect(seconds, start + STILL_SECONDS)
            yield BoundaryCue(sentence.strength + STILL_PICTURE * is_still, start, MIN_SPOKEN_SCENE_SECONDS)


def _breaks_at(second: float, sentences: Sequence[SentenceCue]) -> Sequence[SentenceCue]:
    first = bisect(sentences, second - NEAR_SECONDS, key=attrgetter("start"))
    return sentences[first : bisect(sentences, second + NEAR_SECONDS, key=attrgetter("quiet_from"))]


def _announcement_of(second: float, sentences: Sequence[SentenceCue]) -> SentenceCue | None:
    """People say what they will do, and only then turn to it."""
    first = bisect(sentences, second - LEAD_SECONDS, key=attrgetter("start"))
    stop = bisect(sentences, second - NEAR_SECONDS, key=attrgetter("start"))
    return next((each for each in sentences[first:stop] if each.announces), None)


def _is_silent(second: float, words: Sequence[SpokenWord]) -> bool:
    last = bisect(words, second + SILENT_SECONDS, key=attrgetter("start")) - 1
    return last < 0 or words[last].end < second - SILENT_SECONDS


def _scene_starts(cues: Sequence[BoundaryCue], duration: float) -> list[float]:
    """Where cues are too close together, only the strongest starts a scene."""
    bounds = [0.0, duration]
    for cue in sorted((cue for cue in cues if cue.strength >= 1 and 0 < cue.second < duration), reverse=True):
        after = bisect(bounds, cue.second)
        if min(cue.second - bounds[after - 1], bounds[after] - cue.second) >= cue.min_scene_seconds:
            insort(bounds, cue.second)
    return bounds[1:-1]
