from collections.abc import Sequence
from hashlib import sha256

from sqlmodel import Session, col, select
from sqlmodel import insert as insert_into

from benchside.analysis.items import CHOICE
from benchside.analysis.settings import Setting
from benchside.db import fetch, insert
from benchside.evaluation import plans
from benchside.evaluation.answers import NOT_ASKED
from benchside.evaluation.exams import Exam
from benchside.evaluation.models import Response, Run
from benchside.evaluation.plans import Plan
from benchside.formats.eval_results import ResultRow, Results
from benchside.formats.results_name import ResultsName
from benchside.jobs import service as jobs
from benchside.jobs.models import Job, JobKind
from benchside.model_names import ModelName, bare_id
from benchside.privacy.hosting import refuse_if_forbidden
from benchside.projects.models import Project
from benchside.questions import service as questions
from benchside.questions.models import Item, Revision
from benchside.questions.service import Current
from benchside.recordings.models import Recording
from benchside.releases.models import Release
from benchside.tables import new_id
from benchside.tasks.registry import TASKS
from benchside.wording import given


def prepare(db: Session, project: Project, plan: Plan) -> Exam:
    """Raises if the plan cannot be carried out in full."""
    plan.check()
    for model in plan.models:
        refuse_if_forbidden(db, project.id, model)
    own = {file: text for file, text in project.prompts.items() if file in TASKS[plan.task].templates}
    plan = plan.model_copy(update={"prompts": own | plan.prompts})
    exam = Exam(db, project, plan, plans.items_of(db, project.id, plan))
    exam.check()
    return exam


def start(db: Session, project_id: str, exam: Exam, *, private: bool = False) -> Job:
    """If the same plan over the same revisions stopped short, that job goes on instead."""
    plan, model = exam.plan, ModelName.parse(exam.plan.model)
    revisions = sha256("".join(revision.id for _, revision in exam.items).encode()).hexdigest()
    proposed = Job(
        project_id=project_id,
        kind=JobKind.EVALUATE,
        title=_title(db, exam),
        options=plan.model_dump() | {"revisions": revisions},
        private=private,
    )
    if (job := jobs.add(db, proposed)) is not proposed:
        return job
    forms = [
        {"revision_id": each.revision.id, "rotation": turn, "choices": choices, "correct_letter": letter}
        for each in exam.items
        for turn, (choices, letter) in enumerate(plans.forms(exam.task, each, circular=plan.circular))
    ]
    for sitting in plan.sittings:
        run = Run(
            project_id=project_id,
            release_id=plan.release_id,
            job_id=job.id,
            task=plan.task,
            judge=bare_id(plan.judge or ""),
            provider=model.provider,
            model=model.id,
            circular=plan.circular,
            part=plan.part,
            variant=plan.variant(Setting.parse(sitting.setting)),
            prompt_version=exam.prompt_version,
            **sitting.model_dump(),
        )
        insert(db, run)
        db.exec(insert_into(Response), params=[form | {"id": new_id(), "run_id": run.id} for form in forms])
    return job


def _title(db: Session, exam: Exam) -> str:
    """A job supersedes the last one with its title, so this says all that sets the work apart."""
    plan, model, last = exam.plan, ModelName.parse(exam.plan.model).id, exam.plan.sittings[-1]
    settings = dict.fromkeys(Setting.parse(each.setting) for each in plan.sittings)
    first, *others = {item.recording_id for item, _ in exam.items}
    finding = plan.sittings == plans.FINDING_HARD
    details = given(
        not others and fetch(db, Recording, first).name,
        plan.task != CHOICE and plan.task,
        plan.judge and f"judged by {bare_id(plan.judge)}",
        plan.release_id and f"release {fetch(db, Release, plan.release_id).name}",
        plan.drafts and "with drafts",
        plan.stage,
        plan.hard_by and f"hard for {bare_id(plan.hard_by)}",
        plan.limit and f"first {plan.limit}",
        plan.circular and "every rotation",
        not finding and last.temperature and f"temperature {last.temperature:g}",
        not finding and last.repeat and f"{last.repeat} repeats",
        max(map(plan.variant, settings)),
        plan.prompts and f"prompt {exam.prompt_version}",
    )
    titles = ", ".join(setting.title.lower() for setting in settings)
    work = f"Find hard items with {model}" if finding else f"Evaluate {model}: {titles}"
    return f"{work} ({', '.join(details)})" if details else work


def runs_of(db: Session, job_id: str) -> Sequence[Run]:
    return db.exec(
        select(Run).where(Run.job_id == job_id).order_by(col(Run.created_at), col(Run.repeat))
    ).all()


def resume(db: Session, job: Job) -> tuple[Exam, list[tuple[Run, Current, Response]]]:
    """What the job has still to ask, recording by recording so that one cached video serves many calls."""
    query = (
        select(Run, Item, Revision, Response)
        .join(Response, col(Response.run_id) == Run.id)
        .join(Revision, col(Response.revision_id) == Revision.id)
        .join(Item, col(Revision.item_id) == Item.id)
        .where(Run.job_id == job.id, col(Response.reply).is_(None))
        .order_by(col(Item.recording_id), col(Run.created_at), *questions.IN_ORDER)
    )
    waiting = [(run, Current(item, revision), response) for run, item, revision, response in db.exec(query)]
    items = [current for _, current, _ in waiting]
    return Exam(db, fetch(db, Project, job.project_id), Plan(**job.options), items), waiting


def name_of(run: Run) -> ResultsName:
    return ResultsName(
        Setting.parse(run.setting), run.model, run.temperature, run.repeat, run.part, run.circular
    )


def results(db: Session, run: Run) -> list[Results]:
    """One for each recording."""
    query = (
        select(Recording.name, Item, Revision, Response)
        .join(Item, col(Item.recording_id) == Recording.id)
        .join(Revision, col(Revision.item_id) == Item.id)
        .join(Response, col(Response.revision_id) == Revision.id)
        .where(Response.run_id == run.id)
        .order_by(col(Recording.name), *questions.IN_ORDER, col(Response.rotation))
    )
    rows: dict[str, list[ResultRow]] = {}
    for name, item, revision, response in db.exec(query):
        rows.setdefault(name, []).append(result_row(item, revision, response, circular=run.circular))
    made = run.created_at.isoformat(timespec="seconds")
    return [Results(name, run.model, made, own) for name, own in rows.items()]


def result_row(item: Item, revision: Revision, response: Response, *, circular: bool = False) -> ResultRow:
    answered = response.reply is not None
    usage = {"input_tokens": response.input_tokens, "output_tokens": response.output_tokens}
    return ResultRow(
        key=item.key,
        annotation_id=item.annotation_id,
        stage=item.group,
        category=revision.category,
        question=revision.question,
        choices=response.choices,
        correct_letter=response.correct_letter,
        prompt=response.prompt,
        response=response.reply,
        usage=usage if answered else None,
        error=None if answered else response.error or NOT_ASKED,
        extra={"rotation": response.rotation} if circular else {},
    )
