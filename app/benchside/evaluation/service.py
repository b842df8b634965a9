from collections.abc import Sequence
from dataclasses import asdict, replace
from hashlib import sha256

from sqlmodel import Session, col, select
from sqlmodel import insert as insert_into

from benchside.analysis.items import CHOICE_TASK, plain_title
from benchside.core.model_names import bare_id
from benchside.core.wording import applicable
from benchside.db import fetch, insert
from benchside.db.tables import (
    Exclusion,
    Item,
    Job,
    ModelResponse,
    Project,
    Recording,
    Release,
    Revision,
    Run,
    new_id,
)
from benchside.evaluation import kept_answers, plans, shown_views
from benchside.evaluation.answers import NOT_ASKED
from benchside.evaluation.applied_settings import corrected_title
from benchside.evaluation.plans import EvaluationPlan, RunConfig
from benchside.evaluation.prepared_plans import PreparedPlan
from benchside.formats.conditions import Condition
from benchside.formats.eval_results import EvalResults, ResultRow
from benchside.formats.results_name import ResultsName
from benchside.jobs import service as jobs
from benchside.projects.hosting import refuse_if_forbidden
from benchside.prompts.request import Applied
from benchside.questions import excluded_items
from benchside.questions import service as questions
from benchside.questions.service import ItemRevision
from benchside.tasks.registry import TASKS


def prepare(db: Session, project: Project, plan: EvaluationPlan) -> PreparedPlan:
    """Raises if the plan cannot be carried out in full."""
    plan.check()
    for model in plan.models:
        refuse_if_forbidden(db, project.id, model)
    overrides = {file: text for file, text in project.prompts.items() if file in TASKS[plan.task].templates}
    plan = plan.model_copy(update={"prompts": overrides | plan.prompts})
    # The frames are chosen within the limit, so that every option still gets its share.
    if (profile := plan.model_name.profile) and profile.max_images and not profile.video:
        frames = min(plan.delivery.frames, profile.max_images)
        plan.delivery = plan.delivery.model_copy(update={"frames": frames})
    prepared = PreparedPlan(db, project, plan, *plans.items_of(db, project.id, plan))
    prepared.check()
    _note_kept_answers(db, project.id, prepared)
    return prepared


def _note_kept_answers(db: Session, project_id: str, prepared: PreparedPlan) -> None:
    asked = [(revision_id, rotation) for revision_id, rotation, _, _ in prepared.questions]
    for index, config in enumerate(prepared.plan.sittings):
        if earlier := kept_answers.earlier(
            db, _new_run(project_id, prepared, config), asked, prepared.plan.model_name
        ):
            for key, request in prepared.requests_of(config):
                if kept_answers.answering(db, earlier.get(key), request):
                    prepared.kept.add((index, key))


def _new_run(project_id: str, prepared: PreparedPlan, config: RunConfig, job_id: str | None = None) -> Run:
    plan = prepared.plan
    return Run(
        project_id=project_id,
        release_id=plan.release_id,
        job_id=job_id,
        task=plan.task,
        judge=bare_id(plan.judge or ""),
        provider=plan.model_name.provider,
        model=plan.model_name.label,
        circular=plan.circular,
        part=plan.part,
        variant=prepared.variant(config.setting),
        prompt_version=prepared.prompt_version,
        parser_version=prepared.task.parser_version,
        **config.model_dump(),
    )


def start(db: Session, project_id: str, prepared: PreparedPlan, *, private: bool = False) -> Job:
    """If the same plan over the same revisions stopped short, its job is resumed instead."""
    plan = prepared.plan
    revisions = sha256("".join(revision.id for _, revision in prepared.items).encode()).hexdigest()
    options, job_id = plan.model_copy(update={"revisions": revisions}), new_id()
    # Others' saves wait from the first insert on, so the rows are made beforehand.
    questions_asked = [
        {"revision_id": revision_id, "rotation": rotation, "choices": choices, "correct_letter": letter}
        for revision_id, rotation, choices, letter in prepared.questions
    ]
    runs = [_new_run(project_id, prepared, config, job_id) for config in plan.sittings]
    responses = [
        question | {"id": new_id(), "run_id": run.id} for run in runs for question in questions_asked
    ]
    title = corrected_title(_title(db, prepared), runs[-1])
    job = jobs.add(db, project_id, title, options, private=private, job_id=job_id)
    if job.id == job_id:
        for run in runs:
            insert(db, run)
        db.connection().execute(insert_into(ModelResponse), responses)
    return job


def _title(db: Session, prepared: PreparedPlan) -> str:
    """This says all that sets the work apart."""
    plan, model, last = prepared.plan, prepared.plan.model_name.label, prepared.plan.sittings[-1]
    conditions = dict.fromkeys(Condition.parse(each.setting) for each in plan.sittings)
    first, *others = {item.recording_id for item, _ in prepared.items}
    finds_hard = plan.sittings == plans.FIND_HARD_RUNS
    details = applicable(
        not others and fetch(db, Recording, first).name,
        plan.task != CHOICE_TASK and prepared.task.title,
        plan.judge and f"judged by {bare_id(plan.judge)}",
        plan.release_id and f"release {fetch(db, Release, plan.release_id).name}",
        plan.drafts and "with drafts",
        plan.stage and plain_title(plan.stage),
        plan.hard_by and f"hard for {bare_id(plan.hard_by)}",
        plan.limit and f"first {plan.limit}",
        plan.circular and "every rotation",
        not finds_hard and last.temperature and f"temperature {last.temperature:g}",
        not finds_hard and last.repeat and f"{last.repeat} repeats",
        max(prepared.variant(each.setting) for each in plan.sittings),
        plan.prompts and f"prompt {prepared.prompt_version}",
    )
    titles = ", ".join(condition.title.lower() for condition in conditions)
    work = f"Find hard items with {model}" if finds_hard else f"Evaluate {model}: {titles}"
    return f"{work} ({', '.join(details)})" if details else work


def runs_of(db: Session, job_id: str) -> Sequence[Run]:
    query = select(Run).where(Run.job_id == job_id)
    return db.exec(query.order_by(col(Run.created_at), col(Run.repeat))).all()


def resume(db: Session, job: Job) -> tuple[PreparedPlan, list[tuple[Run, ItemRevision, ModelResponse]]]:
    """List what the job has still to ask, by recording, so that one cached video serves many calls."""
    shown_views.bring_up_to_date(db, job)
    query = (
        select(Run, Item, Revision, ModelResponse)
        .join(ModelResponse, col(ModelResponse.run_id) == Run.id)
        .join(Revision, col(ModelResponse.revision_id) == Revision.id)
        .join(Item, col(Revision.item_id) == Item.id)
        .where(Run.job_id == job.id, col(ModelResponse.reply).is_(None))
        .order_by(col(Item.recording_id), col(Run.created_at), *questions.IN_ORDER)
    )
    excluded = excluded_items.reasons(db, EvaluationPlan.of(job).recording_ids)
    waiting = [
        (run, ItemRevision(item, revision), response)
        for run, item, revision, response in db.exec(query)
        if revision.id not in excluded
    ]
    items = [current for _, current, _ in waiting]
    return PreparedPlan(db, fetch(db, Project, job.project_id), EvaluationPlan.of(job), items), waiting


def name_of(run: Run) -> ResultsName:
    condition = Condition.parse(run.setting)
    return ResultsName(condition, run.model, run.used.temperature or 0, run.repeat, run.part, run.circular)


def results(db: Session, run: Run) -> list[EvalResults]:
    """Return the run's results, one for each recording."""
    query = (
        select(Recording.name, Item, Revision, ModelResponse)
        .join(Item, col(Item.recording_id) == Recording.id)
        .join(Revision, col(Revision.item_id) == Item.id)
        .join(ModelResponse, col(ModelResponse.revision_id) == Revision.id)
        .where(ModelResponse.run_id == run.id)
        .order_by(col(Recording.name), *questions.IN_ORDER, col(ModelResponse.rotation))
    )
    rows: dict[str, list[ResultRow]] = {}
    found = db.exec(query).all()
    recording_ids = {item.recording_id for _, item, _, _ in found}
    excluded = excluded_items.reasons(db, recording_ids)
    # A prompt that was made before a stretch was excluded may hold its words.
    marked_since = set(db.exec(select(Exclusion.recording_id).where(Exclusion.created_at > run.created_at)))
    has_text = Condition.parse(run.setting).has_text
    for name, item, revision, response in found:
        if revision.id not in excluded:
            row = _result_row(item, revision, response, circular=run.circular)
            is_private = has_text and item.recording_id in marked_since
            rows.setdefault(name, []).append(replace(row, prompt="") if is_private else row)
    created_at = run.created_at.isoformat(timespec="seconds")
    # A file's name cannot say these, and a usual run's file stays as the method writes it.
    is_usual = run.used.applied == {Applied(run.temperature)}
    applied = [] if is_usual else sorted(map(asdict, run.used.applied), key=repr)
    return [EvalResults(name, run.model, created_at, each, applied=applied) for name, each in rows.items()]


def _result_row(item: Item, revision: Revision, response: ModelResponse, *, circular: bool) -> ResultRow:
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
