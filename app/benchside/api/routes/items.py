from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Query
from pydantic import Field
from sqlmodel import Session, col

from benchside.analysis.checks import CHECKS
from benchside.api.access import Db, Me, ReviewerItem, ReviewerProject
from benchside.api.paging import Page, Paging
from benchside.api.schemas import Body, Reply
from benchside.core.errors import NotFoundError
from benchside.db import fetch, tables
from benchside.db.tables import ItemState, RejectionReason
from benchside.imports.published_ids import listed
from benchside.projects.labels import current_names, with_current_names
from benchside.questions.review import bulk, changes, listing
from benchside.questions.review import service as review
from benchside.questions.service import as_asked
from benchside.recordings import fields
from benchside.recordings import service as recordings
from benchside.web.concurrency import SAVE

router = APIRouter(tags=["Items and decisions"])

STATES = {"accept": ItemState.ACCEPTED, "reject": ItemState.REJECTED, "reopen": ItemState.DRAFT}
ReviewState = Literal["draft", "voted", "split", "accepted", "rejected"]
WithKey = Annotated[
    bool,
    Query(description="Adds `key`. Your later answers to what you read are left out of the human baseline."),
]


class Finding(Reply):
    """A check that fails."""

    item_id: str
    """The item that fails it, which may be another member of the contrast set."""
    check: str
    """The check's name."""
    message: str
    """What is wrong."""
    hard: bool
    """Whether it stands in the way of accepting."""


class Vote(Reply):
    """One reviewer's decision on the present wording."""

    reviewer: str | None
    """Their name."""
    decision: ItemState
    """`accepted` or `rejected`."""
    reason: RejectionReason | None
    """Why they rejected it."""
    note: str
    """What they added."""
    settles: bool
    """Whether this ended a disagreement, and so outweighs the votes."""


class Key(Reply):
    """The correct answer, and all that could give it away."""

    answer: str
    """The correct option's text, or an open question's reference answer."""
    rationale: str | None
    """Why its writer holds it correct."""
    quote: str
    """The words that it was written from."""
    span_id: str | None
    """The span that it was written from."""
    findings: list[Finding]
    """The checks that the item, or its contrast set, fails."""
    votes: list[Vote] | None = Field(None, exclude_if=lambda value: value is None)
    """Present only where an item needs several reviewers, and all of them have voted."""


class Item(Reply):
    """A question, as it reads now."""

    id: str
    """The item's id."""
    version: str
    """Names what you see here, to send back with a decision. It has no other meaning."""
    recording_id: str
    """The recording that it is about."""
    stage: str
    """`stage1`, `stage2`, `stage3` or `interview`, or an imported benchmark's own category."""
    state: ItemState
    """Where review has left it. A release takes the accepted items."""
    review_state: ReviewState | None = Field(None, exclude_if=lambda value: value is None)
    """Present only where an item needs several reviewers. A `draft` needs your vote, one that you have
    `voted` on waits for others, and one that is `split` waits to be settled."""
    labels: list[str]
    """The labels of the remark that it was written from."""
    question: str
    """The question alone."""
    current_point: str | None
    """The moment at which a timed question is asked."""
    options: list[str]
    """In the order in which they are asked. An open question has none."""
    contrast_set: str | None
    """Shared, within a recording, by three items that are decided together."""
    key: Key | None
    """Null unless `with_key` is set."""


class BaseDecision(Body):
    decision: Literal["accept", "reject", "reopen"]
    """Your own decision. Read the item's `state` for the outcome."""
    reason: RejectionReason | None = None
    """Required for `reject`."""
    note: str = ""
    """Required with the reason `other`, and to override a check."""


class Decision(BaseDecision):
    version: str
    """The item's `version` when you read it."""
    overrides: list[str] = Field([])
    """The hard checks in spite of which you accept it. Nothing overrides a broken set or an exclusion."""
    settles: bool = False
    """Set it to decide an item whose votes are split. Otherwise the decision is one more vote."""


class Decisions(BaseDecision):
    versions: dict[str, str] = Field(max_length=changes.MAX_BULK)
    """Each item's `version` when you read it, by the item's id."""


class DecisionsResult(Reply):
    """Item ids, with contrast sets whole. An item that the decision would not change is in no list."""

    recorded: list[str]
    """Your decision on these is recorded."""
    faulty: list[str]
    """Not accepted, since they fail a hard check."""
    stale: list[str]
    """Not accepted, since their spans changed after they were written."""
    changed: list[str]
    """Left alone, since they changed after you read them."""


@router.get("/projects/{project_id}/items")
def list_items(
    project: ReviewerProject,
    db: Db,
    me: Me,
    paging: Paging,
    recording_id: Annotated[str | None, Query(description="Only this recording's items.")] = None,
    field: Annotated[str, Query(description="Only recordings with this field, as in `lab=North`.")] = "",
    stage: Annotated[str | None, Query(description="Only this stage.")] = None,
    state: Annotated[ItemState | None, Query(description="Only this state.")] = None,
    review_state: Annotated[ReviewState | None, Query(description="Only this `review_state`.")] = None,
    with_key: WithKey = False,
) -> Page[Item]:
    """In the order of their ids. The items of a data set that hides its answers are left out."""
    matching = fields.matching(recordings.of_project(db, project.id), field)
    recording_ids = [each.id for each in matching if recording_id in (None, each.id)]
    query, needed = listing.matching(recording_ids, stage, state), project.reviewers_needed
    if review_state:
        query = listing.in_review_state(query, review_state, me, needed)
    item_ids, total = paging.read(db, query)
    names = current_names(db, project.id)
    found = listing.read(db, item_ids, me, needed, with_keys=with_key)
    return paging.page([_shown(each, names) for each in found], total)


@router.get("/items/{item_id}")
def get_item(item: ReviewerItem, db: Db, me: Me, with_key: WithKey = False) -> Item:
    """One item, as it reads now."""
    return _read(db, item, me, with_key=with_key)


@router.put("/items/{item_id}/decisions/{decision_id}", dependencies=SAVE)
def decide_item(item: ReviewerItem, decision_id: UUID, body: Decision, db: Db, me: Me) -> Item:
    """Decide on an item, with the rest of its contrast set.

    `decision_id` is a new UUID of your making, so a request that is sent again counts once.
    The status is 409 if the item has changed since you read it, and 422 if a hard check is not overridden.
    """
    change = changes.Decision(
        kind="decide",
        decision=STATES[body.decision],
        reason=body.reason,
        note=body.note,
        stamp=body.version,
        overrides=body.overrides,
        settles=body.settles,
    )
    review.apply(db, item, str(decision_id), change, me)
    return _read(db, item, me, with_key=False)


@router.put("/projects/{project_id}/decisions/{decision_id}")
def decide_items(
    project: ReviewerProject, decision_id: UUID, body: Decisions, db: Db, me: Me
) -> DecisionsResult:
    """Make one decision on up to 500 items. The reply names those that had to be left.

    `decision_id` is a new UUID of your making, so a request that is sent again does only what is left.
    """
    reviewable = listing.matching([each.id for each in recordings.of_project(db, project.id)])
    known = db.exec(reviewable.where(col(tables.Item.id).in_(body.versions)))
    if unknown := sorted(body.versions.keys() - set(known)):
        raise NotFoundError(f"The request has {listed(unknown, 'unknown')}. Nothing was decided.")
    change = changes.BulkDecision(
        kind="decide",
        decision=STATES[body.decision],
        reason=body.reason,
        note=body.note,
        stamps=body.versions,
    )
    result = bulk.apply(db, project.id, str(decision_id), change, me)
    return DecisionsResult(
        recorded=result.done, faulty=result.faulty, stale=result.stale, changed=result.overtaken
    )


def _read(db: Session, item: tables.Item, me: tables.Account, *, with_key: bool) -> Item:
    project = fetch(db, tables.Project, fetch(db, tables.Recording, item.recording_id).project_id)
    [found] = listing.read(db, [item.id], me, project.reviewers_needed, with_keys=with_key, opened=True)
    return _shown(found, current_names(db, project.id))


def _shown(found: listing.ListedItem, label_names: dict[str, str]) -> Item:
    item, revision, stamp, findings, review_state, votes = found
    labels = [revision.category] if isinstance(revision.category, str) else revision.category
    return Item(
        id=item.id,
        version=stamp,
        recording_id=item.recording_id,
        stage=item.group,
        state=item.state,
        review_state=review_state,
        labels=[name for name in with_current_names(labels, label_names) if name],
        question=revision.question,
        current_point=revision.current_point,
        options=as_asked(item, revision)[0] if revision.distractors else [],
        contrast_set=revision.contrast_set,
        key=None if findings is None else _key(item, revision, findings, votes),
    )


def _key(
    item: tables.Item,
    revision: tables.Revision,
    findings: list[tables.Finding],
    votes: list[tuple[tables.Review, str | None]] | None,
) -> Key:
    return Key(
        answer=revision.answer,
        rationale=revision.rationale,
        quote=revision.quote,
        span_id=item.span_id,
        findings=[
            Finding(
                item_id=each.item_id, check=each.check, message=each.message, hard=CHECKS[each.check].hard
            )
            for each in findings
        ],
        votes=votes
        and [
            Vote(reviewer=name, decision=row.decision, reason=row.reason, note=row.note, settles=row.settles)
            for row, name in votes
        ],
    )
