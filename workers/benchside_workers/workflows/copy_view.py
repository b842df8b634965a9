from dbos import DBOS

from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.recordings import views
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.media import view_copies
from benchside_workers.media.views import require_current


@DBOS.step(name="copy_view")
def run(attempt: Attempt) -> str:
    job, report = attempt.job(), Reporter(attempt)
    with transaction() as db:
        view = views.through(db, fetch(db, Recording, job.recording_id), views.CopyOptions.of(job).track_id)
    view_copies.full(view, lambda seconds: report("Making the video", min(seconds / view.duration, 1)))
    require_current(view)
    return "Made the video."
