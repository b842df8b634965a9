from collections.abc import Sequence

from dbos import DBOS

from benchside.db import fetch, transaction
from benchside.errors import BenchsideError
from benchside.evaluation import judging
from benchside.evaluation.models import Run
from benchside.formats.problems import Verdict
from benchside.leaderboard import sheets
from benchside.model_names import ModelName
from benchside.prompts.judging import SMALL_VERDICTS, Marking
from benchside.wording import counted
from benchside_workers.calls.caller import Caller
from benchside_workers.engine.attempt import Attempt


@DBOS.step(name="judge")
def run(attempt: Attempt) -> str:
    options = judging.Judging(**attempt.job().options)
    return judge_runs(attempt, options.model, options.run_ids)


def judge_runs(attempt: Attempt, model: str, run_ids: Sequence[str]) -> str:
    judge, caller = ModelName.parse(model), Caller(attempt, model)
    with transaction() as db:
        cases = judging.cases(db, run_ids, judge)

    def ask(case: judging.Case) -> None:
        if case.request.yes_or_no:
            verdict = SMALL_VERDICTS[caller.ask(*case).text]
        else:
            marking = caller.ask_for(Marking, *case)
            verdict = Verdict(marking.verdict, marking.score, marking.reason)
        with transaction() as db:
            judging.store(db, case.response_id, judge, verdict)

    try:
        failures = caller.each(cases, ask, f"Judging {counted(len(cases), 'answer')}")
    finally:
        with transaction() as db:
            for run_id in run_ids:
                sheets.refresh(db, fetch(db, Run, run_id))
    if failures:
        raise BenchsideError(
            f"{len(failures)} of {counted(len(cases), 'answer')} got no verdict. {failures[0]}"
        )
    return f"Judged {counted(len(cases), 'answer')}."
