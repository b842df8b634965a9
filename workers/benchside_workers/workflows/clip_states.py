from dbos import DBOS

from benchside.core.errors import BenchsideError
from benchside.core.wording import counted
from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.formats.clip_states import StateRow
from benchside.prompts.request import Request
from benchside.prompts.states import ClipStateReply
from benchside.timeline import clip_states
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt


@DBOS.step(name="states")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    model = clip_states.ClipStatesOptions.of(job).model
    caller = ModelCaller(attempt, model)
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        requests = clip_states.planned_requests(db, recording)

    def describe(request: Request) -> None:
        clip = request.video
        assert clip
        reply = caller.ask_structured(ClipStateReply, f"{clip.start:g}-{clip.end:g}", request)
        row = StateRow(clip.start, clip.end, reply.clip_summary, reply.current_action)
        with transaction() as db:
            clip_states.store(db, recording.id, row, model)

    scenes = counted(len(requests), "scene")
    if failures := caller.for_each(requests, describe, f"Describing {scenes}"):
        raise BenchsideError(f"{len(failures):,} of {scenes} could not be described. {failures[0]}")
    return f"Described {counted(len(caller.answered_units()), 'scene')}."
