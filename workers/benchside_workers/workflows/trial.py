from itertools import count

from dbos import DBOS
from sqlmodel import col, delete

from benchside.analysis.items import Question
from benchside.core.wording import clock, counted
from benchside.db import fetch, transaction
from benchside.db.tables import Job, JobKind, Recording, TrialExchange
from benchside.projects.prompt_overrides import CONTRAST
from benchside.prompts.contrast import ContrastReply
from benchside.prompts.request import Applied, Request
from benchside.prompts.run_settings import OWN_TEMPERATURE
from benchside.prompts.scenes import MergeReply, SplitReply
from benchside.prompts.timeline import TimelineReply, check_request, reconcile_request
from benchside.questions import prompt_trials
from benchside.questions.prompt_trials import TrialOptions
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.calls.replies import parse_reply
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.providers.base import CallError, Reply
from benchside_workers.writing.distractors import title_of
from benchside_workers.writing.meaning import MeaningChecker
from benchside_workers.writing.questions import Ask, DeclinedError, draft_question
from benchside_workers.writing.writer import ItemWriter

_FINISHED = "The trial is done. The model’s replies are below."
_TITLES: dict[object, str] = {SplitReply: "split", MergeReply: "merge", ContrastReply: "sets"}


@DBOS.step(name="trial")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    trial = TrialOptions.of(job)
    caller, positions = ModelCaller(attempt, trial.model), count()
    with transaction() as db:
        db.exec(delete(TrialExchange).where(col(TrialExchange.job_id) == job.id))
        recording = fetch(db, Recording, job.recording_id)

    def ask(name: str, request: Request) -> Reply:
        title = title_of(name)
        Reporter(attempt)(f"Asking: {title}", None)
        try:
            reply = caller.ask(name, request)
        except CallError as error:
            _store_exchange(job, next(positions), title, request, error.reply)
            raise
        _store_exchange(job, next(positions), title, request, reply)
        return reply

    if trial.step == JobKind.QUESTIONS and trial.prompt != CONTRAST:
        return _try_question(ask, recording, trial)
    if trial.step == JobKind.SCREEN:
        with transaction() as db:
            blind, rewrite = prompt_trials.screening_requests(db, recording, trial)
        reasoning = ask("guess", blind).text
        if rewrite:
            ask("rewrite", rewrite(reasoning))
    elif trial.step == JobKind.TIMELINE:
        with transaction() as db:
            window = prompt_trials.window(db, recording, trial)
        draft = parse_reply(ask("first pass", reconcile_request(window)), TimelineReply)
        ask("second pass", check_request(window, draft, None))
    else:
        with transaction() as db:
            requests = prompt_trials.requests(db, recording, trial)
        for request in requests:
            ask(_TITLES.get(request.schema, "clip state"), request)
    return _FINISHED


def _try_question(ask: Ask, recording: Recording, trial: TrialOptions) -> str:
    with transaction() as db:
        context, source = prompt_trials.writer_input(db, recording, trial)
    try:
        draft = draft_question(ask, context, source)
    except DeclinedError as error:
        return f"Declined: {error}"
    if trial.needs_distractors:
        options, point = (draft.answer,), draft.current_point
        question = Question("", trial.subject, source.stage, recording.id, draft.question, options, point)
        ItemWriter(recording.project_id, trial.model, MeaningChecker(lambda *_: None)).propose(
            ask, context, source, draft, question
        )
    return _FINISHED


def _store_exchange(job: Job, position: int, title: str, request: Request, reply: Reply | None) -> None:
    attachments = [counted(len(request.examples), "worked example")] if request.examples else []
    if video := request.video:
        form = "frames" if video.as_frames else "video"
        attachments.append(f"{form} from {clock(video.start)} to {clock(video.end)}")
    applied = (reply and reply.applied) or Applied(request.temperature)
    temperature = OWN_TEMPERATURE if applied.temperature is None else f"temperature {applied.temperature:g}"
    exchange = TrialExchange(
        job_id=job.id,
        position=position,
        title=title.capitalize(),
        system=request.system,
        text=request.text,
        attachments=", ".join([*attachments, temperature]),
        reply=reply.text.replace("\0", "") if reply else "",
    )
    with transaction() as db:
        db.add(exchange)
