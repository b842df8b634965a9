from itertools import groupby

from dbos import DBOS

from benchside.audit import redrawing
from benchside.db import fetch, transaction
from benchside.questions import checking
from benchside.recordings.models import Recording
from benchside.wording import counted
from benchside_workers.engine.attempt import Attempt, Reporter

BATCH = 25  # items in one transaction, during which nobody else can write to SQLite


@DBOS.step(name="redraw")
def run(attempt: Attempt) -> str:
    job, report = attempt.job(), Reporter(attempt)
    options, done, redrawn = redrawing.Redraw(**job.options), 0, 0
    with transaction() as db:
        chooser = checking.chooser_for(db, job.project_id)
        items = redrawing.set_aside(db, chooser, options)
    for recording_id, own in groupby(items, lambda item: item.recording_id):
        ids = [item.id for item in own]
        for first in range(0, len(ids), BATCH):
            report(f"Redrawing {counted(len(items), 'item')}", done / len(items))
            batch = ids[first : first + BATCH]
            with transaction() as db:
                redrawn += sum(redrawing.redraw(db, chooser, item_id, options) for item_id in batch)
                checking.recheck(db, fetch(db, Recording, recording_id), batch)
            done += len(batch)
    return f"Redrew {counted(redrawn, 'item')}."
