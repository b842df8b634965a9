from dbos import DBOS

from benchside.db import transaction
from benchside.operations import freezing
from benchside_workers.engine.attempt import Attempt, Reporter


@DBOS.step(name="freeze")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    options = freezing.FreezeOptions.of(job)
    with transaction() as db:
        freezing.freeze(db, job.project_id, options, job.id, Reporter(attempt))
    return f"Froze {options.name}."
