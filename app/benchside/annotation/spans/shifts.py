"""Moving spans with their words when lines are corrected."""

from collections.abc import Sequence
from itertools import takewhile

from sqlmodel import Session, and_, col, func, or_, select

from benchside.annotation.spans.alignment import Alignment
from benchside.annotation.spans.anchors import CONTEXT_LENGTH, SEARCH_SECONDS, Anchor, TranscriptText
from benchside.annotation.spans.placement import loose_spans, set_anchor
from benchside.annotation.transcripts.corrections import ReplacedLines
from benchside.annotation.transcripts.service import lines_of
from benchside.db.tables import Line, Recording, Span


class OffsetMap:
    """Maps offsets in the lines whose text a correction changed to offsets in the corrected transcript."""

    def __init__(self, replaced: ReplacedLines, corrected: TranscriptText) -> None:
        leading = _count_same(replaced.before, replaced.after)
        before, after = replaced.before[leading:], replaced.after[leading:]
        trailing = _count_same(before[::-1], after[::-1])
        self.old, new = (TranscriptText(lines[: len(lines) - trailing]) for lines in (before, after))
        self.alignment = Alignment(self.old.text, new.text)
        begin = corrected.offset(replaced.after[0].id, 0) if replaced.after else 0
        begin += sum(len(line.text) + 1 for line in replaced.after[:leading])
        self.begin = min(begin, len(corrected.text))
        self.stop = self.begin + len(new.text)

    def start(self, line_id: str, offset: int) -> int:
        """If the word at a span's start or end is gone, that bound moves inwards to the next word."""
        after = self.alignment.map_range(self.old.offset(line_id, offset), len(self.old.text))
        return self.begin + after[0] if after else self.stop

    def end(self, line_id: str, offset: int) -> int:
        before = self.alignment.map_range(0, self.old.offset(line_id, offset))
        return self.begin + before[1] if before else self.begin


def _count_same(before: Sequence[Line], after: Sequence[Line]) -> int:
    pairs = zip(before, after, strict=False)
    return len(list(takewhile(lambda pair: (pair[0].id, pair[0].text) == (pair[1].id, pair[1].text), pairs)))


def shift_spans(db: Session, recording: Recording, corrections: Sequence[ReplacedLines]) -> list[Span]:
    """Return the spans that changed. Deleted ones move too, since they can be brought back."""
    if not corrections:
        return []
    corrected = {line.id for replaced in corrections for line in replaced.after}
    spans = _spans_touching(db, recording, corrections, _positions_of(db, corrected))
    loose = [span for span in loose_spans(db, recording) if any(_is_near(span, each) for each in corrections)]
    ends = {str(line_id) for span in spans for line_id in (span.start_line_id, span.end_line_id)}
    # Reading every line of a long recording would hold up other people's saves.
    around = None if loose else _positions_of(db, corrected | ends, margin=CONTEXT_LENGTH)
    transcript = TranscriptText(lines_of(db, recording.id, around))
    maps: dict[str, OffsetMap] = {}
    for replaced in corrections:
        offset_map = OffsetMap(replaced, transcript)
        maps |= dict.fromkeys((line.id for line in offset_map.old.lines), offset_map)
    retimed = {line_id for replaced in corrections for line_id in replaced.retimed_ids}
    placed = [span for span in loose if _place_loose(span, corrections, transcript, recording)]
    moved = [span for span in spans if _move(span, maps, transcript, recording)]
    return moved + placed + [span for span in spans if _retime(span, retimed, transcript)]


def _positions_of(db: Session, line_ids: set[str], margin: int = 0) -> range:
    bounds = select(func.min(Line.position), func.max(Line.position)).where(col(Line.id).in_(line_ids))
    first, last = db.exec(bounds).one()
    return range((first or 0) - margin, (last or 0) + margin + 1)


def _spans_touching(
    db: Session, recording: Recording, corrections: Sequence[ReplacedLines], positions: range
) -> Sequence[Span]:
    replaced = [line.id for each in corrections for line in each.before]
    start, end = col(Span.start_line_id), col(Span.end_line_id)
    lines = select(Line.id).where(Line.recording_id == recording.id)
    # A span of several lines may cover a rewritten one without ending in it.
    covers = and_(
        start != end,
        start.in_(lines.where(Line.position < positions.stop)),
        end.in_(lines.where(Line.position >= positions.start)),
    )
    touched = or_(start.in_(replaced), end.in_(replaced), covers)
    return db.exec(select(Span).where(Span.recording_id == recording.id, touched)).all()


def _is_near(span: Span, replaced: ReplacedLines) -> bool:
    if not (span.end and replaced.after):
        return False
    start, end = replaced.after[0].start, replaced.after[-1].end
    return start <= span.end + SEARCH_SECONDS and span.start <= end + SEARCH_SECONDS


def _place_loose(
    span: Span, corrections: Sequence[ReplacedLines], transcript: TranscriptText, recording: Recording
) -> bool:
    """Place a loose span if these corrections have brought its words back."""
    for replaced in (each for each in corrections if _is_near(span, each)):
        found = transcript.find(span.quote, span.start, span.end, (span.prefix, span.suffix))
        if found and _is_new(found, span, replaced):
            set_anchor(span, found, recording)
            return True
    return False


def _is_new(found: Anchor, span: Span, replaced: ReplacedLines) -> bool:
    """Whether the correction brought these words in. Similar words that were already there do not count."""
    if (found.prefix, found.quote, found.suffix) == (span.prefix, span.quote, span.suffix):
        return True
    old_text, new_text = TranscriptText(replaced.before).text, TranscriptText(replaced.after).text
    return new_text.count(found.quote) > old_text.count(found.quote)


def _move(span: Span, maps: dict[str, OffsetMap], transcript: TranscriptText, recording: Recording) -> bool:
    first, last, quote = str(span.start_line_id), str(span.end_line_id), span.quote
    begin = (maps[first].start if first in maps else transcript.offset)(first, span.start_offset)
    stop = (maps[last].end if last in maps else transcript.offset)(last, span.end_offset)
    text = transcript.text[begin:stop]
    begin, stop = stop - len(text.lstrip()), begin + len(text.rstrip())
    set_anchor(span, transcript.anchor(begin, stop) if text.strip() else None, recording)
    return first in maps or last in maps or span.quote != quote


def _retime(span: Span, retimed: set[str], transcript: TranscriptText) -> bool:
    """When a person says that a line was spoken at another time, so were the spans' words in it."""
    first, last = str(span.start_line_id), str(span.end_line_id)
    if retimed.isdisjoint((first, last)):
        return False
    anchor = transcript.anchor(
        transcript.offset(first, span.start_offset), transcript.offset(last, span.end_offset)
    )
    span.start = anchor.start if first in retimed else span.start
    span.end = max(span.start, anchor.end if last in retimed else span.end)
    return True
