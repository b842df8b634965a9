import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from threading import Lock

from sqlmodel import Session

from benchside.analysis.items import Question
from benchside.core.model_names import ModelName
from benchside.core.times import Period
from benchside.db import fetch, on_postgresql, transaction
from benchside.db.tables import Item, ItemState, Recording
from benchside.prompts.context import DraftQuestion, SourceSpan, WriterContext
from benchside.prompts.distractors import video_for
from benchside.prompts.questions import prompts_for
from benchside.questions import findings, item_store, regeneration, slots, writer_context
from benchside.questions.item_store import Proposals
from benchside.questions.regeneration import RegenerateOptions
from benchside.questions.service import ItemRevision, RevisionFields, revision_of
from benchside.questions.slots import ItemSlot, SlotStatus
from benchside.recordings.locks import lock_recording
from benchside_workers.providers.base import CallError
from benchside_workers.writing import distractors
from benchside_workers.writing.questions import Ask, DeclinedError, draft_question


class WriteResult(Enum):
    WRITTEN = auto()
    DECLINED = auto()
    SUPERSEDED = auto()  # the span or its item changed while the model was writing


class ItemWriter:
    """Writes items with one job's model, keeping the project's options balanced. It is thread-safe."""

    def __init__(self, project_id: str, model: str) -> None:
        self.model = ModelName.parse(model)
        self._lock = Lock()
        with transaction() as db:
            self._chooser = findings.chooser_for(db, project_id)

    def generate(self, ask: Ask, context: WriterContext, recording: Recording, slot: ItemSlot) -> WriteResult:
        item = slot.written.item if slot.written else item_store.new_item(recording, slot)
        with transaction() as db:
            source = writer_context.source_of(db, recording, slot.span, slot.stage)
        try:
            draft = draft_question(ask, context, source)
            question = item_store.without_distractors(item, draft, source.quote)
            proposals = self.propose(ask, context, source, draft, question)
        except (DeclinedError, CallError) as error:
            declined = isinstance(error, DeclinedError)
            with self._locked(recording.id) as (db, _):
                item_store.record_failure(db, slot, str(error), str(self.model), declined=declined)
            if not declined:
                raise
            return WriteResult.DECLINED

        with self._locked(recording.id) as (db, recording):
            if (current := _lock_slot(db, recording, slot)) is None:
                return WriteResult.SUPERSEDED
            fields = item_store.fields_from_draft(db, recording, current, draft)
            if current.written:
                item = current.written.item
                fields["reason"] = f"Rewritten by {self.model}, because its span changed."
            self._record_provenance(item, context, source)
            self._store(db, item, question, proposals, fields)
        return WriteResult.WRITTEN

    def regenerate(self, ask: Ask, context: WriterContext, item: Item, options: RegenerateOptions) -> bool:
        """Return whether the new revision was kept."""
        with transaction() as db:
            source, draft = regeneration.stored_draft(item, revision_of(db, item), options.note)
            if not options.distractors_only:
                source = regeneration.current_source(db, item, options.note)
        if not options.distractors_only:
            draft = draft_question(ask, context, source)
        question = item_store.without_distractors(item, draft, source.quote)
        proposals = self.propose(ask, context, source, draft, question)

        with self._locked(item.recording_id) as (db, recording):
            if not item_store.lock_if_unchanged(db, item, *options.items[item.id]):
                return False
            item, fields = fetch(db, Item, item.id), RevisionFields(reason=options.reason)
            if not options.distractors_only:
                slot = slots.find(db, recording, item.span_id or "", item.group)
                if slot is None or slot.span.quote != source.quote:
                    return False
                if slots.reference_period(slot.span, slot.passage) != source.when:
                    return False
                fields |= item_store.fields_from_draft(db, recording, slot, draft)
                self._record_provenance(item, context, source)
            self._store(db, item, question, proposals, fields)
        return True

    def propose(
        self, ask: Ask, context: WriterContext, source: SourceSpan, draft: DraftQuestion, question: Question
    ) -> Proposals:
        if answer := Period.parse(draft.answer):
            blind, grounded = distractors.time_candidates(ask, context, source, draft, answer)
            with self._lock:
                periods = filter(None, map(Period.parse, (draft.answer, *blind)))
                options = [item_store.fit_period(self._chooser, question, period) for period in periods]
        else:
            with self._lock:
                lengths = self._chooser.lengths_wanted(question)
            blind, grounded = distractors.prose_candidates(ask, context, source, draft, lengths)
            options = [draft.answer, *blind]
        chosen = distractors.video_only_choice(ask, context, source, draft, options)
        fooled = blind[chosen - 1] if chosen else None
        blind.sort(key=lambda text: text != fooled)
        return Proposals(blind, grounded, fooled, str(self.model), video_for(context, source) is not None)

    @contextmanager
    def _locked(self, recording_id: str) -> Iterator[tuple[Session, Recording]]:
        """Open a transaction in which neither the balance nor the recording's spans can change."""
        with self._lock:
            with transaction() as db:
                recording = fetch(db, Recording, recording_id)
                lock_recording(db, recording)
                began = time.monotonic()
                yield db, recording
            # SQLite has no queue of writers, so transactions in a row would shut people's saves out.
            time.sleep(0 if on_postgresql() else 2 * (time.monotonic() - began))

    def _store(
        self, db: Session, item: Item, question: Question, proposals: Proposals, fields: RevisionFields
    ) -> None:
        replaced = ItemRevision(item, revision_of(db, item)) if item in db else None
        options, candidates = item_store.choose_options(self._chooser, question, proposals, replaced)
        item_store.store(db, fetch(db, Recording, item.recording_id), item, fields | options, candidates)

    def _record_provenance(self, item: Item, context: WriterContext, source: SourceSpan) -> None:
        item.model, item.saw_video = str(self.model), context.video(source) is not None
        prompts = prompts_for(source.stage, small=context.small, video=context.media is not None)
        used = (name for name in prompts if name != "fooling" or context.protocol.video_only_run)
        item.prompt_version = context.prompts.version(*used)


def _lock_slot(db: Session, recording: Recording, slot: ItemSlot) -> ItemSlot | None:
    """Return the slot as it is now, unless a person or another job has changed its span or its item."""
    item = slot.written.item if slot.written else None
    if item and not item_store.lock_if_unchanged(db, item, item.version, ItemState.DRAFT):
        return None
    current = slots.find(db, recording, slot.span.id, slot.stage)
    if current is None or (current.basis, bool(current.written)) != (slot.basis, bool(slot.written)):
        return None
    return current if current.due or current.status == SlotStatus.DECLINED else None
