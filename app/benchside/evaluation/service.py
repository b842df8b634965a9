from collections.abc import Sequence
from hashlib import sha256

from pydantic import BaseModel
from sqlmodel import Session, col, select

from benchside.analysis.options import lettered
from benchside.db import fetch, insert
from benchside.errors import InputError
from benchside.evaluation.models import Response, Run
from benchside.formats.eval_results import ResultRow, Results
from benchside.jobs import service as jobs
from benchside.jobs.models import Job, JobKind
from benchside.model_names import ModelName
from benchside.prompts import answering
from benchside.prompts.request import Request
from benchside.questions import service as questions
from benchside.questions.models import Item, Revision
from benchside.questions.service import Current
from benchside.recordings.models import Recording
from benchside.recordings.service import Selection

BLIND = "blind"


class Evaluation(BaseModel):
    model: str
    temperature: float = 0
    drafts: bool = False


def start_run(db: Session, selection: Selection, options: Evaluation, *, private: bool = False) -> Job:
    """Put the selection's items, as they read now, to a model that gets no video and no text."""
    items = _items(db, selection, options)
    revisions = sha256("".join(revision.id for _, revision in items).encode()).hexdigest()
    proposed = Job(
        project_id=selection.project.id,
        kind=JobKind.EVALUATE,
        title=f"Evaluate {ModelName.parse(options.model).id}",
        options=options.model_dump() | {"revisions": revisions},
        private=private,
    )
    job = jobs.add(db, proposed)
    if job is proposed:
        run = Run(
            project_id=job.project_id,
            job_id=job.id,
            model=options.model,
            setting=BLIND,
            temperature=options.temperature,
            prompt_version=answering.VERSION,
        )
        insert(db, run)
        for item, revision in items:
            choices, letter = lettered(item.key, revision.answer, revision.distractors)
            db.add(Response(run_id=run.id, revision_id=revision.id, choices=choices, correct_letter=letter))
    return job


def planned_requests(db: Session, selection: Selection, options: Evaluation) -> list[Request]:
    return [
        _request(
            db, revision, lettered(item.key, revision.answer, revision.distractors)[0], options.temperature
        )
        for item, revision in _items(db, selection, options)
    ]


def _items(db: Session, selection: Selection, options: Evaluation) -> Sequence[Current]:
    ids = [recording.id for recording in selection.recordings]
    if items := questions.current(db, ids, questions.usable_states(drafts=options.drafts)):
        return items
    raise InputError("There are no accepted items to evaluate. Accept some in Review first.")


def run_of(db: Session, job_id: str) -> Run:
    return db.exec(select(Run).where(Run.job_id == job_id)).one()


def unanswered(db: Session, run: Run) -> Sequence[Response]:
    return db.exec(select(Response).where(Response.run_id == run.id, col(Response.reply).is_(None))).all()


def request_for(db: Session, run: Run, response: Response) -> Request:
    return _request(db, fetch(db, Revision, response.revision_id), response.choices, run.temperature)


def _request(db: Session, revision: Revision, choices: dict[str, str], temperature: float) -> Request:
    recording = fetch(db, Recording, fetch(db, Item, revision.item_id).recording_id)
    return answering.blind_request(
        revision.question, choices, recording.duration, revision.current_point, temperature
    )


def result_row(item: Item, revision: Revision, response: Response) -> ResultRow:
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
        error=None if answered else response.error or "The run stopped before this item was asked.",
    )


def results(db: Session, run: Run, recording: Recording) -> Results:
    query = (
        select(Item, Revision, Response)
        .join(Revision, col(Revision.item_id) == Item.id)
        .join(Response, col(Response.revision_id) == Revision.id)
        .where(Response.run_id == run.id, Item.recording_id == recording.id)
        .order_by(*questions.IN_ORDER)
    )
    return Results(
        dataset=recording.name,
        model=ModelName.parse(run.model).id,
        generated_at=run.created_at.isoformat(timespec="seconds"),
        rows=[result_row(*row) for row in db.exec(query)],
    )
