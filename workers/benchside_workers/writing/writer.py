import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Lock

from sqlmodel import Session, col

from benchside.analysis.contrast import QUESTIONS, ClipAnswer, ProposedSet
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
from benchside.questions.service import ItemRevision, RevisionFields, revision_of, untouched_drafts
from benchside.questions.slots import ItemSlot, SlotStatus
from benchside.recordings.locks import lock_recording
from benchside_workers.providers.base import CallError
from benchside_workers.writing import distractors
from benchside_workers.writing.contrast import SetFinder
from benchside_workers.writing.meaning import MeaningChecker
from benchside_workers.writing.questions import Ask, DeclinedError, draft_question

# SQLite has no queue of writers, so transactions in a row would shut people's saves out. All of a worker's
# jobs take turns, and pause for this many times as long as each transaction took.
PAUSE_FACTOR = 4
_STORING = Lock()


@dataclass(frozen=True)
class SlotDraft:
    """A span's question and answer, which have no distractors yet."""

    item: Item
    slot: ItemSlot
    context: WriterContext
    source: SourceSpan
    draft: DraftQuestion

    @property
    def clip_answer(self) -> ClipAnswer:
        return _clip_answer(self.context, self.source, self.draft)


class ItemWriter:
    """Writes items with one job's model, keeping the project's options balanced. It is thread-safe."""

    def __init__(self, project_id: str, model: str, meaning: MeaningChecker) -> None:
        self.model, self._meaning = ModelName.parse(model), meaning
        self._lock = Lock()
        with transaction() as db:
            self._chooser = findings.chooser_for(db, project_id)

    def draft(
        self, ask: Ask, context: WriterContext, recording: Recording, slot: ItemSlot
    ) -> SlotDraft | None:
        """Return None if the model declines the span."""
        with transaction() as db:
            source = writer_context.source_of(db, recording, slot.span, slot.stage)
        item = slot.written.item if slot.written else item_store.new_item(recording, slot)
        with suppress(DeclinedError), self._recording_failures(recording.id, slot):
            return SlotDraft(item, slot, context, source, draft_question(ask, context, source))
        return None

    def store_written(self, ask: Ask, drafted: SlotDraft) -> bool:
        """Give a draft written distractors. Return False if its span or its item has changed meanwhile."""
        question = item_store.without_distractors(drafted.item, drafted.draft, drafted.source.quote)
        with self._recording_failures(drafted.item.recording_id, drafted.slot):
            proposals = self.propose(ask, drafted.context, drafted.source, drafted.draft, question)
        with self._locked(drafted.item.recording_id) as (db, recording):
            if (slot := _lock_slot(db, recording, drafted.slot)) is None:
                return False
            item, fields = self._new_fields(db, recording, slot, drafted, in_set=False)
            self._store(db, item, question, proposals, fields)
        return True

    def store_set(self, proposed: ProposedSet, drafts: Sequence[SlotDraft]) -> bool:
        """Store all three members, or none if any of them has changed meanwhile."""
        with self._locked(drafts[0].item.recording_id) as (db, recording):
            current = {index: _lock_slot(db, recording, drafts[index].slot) for index in proposed.options}
            members = []
            for index, slot in current.items():
                if slot and all(current.values()):
                    item, fields = self._new_fields(db, recording, slot, drafts[index], in_set=True)
                    members.append((item, proposed.options[index], fields))
            if members:
                item_store.store_set(db, recording, QUESTIONS[proposed.kind], members)
        return bool(members)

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
            if not _lock_to_regenerate(db, item, options):
                return False
            item, fields = fetch(db, Item, item.id), RevisionFields(reason=options.reason)
            if not options.distractors_only:
                if (slot := _slot_if_unchanged(db, recording, item, source)) is None:
                    return False
                fields |= item_store.fields_from_draft(db, recording, slot, draft)
                self._record_provenance(item, context, source, in_set=False)
            self._store(db, item, question, proposals, fields)
        return True

    def regenerate_set(
        self,
        ask_for: Callable[[str], Ask],
        finder: SetFinder,
        context: WriterContext,
        items: Sequence[Item],
        options: RegenerateOptions,
    ) -> bool:
        """Write a contrast set again from the same three spans. Return whether the new one was kept."""
        with transaction() as db:
            sources = [regeneration.current_source(db, item, options.note) for item in items]
        drafts = [
            draft_question(ask_for(item.id), context, each) for item, each in zip(items, sources, strict=True)
        ]
        pool = [_clip_answer(context, *pair) for pair in zip(sources, drafts, strict=True)]
        if not (found := finder.in_pool(pool, f"{items[0].id}:set", options.note)):
            raise DeclinedError("The three new answers do not make a fair contrast set.")

        with self._locked(items[0].recording_id) as (db, recording):
            members = []
            for index, (item, source) in enumerate(zip(items, sources, strict=True)):
                slot = _slot_if_unchanged(db, recording, item, source)
                if slot is None or not _lock_to_regenerate(db, item, options):
                    return False
                fields = item_store.fields_from_draft(db, recording, slot, drafts[index])
                fields["reason"] = options.reason
                members.append((fetch(db, Item, item.id), found[0].options[index], fields))
            for (item, _, _), source in zip(members, sources, strict=True):
                self._record_provenance(item, context, source, in_set=True)
            item_store.store_set(db, recording, QUESTIONS[found[0].kind], members)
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
            blind, grounded = self._without_a_twin(draft.answer, blind, grounded)
            options = [draft.answer, *blind]
        chosen = distractors.video_only_choice(ask, context, source, draft, options)
        fooled = blind[chosen - 1] if chosen else None
        blind.sort(key=lambda text: text != fooled)
        return Proposals(blind, grounded, fooled, str(self.model), video_for(context, source) is not None)

    def _without_a_twin(self, answer: str, blind: list[str], grounded: list[str]) -> distractors.Candidates:
        """An item needs two of its three candidates, so one that says the same as another option can go."""
        if (pair := self._meaning.twins([answer, *blind, *grounded])) is None:
            return blind, grounded
        return ([blind[2 - pair[1]]], grounded) if pair[1] <= len(blind) else (blind, [])

    @contextmanager
    def _recording_failures(self, recording_id: str, slot: ItemSlot) -> Iterator[None]:
        try:
            yield
        except (DeclinedError, CallError) as error:
            declined = isinstance(error, DeclinedError)
            with self._locked(recording_id) as (db, _):
                item_store.record_failure(db, slot, str(error), str(self.model), declined=declined)
            raise

    def _new_fields(
        self, db: Session, recording: Recording, slot: ItemSlot, drafted: SlotDraft, *, in_set: bool
    ) -> tuple[Item, RevisionFields]:
        item, fields = drafted.item, item_store.fields_from_draft(db, recording, slot, drafted.draft)
        if slot.written:
            item, fields["reason"] = (
                slot.written.item,
                f"Rewritten by {self.model}, because its span changed.",
            )
        self._record_provenance(item, drafted.context, drafted.source, in_set=in_set)
        return item, fields

    @contextmanager
    def _locked(self, recording_id: str) -> Iterator[tuple[Session, Recording]]:
        """Open a transaction in which neither the balance nor the recording's spans can change."""
        with _STORING:
            with self._lock, transaction() as db:
                recording = fetch(db, Recording, recording_id)
                lock_recording(db, recording)
                began = time.monotonic()
                yield db, recording
            time.sleep(0 if on_postgresql() else PAUSE_FACTOR * (time.monotonic() - began))

    def _store(
        self, db: Session, item: Item, question: Question, proposals: Proposals, fields: RevisionFields
    ) -> None:
        replaced = ItemRevision(item, revision_of(db, item)) if item in db else None
        options, candidates = item_store.choose_options(
            self._chooser, question, proposals, replaced, keep_answer="question" not in fields
        )
        item_store.store(db, fetch(db, Recording, item.recording_id), item, fields | options, candidates)

    def _record_provenance(
        self, item: Item, context: WriterContext, source: SourceSpan, *, in_set: bool
    ) -> None:
        item.model, item.saw_video = str(self.model), context.video(source) is not None
        prompts = prompts_for(source.stage, small=context.small, video=context.media is not None)
        if in_set:
            prompts = [prompts[0]] if context.small else [prompts[0], "contrast"]
        used = (name for name in prompts if name != "fooling" or context.protocol.video_only_run)
        item.prompt_version = context.prompts.version(*used)


def _lock_to_regenerate(db: Session, item: Item, options: RegenerateOptions) -> bool:
    """A vote that leaves the item waiting for more changes neither its version nor its state."""
    if not item_store.lock_if_unchanged(db, item, *options.items[item.id]):
        return False
    return not options.untouched_only or bool(untouched_drafts(db, col(Item.id) == item.id))


def _lock_slot(db: Session, recording: Recording, slot: ItemSlot) -> ItemSlot | None:
    """Return the slot as it is now, unless a person or another job has changed its span or its item."""
    item = slot.written.item if slot.written else None
    if item and not item_store.lock_if_unchanged(db, item, item.version, ItemState.DRAFT):
        return None
    current = slots.find(db, recording, slot.span.id, slot.stage)
    if current is None or (current.basis, bool(current.written)) != (slot.basis, bool(slot.written)):
        return None
    return current if current.due or current.status == SlotStatus.DECLINED else None


def _slot_if_unchanged(db: Session, recording: Recording, item: Item, source: SourceSpan) -> ItemSlot | None:
    slot = slots.find(db, recording, item.span_id or "", item.group)
    now = slot and (slot.span.quote, slots.reference_period(slot.span, slot.passage))
    return slot if now == (source.quote, source.when) else None


def _clip_answer(context: WriterContext, source: SourceSpan, draft: DraftQuestion) -> ClipAnswer:
    return ClipAnswer(draft.clip or source.clip or context.shown, draft.cue or draft.question, draft.answer)
