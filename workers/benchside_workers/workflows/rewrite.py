from functools import cache

from dbos import DBOS

from benchside.db import fetch, transaction
from benchside.errors import BenchsideError, InputError
from benchside.prompts.context import Setting
from benchside.questions import briefing, keeping, rewriting, slots
from benchside.questions.models import Item
from benchside.questions.rewriting import Rewriting
from benchside.questions.service import revision_of
from benchside.recordings.models import Recording
from benchside.wording import counted, given
from benchside_workers.calls.caller import Caller
from benchside_workers.engine.attempt import Attempt
from benchside_workers.writing.posing import Ask, DeclinedError, asking, pose
from benchside_workers.writing.writer import Writer


@DBOS.step(name="rewrite")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    options = Rewriting(**job.options)
    caller, writer = Caller(attempt, options.model), Writer(job.project_id, options.model)
    kept, declines = [], []

    @cache
    def setting_of(recording_id: str) -> Setting:
        with transaction() as db:
            return briefing.setting_of(db, fetch(db, Recording, recording_id), writer.model)

    def rewrite(item_id: str) -> None:
        with transaction() as db:
            item = db.get(Item, item_id)
            if item is None or (item.version, item.state) != options.items[item_id]:
                return
            if rewriting.obstacle(db, item, distractors_only=options.distractors_only):
                return
        try:
            setting = setting_of(item.recording_id)
            if _rewrite(writer, asking(caller, item_id), setting, item, options):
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
    sentences = given(
        f"{done} {counted(len(kept), 'question')}.",
        declines and f"The writer declined {len(declines):,}.",
        changed and f"Left {changed:,} that changed meanwhile.",
    )
    return " ".join(sentences)


def _rewrite(writer: Writer, ask: Ask, setting: Setting, item: Item, options: Rewriting) -> bool:
    """Whether the new revision was kept."""
    with transaction() as db:
        remark, posed = rewriting.as_written(item, revision_of(db, item), options.note)
        if not options.distractors_only:
            remark = rewriting.remark_for(db, item, options.note)
    if not options.distractors_only:
        posed = pose(ask, setting, remark)
    question = keeping.unanswered(item, posed, remark.quote)
    proposals = writer.propose(ask, setting, remark, posed, question)

    with writer.turn(item.recording_id) as (db, recording):
        if not keeping.hold(db, item, *options.items[item.id]):
            return False
        item, fields = fetch(db, Item, item.id), {"reason": options.reason}
        if not options.distractors_only:
            slot = slots.find(db, recording, item.span_id or "", item.group)
            if slot is None or slot.span.quote != remark.quote:
                return False
            if slots.moment_of(slot.span, slot.passage) != remark.when:
                return False
            fields |= keeping.wording_of(db, recording, slot, posed)
            writer.sign(item, setting, remark)
        writer.keep(db, item, question, proposals, fields)
    return True
