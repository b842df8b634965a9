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
    """One job's model, and the balance of the project's items. Its methods may be called from any thread."""

    def __init__(self, project_id: str, model: str) -> None:
        self.model = ModelName.parse(model)
        self._lock = Lock()
        with transaction() as db:
            self._chooser = findings.chooser_for(db, project_id)

    def generate(self, ask: Ask, setting: WriterContext, recording: Recording, slot: ItemSlot) -> WriteResult:
        item = slot.written.item if slot.written else item_store.new_item(recording, slot)
        with transaction() as db:
            remark = writer_context.source_of(db, recording, slot.span, slot.stage)
        try:
            posed = draft_question(ask, setting, remark)
            question = item_store.without_distractors(item, posed, remark.quote)
            proposals = self.propose(ask, setting, remark, posed, question)
        except (DeclinedError, CallError) as error:
            declined = isinstance(error, DeclinedError)
            with self._locked(recording.id) as (db, _):
                item_store.record_failure(db, slot, str(error), str(self.model), declined=declined)
            if not declined:
                raise
            return WriteResult.DECLINED

        with self._locked(recording.id) as (db, recording):
            if (now := _claim(db, recording, slot)) is None:
                return WriteResult.SUPERSEDED
            fields = item_store.fields_from_draft(db, recording, now, posed)
            if now.written:
                item = now.written.item
                fields["reason"] = f"Rewritten by {self.model}, because its span changed."
            self._credit(item, setting, remark)
            self._store(db, item, question, proposals, fields)
        return WriteResult.WRITTEN

    def regenerate(self, ask: Ask, setting: WriterContext, item: Item, options: RegenerateOptions) -> bool:
        """Whether the new revision was kept."""
        with transaction() as db:
            remark, posed = regeneration.as_written(item, revision_of(db, item), options.note)
            if not options.distractors_only:
                remark = regeneration.current_source(db, item, options.note)
        if not options.distractors_only:
            posed = draft_question(ask, setting, remark)
        question = item_store.without_distractors(item, posed, remark.quote)
        proposals = self.propose(ask, setting, remark, posed, question)

        with self._locked(item.recording_id) as (db, recording):
            if not item_store.lock_if_unchanged(db, item, *options.items[item.id]):
                return False
            item, fields = fetch(db, Item, item.id), RevisionFields(reason=options.reason)
            if not options.distractors_only:
                slot = slots.find(db, recording, item.span_id or "", item.group)
                if slot is None or slot.span.quote != remark.quote:
                    return False
                if slots.moment_of(slot.span, slot.passage) != remark.when:
                    return False
                fields |= item_store.fields_from_draft(db, recording, slot, posed)
                self._credit(item, setting, remark)
            self._store(db, item, question, proposals, fields)
        return True

    def propose(
        self, ask: Ask, setting: WriterContext, remark: SourceSpan, posed: DraftQuestion, question: Question
    ) -> Proposals:
        if answer := Period.parse(posed.answer):
            blind, grounded = distractors.times(ask, setting, remark, posed, answer)
            with self._lock:
                periods = filter(None, map(Period.parse, (posed.answer, *blind)))
                options = [item_store.fit_period(self._chooser, question, period) for period in periods]
        else:
            with self._lock:
                lengths = self._chooser.lengths_wanted(question)
            blind, grounded = distractors.prose(ask, setting, remark, posed, lengths)
            options = [posed.answer, *blind]
        chosen = distractors.fooling(ask, setting, remark, posed, options)
        fooled = blind[chosen - 1] if chosen else None
        blind.sort(key=lambda text: text != fooled)
        return Proposals(blind, grounded, fooled, str(self.model), video_for(setting, remark) is not None)

    @contextmanager
    def _locked(self, recording_id: str) -> Iterator[tuple[Session, Recording]]:
        """A transaction in which neither the balance nor the recording's spans can change."""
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

    def _credit(self, item: Item, setting: WriterContext, remark: SourceSpan) -> None:
        item.model, item.saw_video = str(self.model), setting.video(remark) is not None
        prompts = prompts_for(remark.stage, small=setting.small, video=setting.media is not None)
        used = (name for name in prompts if name != "fooling" or setting.protocol.video_only_run)
        item.prompt_version = setting.wording.version(*used)


def _claim(db: Session, recording: Recording, slot: ItemSlot) -> ItemSlot | None:
    """The slot as it is now, unless a person or another job has changed its span or its item."""
    if slot.written and not item_store.lock_if_unchanged(
        db, slot.written.item, slot.written.item.version, ItemState.DRAFT
    ):
        return None
    now = slots.find(db, recording, slot.span.id, slot.stage)
    if now is None or (now.basis, bool(now.written)) != (slot.basis, bool(slot.written)):
        return None
    return now if now.due or now.status == SlotStatus.DECLINED else None
