from contextlib import suppress

from dbos import DBOS
from sqlalchemy.exc import IntegrityError

from benchside.analysis.options import all_differ
from benchside.db import fetch, transaction
from benchside.errors import BenchsideError
from benchside.prompts import stage1
from benchside.questions import writing
from benchside.recordings.models import Recording
from benchside.wording import counted
from benchside_workers.calls.caller import Caller
from benchside_workers.engine.attempt import Attempt

DRAWS = 3


def run(attempt: Attempt) -> str:
    return _write(attempt, _choose_spans(attempt))


@DBOS.step()
def _choose_spans(attempt: Attempt) -> list[str]:
    job = attempt.job()
    with transaction() as db:
        waiting = writing.unwritten(db, fetch(db, Recording, job.recording_id))
    return [span.id for span in waiting[: writing.Writing(**job.options).limit]]


@DBOS.step()
def _write(attempt: Attempt, span_ids: list[str]) -> str:
    job = attempt.job()
    model = writing.Writing(**job.options).model
    caller = Caller(attempt, model)
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        goal = writing.brief_goal_of(db, recording)

    def write(span_id: str) -> None:
        with transaction() as db:
            # Since the job began, the span may have got its item, or been deleted or relabelled.
            span = next((each for each in writing.unwritten(db, recording) if each.id == span_id), None)
            if span is None:
                return
            remark = writing.remark_of(db, span, goal, with_video=caller.sees_video)
        draft = caller.ask_for(stage1.Draft, span_id, stage1.question_request(remark))
        wrong = _distractors(caller, span_id, remark, draft)
        # If another job has written this span's item meanwhile, that one stands.
        with suppress(IntegrityError), transaction() as db:
            writing.keep(db, span, draft, wrong, model, saw_video=remark.video is not None)

    if failures := caller.each(span_ids, write, f"Writing {counted(len(span_ids), 'question')}"):
        raise BenchsideError(f"{len(failures)} of {counted(len(span_ids), 'question')} failed. {failures[0]}")
    return f"Wrote {counted(len(span_ids), 'question')}."


def _distractors(
    caller: Caller, span_id: str, remark: stage1.Remark, draft: stage1.Draft
) -> stage1.Distractors:
    """Draw again when an option repeats. If the model keeps at it, the reviewer is made to mend it."""
    for draw in range(DRAWS):
        wrong = caller.ask_for(
            stage1.Distractors, f"{span_id}:{draw}", stage1.distractor_request(remark, draft)
        )
        if all_differ([draft.answer, wrong.first, wrong.second]):
            break
    return wrong
