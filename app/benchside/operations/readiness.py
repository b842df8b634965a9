"""Whether a step is to run for a recording. Plans, chains of jobs and the `run` command all decide here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sqlmodel import Session

from benchside.annotation.suggestions import step as suggesting
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts.options import TranscribeOptions
from benchside.core.model_names import ModelName
from benchside.db.tables import DistractorMode, Job, JobKind, Project, Recording
from benchside.jobs import service as jobs
from benchside.operations.steps import STEPS
from benchside.projects.service import model_for
from benchside.prompts.request import Request
from benchside.questions import generation, screening, slots
from benchside.questions.slots import SlotStatus
from benchside.recordings import sound
from benchside.timeline import clip_states, entries, scenes

ALL_STEPS = (str(JobKind.TRANSCRIBE), *STEPS)
DEFAULT_STEPS = tuple(name for name in ALL_STEPS if name not in STEPS or not STEPS[name].optional)
# No step waits for suggestions, so they are made beside a batch and never as part of one.
BATCH_STEPS = tuple(name for name in ALL_STEPS if name != JobKind.SUGGEST)
DONE = "Done already."


@dataclass(frozen=True)
class Choices:
    """What was asked for. A page chooses only the steps, and the rest are the command's flags."""

    steps: Sequence[str] = DEFAULT_STEPS
    by_command: bool = False
    named: bool = False  # the steps were asked for by name, so they are redone, and must be able to run
    models: Mapping[str, ModelName] = field(default_factory=dict)  # in place of the project's
    stage: str | None = None
    limit: int | None = None
    distractors: DistractorMode | None = None
    transcription: TranscribeOptions = field(default_factory=TranscribeOptions)

    def model(self, project: Project, step: str) -> ModelName:
        return self.models.get(step) or model_for(project, step)

    def questions(self, model: ModelName) -> generation.GenerateOptions:
        return generation.GenerateOptions(
            model=str(model), stage=self.stage, limit=self.limit, distractors=self.distractors
        )


@dataclass(frozen=True)
class Ready:
    size: float  # seconds of recording or, for questions and screening, items
    calls_model: bool = True  # False where the step does without its language or vision model
    rough: bool = False  # an earlier step has still to make its inputs


@dataclass(frozen=True)
class PassedOver:
    reason: str
    is_error: bool = False


Decision = Ready | PassedOver


def stopped_short(db: Session, project_id: str) -> set[tuple[str | None, str]]:
    """The recordings and steps whose last job did not finish, and may have stored part of its result."""
    return {(job.recording_id, job.kind) for job in jobs.needing_attention(db, project_id)}


@dataclass
class Readiness:
    """`coming` holds the steps that will have run first. It is empty when a step is about to start."""

    db: Session
    project: Project
    recording: Recording
    choices: Choices
    stopped: Collection[tuple[str | None, str]]
    coming: dict[str, Ready] = field(default_factory=dict)

    def decide(self, step: str) -> Decision:
        if step == JobKind.TRANSCRIBE:
            return self._transcript()
        model = self.choices.model(self.project, step)
        if step == JobKind.QUESTIONS:
            return self._questions()
        if step == JobKind.SUGGEST:
            return self._suggestions(model)
        if step == JobKind.SCREEN:
            return self._screening(model)
        return self._after_coming(step, model) or self._as_it_stands(step, model)

    def requests(self, step: str) -> list[Request]:
        model = self.choices.model(self.project, step)
        if step == JobKind.QUESTIONS:
            return generation.planned_requests(self.db, self.recording, self.choices.questions(model))
        return STEPS[step].requests(self.db, self.recording, model)

    def start(self, step: str, *, private: bool = False) -> Job:
        """Queue a step that was found ready."""
        if step == JobKind.TRANSCRIBE:
            return transcripts.start_transcribing(
                self.db, self.recording, self._transcription(), private=private
            )
        model = self.choices.model(self.project, step)
        if step == JobKind.QUESTIONS:
            return generation.queue(self.db, self.recording, self.choices.questions(model), private=private)
        return STEPS[step].start(self.db, self.recording, model, private=private)

    @property
    def _seconds(self) -> float:
        return self.recording.duration or 0

    @property
    def _has_picture(self) -> bool:
        is_converted = JobKind.PREPARE in self.coming and self.recording.has_video
        return is_converted or scenes.has_ready_video(self.recording)

    def _transcription(self) -> TranscribeOptions:
        options = self.choices.transcription
        if self.choices.named and options.diarize and sound.personal_microphones(self.db, self.recording.id):
            return options.model_copy(update={"redo_speakers": True})
        return options

    def _transcript(self) -> Decision:
        if not (
            self._transcription().redo_speakers or transcripts.needs_transcribing(self.db, self.recording)
        ):
            return PassedOver(DONE)
        is_converted = JobKind.PREPARE in self.coming and self.recording.has_audio
        if not (self.recording.has_sound or is_converted or self.choices.named):
            how = "`benchside import`" if self.choices.by_command else "Import files"
            return PassedOver(f"There is no sound to transcribe. Add a transcript with {how}.")
        return Ready(self._seconds, calls_model=False)

    def _suggestions(self, model: ModelName) -> Decision:
        """An interview is no error, since a project's name stands for its interviews too."""
        if self.recording.interview_of_id:
            return PassedOver(suggesting.NOT_FOR_INTERVIEWS)
        rough = JobKind.TRANSCRIBE in self.coming
        if not rough and (obstacle := suggesting.obstacle(self.db, self.recording)):
            return PassedOver(obstacle, is_error=True)
        return Ready(self._seconds, calls_model=not model.builtin, rough=rough)

    def _after_coming(self, step: str, model: ModelName) -> Ready | None:
        """What the steps before this one will make ready, whatever is stored now."""
        db, recording, coming = self.db, self.recording, self.coming
        sees = model.sees_video and self._has_picture
        if step == JobKind.SCENES and (JobKind.TRANSCRIBE in coming or JobKind.PREPARE in coming):
            has_input = self._has_picture or (JobKind.TRANSCRIBE in coming and not recording.has_video)
            if has_input and not STEPS[step].is_done(db, recording):
                return Ready(self._seconds, calls_model=sees, rough=True)
        if step == JobKind.STATES and JobKind.SCENES in coming and sees:
            return Ready(self._seconds, rough=True)
        if step == JobKind.TIMELINE and (JobKind.SCENES in coming or JobKind.STATES in coming):
            ready = Ready(self._seconds, calls_model=self._reconciles(model), rough=True)
            return None if entries.is_imported(db, recording.id) else ready
        return None

    def _as_it_stands(self, name: str, model: ModelName) -> Decision:
        db, recording, step, named = self.db, self.recording, STEPS[name], self.choices.named
        is_done = step.is_done(db, recording)
        if is_done and not named and (recording.id, name) not in self.stopped:
            return PassedOver(DONE)
        if obstacle := step.obstacle(db, recording, model):
            return PassedOver(obstacle, is_error=named and not is_done)
        if name == JobKind.STATES:
            return Ready(sum(scene.end - scene.start for scene in clip_states.undescribed(db, recording)))
        if name == JobKind.TIMELINE:
            return Ready(self._seconds, calls_model=self._reconciles(model))
        return Ready(self._seconds, calls_model=model.sees_video and self._has_picture)

    def _reconciles(self, model: ModelName) -> bool:
        if not model.hosted or JobKind.STATES in self.coming:
            return model.hosted
        return entries.would_use_model(self.db, self.recording.id, model)

    def _questions(self) -> Decision:
        choices = self.choices
        statuses = slots.count_statuses(self.db, self.recording, choices.stage)
        due = statuses[SlotStatus.WAITING] + statuses[SlotStatus.FAILED]
        later = statuses[SlotStatus.NO_TIMELINE] if JobKind.TIMELINE in self.coming else 0
        if due or later:
            return Ready(min(due + later, choices.limit or due + later), rough=bool(later))
        return PassedOver(generation.why_none(self.recording, choices.stage, statuses))

    def _screening(self, model: ModelName) -> Decision:
        written = self.coming.get(JobKind.QUESTIONS, Ready(0)).size
        if drafts := written + len(screening.pending(self.db, self.recording, model)):
            return Ready(drafts, rough=bool(written))
        return PassedOver(screening.why_none(self.db, self.recording))
