"""What is known of a recording, gathered for whoever writes its timeline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlmodel import Session

from benchside.db import fetch
from benchside.projects.models import Project
from benchside.prompts.catalog import Wording
from benchside.prompts.timeline import Note, Window
from benchside.recordings.goals import goal_texts
from benchside.recordings.models import Recording
from benchside.spans import service as spans
from benchside.timeline import scenes, states
from benchside.transcripts.service import lines_of

WINDOW_SECONDS = 600
HEARD_BEFORE = 120  # acts are announced ahead, often with the only mention of their names and amounts
HEARD_AFTER = 30


@dataclass(frozen=True)
class Evidence:
    duration: float
    field: str
    goal: str
    scenes: Sequence[Note]
    clips: Sequence[Note]  # each clip state in full
    seen: Sequence[Note]  # each clip state's action alone
    narrated: Sequence[Note]  # the ACTION spans
    speech: Sequence[Note]
    wording: Wording

    @classmethod
    def of(cls, db: Session, recording: Recording) -> "Evidence":
        found, clip_states = scenes.of(db, recording.id), states.of(db, recording.id)
        project = fetch(db, Project, recording.project_id)
        return cls(
            duration=recording.duration or max((each.end for each in (*found, *clip_states)), default=0),
            field=project.field,
            goal="\n\n".join(goal_texts(db, recording)),
            scenes=[Note(scene.start, scene.end, scene.activity) for scene in found],
            clips=[Note(each.start, each.end, f"{each.action} ({each.summary})") for each in clip_states],
            seen=[Note(each.start, each.end, each.action) for each in clip_states],
            narrated=narrated_in(db, recording.id),
            speech=[
                Note(line.start, line.end, line.text) for line in lines_of(db, recording.id) if line.text
            ],
            wording=Wording(project.prompts),
        )

    def windows(self) -> Iterator[Window]:
        """The whole recording, in stretches that end where a clip starts."""
        borders = [0.0]
        for clip in self.clips:
            if clip.start - borders[-1] >= WINDOW_SECONDS and clip.start < self.duration:
                borders.append(clip.start)
        for start, end in zip(borders, [*borders[1:], self.duration], strict=True):
            heard = during(self.speech, start - HEARD_BEFORE, end + HEARD_AFTER)
            yield Window(
                start, end, self.field, self.goal, during(self.clips, start, end), heard, self.wording
            )


def narrated_in(db: Session, recording_id: str) -> list[Note]:
    actions = spans.labelled(db, fetch(db, Recording, recording_id), "ACTION")
    return [Note(span.start, span.end, span.quote) for span in actions if span.quote]


def during(notes: Sequence[Note], start: float, end: float) -> list[Note]:
    """The notes whose middle falls in that stretch, so that each belongs to exactly one of its kind."""
    return [note for note in notes if start <= (note.start + note.end) / 2 < end]
