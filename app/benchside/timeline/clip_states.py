"""Clip states: what a vision model saw in each scene."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from operator import attrgetter

from sqlmodel import Session, col, select

from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.times import Period
from benchside.db import fetch
from benchside.db.tables import ClipState, Job, JobKind, Project, Recording, Scene, TimedRow
from benchside.formats.clip_states import StateRow
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.prompts.catalog import PromptSet
from benchside.prompts.request import Request, Video
from benchside.prompts.states import state_request
from benchside.recordings import views
from benchside.recordings.locks import lock_recording
from benchside.timeline import scenes
from benchside.timeline.replacement import IMPORTED, cut_around, periods_outside, replace_unedited

BOUND_TOLERANCE = 1.0  # seconds; files round their times, and some count frames from 1


class ClipStatesOptions(ModelJobOptions):
    kind = JobKind.STATES


def of_recording(db: Session, recording_id: str) -> Sequence[ClipState]:
    query = select(ClipState).where(ClipState.recording_id == recording_id)
    return db.exec(query.order_by(col(ClipState.start), col(ClipState.end))).all()


def rows_of(db: Session, recording_id: str) -> list[StateRow]:
    columns = (getattr(ClipState, name) for name in ("start", "end", "summary", "action", "extra"))
    query = select(*columns).filter_by(recording_id=recording_id)
    return [StateRow(*row) for row in db.exec(query.order_by(col(ClipState.start), col(ClipState.end)))]


def exist(db: Session, recording_id: str) -> bool:
    return db.exec(select(ClipState.id).filter_by(recording_id=recording_id).limit(1)).first() is not None


def replace(db: Session, recording_id: str, rows: Sequence[StateRow], made_by: str) -> bool:
    """Return whether anything changed. Edited states stay, and the new ones are cut around them."""
    lock_recording(db, fetch(db, Recording, recording_id))
    make_row = partial(ClipState, recording_id=recording_id, made_by=made_by)
    return replace_unedited(db, of_recording(db, recording_id), rows, make_row)


def start(db: Session, recording: Recording, model: ModelName, *, private: bool = False) -> Job:
    if not model.sees_video:
        raise InputError(f"{model} sees no pictures, so it cannot describe scenes. Choose a vision model.")
    if not scenes.has_ready_video(recording):
        raise InputError(f"{recording.name} has no picture to describe: it has no video, or it is not ready.")
    if not scenes.of_recording(db, recording.id):
        raise InputError(f"{recording.name} has no scenes to describe. Find or import its scenes first.")
    if not undescribed(db, recording):
        raise InputError(f"Every scene of {recording.name} is described already.")
    title = f"Describe the scenes of {recording.name}"
    return jobs.add_for_recording(db, recording, title, ClipStatesOptions(model=str(model)), private=private)


def undescribed(db: Session, recording: Recording) -> list[Scene]:
    """The scenes that still need a state."""
    if not scenes.has_ready_video(recording):
        return []
    return [
        scene for scene in scenes_without_state(db, recording.id) if scene.start < (recording.duration or 0)
    ]


def scenes_without_state(db: Session, recording_id: str) -> list[Scene]:
    """Only times are read until a scene is found wanting, since a plan asks this of every recording."""
    is_kept = col(ClipState.edited_by_id).is_not(None) | (col(ClipState.made_by) == IMPORTED)
    found = db.exec(
        select(ClipState.start, ClipState.end, is_kept).filter_by(recording_id=recording_id)
    ).all()
    states = sorted(Period(start, end) for start, end, _ in found)
    kept = sorted(Period(start, end) for start, end, stays in found if stays)
    times = db.exec(select(Scene.id, Scene.start, Scene.end).filter_by(recording_id=recording_id))
    wanting = {id_ for id_, start, end in times if not _is_described(Period(start, end), states, kept)}
    return (
        [scene for scene in scenes.of_recording(db, recording_id) if scene.id in wanting] if wanting else []
    )


def planned_requests(db: Session, recording: Recording) -> list[Request]:
    project, media = fetch(db, Project, recording.project_id), views.of(db, recording)
    clips = (Video(media, scene.start, scene.end) for scene in undescribed(db, recording))
    return [state_request(PromptSet(project.prompts), clip, project.field) for clip in clips]


def store(db: Session, recording_id: str, row: StateRow, made_by: str) -> None:
    """Store one scene's state, replacing any that a model wrote for an earlier division into scenes."""
    lock_recording(db, fetch(db, Recording, recording_id))
    states = of_recording(db, recording_id)
    for state in states:
        if not _is_edited_or_imported(state) and row.start <= _middle(state) < row.end:
            db.delete(state)
    for part in cut_around(row, [state for state in states if _is_edited_or_imported(state)]):
        db.add(ClipState(recording_id=recording_id, made_by=made_by, **asdict(part)))


def _is_described(scene: Period, states: Sequence[Period], kept: Sequence[Period]) -> bool:
    """A model's state must fit whatever part of the scene the edited and imported ones leave."""
    if any(
        each.start <= _middle(scene) <= each.end or scene.start <= _middle(each) < scene.end for each in kept
    ):
        return True
    return all(_has_state(states, start, end) for start, end in periods_outside(scene, kept))


def _has_state(states: Sequence[Period], start: float, end: float) -> bool:
    first = bisect_left(states, start - BOUND_TOLERANCE, key=attrgetter("start"))
    stop = bisect_right(states, start + BOUND_TOLERANCE, key=attrgetter("start"))
    return any(abs(state.end - end) <= BOUND_TOLERANCE for state in states[first:stop])


def _is_edited_or_imported(state: ClipState) -> bool:
    return state.edited_by_id is not None or state.made_by == IMPORTED


def _middle(row: TimedRow | Period) -> float:
    return (row.start + row.end) / 2
