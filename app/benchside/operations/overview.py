"""Where each recording stands in the pipeline."""

from collections import Counter
from dataclasses import dataclass
from math import ceil

from sqlmodel import Session, func, select

from benchside.annotation import progress
from benchside.annotation.progress import LabellingProgress
from benchside.annotation.spans import service as spans
from benchside.db import fetch
from benchside.db.tables import EVALUATION_KINDS, Item, ItemState, Job, JobKind, Project, Recording, Track
from benchside.jobs import service as jobs
from benchside.projects import members
from benchside.projects import service as projects
from benchside.questions import screening_status, slots, staleness
from benchside.questions.screening_status import ScreeningStatus
from benchside.recordings import fields, tracks
from benchside.recordings import service as recordings
from benchside.tasks.registry import TASKS
from benchside.timeline import entries, scenes
from benchside.timeline.clip_states import undescribed

PAGE_SIZE = 10


@dataclass(frozen=True)
class RecordingStatus:
    recording: Recording
    scenes: int
    undescribed: int  # scenes without a clip state
    actions: int
    conflicts: int
    timeline_is_current: bool
    spans: int
    loose: int
    unwritten: int
    stale: list[Item]  # rejected items are left out
    items: Counter[str]  # by state
    screening: ScreeningStatus
    exportable: bool
    unaligned_tracks: list[Track]
    jobs: list[Job]

    @property
    def busy(self) -> set[JobKind]:
        return {job.kind for job in self.jobs if job.unfinished}


@dataclass(frozen=True)
class Overview:
    statuses: list[RecordingStatus]  # for the recordings on this page
    page: int
    pages: int
    names: dict[str, str]  # of all the recordings, by id
    field_values: dict[str, list[str]]
    other_jobs: list[Job]  # of files that are not recordings yet, and of recordings on other pages
    busy: bool
    progress: dict[str, LabellingProgress]  # by recording
    has_team: bool


def overview(db: Session, project_id: str, page: int = 1, find: str = "", field: str = "") -> Overview:
    """`find` keeps the recordings whose names hold it, and `field` those with one value of a field."""
    # These are shown on the pages that start them.
    shown_elsewhere = (*EVALUATION_KINDS, JobKind.TRIAL, JobKind.FREEZE, JobKind.EXPORT, JobKind.PROFILE_TEST)
    open_jobs = [job for job in jobs.needing_attention(db, project_id) if job.kind not in shown_elsewhere]
    all_recordings = recordings.of_project(db, project_id)
    named = [each for each in all_recordings if find.strip().casefold() in each.name.casefold()]
    matching = fields.matching(named, field)
    pages = max(1, ceil(len(matching) / PAGE_SIZE))
    page = min(max(page, 1), pages)
    shown = {each.id: each for each in matching[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]}
    return Overview(
        statuses=[status_of(db, recording, open_jobs) for recording in shown.values()],
        page=page,
        pages=pages,
        names={each.id: each.name for each in all_recordings},
        field_values=fields.in_use(all_recordings),
        other_jobs=[job for job in open_jobs if job.recording_id not in shown],
        busy=any(job.unfinished for job in open_jobs),
        progress={each.recording.id: each for each in progress.of_recordings(db, list(shown.values()))},
        has_team=len(members.of_project(db, project_id)) > 1,
    )


def status_of(db: Session, recording: Recording, open_jobs: list[Job]) -> RecordingStatus:
    query = select(Item.state, Item.task, func.count()).where(Item.recording_id == recording.id)
    counts = db.exec(query.group_by(Item.state, Item.task)).all()
    timeline = entries.of_recording(db, recording.id)
    agreed, loose = spans.counts(db, recording.id)
    stale = staleness.of_recording(db, recording.id).values()
    screener = projects.model_for(fetch(db, Project, recording.project_id), JobKind.SCREEN)
    return RecordingStatus(
        recording,
        scenes=len(scenes.of_recording(db, recording.id)),
        undescribed=len(undescribed(db, recording)),
        actions=sum(entry.subject is None for entry in timeline),
        conflicts=sum(bool(entry.conflicts) for entry in timeline),
        timeline_is_current=entries.is_current(db, recording, timeline),
        spans=agreed,
        loose=loose if recording.transcript_version else 0,
        stale=[each.item for each in stale if each.item.state != ItemState.REJECTED],
        unwritten=slots.count_due(db, recording),
        items=sum((Counter({str(state): number}) for state, _, number in counts), Counter()),
        screening=screening_status.of_recording(db, recording, screener),
        exportable=any(TASKS[task].exportable for state, task, _ in counts if state == ItemState.ACCEPTED),
        unaligned_tracks=[each for each in tracks.of_recording(db, recording.id) if not each.aligned],
        jobs=[job for job in open_jobs if job.recording_id == recording.id],
    )
