from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field
from sqlmodel import Session

from benchside.api.access import Db, Me, OwnerProject, ReviewerProject, ReviewerRelease
from benchside.api.jobs import Job
from benchside.api.paging import Page, Paging
from benchside.api.schemas import Body, Reply
from benchside.db import tables
from benchside.operations import freezing
from benchside.publishing import rows
from benchside.questions.service import as_asked
from benchside.releases import downloads, later_exclusions
from benchside.releases import service as releases
from benchside.releases.export_formats import ExportFormat
from benchside.web.pages import download

router = APIRouter(tags=["Releases"])


class NewRelease(Body):
    name: str = ""
    """By default the next of v1, v2 and so on."""
    hard_by: str = ""
    """Takes only the items that this model has missed blind."""
    fields: list[str] = Field([])
    """The names of the recordings' fields that go out with it."""


class StartedRelease(Reply):
    """A release that is being frozen."""

    job: Job
    """The job that freezes it."""
    release_id: str
    """The id that the release has once that job is done."""


class Release(Reply):
    """A frozen set of items."""

    id: str
    """The release's id."""
    name: str
    """The release's name."""
    item_count: int
    """How many items it holds, less any that were deleted or excluded since."""
    hard_by: str | None
    """The model whose blind misses it holds, if it is a hard subset."""
    content_hash: str
    """A digest of what was frozen."""
    card: str
    """Its data card, in Markdown."""
    created_at: datetime
    """When it was frozen."""


class Question(Reply):
    """A released item as a model is asked it, without its answer."""

    id: str
    """Its id in the published data set, and in predictions."""
    item_id: str
    """The item that it was frozen from."""
    recording_id: str
    """The recording that it is about."""
    stage: str
    """The kind of question."""
    question: str
    """The question alone."""
    current_point: str | None
    """The moment at which a timed question is asked."""
    options: list[str]
    """In the order in which they are asked, from A on."""
    prompt: str | None
    """The whole text to send with the video, as published. Null if the recording has no video."""


@router.get("/projects/{project_id}/releases")
def list_releases(project: ReviewerProject, db: Db, paging: Paging) -> Page[Release]:
    """The latest comes first."""
    return paging.of_list(releases.of_project(db, project.id), lambda release: _shown(db, release))


@router.post("/projects/{project_id}/releases", status_code=202)
def freeze_release(project: OwnerProject, body: NewRelease, db: Db, me: Me) -> StartedRelease:
    """Start a job that freezes the accepted items. This is for owners."""
    options = freezing.options_for(db, me, project, body.name, body.hard_by, body.fields)
    job = freezing.queue(db, project, options)
    return StartedRelease(job=Job.model_validate(job), release_id=job.id)


@router.get("/releases/{release_id}")
def get_release(release: ReviewerRelease, db: Db) -> Release:
    """One release, with its data card."""
    return _shown(db, release)


@router.get("/releases/{release_id}/questions")
def list_questions(release: ReviewerRelease, db: Db, paging: Paging) -> Page[Question]:
    """The questions to which predictions can be sent. Those of an imported benchmark are left out."""
    revision_ids, total = paging.read(db, releases.own_revision_ids(db, release))
    items = releases.frozen_items(db, release, revision_ids)
    prompts = rows.prompts_of(db, release, items)
    questions = {
        revision.id: Question(
            id=rows.public_id(revision.id),
            item_id=item.id,
            recording_id=item.recording_id,
            stage=item.group,
            question=revision.question,
            current_point=revision.current_point,
            options=as_asked(item, revision)[0],
            prompt=prompts.get(revision.id),
        )
        for item, revision in items
    }
    return paging.page([questions[id_] for id_ in revision_ids], total)


@router.get(
    "/releases/{release_id}/export",
    response_class=Response,
    responses={200: {"description": "A zip file.", "content": {"application/zip": {}}}},
)
def export_release(
    release: ReviewerRelease,
    db: Db,
    format: Annotated[
        Literal["vqa", "jsonl", "perceptioncomp"], Query(description="The files' layout.")
    ] = "vqa",
    public: Annotated[
        bool, Query(description="Gives recordings neutral names, and drops rationales.")
    ] = False,
) -> Response:
    """The file that the Releases page offers, with the answers and without media."""
    return download(*downloads.of_release(db, release, ExportFormat(format), public=public))


def _shown(db: Session, release: tables.Release) -> Release:
    return Release(
        id=release.id,
        name=release.name,
        item_count=releases.count_items(db, release),
        hard_by=release.hard_by or None,
        content_hash=release.content_hash,
        card=later_exclusions.card_of(db, release),
        created_at=release.created_at,
    )
