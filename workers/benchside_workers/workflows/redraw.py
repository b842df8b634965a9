from itertools import groupby

from dbos import DBOS

from benchside.core.wording import counted
from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.questions import findings, redraws
from benchside_workers.engine.attempt import Attempt, Reporter

BATCH_SIZE = 25  # items in one transaction, during which nobody else can write to SQLite


@DBOS.step(name="redraw")
def run(attempt: Attempt) -> str:
    job, report = attempt.job(), Reporter(attempt)
    options, done, redrawn = redraws.RedrawOptions.of(job), 0, 0
    with transaction() as db:
        chooser = findings.chooser_for(db, job.project_id)
        items = redraws.remove_from_balance(db, chooser, options)
    for recording_id, its_items in groupby(items, lambda item: item.recording_id):
        ids = [item.id for item in its_items]
        for first in range(0, len(ids), BATCH_SIZE):
            report(f"Redrawing {counted(len(items), 'item')}", done / len(items))
            batch = ids[first : first + BATCH_SIZE]
            with transaction() as db:
                redrawn += sum(redraws.redraw(db, chooser, item_id, options) for item_id in batch)
                findings.recheck(db, fetch(db, Recording, recording_id), batch)
            done += len(batch)
    return f"Redrew {counted(redrawn, 'item')}."
