from functools import cache

from dbos import DBOS

from benchside.core.errors import BenchsideError, InputError
from benchside.core.wording import applicable, counted
from benchside.db import fetch, transaction
from benchside.db.tables import Item, Recording
from benchside.prompts.context import WriterContext
from benchside.questions import regeneration, writer_context
from benchside.questions.regeneration import RegenerateOptions
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt
from benchside_workers.writing.questions import DeclinedError, ask_for_unit
from benchside_workers.writing.writer import ItemWriter


@DBOS.step(name="rewrite")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    options = RegenerateOptions.of(job)
    caller, writer = ModelCaller(attempt, options.model), ItemWriter(job.project_id, options.model)
    kept, declines = [], []

    @cache
    def context_of(recording_id: str) -> WriterContext:
        with transaction() as db:
            return writer_context.of_recording(db, fetch(db, Recording, recording_id), writer.model)

    def regenerate(item_id: str) -> None:
        with transaction() as db:
            item = db.get(Item, item_id)
            if item is None or (item.version, item.state) != options.items[item_id]:
                return
            if regeneration.obstacle(db, item, distractors_only=options.distractors_only):
                return
        try:
            if writer.regenerate(ask_for_unit(caller, item_id), context_of(item.recording_id), item, options):
                kept.append(item_id)
        except DeclinedError as error:
            declines.append(str(error))

    total = counted(len(options.items), "question")
    if failures := caller.for_each(list(options.items), regenerate, f"Rewriting {total}"):
        raise BenchsideError(f"{len(failures):,} of {total} failed. {failures[0]}")
    if declines and not kept:
        raise InputError(f"The writer declined, so nothing was changed. {declines[0]}")
    action = "Redrew the distractors of" if options.distractors_only else "Rewrote"
    changed = len(options.items) - len(kept) - len(declines)
    sentences = applicable(
        f"{action} {counted(len(kept), 'question')}.",
        declines and f"The writer declined {len(declines):,}.",
        changed and f"Left {changed:,} that changed meanwhile.",
    )
    return " ".join(sentences)
