from itertools import count

from dbos import DBOS
from sqlmodel import col, delete

from benchside.analysis.items import Question
from benchside.db import fetch, transaction
from benchside.jobs.models import Job, JobKind
from benchside.prompts.request import Request
from benchside.prompts.scenes import Merge, Split
from benchside.prompts.timeline import Log, check_request, reconcile_request
from benchside.questions.models import Exchange
from benchside.recordings.models import Recording
from benchside.tuning import trials
from benchside.tuning.trials import Trial
from benchside.wording import clock, counted
from benchside_workers.calls.caller import Caller
from benchside_workers.calls.replies import parse
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.providers.base import CallError, Reply
from benchside_workers.writing.posing import Ask, DeclinedError, pose
from benchside_workers.writing.writer import Writer

_TITLES: dict[object, str] = {Split: "split", Merge: "merge"}


@DBOS.step(name="trial")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    trial = Trial(**job.options)
    caller, positions = Caller(attempt, trial.model), count()
    with transaction() as db:
        db.exec(delete(Exchange).where(col(Exchange.job_id) == job.id))
        recording = fetch(db, Recording, job.recording_id)

    def ask(name: str, request: Request) -> Reply:
        Reporter(attempt)(f"Asking: {name}", None)
        try:
            reply = caller.ask(name, request)
        except CallError as error:
            _show(job, next(positions), name, request, error.reply)
            raise
        _show(job, next(positions), name, request, reply)
        return reply

    if trial.step == JobKind.QUESTIONS:
        return _write(ask, recording, trial)
    if trial.step == JobKind.TIMELINE:
        with transaction() as db:
            window = trials.window(db, recording, trial)
        draft = parse(ask("first pass", reconcile_request(window)), Log)
        ask("second pass", check_request(window, draft, None))
    else:
        with transaction() as db:
            requests = trials.requests(db, recording, trial)
        for request in requests:
            ask(_TITLES.get(request.schema, "clip state"), request)
    return "Nothing was stored."


def _write(ask: Ask, recording: Recording, trial: Trial) -> str:
    with transaction() as db:
        setting, remark = trials.brief(db, recording, trial)
    try:
        posed = pose(ask, setting, remark)
    except DeclinedError as error:
        return f"Declined: {error}"
    if trial.needs_distractors:
        question = Question(
            "",
            trial.subject,
            remark.stage,
            recording.id,
            posed.question,
            (posed.answer,),
            posed.current_point,
        )
        Writer(recording.project_id, trial.model).propose(ask, setting, remark, posed, question)
    return "Nothing was stored."


def _show(job: Job, position: int, name: str, request: Request, reply: Reply | None) -> None:
    attachments = [counted(len(request.examples), "worked example")] if request.examples else []
    if video := request.video:
        form = "frames" if video.as_frames else "video"
        attachments.append(f"{form} from {clock(video.start)} to {clock(video.end)}")
    exchange = Exchange(
        job_id=job.id,
        position=position,
        title=name.capitalize(),
        system=request.system,
        text=request.text,
        attachments=", ".join([*attachments, f"temperature {request.temperature:g}"]),
        reply=reply.text.replace("\0", "") if reply else "",
    )
    with transaction() as db:
        db.add(exchange)
