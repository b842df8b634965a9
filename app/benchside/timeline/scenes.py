"""A recording's scenes, and what a vision model is asked in order to find them."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.annotation.transcripts.service import lines_of, shared_lines, words_of
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.db import fetch
from benchside.db.tables import Job, JobKind, Project, Recording, Scene
from benchside.formats.scenes import SceneRow
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.prompts.catalog import PromptSet
from benchside.prompts.request import Request, Video
from benchside.prompts.scenes import merge_request, split_request
from benchside.recordings import views
from benchside.recordings.locks import lock_recording
from benchside.timeline.replacement import refuse_if_imported, replace_unedited

CHUNK_FRAMES = 10


class SpokenWord(NamedTuple):
    start: float
    end: float
    text: str


class ScenesOptions(ModelJobOptions):
    kind = JobKind.SCENES


def of_recording(db: Session, recording_id: str) -> Sequence[Scene]:
    query = select(Scene).where(Scene.recording_id == recording_id)
    return db.exec(query.order_by(col(Scene.start), col(Scene.end))).all()


def rows_of(db: Session, recording_id: str) -> list[SceneRow]:
    query = select(Scene.activity, Scene.start, Scene.end, Scene.extra).filter_by(recording_id=recording_id)
    found = db.exec(query.order_by(col(Scene.start), col(Scene.end)))
    return [SceneRow(activity, start, end, dict(extra)) for activity, start, end, extra in found]


def makers(db: Session, recording_id: str) -> set[str]:
    """What made the recording's scenes. It is empty if there are none."""
    return set(db.exec(select(Scene.made_by).filter_by(recording_id=recording_id).distinct()))


def replace(db: Session, recording_id: str, rows: Sequence[SceneRow], made_by: str) -> bool:
    """Return whether anything changed. Edited scenes stay, and the new ones are cut around them."""
    lock_recording(db, fetch(db, Recording, recording_id))
    stored = of_recording(db, recording_id)
    refuse_if_imported(stored, made_by)
    return replace_unedited(db, stored, rows, partial(Scene, recording_id=recording_id, made_by=made_by))


def has_ready_video(recording: Recording) -> bool:
    return views.has_picture(recording)


def start(db: Session, recording: Recording, model: ModelName, *, private: bool = False) -> Job:
    if recording.has_video and not recording.media_ready:
        raise InputError(f"The video of {recording.name} is not ready. Find its scenes once it is prepared.")
    if not has_ready_video(recording) and not lines_of(db, recording.id, range(1)):
        raise InputError(
            f"{recording.name} has neither a picture nor a transcript to find scenes in. Transcribe it first."
        )
    title = f"Find the scenes of {recording.name}"
    return jobs.add_for_recording(db, recording, title, ScenesOptions(model=str(model)), private=private)


def planned_requests(db: Session, recording: Recording, prompts: PromptSet | None = None) -> list[Request]:
    """A split call for each chunk and a merge call for each junction, in the order of the recording."""
    if not has_ready_video(recording):
        return []
    project, words = fetch(db, Project, recording.project_id), spoken_words(db, recording.id)
    field, prompts = project.field, prompts or PromptSet(project.prompts)
    frames = partial(Video, views.of(db, recording), as_frames=True)
    length = max(1, round(recording.duration or 0))
    requests = []
    for first in range(0, length, CHUNK_FRAMES):
        if first:
            speech = _text_between(words, first - CHUNK_FRAMES / 2, first + CHUNK_FRAMES / 2)
            requests.append(merge_request(prompts, frames(first - 1, first + 1), field, speech))
        end = min(first + CHUNK_FRAMES, length)
        requests.append(split_request(prompts, frames(first, end), field, _text_between(words, first, end)))
    return requests


def spoken_words(db: Session, recording_id: str) -> list[SpokenWord]:
    words = (
        SpokenWord(word.start, word.end, line.text[word.offset : word.stop])
        for line in shared_lines(db, recording_id)
        for word in words_of(line)
    )
    return sorted(words, key=attrgetter("start"))


def _text_between(words: Sequence[SpokenWord], start: float, end: float) -> str:
    first, stop = (bisect_left(words, moment, key=attrgetter("start")) for moment in (start, end))
    return " ".join(word.text for word in words[first:stop])
