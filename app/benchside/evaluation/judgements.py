"""Having a model mark open answers, and people's rulings on its verdicts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlmodel import Session, col, select, update

from benchside.analysis.scoring import outcome_of_verdict
from benchside.core.errors import InputError, NotFoundError
from benchside.core.model_names import ModelName
from benchside.db import fetch
from benchside.db.tables import Account, Item, Job, JobKind, Judgement, ModelResponse, Revision, Run
from benchside.evaluation.leaderboard import packed_responses
from benchside.formats.benchmark_questions import JudgeVerdict
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.projects import activity
from benchside.prompts import judging as prompts
from benchside.prompts.request import Request
from benchside.questions import excluded_items
from benchside.tasks.registry import TASKS

_WAITING = (col(ModelResponse.reply).is_not(None), col(ModelResponse.outcome).is_(None))


class JudgeOptions(ModelJobOptions):
    kind = JobKind.JUDGE

    run_ids: list[str]


class JudgeRequest(NamedTuple):
    response_id: str
    request: Request


def unjudged_runs(db: Session, project_id: str, judge: ModelName) -> Sequence[Run]:
    """Find the runs that have no judge yet, or that this judge has not finished."""
    query = select(Run).where(
        Run.project_id == project_id,
        col(Run.task).in_([name for name, task in TASKS.items() if task.judged]),
        col(Run.judge).in_(["", judge.label]),
        select(ModelResponse.id).where(ModelResponse.run_id == Run.id, *_WAITING).exists(),
    )
    if runs := db.exec(query.order_by(col(Run.created_at))).all():
        return runs
    raise InputError(
        "No open answer is waiting for a verdict. Get some with `benchside evaluate --task open`."
    )


def start(db: Session, runs: Sequence[Run], judge: ModelName, *, private: bool) -> Job:
    models = ", ".join(dict.fromkeys(run.model for run in runs))
    options = JudgeOptions(model=str(judge), run_ids=[run.id for run in runs])
    return jobs.add(db, runs[0].project_id, f"Judge {models} with {judge.label}", options, private=private)


def pending_requests(db: Session, run_ids: Sequence[str], judge: ModelName) -> list[JudgeRequest]:
    query = (
        select(ModelResponse.id, Item, Revision, ModelResponse.reply)
        .select_from(ModelResponse)
        .join(Revision)
        .join(Item)
        .join(Run, col(Run.id) == ModelResponse.run_id)
    )
    query = query.where(col(Run.id).in_(run_ids), col(Run.judge).in_(["", judge.label]), *_WAITING)
    rows = db.exec(query).all()
    excluded = excluded_items.reasons(db, {item.recording_id for _, item, _, _ in rows})
    return [
        JudgeRequest(id_, prompts.judge_request(each.question, each.answer, reply or "", small=judge.builtin))
        for id_, _, each, reply in rows
        if each.id not in excluded
    ]


def store(db: Session, response_id: str, judge: ModelName, verdict: JudgeVerdict) -> None:
    """The first verdict fixes a run's judge, so a judge that was never reached leaves it to another."""
    run_id = select(ModelResponse.run_id).where(ModelResponse.id == response_id)
    claim = update(Run).where(col(Run.id).in_(run_id), col(Run.judge).in_(["", judge.label]))
    if not db.exec(claim.values(judge=judge.label)).rowcount:
        return
    waiting = update(ModelResponse).where(col(ModelResponse.id) == response_id, *_WAITING)
    if db.exec(waiting.values(outcome=outcome_of_verdict(verdict))).rowcount:
        fields: dict[str, Any] = {"verdict": verdict.word, "score": verdict.score, "reason": verdict.reason}
        db.add(Judgement(response_id=response_id, prompt_version=prompts.prompt_version(), **fields))


def rule(db: Session, actor: Account, item: Item, response_id: str, ruling: str) -> Judgement:
    query = select(ModelResponse, Judgement).join(Judgement).join(Revision)
    found = db.exec(query.where(ModelResponse.id == response_id, Revision.item_id == item.id)).first()
    if found is None:
        raise NotFoundError("This answer has no verdict. Reload the page.")
    response, judgement = found
    judgement.ruling, judgement.ruled_by_id = ruling, actor.id
    response.outcome = outcome_of_verdict(judgement.final_verdict)
    packed_responses.refresh(db, fetch(db, Run, response.run_id))
    activity.log_on_item(db, actor, item, "ruled an answer", ruling)
    return judgement
