"""Where one recording stands in the pipeline, and what to do with it next."""

from collections import Counter
from functools import cached_property

from benchside.annotation.progress import LabellingProgress
from benchside.annotation.spans import service as spans
from benchside.annotation.suggestions import store as suggestions
from benchside.db.tables import Item, ItemState, Job, JobKind, JobState, Recording, Track
from benchside.operations.recording_figures import RecordingFigures
from benchside.projects import service as projects
from benchside.questions import screening_status, slots, staleness
from benchside.recordings import views
from benchside.timeline import entries
from benchside.timeline.clip_states import undescribed

_BEFORE_A_TIMELINE = {JobKind.PREPARE, JobKind.TRANSCRIBE, JobKind.SCENES, JobKind.STATES, JobKind.TIMELINE}


class RecordingStatus:
    """What a closed row shows. It makes no query of its own."""

    is_open = False

    def __init__(self, recording: Recording, figures: RecordingFigures) -> None:
        self.recording, self._id, self._figures = recording, recording.id, figures
        self.jobs: list[Job] = figures.jobs[recording.id]
        self.busy = {job.kind for job in self.jobs if job.unfinished}
        self.failed = {job.kind for job in self.jobs if job.state == JobState.FAILED}

    @property
    def scenes(self) -> int:
        return self._figures.scenes[self._id]

    @property
    def actions(self) -> int:
        return self._figures.actions[self._id]

    @property
    def spans(self) -> int:
        return self._figures.spans[self._id]

    @property
    def items(self) -> Counter[str]:
        """By state."""
        return self._figures.items[self._id]

    @property
    def exportable(self) -> bool:
        return self._id in self._figures.exportable

    @property
    def labelling(self) -> LabellingProgress:
        return self._figures.labelling[self._id]

    @property
    def unaligned_tracks(self) -> list[Track]:
        return [track for track in self._figures.tracks[self._id] if not track.aligned]

    @property
    def has_unwritten(self) -> bool:
        return self._id in self._figures.unwritten

    @property
    def has_timeline(self) -> bool:
        return self.actions > 0

    @property
    def lacks_clip_states(self) -> bool:
        can_have = self._figures.can_see_video and views.has_picture(self.recording)
        return can_have and self.scenes > 0 and not self._figures.clip_states[self._id]

    @property
    def can_transcribe(self) -> bool:
        recording = self.recording
        is_wanted = recording.media_ready and recording.has_sound and not recording.transcript_version
        return is_wanted and JobKind.TRANSCRIBE not in self.busy

    @property
    def can_suggest(self) -> bool:
        is_wanted = self.recording.transcript_version > 0 and not self.recording.interview_of_id
        return is_wanted and JobKind.SUGGEST not in self.busy

    @property
    def can_find_scenes(self) -> bool:
        recording = self.recording
        has_source = recording.media_ready if recording.has_video else recording.transcript_version > 0
        return has_source and not self.busy and not self.scenes

    @property
    def can_describe(self) -> bool:
        return not self.busy and self.lacks_clip_states

    @property
    def can_write_timeline(self) -> bool:
        return not self.busy and self.scenes > 0 and not self.has_timeline

    @property
    def is_being_labelled(self) -> bool:
        return not all(annotator.done for annotator in self.labelling.assigned)

    @property
    def needs_labelling(self) -> bool:
        if not self.recording.transcript_version:
            return False
        has_work = self.spans or self.items.total() or self.labelling.layer_spans
        return self.is_being_labelled or not has_work

    @property
    def needs_adjudication(self) -> bool:
        return self.labelling.unsettled > 0 and len(self.labelling.finished) > 1

    @property
    def is_done(self) -> bool:
        if self.busy or self.failed or self.items[ItemState.DRAFT]:
            return False
        has_result = self.spans if self.recording.interview_of_id else self.items.total()
        return has_result > 0 and not (
            self.is_being_labelled or self.needs_adjudication or self.has_unwritten
        )

    @cached_property
    def next_step(self) -> str | None:
        """The kind of a job to start, or the name of a person's task. None if there is nothing to do now."""
        if self.needs_adjudication:
            return "adjudicate"
        if self.items[ItemState.DRAFT]:
            return "review"
        if self.is_done and self.exportable:
            return "export"
        if self.is_done and self.recording.interview_of_id:
            return None
        if self.can_transcribe:
            return JobKind.TRANSCRIBE
        if not self.recording.interview_of_id and (step := self._timeline_step()):
            return step
        if self.has_unwritten and not self.is_being_labelled:
            awaits_timeline = self.busy & _BEFORE_A_TIMELINE and not self.actions
            return None if awaits_timeline or JobKind.QUESTIONS in self.busy else JobKind.QUESTIONS
        return "label" if self.recording.transcript_version or self.recording.transcribed_until else None

    def _timeline_step(self) -> JobKind | None:
        """Once there is a timeline, imported or not, only its being out of date calls for a step."""
        if self.has_timeline:
            return None
        if self.can_find_scenes:
            return JobKind.SCENES
        if self.can_describe:
            return JobKind.STATES
        return JobKind.TIMELINE if self.can_write_timeline else None


class OpenStatus(RecordingStatus):
    """What an open row shows. It adds what can only be learnt by reading the recording whole."""

    is_open = True

    def __init__(self, recording: Recording, figures: RecordingFigures) -> None:
        super().__init__(recording, figures)
        db, timeline = figures.db, entries.of_recording(figures.db, recording.id)
        self._timeline_is_current = entries.is_current(db, recording, timeline)
        self._undescribed = figures.can_see_video and bool(undescribed(db, recording))
        self.conflicts = sum(bool(entry.conflicts) for entry in timeline)
        self.loose = spans.counts(db, recording.id)[1] if recording.transcript_version else 0
        self.suggested = sum(suggestions.counts(db, recording.id).values())
        self.unwritten = slots.count_due(db, recording)
        stale = staleness.of_recording(db, recording.id).values()
        self.stale: list[Item] = [each.item for each in stale if each.item.state != ItemState.REJECTED]
        screener = projects.model_for(figures.project, JobKind.SCREEN)
        self.screening = screening_status.of_recording(db, recording, screener)

    @property
    def has_unwritten(self) -> bool:
        return self.unwritten > 0

    @property
    def has_timeline(self) -> bool:
        return self._timeline_is_current

    @property
    def lacks_clip_states(self) -> bool:
        return self._undescribed
