from functools import cache

from dbos import DBOS

from benchside.core.errors import BenchsideError, InputError
from benchside.core.wording import applicable, counted
from benchside.db import fetch, transaction
from benchside.db.tables import Item, Recording
from benchside.prompts.context import WriterContext
from benchside.questions import item_store, regeneration, slots, writer_context
from benchside.questions.regeneration import RegenerateOptions
from benchside.questions.service import revision_of
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt
from benchside_workers.writing.questions import Ask, DeclinedError, calls_for, draft_question
from benchside_workers.writing.writer import ItemWriter


@DBOS.step(name="rewrite")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    options = RegenerateOptions(**job.options)
    caller, writer = ModelCaller(attempt, options.model), ItemWriter(job.project_id, options.model)
    kept, declines = [], []

    @cache
    def setting_of(recording_id: str) -> WriterContext:
        with transaction() as db:
            return writer_context.of_recording(db, fetch(db, Recording, recording_id), writer.model)

    def rewrite(item_id: str) -> None:
        with transaction() as db:
            item = db.get(Item, item_id)
            if item is None or (item.version, item.state) != options.items[item_id]:
                return
            if regeneration.obstacle(db, item, distractors_only=options.distractors_only):
                return
        try:
            setting = setting_of(item.recording_id)
            if _rewrite(writer, calls_for(caller, item_id), setting, item, options):
                kept.append(item_id)
        except DeclinedError as error:
            declines.append(str(error))

    total = counted(len(options.items), "question")
    if failures := caller.each(list(options.items), rewrite, f"Rewriting {total}"):
        raise BenchsideError(f"{len(failures):,} of {total} failed. {failures[0]}")
    if declines and not kept:
        raise InputError(f"The writer declined, so nothing was changed. {declines[0]}")
    done = "Redrew the distractors of" if options.distractors_only else "Rewrote"
    changed = len(options.items) - len(kept) - len(declines)
    sentences = applicable(
        f"{done} {counted(len(kept), 'question')}.",
        declines and f"The writer declined {len(declines):,}.",
        changed and f"Left {changed:,} that changed meanwhile.",
    )
    return " ".join(sentences)


def _rewrite(
    writer: ItemWriter, ask: Ask, setting: WriterContext, item: Item, options: RegenerateOptions
) -> bool:
    """Whether the new revision was kept."""
    with transaction() as db:
        remark, posed = regeneration.as_written(item, revision_of(db, item), options.note)
        if not options.distractors_only:
            remark = regeneration.current_source(db, item, options.note)
    if not options.distractors_only:
        posed = draft_question(ask, setting, remark)
    question = item_store.without_distractors(item, posed, remark.quote)
    proposals = writer.propose(ask, setting, remark, posed, question)

    with writer.turn(item.recording_id) as (db, recording):
        if not item_store.lock_if_unchanged(db, item, *options.items[item.id]):
            return False
        item, fields = fetch(db, Item, item.id), {"reason": options.reason}
        if not options.distractors_only:
            slot = slots.find(db, recording, item.span_id or "", item.group)
            if slot is None or slot.span.quote != remark.quote:
                return False
            if slots.moment_of(slot.span, slot.passage) != remark.when:
                return False
            fields |= item_store.fields_from_draft(db, recording, slot, posed)
            writer.sign(item, setting, remark)
        writer.keep(db, item, question, proposals, fields)
    return True
