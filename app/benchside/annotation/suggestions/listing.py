"""A recording's suggestions as they stand today: on its transcript, with its labels, outside exclusions."""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from sqlalchemy import select
from sqlmodel import Session, col

from benchside.annotation import assignments, stretches
from benchside.annotation.spans.alignment import similarity
from benchside.annotation.spans.anchors import MIN_SIMILARITY, SEARCH_SECONDS, Anchor, TranscriptText
from benchside.annotation.spans.edits import TextRange
from benchside.annotation.suggestions.dismissals import Dismissed
from benchside.annotation.suggestions.store import is_current
from benchside.core.times import Period, first_overlap
from benchside.db.steps import table_of
from benchside.db.tables import Account, Line, Recording, Suggestion
from benchside.projects import labels
from benchside.recordings import exclusions

_RANGE_FIELDS = tuple(TextRange.model_fields)


class Placed(NamedTuple):
    id: str
    source: str
    imported: bool
    score: float | None
    labels: list[str]
    start: float
    end: float
    quote: str
    anchor: Anchor | None
    dismissed: bool


def for_studio(
    db: Session, recording: Recording, account: Account, layer: str | None
) -> list[dict[str, Any]]:
    assignment = assignments.binding_assignment(db, recording, account)
    if assignment and not assignment.shows_suggestions:
        return []
    found = placed(db, recording, layer)
    if assignment and (stretch := assignment.stretch):
        starts = stretches.line_starts(db, recording)
        found = [
            one for one in found if stretches.holds(stretch, Period(one.start, one.end), one.anchor, starts)
        ]
    if found and assignment and not assignment.done_at:
        assignment.was_offered_suggestions = True
    return [_to_json(each) for each in found]


def placed(db: Session, recording: Recording, layer: str | None) -> list[Placed]:
    return sorted(_place_each(db, recording, layer), key=lambda each: (each.start, each.end, each.id))


def _place_each(db: Session, recording: Recording, layer: str | None) -> Iterator[Placed]:
    """Rows are read as plain columns, since building their objects would take longer than all the rest."""
    rows = db.connection().execute(select(table_of(Suggestion)).where(is_current(recording.id))).all()
    if not rows or recording.interview_of_id:
        return
    transcript, dismissed = transcript_of(db, recording), Dismissed(db, recording.id, layer)
    excluded = exclusions.withheld(db, recording.id).speech
    scheme = labels.scheme(db, recording.project_id)
    names = labels.current_names_of(each for each in scheme if not each.archived)
    for row in cast(list[Suggestion], rows):
        anchor = _anchor_of(row, transcript)
        start, end, quote = (
            (anchor.start, anchor.end, anchor.quote) if anchor else (row.start, row.end, row.quote)
        )
        current = labels.renamed((name for name in row.labels if name in names), names)
        is_excluded = first_overlap(excluded, min(start, row.start), max(end, row.end))
        has_lost_its_words = row.quote and not anchor and not row.imported
        if current and not is_excluded and not has_lost_its_words:
            is_dismissed = bool(dismissed.causes(row))
            yield Placed(
                row.id, row.source, row.imported, row.score, current, start, end, quote, anchor, is_dismissed
            )


def _anchor_of(suggestion: Suggestion, transcript: TranscriptText) -> Anchor | None:
    """Its own words, or else those now spoken at its time, which a file's text must at least resemble.

    Aligning words, as spans are placed, would take too long for thousands.
    """
    quote, start, end = suggestion.quote.strip(), suggestion.start, suggestion.end
    if not quote:
        return None
    if anchor := transcript.find_verbatim(quote, start, end):
        return anchor
    spoken = transcript.spoken_between(start, end)
    if spoken and similarity(quote, spoken.quote) >= MIN_SIMILARITY:
        return spoken
    moved = transcript.find_verbatim(quote, start - SEARCH_SECONDS, end + SEARCH_SECONDS)
    return moved or (None if suggestion.imported else spoken)


def transcript_of(db: Session, recording: Recording) -> TranscriptText:
    columns = (col(Line.id), col(Line.text), col(Line.start), col(Line.end), col(Line.words))
    query = select(*columns).where(col(Line.recording_id) == recording.id).order_by(col(Line.position))
    return TranscriptText(cast(list[Line], db.connection().execute(query).all()))


def _to_json(suggestion: Placed) -> dict[str, Any]:
    fields = suggestion._asdict()
    anchor = fields.pop("anchor")
    del fields["imported"]
    return fields | {"range": anchor and {name: getattr(anchor, name) for name in _RANGE_FIELDS}}
