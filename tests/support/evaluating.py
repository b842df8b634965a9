from benchside.db import transaction
from benchside.evaluation import plans
from benchside.evaluation import service as evaluation
from benchside.jobs.models import Job
from benchside.projects.models import Project
from benchside.recordings.models import Recording
from benchside.settings import get_settings
from benchside_workers.engine.runner import work_on
from tests.support.world import rows


def evaluate(*settings, model="openai:m", **more):
    """Carry out a plan in this process, and return its job."""
    get_settings.cache_clear()
    more = {
        "sittings": plans.sittings(settings, 0, 1),
        "recording_ids": [each.id for each in rows(Recording)],
    } | more
    plan = plans.Plan(model=model, **more)
    with transaction() as db:
        project = rows(Project)[0]
        job = evaluation.start(db, project.id, evaluation.prepare(db, project, plan), private=True)
    work_on(job.id)
    return rows(Job, Job.id == job.id)[0]
