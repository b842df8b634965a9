"""Every span at every stage: its item, or why it has none."""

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
    IS_CURRENT,
    GenerationFailure,
    Item,
    ItemState,
    Recording,
    Review,
    Revision,
    Span,
    TimelineEntry,
)
from benchside.projects.labels import scheme
from benchside.questions.service import ItemRevision

SAME_TIME = 1.0  # seconds; a new transcript moves every span a little


def _only(table: type[Span | Revision], names: str) -> ORMOption:
    return load_only(*(getattr(table, name) for name in names.split()))


_SPAN_BRIEFLY = _only(Span, "recording_id annotation_id labels quote start end passage_id")
_WORDING_BRIEFLY = _only(Revision, "quote reference_start reference_end")


class SlotStatus(StrEnum):
    WRITTEN = "written"
    WAITING = "waiting"
    FAILED = "failed"
    DECLINED = "declined"
    UNLABELLED = "unlabelled"  # its labels give no question at this stage
    SILENT = "silent"
    IN_INTRO = "in_intro"
    NO_TIMELINE = "no_timeline"
    TAKEN = "taken"  # another item has the key that this one would get


@dataclass(frozen=True)
class ItemSlot:
    """The place of one item. A model's untouched draft is waiting again once its span has changed."""

    span: Span
    passage: Span | None  # a highlight's
    stage: str
    status: SlotStatus
    written: ItemRevision | None
    setback: GenerationFailure | None
    timeline: str  # a digest of the recording's

    @property
    def basis(self) -> str:
        return _basis(self.span, self.passage, self.stage, self.timeline)

    @property
    def due(self) -> bool:
        return self.status in (SlotStatus.WAITING, SlotStatus.FAILED)


def moment_of(span: Span, passage: Span | None) -> Period | None:
    """On the experiment's clock."""
    if passage is None:
        return Period(span.start, span.end)
    start, end = passage.reference_start, passage.reference_end
    return None if start is None or end is None else Period(start, end)


def of_recording(db: Session, recording: Recording, span_id: str | None = None) -> list[ItemSlot]:
    """The recording's spans as they are spoken, then the highlights of the interviews about it."""
    if recording.interview_of_id:
        return []
    sources = _sources(db, recording, span_id)
    names = [span.annotation_id for span, _ in sources] if span_id else None
    survey = _Survey(db, recording, names)
    return [
        survey.slot(span, passage, stage)
        for span, passage in sources
        for stage in STAGES
        if (stage == INTERVIEW) == bool(passage)
    ]


def count_due(db: Session, recording: Recording) -> int:
    """As counting those of `of`, but reading no more than their status takes."""
    if recording.interview_of_id:
        return 0
    survey = _Survey(db, recording, None, _WORDING_BRIEFLY)
    sources = _sources(db, recording, None, _SPAN_BRIEFLY)
    return sum(
        survey.slot(span, passage, stage).due
        for span, passage in sources
        for stage in survey.stages(span, passage)
    )


def find(db: Session, recording: Recording, span_id: str, stage: str) -> ItemSlot | None:
    return next((slot for slot in of_recording(db, recording, span_id) if slot.stage == stage), None)


def _sources(
    db: Session, recording: Recording, span_id: str | None, *loading: ORMOption
) -> list[tuple[Span, Span | None]]:
    interviews = Recording.interview_of_id == recording.id
    query = (
        select(Span)
        .options(*loading)
        .join(Recording)
        .where(or_(Recording.id == recording.id, interviews))
        .where(col(Span.layer).is_(None), col(Span.deleted_at).is_(None))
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


class _Survey:
    """What is stored about the spans with these annotation ids or, given none, about all."""

    def __init__(
        self, db: Session, recording: Recording, names: Sequence[str] | None, *loading: ORMOption
    ) -> None:
        self._intro = recording.intro_seconds
        self._stages = {
            each.name: each.stages for each in scheme(db, recording.project_id) if not each.archived
        }
        entry = TimelineEntry
        actions = select(entry.start, entry.end, entry.text).where(
            entry.recording_id == recording.id, col(entry.subject).is_(None), entry.text != ""
        )
        timeline = sorted(map(tuple, db.exec(actions)))
        self._timeline = _digest(timeline) if timeline else ""

        own = or_(Recording.id == recording.id, Recording.interview_of_id == recording.id)
        setbacks = select(GenerationFailure).join(Span).join(Recording).where(own)
        items = col(Item.recording_id) == recording.id
        if names is not None:
            items &= col(Item.annotation_id).in_(names)
            setbacks = setbacks.where(col(Span.annotation_id).in_(names))
        self._setbacks = {(each.span_id, each.stage): each for each in db.exec(setbacks)}
        rows = db.exec(select(Item, Revision).options(*loading).join(Revision, IS_CURRENT).where(items))
        self._items = {
            (item.annotation_id, item.group): ItemRevision(item, revision) for item, revision in rows
        }
        reviewed = select(Review.id).where(Review.revision_id == Revision.id).exists()
        by_a_person = or_(col(Revision.author_id).is_not(None), reviewed)
        self._touched = set(db.exec(select(Revision.item_id).join(Item).where(items, by_a_person)))

    def stages(self, span: Span, passage: Span | None) -> set[str]:
        """Those that its labels give a question at."""
        if passage:
            return {INTERVIEW}
        return {stage for label in span.labels for stage in self._stages.get(label, ())}

    def slot(self, span: Span, passage: Span | None, stage: str) -> ItemSlot:
        when, written = moment_of(span, passage), self._items.get((span.annotation_id, stage))
        setback = self._setbacks.get((span.id, stage))
        if setback and setback.basis != _basis(span, passage, stage, self._timeline):
            setback = None
        obstacle = self._obstacle(span, when, stage)
        if written and written.item.span_id not in (None, span.id):
            status, written = SlotStatus.TAKEN, None
        elif written and (obstacle or not self._is_outdated(written, span, when)):
            status = SlotStatus.WRITTEN
        elif setback and not obstacle:
            status = SlotStatus.DECLINED if setback.declined else SlotStatus.FAILED
        else:
            status = obstacle or SlotStatus.WAITING
        return ItemSlot(span, passage, stage, status, written, setback, self._timeline)

    def _obstacle(self, span: Span, when: Period | None, stage: str) -> SlotStatus | None:
        if stage != INTERVIEW and stage not in self.stages(span, None):
            return SlotStatus.UNLABELLED
        if not span.quote:
            return SlotStatus.SILENT
        if when and self._intro and when.end <= self._intro:
            return SlotStatus.IN_INTRO
        return SlotStatus.NO_TIMELINE if stage == STAGE2 and not self._timeline else None

    def _is_outdated(self, written: ItemRevision, span: Span, when: Period | None) -> bool:
        item, revision = written
        is_a_models = item.model and item.position is None and item.id not in self._touched
        if item.state != ItemState.DRAFT or not is_a_models:
            return False
        then = (revision.reference_start or 0, revision.reference_end or 0)
        moved = when and any(abs(now - old) > SAME_TIME for now, old in zip(when, then, strict=True))
        return bool(moved) or revision.quote != span.quote


def _basis(span: Span, passage: Span | None, stage: str, timeline: str) -> str:
    return _digest((span.quote, str(moment_of(span, passage)), timeline if stage in TIMED_STAGES else ""))


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:16]
