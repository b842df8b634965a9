"""Which spans still need a question, what the writer is shown, and keeping what it writes."""

from pydantic import BaseModel
from sqlmodel import Session, select

from benchside.db import fetch
from benchside.errors import InputError
from benchside.jobs import service as jobs
from benchside.jobs.models import Job, JobKind
from benchside.model_names import ModelName
from benchside.projects.labels import names_for_stage
from benchside.projects.models import Project
from benchside.prompts import stage1
from benchside.prompts.request import Request, Video
from benchside.questions import service as questions
from benchside.questions.models import Item, Revision
from benchside.recordings.models import Recording
from benchside.recordings.service import goal_documents
from benchside.recordings.storage import MediaFolder
from benchside.spans import service as spans
from benchside.spans.models import Span
from benchside.transcripts.models import Line
from benchside.transcripts.service import lines_of

STAGE = "stage1"
CLIP_SECONDS = 30
CALLS_AN_ITEM = 2
GOAL_LENGTH = 1500  # characters that the writer is shown


class Writing(BaseModel):
    """The options of a job that writes questions."""

    model: str
    limit: int | None = None


def unwritten(db: Session, recording: Recording) -> list[Span]:
    """Spans that call for a question and have none."""
    return [span for span in _without_item(db, recording) if not _is_in_intro(span, recording)]


def withheld(db: Session, recording: Recording) -> list[Span]:
    """Spans that get no question, since it would be about a moment that answering models are not shown."""
    return [span for span in _without_item(db, recording) if _is_in_intro(span, recording)]


def _is_in_intro(span: Span, recording: Recording) -> bool:
    return recording.intro_seconds > 0 and span.end <= recording.intro_seconds


def _without_item(db: Session, recording: Recording) -> list[Span]:
    labels = set(names_for_stage(db, recording.project_id, STAGE))
    query = select(Item.annotation_id).where(Item.recording_id == recording.id, Item.group == STAGE)
    written = set(db.exec(query))
    return [
        span
        for span in spans.agreed(db, recording.id)
        if span.quote and labels.intersection(span.labels) and span.annotation_id not in written
    ]


def start_writing(db: Session, recording: Recording, options: Writing, *, private: bool = False) -> Job:
    if not unwritten(db, recording):
        labels = ", ".join(names_for_stage(db, recording.project_id, STAGE))
        raise InputError(
            f"No span in {recording.name} is waiting for a question. They come from {labels} spans."
        )
    title = f"Write questions for {recording.name}"
    return jobs.add_for(db, recording, JobKind.QUESTIONS, title, options.model_dump(), private=private)


def planned_requests(db: Session, recording: Recording, model: ModelName) -> list[Request]:
    """What a job would send. The remark stands in for the question and answer that are not written yet."""
    goal, requests = brief_goal_of(db, recording), []
    for span in unwritten(db, recording):
        remark = remark_of(db, span, goal, with_video=model.sees_video)
        likely = stage1.Draft(question=span.quote, answer=span.quote, rationale=span.quote)
        requests += [stage1.question_request(remark), stage1.distractor_request(remark, likely)]
    return requests


def goal_of(db: Session, recording: Recording) -> str:
    """The recording's goal documents, else its GOAL spans."""
    documents = "\n\n".join(document.text for document in goal_documents(db, recording.id))
    return documents or " ".join(span.quote for span in spans.labelled(db, recording, "GOAL"))


def brief_goal_of(db: Session, recording: Recording) -> str:
    """The goal in the room that the writer has for it. Documents share that, so a long one hides no other."""
    texts = [" ".join(document.text.split()) for document in goal_documents(db, recording.id)]
    room = GOAL_LENGTH + 1 - len(texts)
    for served, index in enumerate(sorted(range(len(texts)), key=lambda index: len(texts[index]))):
        texts[index] = texts[index][: max(room, 0) // (len(texts) - served)]
        room -= len(texts[index])
    return " ".join(texts) or goal_of(db, recording)


def remark_of(db: Session, span: Span, goal: str, *, with_video: bool) -> stage1.Remark:
    recording = fetch(db, Recording, span.recording_id)
    start, end = _window(span, recording)
    has_clip = recording.has_video and recording.media_ready and start < end
    return stage1.Remark(
        quote=span.quote,
        field=fetch(db, Project, recording.project_id).field,
        goal=goal,
        before=_lead_in(db, span),
        video=Video(MediaFolder.of(recording.id), start, end) if with_video and has_clip else None,
    )


def _lead_in(db: Session, span: Span) -> str:
    """The line before the span's, and its own line up to it. More would distract a small model."""
    own = db.get(Line, span.start_line_id) if span.start_line_id else None
    if own is None:
        return ""
    earlier = lines_of(db, span.recording_id, range(own.position - 1, own.position))
    return " ".join([*(line.text for line in earlier), own.text[: span.start_offset]]).strip()


def keep(
    db: Session, span: Span, draft: stage1.Draft, wrong: stage1.Distractors, model: str, *, saw_video: bool
) -> None:
    item = Item(
        recording_id=span.recording_id,
        span_id=span.id,
        annotation_id=span.annotation_id,
        group=STAGE,
        model=model,
        saw_video=saw_video,
        prompt_version=stage1.VERSION,
    )
    revision = Revision(
        item_id=item.id,
        question=draft.question,
        answer=draft.answer,
        distractors=[wrong.first, wrong.second],
        rationale=draft.rationale,
        category=span.labels if len(span.labels) > 1 else span.labels[0],
    )
    base_on(revision, span, fetch(db, Recording, span.recording_id))
    questions.add(db, item, revision)


def base_on(revision: Revision, span: Span, recording: Recording) -> None:
    """Give a revision that is not stored yet its span's words and times."""
    revision.quote = span.quote
    if span.recording_id == recording.id:  # a highlight's times are on its interview's clock
        revision.reference_start, revision.reference_end = span.start, span.end
        revision.window_start, revision.window_end = _window(span, recording)


def _window(span: Span, recording: Recording) -> tuple[float, float]:
    """The clip centred on the span's start, cut to fit between the intro and the recording's end."""
    end = max(span.start, recording.intro_seconds) + CLIP_SECONDS / 2
    end = min(end, recording.duration or end)
    return round(min(end, max(recording.intro_seconds, span.start - CLIP_SECONDS / 2)), 3), round(end, 3)
