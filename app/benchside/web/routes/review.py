from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic_core import to_json

from benchside.analysis.checks import CHECKS
from benchside.analysis.items import CHOICE_TASK
from benchside.db import fetch
from benchside.db.tables import REJECTION_REASONS, Project, Recording
from benchside.questions.regeneration import MAX_NOTE
from benchside.questions.review import cards, decisions, human_answers, queue
from benchside.questions.review import service as review
from benchside.questions.review.changes import MAX_BULK, MAX_TEXT, BulkChange, ReviewChange
from benchside.questions.review.queue import QueueFilter
from benchside.recordings import service as recordings
from benchside.tasks.registry import TASKS
from benchside.web.access import Db, Me, ReviewerItem, ReviewerProject
from benchside.web.concurrency import SAVE
from benchside.web.pages import render

router = APIRouter()
Wanted = Annotated[QueueFilter, Query()]


@router.get("/projects/{project_id}/review")
def desk(project: ReviewerProject, wanted: Wanted, db: Db, me: Me) -> Response:
    return _desk(project, wanted, db, me)


@router.get("/items/{item_id}")
def desk_at_item(item: ReviewerItem, wanted: Wanted, db: Db, me: Me) -> Response:
    project = fetch(db, Project, fetch(db, Recording, item.recording_id).project_id)
    if wanted == QueueFilter() and "state" not in wanted.model_fields_set:
        wanted = QueueFilter(recording=item.recording_id, state="all")
    return _desk(project, wanted, db, me, item.id)


@router.get("/projects/{project_id}/queue")
def list_queue(project: ReviewerProject, wanted: Wanted, db: Db) -> Response:
    return Response(to_json(queue.of_project(db, project.id, wanted)), media_type="application/json")


@router.put("/projects/{project_id}/decisions/{edit_id}", dependencies=SAVE)
def change_many(
    project: ReviewerProject, edit_id: UUID, change: BulkChange, db: Db, me: Me
) -> decisions.BulkResult:
    return decisions.apply_to_many(db, project.id, str(edit_id), change, me)


@router.get("/items/{item_id}/card")
def card(
    item: ReviewerItem, db: Db, me: Me, answer_first: bool = False, ahead: bool = False
) -> dict[str, object]:
    """A card that is fetched `ahead` is not on the screen yet, so its key does not count as seen."""
    found = cards.of_item(db, item, me, answer_first=answer_first)
    if found.evidence is None:
        return found.facts
    if not ahead:
        human_answers.record_key_view(db, item, me)
    context = {"item": item, "revision": found.revision, "evidence": found.evidence}
    benchmark = item.task != CHOICE_TASK and TASKS[item.task].title
    panels = render(
        "review/panels.html", 200, **context, benchmark=benchmark, checks=CHECKS, reasons=REJECTION_REASONS
    )
    return found.facts | {"panels": bytes(panels.body).decode()}


@router.put("/items/{item_id}/edits/{edit_id}", dependencies=SAVE)
def change_one(item: ReviewerItem, edit_id: UUID, change: ReviewChange, db: Db, me: Me) -> dict[str, object]:
    review.apply(db, item, str(edit_id), change, me)
    return card(item, db, me)


@router.put("/items/{item_id}/attempt")
def answer(item: ReviewerItem, given: human_answers.AnswerForm, db: Db, me: Me) -> dict[str, object]:
    human_answers.answer(db, item, given, me)
    return card(item, db, me)


def _desk(project: Project, wanted: QueueFilter, db: Db, me: Me, item_id: str = "") -> Response:
    """The page holds nothing of any item, so it is the same whether or not keys are hidden."""
    stages = queue.stages_of(db, project.id)
    return render(
        "review/desk.html" if stages else "review/empty.html",
        project=project,
        me=me,
        item_id=item_id,
        wanted=wanted,
        recordings=recordings.of_project(db, project.id),
        stages=stages,
        flags=queue.FLAGS,
        checks=CHECKS,
        reasons=REJECTION_REASONS,
        max_text=MAX_TEXT,
        max_note=MAX_NOTE,
        max_bulk=MAX_BULK,
    )
