"""Moving spans with their words when lines are corrected."""

from collections.abc import Sequence

from sqlmodel import Session, col, or_, select

from benchside.annotation.spans.alignment import Alignment
from benchside.annotation.spans.anchors import SEARCH_SECONDS, Anchor, TranscriptText
from benchside.annotation.spans.placement import loose, set_anchor
from benchside.annotation.transcripts.corrections import ReplacedLines
from benchside.annotation.transcripts.service import lines_of
from benchside.db.tables import Recording, Span


class Shift:
    """Where the places in rewritten lines are in the corrected transcript."""

    def __init__(self, rewrite: ReplacedLines, corrected: TranscriptText) -> None:
        self.old, new = TranscriptText(rewrite.before), TranscriptText(rewrite.after)
        self.alignment = Alignment(self.old.text, new.text)
        self.begin = corrected.offset(new.lines[0].id, 0)
        self.stop = self.begin + len(new.text)

    def start(self, line_id: str, offset: int) -> int:
        """A bound whose word is gone retreats into the span."""
        rest = self.alignment.carry(self.old.offset(line_id, offset), len(self.old.text))
        return self.begin + rest[0] if rest else self.stop

    def end(self, line_id: str, offset: int) -> int:
        opening = self.alignment.carry(0, self.old.offset(line_id, offset))
        return self.begin + opening[1] if opening else self.begin


def shift_spans(db: Session, recording: Recording, rewrites: Sequence[ReplacedLines]) -> list[Span]:
    """Return the spans that changed. Deleted ones move too, since they can be brought back."""
    if not rewrites:
        return []
    passage = TranscriptText(lines_of(db, recording.id))
    shifts: dict[str, Shift] = {}
    for rewrite in rewrites:
        shifts |= dict.fromkeys((line.id for line in rewrite.before), Shift(rewrite, passage))
    # A span of several lines may cover a rewritten one without ending in it.
    touched = or_(col(Span.start_line_id).in_(shifts), col(Span.start_line_id) != col(Span.end_line_id))
    spans = db.exec(select(Span).where(Span.recording_id == recording.id, touched)).all()
    returned = [span for span in loose(db, recording) if _take_back(span, rewrites, passage, recording)]
    return [span for span in spans if _move(span, shifts, passage, recording)] + returned


def _take_back(
    span: Span, rewrites: Sequence[ReplacedLines], passage: TranscriptText, recording: Recording
) -> bool:
    """Place a loose span if these corrections have brought its words back."""
    for rewrite in rewrites:
        start, end = rewrite.after[0].start, rewrite.after[-1].end
        near = span.end and start <= span.end + SEARCH_SECONDS and span.start <= end + SEARCH_SECONDS
        found = passage.find(span.quote, span.start, span.end, (span.prefix, span.suffix)) if near else None
        if found and _is_new(found, span, rewrite):
            set_anchor(span, found, recording)
            return True
    return False


def _is_new(found: Anchor, span: Span, rewrite: ReplacedLines) -> bool:
    """Like words that were there all along are not the span's own."""
    if (found.prefix, found.quote, found.suffix) == (span.prefix, span.quote, span.suffix):
        return True
    return TranscriptText(rewrite.after).text.count(found.quote) > TranscriptText(rewrite.before).text.count(
        found.quote
    )


def _move(span: Span, shifts: dict[str, Shift], passage: TranscriptText, recording: Recording) -> bool:
    first, last, quote = str(span.start_line_id), str(span.end_line_id), span.quote
    begin = (shifts[first].start if first in shifts else passage.offset)(first, span.start_offset)
    stop = (shifts[last].end if last in shifts else passage.offset)(last, span.end_offset)
    text = passage.text[begin:stop]
    begin, stop = stop - len(text.lstrip()), begin + len(text.rstrip())
    set_anchor(span, passage.anchor(begin, stop) if text.strip() else None, recording)
    return first in shifts or last in shifts or span.quote != quote
