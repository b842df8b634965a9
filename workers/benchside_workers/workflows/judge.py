from collections.abc import Sequence
from datetime import datetime

from dbos import DBOS
from sqlmodel import col, func, select

from benchside.core.errors import BenchsideError
from benchside.core.model_names import ModelName
from benchside.core.wording import counted
from benchside.db import fetch, transaction
from benchside.db.tables import Judgement, ModelResponse, Run
from benchside.evaluation import judgements
from benchside.evaluation.leaderboard import packed_responses
from benchside.formats.benchmark_questions import JudgeVerdict
from benchside.prompts.judging import SMALL_VERDICTS, JudgeReply
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt


@DBOS.step(name="judge")
def run(attempt: Attempt) -> str:
    options = judgements.JudgeOptions.of(attempt.job())
    return judge_runs(attempt, options.model, options.run_ids)


def judge_runs(attempt: Attempt, model: str, run_ids: Sequence[str]) -> str:
    judge, caller = ModelName.parse(model), ModelCaller(attempt, model)
    with transaction() as db:
        pending = judgements.pending_requests(db, run_ids, judge)

    def ask(each: judgements.JudgeRequest) -> None:
        if each.request.yes_or_no:
            verdict = SMALL_VERDICTS[caller.ask(*each).text]
        else:
            reply = caller.ask_structured(JudgeReply, *each)
            verdict = JudgeVerdict(reply.verdict, reply.score, reply.reason)
        with transaction() as db:
            judgements.store(db, each.response_id, judge, verdict)

    total = counted(len(pending), "answer")
    try:
        failures = caller.for_each(pending, ask, f"Judging {total}")
    finally:
        for run_id in run_ids:
            with transaction() as db:
                packed_responses.refresh(db, fetch(db, Run, run_id))
    if failures:
        raise BenchsideError(f"{len(failures)} of {total} got no verdict. {failures[0]}")
    return f"Judged {counted(_verdicts_since(attempt.job().created_at, run_ids), 'answer')}."


def _verdicts_since(began: datetime, run_ids: Sequence[str]) -> int:
    query = select(func.count()).select_from(Judgement).join(ModelResponse)
    with transaction() as db:
        return db.exec(
            query.where(col(ModelResponse.run_id).in_(run_ids), Judgement.created_at >= began)
        ).one()
