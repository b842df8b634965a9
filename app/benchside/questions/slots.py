"""A slot is one span at one stage. It holds an item, or the reason that it has none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256

from sqlalchemy.orm import load_only
from sqlalchemy.orm.interfaces import ORMOption
from sqlmodel import Session, col, or_, select

from benchside.analysis.items import INTERVIEW, STAGE2, STAGES, TIMED_STAGES
from benchside.core.times import Period
from benchside.db.tables import (
    HIGHLIGHT,
    IS_AGREED,
    IS_CURRENT,
    GenerationFailure,
    Item,
    Recording,
    Revision,
    Span,
    TimelineEntry,
)
from benchside.projects.labels import scheme
from benchside.questions.excluded_items import SourceCheck
from benchside.questions.service import ItemRevision, untouched_drafts

TIME_TOLERANCE = 1.0  # seconds; a new transcript moves every span a little


def _load_columns(table: type[Span | Revision], names: str) -> ORMOption:
    return load_only(*(getattr(table, name) for name in names.split()))


_SPAN_COLUMNS = _load_columns(Span, "recording_id annotation_id labels quote start end passage_id")
_REVISION_COLUMNS = _load_columns(Revision, "quote reference_start reference_end contrast_set")


class SlotStatus(StrEnum):
    WRITTEN = "written"
    WAITING = "waiting"
    FAILED = "failed"
    DECLINED = "declined"
    UNLABELLED = "unlabelled"  # its labels give no question at this stage
    SILENT = "silent"
    IN_INTRO = "in_intro"
    EXCLUDED = "excluded"
    NO_TIMELINE = "no_timeline"
    TAKEN = "taken"  # another item has the key that this one would get


@dataclass(frozen=True)
class ItemSlot:
    """A model's untouched draft counts as waiting again once its span has changed."""

    span: Span
    passage: Span | None  # set if the span is an interview's highlight
    stage: str
    status: SlotStatus
    written: ItemRevision | None
    failure: GenerationFailure | None
    timeline_digest: str
    excluded: bool  # whether its span is, even if it has an item

    @property
    def basis(self) -> str:
        return _basis(self.span, self.passage, self.stage, self.timeline_digest)

    @property
    def due(self) -> bool:
        return self.status in (SlotStatus.WAITING, SlotStatus.FAILED)


def reference_period(span: Span, passage: Span | None) -> Period | None:
    """Return the time that the span is about, on the experiment's clock."""
    if passage is None:
        return Period(span.start, span.end)
    start, end = passage.reference_start, passage.reference_end
    return None if start is None or end is None else Period(start, end)


def of_recording(db: Session, recording: Recording, span_id: str | None = None) -> list[ItemSlot]:
    """List the slots of the recording's spans in spoken order, then those of its interviews' highlights."""
    if recording.interview_of_id:
        return []
    sources = _spans_with_passages(db, recording, span_id)
    annotation_ids = [span.annotation_id for span, _ in sources] if span_id else None
    builder = _SlotBuilder(db, recording, annotation_ids)
    return [
        builder.slot(span, passage, stage)
        for span, passage in sources
        for stage in STAGES
        if (stage == INTERVIEW) == bool(passage)
    ]


def count_due(db: Session, recording: Recording) -> int:
    statuses = count_statuses(db, recording)
    return statuses[SlotStatus.WAITING] + statuses[SlotStatus.FAILED]


def count_statuses(db: Session, recording: Recording, stage: str | None = None) -> Counter[SlotStatus]:
    """Count the slots that labels call for, loading only the columns that decide their status."""
    if recording.interview_of_id:
        return Counter()
    builder = _SlotBuilder(db, recording, None, _REVISION_COLUMNS)
    sources = _spans_with_passages(db, recording, None, _SPAN_COLUMNS)
    return Counter(
        builder.slot(span, passage, each).status
        for span, passage in sources
        for each in builder.stages(span, passage)
        if stage in (None, each)
    )


def find(db: Session, recording: Recording, span_id: str, stage: str) -> ItemSlot | None:
    return next((slot for slot in of_recording(db, recording, span_id) if slot.stage == stage), None)


def _spans_with_passages(
    db: Session, recording: Recording, span_id: str | None, *options: ORMOption
) -> list[tuple[Span, Span | None]]:
    interviews = Recording.interview_of_id == recording.id
    query = (
        select(Span)
        .options(*options)
        .join(Recording)
        .where(or_(Recording.id == recording.id, interviews))
        .where(IS_AGREED)
        .order_by(col(Recording.name), col(Span.start), col(Span.end), col(Span.id))
    )
    spans = db.exec(query.where(Span.id == span_id) if span_id else query).all()
    found: list[tuple[Span, Span | None]] = [
        (span, None) for span in spans if span.recording_id == recording.id
    ]
    for span in spans:
        passage = db.get(Span, span.passage_id) if span.passage_id and HIGHLIGHT in span.labels else None
        if passage and not passage.deleted_at:
            found.append((span, passage))
    return found


class _SlotBuilder:
    """Makes slots from what is stored about the spans with these annotation ids or, given None, all spans."""

    def __init__(
        self, db: Session, recording: Recording, annotation_ids: Sequence[str] | None, *options: ORMOption
    ) -> None:
        self._intro, self._sources = recording.intro_seconds, SourceCheck(db, recording.id)
        labels = scheme(db, recording.project_id)
        self._stages = {label.name: label.stages for label in labels if not label.archived}
        entry = TimelineEntry
        actions = select(entry.start, entry.end, entry.text).where(
            entry.recording_id == recording.id, col(entry.subject).is_(None), entry.text != ""
        )
        timeline = sorted(map(tuple, db.exec(actions)))
        self._timeline = _digest([*timeline, *self._sources.own.periods]) if timeline else ""

        with_interviews = or_(Recording.id == recording.id, Recording.interview_of_id == recording.id)
        failures = select(GenerationFailure).join(Span).join(Recording).where(with_interviews)
        items = col(Item.recording_id) == recording.id
        if annotation_ids is not None:
            items &= col(Item.annotation_id).in_(annotation_ids)
            failures = failures.where(col(Span.annotation_id).in_(annotation_ids))
        self._failures = {(each.span_id, each.stage): each for each in db.exec(failures)}
        rows = db.exec(select(Item, Revision).options(*options).join(Revision, IS_CURRENT).where(items))
        self._items = {
            (item.annotation_id, item.group): ItemRevision(item, revision) for item, revision in rows
        }
        self._untouched = untouched_drafts(db, items)

    def stages(self, span: Span, passage: Span | None) -> set[str]:
        """Return the stages at which the span's labels call for a question."""
        if passage:
            return {INTERVIEW}
        return {stage for label in span.labels for stage in self._stages.get(label, ())}

    def slot(self, span: Span, passage: Span | None, stage: str) -> ItemSlot:
        when, written = reference_period(span, passage), self._items.get((span.annotation_id, stage))
        failure = self._failures.get((span.id, stage))
        if failure and failure.basis != _basis(span, passage, stage, self._timeline):
            failure = None
        excluded = self._sources.problem(span, passage) is not None
        obstacle = self._obstacle(span, when, stage, excluded=excluded)
        if written and written.item.span_id not in (None, span.id):
            status, written = SlotStatus.TAKEN, None
        elif written and (obstacle or not self._is_outdated(written, span, when)):
            status = SlotStatus.WRITTEN
        elif failure and not obstacle:
            status = SlotStatus.DECLINED if failure.declined else SlotStatus.FAILED
        else:
            status = obstacle or SlotStatus.WAITING
        return ItemSlot(span, passage, stage, status, written, failure, self._timeline, excluded)

    def _obstacle(self, span: Span, when: Period | None, stage: str, *, excluded: bool) -> SlotStatus | None:
        if stage != INTERVIEW and stage not in self.stages(span, None):
            return SlotStatus.UNLABELLED
        if excluded:
            return SlotStatus.EXCLUDED
        if not span.quote:
            return SlotStatus.SILENT
        if when and self._intro and when.end <= self._intro:
            return SlotStatus.IN_INTRO
        return SlotStatus.NO_TIMELINE if stage == STAGE2 and not self._timeline else None

    def _is_outdated(self, written: ItemRevision, span: Span, when: Period | None) -> bool:
        item, revision = written
        # One member of a contrast set cannot be written again by itself. The reviewer sees it as stale.
        if item.id not in self._untouched or item.position is not None or revision.contrast_set:
            return False
        before = (revision.reference_start or 0, revision.reference_end or 0)
        moved = when and any(abs(now - old) > TIME_TOLERANCE for now, old in zip(when, before, strict=True))
        return bool(moved) or revision.quote != span.quote


def _basis(span: Span, passage: Span | None, stage: str, timeline: str) -> str:
    return _digest(
        (span.quote, str(reference_period(span, passage)), timeline if stage in TIMED_STAGES else "")
    )


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:16]
