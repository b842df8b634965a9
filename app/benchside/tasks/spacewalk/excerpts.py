"""What a model is given of a long procedure: windows of its video, and the sentences spoken in them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from benchside.core.times import Period
from benchside.core.wording import applicable
from benchside.prompts import answer_requests
from benchside.prompts.answer_requests import AskedItem, RequestContext
from benchside.prompts.request import Request, Video


def window_around(time: float, seconds: float, duration: float | None) -> Period:
    end = time + seconds / 2
    return Period(max(time - seconds / 2, 0), min(end, duration or end))


def excerpt_request(
    occasion: RequestContext, asked: AskedItem, templates: Sequence[str], windows: Iterable[Period]
) -> Request:
    material, joined, video = occasion.material, _joined(windows), None
    if material.media and not occasion.setting.no_video:
        # The small copy has a frame for each second, and even an empty window must hold one.
        shown = _joined(Period(start, max(end, start + 1)) for start, end in joined)
        skips = tuple(Period(one.end, other.start) for one, other in pairwise(shown))
        video = Video(
            material.media, shown[0].start, shown[-1].end, frames=occasion.delivery.frames, skips=skips
        )
    heard = joined if occasion.setting.has_text else []
    said = dict.fromkeys(line for window in heard for line in material.spoken_in(window))
    context = occasion.wording.fill(
        templates[1],
        windows=", ".join(map(str, joined)) if video else "",
        transcript="".join(f"\n[{period}] {text}" for period, text in said),
    )
    text = "\n\n".join(applicable(context, answer_requests.question_text(occasion, asked, templates[0])))
    letters = "".join(label for label in asked.choices if label.isalpha())
    return Request(text, video=video, letters=letters, temperature=occasion.temperature)


def _joined(windows: Iterable[Period]) -> list[Period]:
    joined: list[Period] = []
    for start, end in sorted(windows):
        if joined and start <= joined[-1].end:
            joined[-1] = Period(joined[-1].start, max(joined[-1].end, end))
        else:
            joined.append(Period(start, end))
    return joined
