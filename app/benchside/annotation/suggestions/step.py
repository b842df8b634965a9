"""The suggest step: what its models are given, and how it is started."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.annotation.suggestions import examples, store
from benchside.core.model_names import ModelName
from benchside.db import fetch
from benchside.db.tables import UNFINISHED, Job, JobKind, Project, Recording, Suggestion
from benchside.formats.lines import TranscriptLine
from benchside.jobs import service as jobs
from benchside.jobs.options import ModelJobOptions
from benchside.projects import labels
from benchside.prompts.catalog import PromptSet
from benchside.prompts.request import Request
from benchside.prompts.suggestions import LabelGuide, suggest_request

DATA_SENT = "the transcript, the labels’ guidelines, and a few agreed spans of any recording in the project"
BATCH_LINES = 60
EXAMPLES_SHOWN = 14
NOT_FOR_INTERVIEWS = "Spans are not suggested for an interview."


class SuggestOptions(ModelJobOptions):
    kind = JobKind.SUGGEST


class Batch(NamedTuple):
    lines: Sequence[TranscriptLine]
    request: Request


def is_done(db: Session, recording: Recording) -> bool:
    query = select(Suggestion.id).where(store.is_current(recording.id)).filter_by(imported=False)
    return db.exec(query.limit(1)).first() is not None


def obstacle(db: Session, recording: Recording) -> str | None:
    if recording.interview_of_id:
        return NOT_FOR_INTERVIEWS
    if not recording.transcript_version:
        return "Suggestions need a transcript."
    return None if guides(db, recording.project_id) else "Suggestions need a label. Add one in Settings."


def start(db: Session, recording: Recording, model: ModelName, *, private: bool = False) -> Job:
    title = f"Suggest spans for {recording.name}"
    return jobs.add_for_recording(db, recording, title, SuggestOptions(model=str(model)), private=private)


def start_over(db: Session, project_id: str, why: str) -> None:
    """Each job takes its examples from every recording, so none may go on once some words are withdrawn."""
    query = select(Job).filter_by(project_id=project_id, kind=JobKind.SUGGEST)
    for job in db.exec(query.where(col(Job.state).in_(UNFINISHED))).all():
        jobs.start_over(db, job, why)


def guides(db: Session, project_id: str) -> list[LabelGuide]:
    return [
        LabelGuide(
            each.name, each.definition, bool(each.stages), each.description, each.examples, each.near_misses
        )
        for each in labels.scheme(db, project_id)
        if not each.archived
    ]


def planned_requests(db: Session, recording: Recording, model: ModelName) -> list[Request]:
    if model.builtin:
        return []
    return [batch.request for batch in batches(db, recording, examples.open_lines(db, recording.id))]


def batches(db: Session, recording: Recording, lines: Sequence[TranscriptLine]) -> list[Batch]:
    """A batch is never shown its own agreed spans, which the model would hand on to blind annotators."""
    project, scheme = fetch(db, Project, recording.project_id), guides(db, recording.project_id)
    prompts, names = PromptSet(project.prompts), [guide.name for guide in scheme]
    accepted, made = examples.accepted_spans(db, project.id, names), []
    for first in range(0, len(lines), BATCH_LINES):
        part = lines[first : first + BATCH_LINES]
        begins, ends = min(line.start for line in part), max(line.end for line in part)
        elsewhere = [
            each
            for each in accepted
            if each.recording_id != recording.id or each.end < begins or each.start > ends
        ]
        shown = examples.of_each_label(elsewhere, names, EXAMPLES_SHOWN)
        made.append(Batch(part, suggest_request(prompts, project.field, scheme, shown, part)))
    return made
