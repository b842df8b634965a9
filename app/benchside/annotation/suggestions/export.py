"""The suggestions that nobody has dealt with in the agreed layer, as the rows of a file."""

from collections import deque
from collections.abc import Iterable, Iterator

from sqlmodel import Session

from benchside.annotation.spans.anchors import Anchor, TranscriptText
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
    """Those not dismissed, whose words or else time no span mostly covers, as in the studio's coverage.js."""
    if not (standing := [each for each in listing.placed(db, recording, None) if not each.dismissed]):
        return []
    transcript, spans = listing.transcript_of(db, recording), agreed(db, recording.id)
    words = {each.id: _in_text(transcript, each.anchor) for each in standing if each.anchor}
    times = {each.id: Period(each.start, each.end) for each in standing if not each.anchor}
    left = set(_uncovered(words, [_in_text(transcript, span) for span in spans if span.start_line_id]))
    left.update(_uncovered(times, [Period(span.start, span.end) for span in spans]))
    return [each for each in standing if each.id in left]


def shared_rows(db: Session, recording: Recording) -> list[LabelledSpan]:
    """They name lines by the ids that an exported transcript gives them."""
    if not (suggestions := open_suggestions(db, recording)):
        return []
    lines = lines_of(db, recording.id)
    positions: dict[str | None, int] = {line.id: line.position for line in lines}
    rows = [_to_labelled_span(each, positions) for each in suggestions]
    return exclusions.withheld(db, recording.id).labelled(rows, list(map(to_transcript_line, lines)))


def _in_text(transcript: TranscriptText, bounds: Anchor | Span) -> Period:
    start = transcript.offset(str(bounds.start_line_id), bounds.start_offset)
    return Period(start, transcript.offset(str(bounds.end_line_id), bounds.end_offset))


def _uncovered(suggestions: dict[str, Period], spans: Iterable[Period]) -> Iterator[str]:
    later = deque(sorted(spans, key=lambda span: span.start))
    near: list[Period] = []
    for key, period in sorted(suggestions.items(), key=lambda item: item[1].start):
        while later and later[0].start <= period.end:
            near.append(later.popleft())
        near = [span for span in near if span.end >= period.start]
        if not any(_covers_most(span, period) for span in near):
            yield key


def _covers_most(span: Period, suggestion: Period) -> bool:
    shared = -span.distance(suggestion)
    return shared > suggestion.width / 2 if suggestion.width else shared >= 0


def _to_labelled_span(each: Placed, positions: dict[str | None, int]) -> LabelledSpan:
    line_ids = line_ids_of(each.anchor, positions) if each.anchor else ()
    span = LabelledSpan(each.id, each.start, each.end, tuple(each.labels), each.quote, line_ids)
    return with_source(span, Source(each.source, each.imported), each.score)
