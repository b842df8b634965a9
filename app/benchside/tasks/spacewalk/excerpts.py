"""What a model is given of a long procedure: windows of its video, and the sentences spoken in them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from benchside.core.times import Period
from benchside.core.wording import applicable
from benchside.prompts.answer_requests import AskedItem, RequestContext, question_text
from benchside.prompts.request import Request, Video


def window_around(time: float, seconds: float, duration: float | None) -> Period:
    end = time + seconds / 2
    return Period(max(time - seconds / 2, 0), min(end, duration or end))


def excerpt_request(
    context: RequestContext, item: AskedItem, templates: Sequence[str], windows: Iterable[Period]
) -> Request:
    material, merged, video = context.material, _merge_overlaps(windows), None
    if material.media and not context.condition.no_video:
        # The small copy has a frame for each second, and even an empty window must hold one.
        shown = _merge_overlaps(Period(start, max(end, start + 1)) for start, end in merged)
        skips = tuple(Period(one.end, other.start) for one, other in pairwise(shown))
        start, end = shown[0].start, shown[-1].end
        video = Video(material.media, start, end, frames=context.delivery.frames, skips=skips)
    heard = merged if context.condition.has_text else []
    lines = dict.fromkeys(line for window in heard for line in material.spoken_in(window))
    excerpts = context.prompts.fill(
        templates[1],
        windows=", ".join(map(str, merged)) if video else "",
        transcript="".join(f"\n[{period}] {text}" for period, text in lines),
    )
    text = "\n\n".join(applicable(excerpts, question_text(context, item, templates[0])))
    letters = "".join(label for label in item.choices if label.isalpha())
    return Request(text, video=video, letters=letters, temperature=context.temperature)


def _merge_overlaps(windows: Iterable[Period]) -> list[Period]:
    merged: list[Period] = []
    for start, end in sorted(windows):
        if merged and start <= merged[-1].end:
            merged[-1] = Period(merged[-1].start, max(merged[-1].end, end))
        else:
            merged.append(Period(start, end))
    return merged
