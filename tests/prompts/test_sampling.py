import random
from itertools import permutations
from pathlib import Path

import pytest

from benchside.core.paths import MediaFolder
from benchside.core.times import Period
from benchside.formats.conditions import VIDEO_ONLY
from benchside.prompts.answer_requests import (
    AskedItem,
    DeliveryOptions,
    RecordingMaterial,
    RequestContext,
    answer_request,
)
from benchside.prompts.catalog import PromptSet
from benchside.prompts.sampling import Focus
from benchside.prompts.view import View


def video_for(item, duration=5400, intro=0, frames=32, fps=2):
    material = RecordingMaterial(duration, intro, View.plain(MediaFolder(Path("any"))))
    delivery = DeliveryOptions(frames=frames, focus=Focus(fps=fps))
    context = RequestContext(PromptSet({}), VIDEO_ONLY, delivery, material, 0)
    return answer_request(context, item, "answer.txt").video


def inside(times, start, end):
    return sum(start <= time < end for time in times)


@pytest.mark.parametrize("seed", range(40))
def test_timed_options_get_equal_frames_whichever_is_right(seed):
    rng = random.Random(seed)
    duration, intro, width = rng.uniform(900, 9000), rng.uniform(0, 60), rng.choice([10, 30, 60])
    frames, fps = rng.choice([1, 2, 3, 4, 8, 32, 100, 1000]), rng.choice([0.5, 1, 2, 5])
    starts = rng.sample(range(60, int(duration) - 120, width), 3)
    options = [Period(start, start + width) for start in starts]
    stage, current = rng.choice([("stage2", f"{duration - 20:.0f}s-{duration - 10:.0f}s"), ("stage3", None)])

    def asked(order, key):
        choices = dict(zip("ABC", map(str, order), strict=True))
        item = AskedItem(stage, "When?", choices, current, key, Period(key.start - 15, key.end + 15))
        return video_for(item, duration, intro, frames, fps)

    [video] = {asked(order, key) for order in permutations(options) for key in options}
    [count] = {inside(video.times, *option) for option in options}
    assert count >= min(frames // 6, width * fps)
    assert bool(count) == (frames >= 3)
    assert len(set(video.times)) == len(video.times) <= frames
    assert intro <= video.times[0] <= video.times[-1] < duration


def test_the_current_point_or_each_lead_in_is_shown_too():
    choices = {"A": "1000s-1030s", "B": "200s-230s", "C": "3000s-3030s"}
    times = video_for(AskedItem("stage2", "When?", choices, "4000s-4040s")).times
    assert [inside(times, start, start + 40) for start in (200, 1000, 3000, 4000)] == [7] * 4
    assert len(times) == 32
    times = video_for(AskedItem("stage3", "When?", choices)).times
    for start in (200, 1000, 3000):
        assert (inside(times, start - 30, start), inside(times, start, start + 30)) == (3, 6)


def test_frames_gather_in_a_clips_middle_and_at_an_interviews_moment():
    choices = {"A": "Heat", "B": "Cold"}
    times = video_for(AskedItem("stage1", "Why?", choices, clip=Period(100, 130))).times
    assert [inside(times, start, start + 10) for start in (100, 110, 120)] == [8, 16, 8]
    times = video_for(AskedItem("interview", "Why?", choices, reference=Period(800, 810))).times
    assert (inside(times, 785, 825), len(times)) == (16, 32)


def test_a_clip_too_short_for_the_rate_still_gets_a_frame():
    assert video_for(AskedItem("stage1", "Why?", {}, clip=Period(101, 105)), fps=0.1).times == (110,)
