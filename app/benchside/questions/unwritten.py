"""Which recordings still lack questions. `slots.count_due` counts them, but reads one recording whole."""

import json
from collections.abc import Collection

from sqlalchemy import ColumnElement, String, cast, false
from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, or_, select

from benchside.analysis.items import INTERVIEW, STAGE2, STAGES
from benchside.db.tables import (
    HIGHLIGHT,
    IS_AGREED_SPEECH,
    Exclusion,
    GenerationFailure,
    Item,
    Recording,
    Span,
    TimelineEntry,
)
from benchside.projects.labels import scheme


def among(db: Session, project_id: str, recording_ids: Collection[str]) -> set[str]:
    """The recordings with a span that calls for a question, has none, and was never declined."""
    labels = [label for label in scheme(db, project_id) if not label.archived]
    stages = (
        and_(_has_label([label.name for label in labels if stage in label.stages]), _lacks_item(stage))
        for stage in STAGES
        if stage != INTERVIEW
    )
    spans = select(Span.id).where(Span.recording_id == Recording.id, IS_AGREED_SPEECH, or_(*stages))
    spans = spans.where(_is_usable(col(Span.start), col(Span.end)))
    query = select(Recording.id).where(
        col(Recording.id).in_(recording_ids),
        col(Recording.interview_of_id).is_(None),
        or_(spans.exists(), _has_unasked_highlight()),
    )
    return set(db.exec(query))


def _has_unasked_highlight() -> ColumnElement[bool]:
    interview, passage = aliased(Recording), aliased(Span)
    start, end = col(passage.reference_start), col(passage.reference_end)
    return (
        select(Span.id)
        .join(interview, col(interview.id) == Span.recording_id)
        .join(passage, col(passage.id) == Span.passage_id)
        .where(interview.interview_of_id == Recording.id, col(passage.deleted_at).is_(None))
        .where(IS_AGREED_SPEECH, _has_label([HIGHLIGHT]), _lacks_item(INTERVIEW))
        .where(or_(end.is_(None), _is_usable(start, end)))
        .where(~_is_excluded(col(interview.id), col(passage.start), col(passage.end)))
        .exists()
    )


def _has_label(names: list[str]) -> ColumnElement[bool]:
    """SQLite and PostgreSQL share no way to look into a JSON list, but both keep its text."""
    text = cast(Span.labels, String)
    return or_(false(), *(text.contains(json.dumps(name), autoescape=True) for name in names))


def _lacks_item(stage: str) -> ColumnElement[bool]:
    item = select(Item.id).where(
        Item.recording_id == Recording.id, Item.annotation_id == Span.annotation_id, Item.group == stage
    )
    declined = select(GenerationFailure.id).filter_by(span_id=Span.id, stage=stage, declined=True)
    lacks = and_(~item.correlate(Recording, Span).exists(), ~declined.correlate(Span).exists())
    if stage != STAGE2:
        return lacks
    actions = select(TimelineEntry.id).filter_by(recording_id=Recording.id, subject=None)
    return and_(lacks, actions.where(TimelineEntry.text != "").correlate(Recording).exists())


def _is_usable(start: object, end: object) -> ColumnElement[bool]:
    intro = col(Recording.intro_seconds)
    return and_(or_(intro == 0, intro < end), ~_is_excluded(Recording.id, start, end))


def _is_excluded(recording_id: object, start: object, end: object) -> ColumnElement[bool]:
    overlaps = and_(col(Exclusion.start) < end, col(Exclusion.end) > start)
    query = select(Exclusion.id).where(Exclusion.recording_id == recording_id, overlaps)
    return query.correlate_except(Exclusion).exists()
