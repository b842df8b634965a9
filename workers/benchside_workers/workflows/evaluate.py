from dbos import DBOS
from sqlalchemy import bindparam
from sqlmodel import col, update

from benchside.analysis.scoring import Outcome, mark
from benchside.db import engine, transaction
from benchside.errors import BenchsideError
from benchside.evaluation import service as evaluation
from benchside.evaluation.models import Response, Run
from benchside.leaderboard import sheets
from benchside.questions.service import Current
from benchside.wording import counted
from benchside_workers.calls.caller import Caller
from benchside_workers.calls.ledger import fingerprint
from benchside_workers.engine.attempt import Attempt
from benchside_workers.providers.base import CallError

_STORE = update(Response).where(col(Response.id) == bindparam("response"))


@DBOS.step(name="evaluate")
def run(attempt: Attempt) -> str:
    with transaction() as db:
        exam, waiting = evaluation.resume(db, attempt.job())
    caller = Caller(attempt, exam.plan.model)

    def ask(unit: tuple[Run, Current, Response]) -> None:
        the_run, current, response = unit
        request = exam.request(the_run.setting, the_run.temperature, current, response.choices)
        sent: dict[str, object] = {"prompt": request.text, "context_hash": fingerprint(request)}
        if request.video:
            sent |= {"video_start": request.video.start, "video_end": request.video.end}
        try:
            reply = caller.ask(response.id, request)
        except CallError as error:
            _store(response, **sent, outcome=Outcome.FAILED, error=str(error))
            raise
        letter, outcome = mark(reply.text, response.choices, response.correct_letter)
        usage = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
        _store(response, **sent, **usage, reply=reply.text, letter=letter, outcome=outcome, error=None)

    try:
        failures = caller.each(waiting, ask, f"Answering {counted(len(waiting), 'question')}")
    finally:
        with transaction() as db:
            for each in evaluation.runs_of(db, attempt.job_id):
                sheets.refresh(db, each)
    if failures:
        raise BenchsideError(f"{len(failures)} of {counted(len(waiting), 'call')} failed. {failures[0]}")
    return f"Answered {counted(len(waiting), 'question')}."


def _store(response: Response, **values: object) -> None:
    with engine().begin() as connection:
        connection.execute(_STORE, {"response": response.id, **values})
