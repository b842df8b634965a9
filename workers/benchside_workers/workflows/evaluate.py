from dbos import DBOS
from sqlalchemy import bindparam
from sqlmodel import col, select, update

from benchside.analysis.scoring import Outcome
from benchside.core.errors import BenchsideError
from benchside.core.wording import applicable, counted
from benchside.db import engine, fetch, transaction
from benchside.db.tables import UNFINISHED, Job, ModelResponse, Run
from benchside.evaluation import kept_answers
from benchside.evaluation import service as evaluation
from benchside.evaluation.applied_settings import AppliedRecorder
from benchside.evaluation.leaderboard import packed_responses
from benchside.prompts.request import Applied, Request
from benchside.questions.service import ItemRevision
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.calls.log import request_fingerprint
from benchside_workers.engine.attempt import Attempt
from benchside_workers.providers.base import CallError, Failure
from benchside_workers.workflows.judge import judge_runs

MAX_TRIES = 3  # for one question, where the task insists on a form of reply
_UPDATE_RESPONSE = update(ModelResponse).where(col(ModelResponse.id) == bindparam("response"))


@DBOS.step(name="evaluate")
def run(attempt: Attempt) -> str:
    with transaction() as db:
        prepared, waiting = evaluation.resume(db, attempt.job())
        prepared.plan.check_sees_video()
        # A job that an earlier Benchside began must not end with replies read by two parsers.
        for each in filter(packed_responses.is_outdated, evaluation.runs_of(db, attempt.job_id)):
            packed_responses.rescore(db, each)
        earlier = {
            each.id: kept_answers.of_stored_run(db, each, prepared.plan.model_name)
            for each in evaluation.runs_of(db, attempt.job_id)
        }
    kept: list[str] = []
    caller = ModelCaller(attempt, prepared.plan.model)
    recorder = AppliedRecorder()

    def ask(unit: tuple[Run, ItemRevision, ModelResponse]) -> None:
        model_run, current, response = unit
        if missing := prepared.missing_material(model_run.setting, current.item.recording_id):
            _store(response, outcome=Outcome.FAILED, error=missing)
            raise CallError(Failure.REFUSED, missing)
        context = prepared.context(model_run.setting, model_run.temperature, current.item.recording_id)
        request = prepared.request(context, current, response.choices)
        earlier_id = earlier[model_run.id].get((response.revision_id, response.rotation))
        if earlier_id and (source := _keep(earlier_id, request, response)):
            recorder.add(model_run.id, *source.used.applied)
            kept.append(response.id)
            return
        sent = _request_fields(request)
        try:
            replies = [caller.ask(response.id, request)]
            while len(replies) < MAX_TRIES:
                retry = prepared.task.retry_request(context, request, replies[-1].text)
                if retry is None:
                    break
                replies.append(caller.ask(f"{response.id}/{len(replies)}", retry))
        except CallError as error:
            _store(response, **sent, outcome=Outcome.FAILED, error=str(error))
            raise
        recorder.add(model_run.id, replies[-1].applied or Applied(request.temperature))
        reply = replies[-1].text
        letter, outcome = prepared.task.mark(reply, response.choices, response.correct_letter)
        usage = {
            "input_tokens": sum(each.input_tokens for each in replies),
            "output_tokens": sum(each.output_tokens for each in replies),
        }
        _store(response, **sent, **usage, reply=reply, letter=letter, outcome=outcome, error=None)

    try:
        failures = caller.for_each(waiting, ask, f"Answering {counted(len(waiting), 'question')}")
    finally:
        with transaction() as db:
            runs = evaluation.runs_of(db, attempt.job_id)
            for each in runs:
                packed_responses.refresh(db, each)
                db.commit()  # or others' saves would wait while the next run is read
    answered = {unit for unit in caller.answered_units() if "/" not in unit}  # a slash marks a second try
    judged = prepared.plan.judge and judge_runs(attempt, prepared.plan.judge, [each.id for each in runs])
    if failures:
        raise BenchsideError(f"{len(failures)} of {counted(len(waiting), 'call')} failed. {failures[0]}")
    if not _others_unfinished(attempt.job()):
        caller.delete_uploads(prepared.plan.recording_ids)
    reused = kept and f"Kept {counted(len(kept), 'earlier answer')}."
    return " ".join(applicable(f"Answered {counted(len(answered), 'question')}.", reused, judged))


def _keep(earlier_id: str, request: Request, response: ModelResponse) -> Run | None:
    """Copy the earlier answer if it still holds, and return the run that gave it."""
    with transaction() as db:
        if old := kept_answers.answering(db, earlier_id, request):
            kept_answers.copy(db, old, response.id)
        return fetch(db, Run, old.run_id) if old else None


def _others_unfinished(job: Job) -> bool:
    """They may be about to use the same uploads."""
    others = select(Job.id).where(Job.project_id == job.project_id, Job.id != job.id)
    with transaction() as db:
        return db.exec(others.where(col(Job.state).in_(UNFINISHED))).first() is not None


def _request_fields(request: Request) -> dict[str, object]:
    video = request.video
    shown = {"video_start": video.start, "video_end": video.end, "view_key": video.media.key} if video else {}
    return {"prompt": request.text, "context_hash": request_fingerprint(request), **shown}


def _store(response: ModelResponse, **values: object) -> None:
    with engine().begin() as connection:
        connection.execute(_UPDATE_RESPONSE, {"response": response.id, **values})
