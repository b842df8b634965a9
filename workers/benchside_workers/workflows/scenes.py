from collections.abc import Sequence

from dbos import DBOS

from benchside.core.errors import BenchsideError
from benchside.core.model_names import ModelName
from benchside.core.wording import counted
from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.formats.scenes import SceneRow
from benchside.prompts.request import Request, Video
from benchside.prompts.scenes import MergeReply, SplitReply
from benchside.recordings import views
from benchside.timeline import scenes
from benchside.timeline.replacement import refuse_if_imported
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.media import view_copies
from benchside_workers.scenes.cues import scenes_from_cues
from benchside_workers.scenes.picture import lasting_changes
from benchside_workers.scenes.replies import scenes_from_replies


@DBOS.step(name="scenes")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    model = scenes.ScenesOptions.of(job).model_name
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        refuse_if_imported(scenes.of_recording(db, recording.id), str(model))
    if model.sees_video and scenes.has_ready_video(recording):
        return _find_with_model(attempt, recording, model)
    return _find_without_model(attempt, recording)


def _find_with_model(attempt: Attempt, recording: Recording, model: ModelName) -> str:
    with transaction() as db:
        requests = scenes.planned_requests(db, recording)
    caller = ModelCaller(attempt, str(model))
    replies: dict[Video, SplitReply | MergeReply] = {}

    def ask(request: Request) -> None:
        frames = request.video
        assert frames
        if request.schema is SplitReply:
            replies[frames] = caller.ask_structured(SplitReply, f"split:{frames.start}", request)
        else:
            replies[frames] = caller.ask_structured(MergeReply, f"merge:{frames.end - 1}", request)

    failures = caller.for_each(requests, ask, "Finding scenes")
    failed = f"{len(failures):,} of {counted(len(requests), 'call')} failed."
    if not any(isinstance(reply, SplitReply) for reply in replies.values()):
        raise BenchsideError(f"{failed} {failures[0]}")
    found = _store(attempt, recording, scenes_from_replies(replies, recording.duration or 0), str(model))
    if failures:
        raise BenchsideError(f"{failed} {found}, but a change may be missing at those places. {failures[0]}")
    return f"{found}."


def _find_without_model(attempt: Attempt, recording: Recording) -> str:
    with transaction() as db:
        words, view = scenes.spoken_words(db, recording.id), views.of(db, recording)
    duration, changes, cues = recording.duration or 0, None, []
    if scenes.has_ready_video(recording):
        changes = lasting_changes(view_copies.small(view), duration, Reporter(attempt), view.excluded)
        cues.append("changes in the picture")
    if words or not cues:
        cues.append("signs in speech")
    method = " and ".join(cues)
    found = _store(attempt, recording, scenes_from_cues(changes, words, duration, view.excluded), method)
    return f"{found} from {method}, without a vision model."


def _store(attempt: Attempt, recording: Recording, rows: Sequence[SceneRow], made_by: str) -> str:
    Reporter(attempt)("Saving the scenes", None)  # a job that was cancelled meanwhile stops here
    with transaction() as db:
        scenes.replace(db, recording.id, rows, made_by)
        return f"Found {counted(len(scenes.of_recording(db, recording.id)), 'scene')}"
