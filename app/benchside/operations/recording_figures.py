"""Counts for many recordings at once. Each is read when it is first needed, for all of them together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from benchside.annotation import progress
from benchside.annotation.progress import LabellingProgress
from benchside.db.tables import (
    IS_AGREED,
    ClipState,
    Item,
    ItemState,
    Job,
    JobKind,
    Project,
    Recording,
    Scene,
    Span,
    TimelineEntry,
    Track,
)
from benchside.projects import service as projects
from benchside.questions import unwritten
from benchside.tasks.registry import TASKS


class RecordingFigures:
    """Every figure is keyed by recording id."""

    def __init__(
        self, db: Session, project: Project, recordings: Sequence[Recording], open_jobs: Sequence[Job]
    ) -> None:
        self.db, self.project, self._recordings = db, project, recordings
        self._ids = [each.id for each in recordings]
        self.can_see_video = projects.model_for(project, JobKind.STATES).sees_video
        self.jobs: dict[str | None, list[Job]] = defaultdict(list)
        for job in open_jobs:
            self.jobs[job.recording_id].append(job)

    @cached_property
    def spans(self) -> Counter[str]:
        return self._count(Span, IS_AGREED)

    @cached_property
    def items(self) -> dict[str, Counter[str]]:
        """By state."""
        query = select(Item.recording_id, Item.state, func.count())
        query = query.where(col(Item.recording_id).in_(self._ids)).group_by(Item.recording_id, Item.state)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for recording_id, state, number in self.db.exec(query):
            counts[recording_id][state] = number
        return counts

    @cached_property
    def exportable(self) -> set[str]:
        tasks = [name for name, task in TASKS.items() if task.exportable]
        accepted = select(Item.id).filter_by(recording_id=Recording.id, state=ItemState.ACCEPTED)
        has_one = accepted.where(col(Item.task).in_(tasks)).exists()
        return set(self.db.exec(select(Recording.id).where(col(Recording.id).in_(self._ids), has_one)))

    @cached_property
    def scenes(self) -> Counter[str]:
        return self._count(Scene)

    @cached_property
    def clip_states(self) -> Counter[str]:
        return self._count(ClipState)

    @cached_property
    def actions(self) -> Counter[str]:
        return self._count(TimelineEntry, col(TimelineEntry.subject).is_(None), col(TimelineEntry.text) != "")

    @cached_property
    def unwritten(self) -> set[str]:
        """Recordings with drafts are passed over, since their next step is review whatever else they lack."""
        decided = [id_ for id_ in self._ids if not self.items[id_][ItemState.DRAFT]]
        return unwritten.among(self.db, self.project.id, decided)

    @cached_property
    def labelling(self) -> dict[str, LabellingProgress]:
        return {each.recording.id: each for each in progress.of_recordings(self.db, self._recordings)}

    @cached_property
    def tracks(self) -> dict[str, list[Track]]:
        query = select(Track).where(col(Track.recording_id).in_(self._ids)).order_by(col(Track.position))
        found = defaultdict(list)
        for track in self.db.exec(query):
            found[track.recording_id].append(track)
        return found

    def _count(
        self, table: type[Span | Scene | ClipState | TimelineEntry], *conditions: ColumnElement[bool]
    ) -> Counter[str]:
        query = select(table.recording_id, func.count()).where(col(table.recording_id).in_(self._ids))
        return Counter(dict(self.db.exec(query.where(*conditions).group_by(table.recording_id)).all()))
