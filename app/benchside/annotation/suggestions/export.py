"""The suggestions that nobody has dealt with in the agreed layer, as the rows of a file."""

from collections import deque
from collections.abc import Iterator, Sequence

from sqlmodel import Session

from benchside.annotation.spans.export import line_ids_of
from benchside.annotation.spans.service import agreed
from benchside.annotation.suggestions import listing
from benchside.annotation.suggestions.listing import Placed
from benchside.annotation.transcripts.service import lines_of, to_transcript_line
from benchside.core.times import Period
from benchside.db.tables import Recording, Span
from benchside.formats.labels import LabelledSpan
from benchside.formats.suggestions import Source, with_source
from benchside.recordings import exclusions


def open_suggestions(db: Session, recording: Recording) -> list[Placed]:
    """Those that are not dismissed, and that no span mostly covers."""
    standing = [each for each in listing.placed(db, recording, None) if not each.dismissed]
    return list(_uncovered(standing, agreed(db, recording.id))) if standing else []


def shared_rows(db: Session, recording: Recording) -> list[LabelledSpan]:
    """They name lines by the ids that an exported transcript gives them."""
    if not (suggestions := open_suggestions(db, recording)):
        return []
    lines = lines_of(db, recording.id)
    positions: dict[str | None, int] = {line.id: line.position for line in lines}
    rows = [_to_labelled_span(each, positions) for each in suggestions]
    return exclusions.withheld(db, recording.id).labelled(rows, list(map(to_transcript_line, lines)))


def _uncovered(suggestions: Sequence[Placed], spans: Sequence[Span]) -> Iterator[Placed]:
    """Both are in time order. The studio's `suggestions.js` has the same rule."""
    later = deque(Period(span.start, span.end) for span in spans)
    near: list[Period] = []
    for each in suggestions:
        period = Period(each.start, each.end)
        while later and later[0].start <= period.end:
            near.append(later.popleft())
        near = [span for span in near if span.end >= period.start]
        if not any(_covers_most(span, period) for span in near):
            yield each


def _covers_most(span: Period, suggestion: Period) -> bool:
    shared = -span.distance(suggestion)
    return shared > suggestion.width / 2 if suggestion.width else shared >= 0


def _to_labelled_span(each: Placed, positions: dict[str | None, int]) -> LabelledSpan:
    line_ids = line_ids_of(each.anchor, positions) if each.anchor else ()
    span = LabelledSpan(each.id, each.start, each.end, tuple(each.labels), each.quote, line_ids)
    return with_source(span, Source(each.source, each.imported), each.score)
