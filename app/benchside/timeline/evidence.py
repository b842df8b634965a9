"""What is known of a recording, gathered for whoever writes its timeline."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlmodel import Session

from benchside.annotation.goals import goal_texts
from benchside.annotation.spans import service as spans
from benchside.annotation.transcripts.service import shared_lines
from benchside.db import fetch
from benchside.db.tables import Project, Recording
from benchside.prompts.catalog import PromptSet
from benchside.prompts.timeline import Observation, TimelineWindow
from benchside.recordings import exclusions
from benchside.timeline import clip_states, scenes, silent_actions

WINDOW_SECONDS = 600
SPEECH_LEAD_SECONDS = 120  # acts are announced ahead, often with the only mention of their names and amounts
SPEECH_TRAIL_SECONDS = 30
_NUMBERED = re.compile(r"Scene \d+")  # how scenes are named without a vision model


@dataclass(frozen=True)
class TimelineEvidence:
    duration: float
    field: str
    goal: str
    scenes: Sequence[Observation]  # their times alone
    named: Sequence[Observation]  # the scenes that a person has checked, if they have a name
    clips: Sequence[Observation]  # each clip state in full
    seen: Sequence[Observation]  # each clip state's action alone
    narrated: Sequence[Observation]  # the ACTION spans that have words
    silent: Sequence[Observation]  # the other ACTION spans
    speech: Sequence[Observation]
    prompts: PromptSet

    @classmethod
    def of(cls, db: Session, recording: Recording) -> "TimelineEvidence":
        withheld = exclusions.withheld(db, recording.id)
        scene_rows = scenes.of_recording(db, recording.id)
        states = withheld.rows(clip_states.of_recording(db, recording.id))
        project, lines = fetch(db, Project, recording.project_id), shared_lines(db, recording.id)
        return cls(
            duration=recording.duration or max((each.end for each in (*scene_rows, *states)), default=0),
            field=project.field,
            goal="\n\n".join(goal_texts(db, recording)),
            scenes=[Observation(scene.start, scene.end, "") for scene in scene_rows],
            named=[
                Observation(scene.start, scene.end, scene.activity)
                for scene in withheld.rows(scene_rows)
                if scene.edited_by_id and not _NUMBERED.fullmatch(scene.activity)
            ],
            clips=[Observation(each.start, each.end, f"{each.action} ({each.summary})") for each in states],
            seen=[Observation(each.start, each.end, each.action) for each in states],
            narrated=withheld.spans(narrated_in(db, recording.id)),
            silent=withheld.rows(silent_actions.of_recording(db, recording)),
            speech=[Observation(line.start, line.end, line.text) for line in lines if line.text],
            prompts=PromptSet(project.prompts),
        )

    def windows(self) -> Iterator[TimelineWindow]:
        """The whole recording, in stretches that end where a clip starts."""
        starts = [0.0]
        for clip in self.clips:
            if clip.start - starts[-1] >= WINDOW_SECONDS and clip.start < self.duration:
                starts.append(clip.start)
        for start, end in zip(starts, [*starts[1:], self.duration], strict=True):
            speech = during(self.speech, start - SPEECH_LEAD_SECONDS, end + SPEECH_TRAIL_SECONDS)
            clips = during(self.clips, start, end)
            yield TimelineWindow(start, end, self.field, self.goal, clips, speech, self.prompts)


def narrated_in(db: Session, recording_id: str) -> list[Observation]:
    actions = spans.labelled(db, fetch(db, Recording, recording_id), "ACTION")
    return [Observation(span.start, span.end, span.quote) for span in actions if span.quote]


def during(observations: Sequence[Observation], start: float, end: float) -> list[Observation]:
    """The observations whose middle falls in a period, so that adjacent periods never share one."""
    return [each for each in observations if start <= (each.start + each.end) / 2 < end]
