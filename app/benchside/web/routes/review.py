from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response
from pydantic_core import to_json

from benchside.analysis.checks import CHECKS
from benchside.analysis.items import CHOICE_TASK
from benchside.db import fetch
from benchside.db.tables import REJECTION_REASONS, Project, Recording
from benchside.evaluation import plans
from benchside.questions.regeneration import MAX_NOTE
from benchside.questions.review import bulk, cards, human_answers, option_wording, queue, queue_parts, swaps
from benchside.questions.review import service as review
from benchside.questions.review.changes import MAX_BULK, MAX_TEXT, BulkChange, ReviewChange
from benchside.questions.review.queue import QueueFilter
from benchside.recordings import fields
from benchside.recordings import service as recordings
from benchside.tasks.registry import TASKS
from benchside.web.access import Db, Me, ReviewerItem, ReviewerProject
from benchside.web.concurrency import SAVE
from benchside.web.pages import render
from benchside.web.playback import media_of

router = APIRouter()
QueueQuery = Annotated[QueueFilter, Query()]
ItemIds = Annotated[tuple[str, ...], Query(max_length=queue_parts.PART_SIZE)]


@router.get("/projects/{project_id}/review")
def review_page(request: Request, project: ReviewerProject, filters: QueueQuery, db: Db) -> Response:
    return _render_desk(request, project, filters, db)


@router.get("/items/{item_id}")
def item_page(request: Request, item: ReviewerItem, filters: QueueQuery, db: Db) -> Response:
    project = fetch(db, Project, fetch(db, Recording, item.recording_id).project_id)
    if filters == QueueFilter() and "state" not in filters.model_fields_set:
        filters = QueueFilter(recording=item.recording_id, state="all")
    return _render_desk(request, project, filters, db, item.id)


@router.get("/projects/{project_id}/queue")
def review_queue(project: ReviewerProject, filters: QueueQuery, db: Db, me: Me) -> Response:
    return _json(queue.of_project(db, project.id, filters, me.id))


@router.get("/projects/{project_id}/queue/first")
def queue_first(project: ReviewerProject, filters: QueueQuery, db: Db, me: Me) -> Response:
    return _json(queue_parts.first(db, project.id, filters, me.id))


@router.get("/projects/{project_id}/queue/outline")
def queue_outline(project: ReviewerProject, filters: QueueQuery, db: Db, me: Me) -> Response:
    return _json(queue_parts.outline(db, project.id, filters, me.id))


@router.get("/projects/{project_id}/queue/entries")
def queue_entries(
    project: ReviewerProject, db: Db, me: Me, item: ItemIds = (), answer_first: bool = False
) -> Response:
    return _json(queue_parts.of_ids(db, project.id, item, me.id, answer_first=answer_first))


@router.put("/projects/{project_id}/decisions/{edit_id}")
def save_decisions(
    project: ReviewerProject, edit_id: UUID, change: BulkChange, db: Db, me: Me
) -> bulk.BulkResult:
    """It takes no save slot, which would keep others' saves waiting between its steps."""
    return bulk.apply(db, project.id, str(edit_id), change, me)


@router.get("/items/{item_id}/card")
def item_card(
    request: Request, item: ReviewerItem, db: Db, me: Me, answer_first: bool = False, ahead: bool = False
) -> dict[str, object]:
    """A card that is fetched `ahead` is not on the screen yet, so its key does not count as seen."""
    card = cards.of_item(db, item, me, answer_first=answer_first)
    facts = card.facts | {"media": media_of(db, fetch(db, Recording, item.recording_id))}
    if card.evidence is None:
        return facts
    if not ahead:
        human_answers.record_key_views(db, card.member_ids, me, opened=True)
    panels = render(
        request,
        "review/panels.html",
        item=item,
        revision=card.revision,
        evidence=card.evidence,
        has_votes="settles" in card.facts,
        state=card.facts["state"],
        broken=card.facts.get("broken"),
        clock_times=option_wording.with_clock_times,
        swapped_out=card.revision.reason == swaps.LEFT_WITH_NOTHING,
        benchmark=item.task != CHOICE_TASK and TASKS[item.task].title,
        checks=CHECKS,
        reasons=REJECTION_REASONS,
    )
    return facts | {"panels": bytes(panels.body).decode()}


@router.get("/items/{item_id}/replacements")
def item_replacements(item: ReviewerItem, db: Db, me: Me, place: int = 0) -> list[dict[str, object]]:
    return cards.replacements(db, item, place, me)


@router.put("/items/{item_id}/edits/{edit_id}", dependencies=SAVE)
def save_item_edit(
    request: Request, item: ReviewerItem, edit_id: UUID, change: ReviewChange, db: Db, me: Me
) -> dict[str, object]:
    review.apply(db, item, str(edit_id), change, me)
    return item_card(request, item, db, me)


@router.put("/items/{item_id}/attempt")
def answer_item(
    request: Request, item: ReviewerItem, form: human_answers.AnswerForm, db: Db, me: Me
) -> dict[str, object]:
    human_answers.answer(db, item, form, me)
    return item_card(request, item, db, me)


def _json(value: object) -> Response:
    """FastAPI's own encoder is slow for tens of thousands of entries."""
    return Response(to_json(value), media_type="application/json")


def _render_desk(
    request: Request, project: Project, filters: QueueFilter, db: Db, item_id: str = ""
) -> Response:
    """The page holds nothing of any item, so it is the same whether or not keys are hidden."""
    stages, its_recordings = queue.stages_of(db, project.id), recordings.of_project(db, project.id)
    return render(
        request,
        "review/desk.html" if stages else "review/empty.html",
        project=project,
        item_id=item_id,
        filters=filters,
        recordings=its_recordings,
        field_values=fields.in_use(its_recordings),
        stages=stages,
        hides_answers=not stages
        and not plans.tasks_in(db, [each.id for each in its_recordings])[0].has_answers,
        has_sets=queue.has_sets(db, project.id),
        flags=queue.FLAGS,
        checks=CHECKS,
        reasons=REJECTION_REASONS,
        max_text=MAX_TEXT,
        max_note=MAX_NOTE,
        max_bulk=MAX_BULK,
        part_size=queue_parts.PART_SIZE,
    )
