from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field
from sqlmodel import Session

from benchside.analysis.scoring import Outcome
from benchside.api import conditions
from benchside.api.access import Db, Me, OwnerRelease, ReviewerProject, ReviewerRun
from benchside.api.paging import Page, Paging
from benchside.api.schemas import Body, Reply
from benchside.core.errors import InputError
from benchside.core.model_names import checked_model_name
from benchside.db import fetch, tables
from benchside.evaluation import listing
from benchside.formats.benchmark_questions import ROW_ID
from benchside.formats.jsonfile import drop_unstorable
from benchside.formats.predictions import Prediction, Predictions
from benchside.imports import predictions, published_ids
from benchside.publishing.rows import public_id
from benchside.questions.review.listing import record_key_views
from benchside.tasks.registry import TASKS

router = APIRouter(tags=["Runs and predictions"])

MAX_PREDICTIONS_BYTES = 64 * 2**20


class Run(Reply):
    """One model answering a set of items once, in one condition."""

    id: str
    """The run's id."""
    model: str
    """The model's id, without its provider."""
    condition: str
    """What the model was given, such as `blind` or `video_only`."""
    task: str
    """How it was asked and marked."""
    release_id: str | None
    """Null if it asked the items that were accepted at the time."""
    job_id: str | None
    """The job that carries it out. Null if it was imported."""
    temperature: float | None
    """Null if the model used its own."""
    repeat: int
    """From 1 if it is one of several, and otherwise 0."""
    circular: bool
    """Whether each item is asked under every rotation of its options."""
    questions: int
    """How many questions it asks, counting each rotation."""
    replies: int
    """How many of them have a reply so far."""
    created_at: datetime
    """When it was started or imported."""


class Answer(Reply):
    """What a model made of one question."""

    question_id: str
    """The id under which this wording is published."""
    item_id: str
    """The item that was asked."""
    rotation: int
    """How far the options were rotated."""
    options: dict[str, str]
    """The options as they were asked, by letter."""
    reply: str | None
    """The model's own words. Null if it has not been asked, or the call failed."""
    letter: str | None
    """The option that the reply names."""
    outcome: Outcome | None
    """Null until it is marked, and always if the data set hides its answers."""
    error: str | None
    """Why the call failed."""


class NewPredictions(Body):
    model: str
    """The name of its row on the leaderboard."""
    condition: Literal["video_only", "blind"]
    """Whether the model was shown the video."""
    answers: dict[str, str | None] = Field(min_length=1)
    """By question id: a letter, an option's text or a whole reply. Null counts as not correct."""
    partial: bool = False
    """Allows a recording to be answered only in part. The row then has no rank."""


class ImportedPredictions(Reply):
    """What came of sending predictions."""

    run: Run
    """The run that holds these answers. Sending them again gives the same one."""
    warnings: list[str]
    """What a reader of its score should know."""


@router.get("/projects/{project_id}/runs")
def list_runs(
    project: ReviewerProject,
    db: Db,
    paging: Paging,
    release_id: Annotated[str | None, Query(description="Only the runs of this release.")] = None,
) -> Page[Run]:
    """The oldest comes first."""
    runs, total = paging.read(db, listing.runs(project.id, release_id))
    return paging.page(shown(db, runs), total)


@router.get("/runs/{run_id}")
def get_run(run: ReviewerRun, db: Db) -> Run:
    """One run, and how far it has come."""
    return shown(db, [run])[0]


@router.get("/runs/{run_id}/answers")
def list_answers(run: ReviewerRun, db: Db, me: Me, paging: Paging) -> Page[Answer]:
    """These give keys away, so your later answers to the same items are left out of the human baseline."""
    responses, total = paging.read(db, listing.responses(db, run))
    revisions, has_answers = listing.revisions_of(db, responses), TASKS[run.task].has_answers
    record_key_views(db, [each.item_id for each in revisions.values()], me)
    answers = [
        Answer(
            question_id=revisions[each.revision_id].extra.get(ROW_ID) or public_id(each.revision_id),
            item_id=revisions[each.revision_id].item_id,
            rotation=each.rotation,
            options=each.choices,
            reply=each.reply,
            letter=each.letter,
            outcome=each.outcome if has_answers else None,
            error=each.error,
        )
        for each in responses
    ]
    return paging.page(answers, total)


@router.post("/releases/{release_id}/predictions", max_body_size=MAX_PREDICTIONS_BYTES)
def send_predictions(release: OwnerRelease, body: NewPredictions, db: Db, me: Me) -> ImportedPredictions:
    """Mark the answers of a model that you ran yourself, and keep them as a run. This is for owners.

    If an id is unknown, or a recording is answered only in part, nothing is imported.
    """
    answers = [Prediction(id_, drop_unstorable(reply or "")) for id_, reply in body.answers.items()]
    file = predictions.PredictionsFile(
        "The request",
        Predictions(answers, is_plain=True),
        model=checked_model_name(body.model),
        condition=conditions.named(body.condition),
        partial=body.partial,
    )
    checked = predictions.check_file(file, published_ids.of_release(db, release))
    if checked.gaps:
        raise InputError(f"{checked.gaps} Nothing was imported. Set `partial` to import it as incomplete.")
    report = predictions.store(db, me, release.project_id, [checked])
    [run] = shown(db, [fetch(db, tables.Run, id_) for id_ in report.run_ids])
    return ImportedPredictions(run=run, warnings=report.warnings)


def shown(db: Session, runs: Sequence[tables.Run]) -> list[Run]:
    progress = listing.progress(db, [run.id for run in runs])
    return [
        Run(
            **run.model_dump(exclude={"temperature"}),
            condition=conditions.name_of(run.setting),
            temperature=run.used.temperature,
            questions=progress[run.id][0],
            replies=progress[run.id][1],
        )
        for run in runs
    ]
