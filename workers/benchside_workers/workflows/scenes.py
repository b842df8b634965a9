from collections.abc import Sequence

from dbos import DBOS

from benchside.db import fetch, transaction
from benchside.errors import BenchsideError
from benchside.formats.scenes import SceneRow
from benchside.model_names import ModelName
from benchside.prompts.request import Request, Video
from benchside.prompts.scenes import Merge, Split
from benchside.recordings.models import Recording
from benchside.recordings.storage import MediaFolder
from benchside.timeline import scenes
from benchside.timeline.redrafting import spare_imported
from benchside.wording import counted
from benchside_workers.calls.caller import Caller
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.scenes.cues import scenes_from
from benchside_workers.scenes.picture import lasting_changes
from benchside_workers.scenes.stitching import stitch


@DBOS.step(name="scenes")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    model = ModelName.parse(job.options["model"])
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        spare_imported(scenes.of(db, recording.id), str(model))
    if model.sees_video and scenes.has_picture(recording):
        return _ask(attempt, recording, model)
    return _detect(attempt, recording)


def _ask(attempt: Attempt, recording: Recording, model: ModelName) -> str:
    with transaction() as db:
        requests = scenes.planned_requests(db, recording)
    caller = Caller(attempt, str(model))
    replies: dict[Video, Split | Merge] = {}

    def ask(request: Request) -> None:
        frames = request.video
        assert frames
        if request.schema is Split:
            replies[frames] = caller.ask_for(Split, f"split:{frames.start}", request)
        else:
            replies[frames] = caller.ask_for(Merge, f"merge:{frames.end - 1}", request)

    failures = caller.each(requests, ask, "Finding scenes")
    failed = f"{len(failures):,} of {counted(len(requests), 'call')} failed."
    if not any(isinstance(reply, Split) for reply in replies.values()):
        raise BenchsideError(f"{failed} {failures[0]}")
    found = _store(attempt, recording, stitch(replies, recording.duration or 0), str(model))
    if failures:
        raise BenchsideError(f"{failed} {found}, but a change may be missing at those places. {failures[0]}")
    return f"{found}."


def _detect(attempt: Attempt, recording: Recording) -> str:
    with transaction() as db:
        words = scenes.spoken_words(db, recording.id)
    duration, changes, signs = recording.duration or 0, None, []
    if scenes.has_picture(recording):
        changes = lasting_changes(MediaFolder.of(recording.id).small, duration, Reporter(attempt))
        signs.append("changes in the picture")
    if words or not signs:
        signs.append("pauses in speech")
    method = " and ".join(signs)
    found = _store(attempt, recording, scenes_from(changes, words, duration), method)
    return f"{found} from {method}, without a vision model."


def _store(attempt: Attempt, recording: Recording, rows: Sequence[SceneRow], made_by: str) -> str:
    Reporter(attempt)("Saving the scenes", None)  # a job that was cancelled meanwhile stops here
    with transaction() as db:
        scenes.replace(db, recording.id, rows, made_by)
        return f"Found {counted(len(scenes.of(db, recording.id)), 'scene')}"
