from functools import cache, partial

from dbos import DBOS
from sqlmodel import col

from benchside.core.errors import BenchsideError, InputError
from benchside.core.wording import applicable, counted
from benchside.db import fetch, transaction
from benchside.db.tables import Item, Recording
from benchside.prompts.context import WriterContext
from benchside.questions import contrast_sets, regeneration, writer_context
from benchside.questions.regeneration import RegenerateOptions
from benchside.questions.service import untouched_drafts
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.writing import earlier_work
from benchside_workers.writing.contrast import SetFinder
from benchside_workers.writing.meaning import MeaningChecker
from benchside_workers.writing.questions import DeclinedError, ask_for_unit
from benchside_workers.writing.writer import ItemWriter


@DBOS.step(name="rewrite")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    options = RegenerateOptions.of(job)
    caller, meaning = ModelCaller(attempt, options.model), MeaningChecker(Reporter(attempt))
    writer, ask_for = ItemWriter(job.project_id, options.model, meaning), partial(ask_for_unit, caller)
    earlier = earlier_work.written_by(job, caller.answered_units())
    kept: list[Item] = []
    declines: list[str] = []

    @cache
    def context_of(recording_id: str) -> WriterContext:
        with transaction() as db:
            return writer_context.of_recording(db, fetch(db, Recording, recording_id), writer.model)

    def regenerate(item_id: str) -> None:
        with transaction() as db:
            item = db.get(Item, item_id)
            members = [each.item for each in contrast_sets.members(db, item)] if item else []
            # A set is written once, when its first member comes up.
            if not members or members[0].id != item_id:
                return
            if any((each.version, each.state) != options.items.get(each.id) for each in members):
                return
            ids = {each.id for each in members}
            if options.untouched_only and untouched_drafts(db, col(Item.id).in_(ids)) != ids:
                return
            if regeneration.obstacle(db, members[0], distractors_only=options.distractors_only):
                return
        context = context_of(members[0].recording_id)
        try:
            if len(members) == 1:
                is_kept = writer.regenerate(ask_for(item_id), context, members[0], options)
            else:
                is_kept = writer.regenerate_set(
                    ask_for, SetFinder(caller, context, meaning), context, members, options
                )
            kept.extend(members if is_kept else [])
        except DeclinedError as error:
            declines.extend([str(error)] * len(members))

    total = counted(len(options.items), "question")
    failures = caller.for_each(list(options.items), regenerate, f"Rewriting {total}")
    for recording_id in {item.recording_id for item in kept}:
        meaning.check(recording_id)
    if failures:
        raise BenchsideError(f"{len(failures):,} of {total} failed. {failures[0]}")
    rewritten = len(earlier.keys() | {item.id for item in kept})
    if declines and not rewritten:
        raise InputError(f"The writer declined, so nothing was changed. {declines[0]}")
    action = "Redrew the distractors of" if options.distractors_only else "Rewrote"
    changed = len(options.items) - rewritten - len(declines)
    sentences = applicable(
        f"{action} {counted(rewritten, 'question')}.",
        declines and f"The writer declined {len(declines):,}.",
        changed and f"Left {changed:,} that changed meanwhile.",
        meaning.problem,
    )
    return " ".join(sentences)
