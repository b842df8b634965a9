from dbos import DBOS

from benchside.db import transaction
from benchside.errors import BenchsideError
from benchside.evaluation import service as evaluation
from benchside.evaluation.models import Response
from benchside.wording import counted
from benchside_workers.calls.caller import Caller
from benchside_workers.calls.ledger import fingerprint
from benchside_workers.engine.attempt import Attempt
from benchside_workers.providers.base import CallError


@DBOS.step(name="evaluate")
def run(attempt: Attempt) -> str:
    with transaction() as db:
        the_run = evaluation.run_of(db, attempt.job_id)
        waiting = evaluation.unanswered(db, the_run)
    caller = Caller(attempt, the_run.model)

    def ask(response: Response) -> None:
        with transaction() as db:
            request = evaluation.request_for(db, the_run, response)
        response.prompt, response.context_hash = request.text, fingerprint(request)
        try:
            reply = caller.ask(response.id, request)
            response.reply, response.error = reply.text, None
            response.input_tokens, response.output_tokens = reply.input_tokens, reply.output_tokens
        except CallError as error:
            response.error = str(error)
            raise
        finally:
            with transaction() as db:
                db.add(response)

    if failures := caller.each(waiting, ask, f"Answering {counted(len(waiting), 'question')}"):
        raise BenchsideError(f"{len(failures)} of {counted(len(waiting), 'call')} failed. {failures[0]}")
    return f"Answered {counted(len(waiting), 'question')}."
