from benchside.core.settings import get_settings
from benchside.db import transaction
from benchside.db.tables import Job, Project, Recording
from benchside.evaluation import plans
from benchside.evaluation import service as evaluation
from benchside_workers.runner.loop import work_on
from tests.support.world import rows


def evaluate(*settings, model="openai:m", **more):
    """Carry out a plan in this process, and return its job."""
    get_settings.cache_clear()
    more = {
        "sittings": plans.run_configs(settings, 0, 1),
        "recording_ids": [each.id for each in rows(Recording)],
    } | more
    plan = plans.EvaluationPlan(model=model, **more)
    with transaction() as db:
        project = rows(Project)[0]
        job = evaluation.start(db, project.id, evaluation.prepare(db, project, plan), private=True)
    work_on(job.id)
    return rows(Job, Job.id == job.id)[0]
