from dbos import DBOS

from benchside.analysis.contrast import QUESTIONS
from benchside.core.wording import applicable, counted
from benchside.db import fetch, transaction
from benchside.db.tables import Item, Recording
from benchside.questions import item_store, regrouping, writer_context
from benchside.questions.service import RevisionFields
from benchside.recordings.locks import lock_recording
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.writing.contrast import SetFinder
from benchside_workers.writing.meaning import MeaningChecker


@DBOS.step(name="regroup")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    options = regrouping.RegroupOptions.of(job)
    caller, meaning = ModelCaller(attempt, options.model), MeaningChecker(Reporter(attempt))
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        drafts = regrouping.guessable_drafts(db, recording)
        finder = SetFinder(caller, writer_context.of_recording(db, recording, options.model_name), meaning)
    proposed = finder.find([regrouping.clip_answer(revision) for _, revision in drafts])

    reason, placed = f"Regrouped into a contrast set by {options.model}.", 0
    with transaction() as db:
        lock_recording(db, recording := fetch(db, Recording, recording.id))
        unchanged = {revision.id for _, revision in regrouping.guessable_drafts(db, recording)}
        for kind, answers in proposed:
            if all(drafts[index].revision.id in unchanged for index in answers):
                members = [
                    (fetch(db, Item, drafts[index].item.id), answer, RevisionFields(reason=reason))
                    for index, answer in answers.items()
                ]
                item_store.store_set(db, recording, QUESTIONS[kind], members)
                placed += len(members)
    meaning.check(recording.id)
    summary = f"Placed {placed:,} of {counted(len(drafts), 'guessable draft')} in contrast sets."
    left = placed < len(drafts) and "The rest have no two partners whose answers are of one kind and differ."
    return " ".join(applicable(summary, left, finder.problem, meaning.problem))
