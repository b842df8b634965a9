"""The part of a recording that an assignment covers.

A line belongs to the stretch in which it starts, so that no sentence is cut in two. A span that is on no
words goes by its own times. The studio's `stretches.js` has the same rule.
"""

import math
from collections.abc import Mapping, Sequence

from sqlmodel import Session, col, func, select

from benchside.annotation.spans.anchors import Anchor
from benchside.annotation.spans.edits import TextRange
from benchside.core.errors import InputError
from benchside.core.times import Period
from benchside.core.wording import clock, short_list, typed_seconds
from benchside.db.tables import Line, Recording

WHOLE = Period(0, math.inf)


def parse(start: str, end: str) -> Period | None:
    """A bound that is left blank is the recording's own. None if both are."""
    if not (start.strip() or end.strip()):
        return None
    stretch = Period(
        typed_seconds(start) if start.strip() else WHOLE.start,
        typed_seconds(end) if end.strip() else WHOLE.end,
    )
    if stretch.width <= 0:
        raise InputError(f"The stretch must end after it starts, at {clock(stretch.start)}.")
    return stretch


def fitted(db: Session, stretch: Period, recordings: Sequence[Recording]) -> dict[str, Period | None]:
    """The stretch cut to the length of each recording, by id. None where it is all of the recording."""
    if stretch == WHOLE:
        return dict.fromkeys(each.id for each in recordings)
    ends = lengths(db, recordings)
    if short := [each for each in recordings if ends.get(each.id, math.inf) <= stretch.start]:
        names = short_list([f"{each.name} ({clock(ends[each.id])})" for each in short])
        raise InputError(f"The stretch starts at {clock(stretch.start)}, after the end of {names}.")
    if stretch.end == math.inf and (unknown := [each.name for each in recordings if each.id not in ends]):
        raise InputError(
            f"Give the stretch an end, since the length of {short_list(unknown)} is not yet known."
        )
    return {each.id: _cut(stretch, ends.get(each.id, math.inf)) for each in recordings}


def _cut(stretch: Period, length: float) -> Period | None:
    cut = Period(stretch.start, min(stretch.end, length))
    return None if cut == (0, length) else cut


def lengths(db: Session, recordings: Sequence[Recording]) -> dict[str, float]:
    """In whole seconds, by id, where known. A recording without media is as long as its transcript."""
    transcribed = col(Line.recording_id).in_(
        [each.id for each in recordings if each.transcript_version and not each.duration]
    )
    last_words = select(Line.recording_id, func.max(Line.end)).where(transcribed).group_by(Line.recording_id)
    ends = dict(db.exec(last_words).all()) | {each.id: each.duration for each in recordings if each.duration}
    return {recording_id: math.ceil(end) for recording_id, end in ends.items()}


def covers(outer: Period | None, inner: Period | None) -> bool:
    outer, inner = outer or WHOLE, inner or WHOLE
    return outer.start <= inner.start and inner.end <= outer.end


def overlap(one: Period | None, other: Period | None) -> bool:
    return (one or WHOLE).distance(other or WHOLE) < 0


def line_starts(db: Session, recording: Recording) -> dict[str, float]:
    return dict(db.exec(select(Line.id, Line.start).where(Line.recording_id == recording.id)).all())


def holds(
    stretch: Period, period: Period, words: Anchor | TextRange | None, starts: Mapping[str, float]
) -> bool:
    """Whether a span lies wholly within it. `starts` is what `line_starts` gives."""
    if words is None:
        return covers(stretch, period) and period.start < stretch.end
    return all(
        stretch.start <= starts[each] < stretch.end for each in (words.start_line_id, words.end_line_id)
    )
