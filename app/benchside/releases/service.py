import json
from collections.abc import Callable, Collection, Sequence
from hashlib import sha256
from itertools import count, groupby
from typing import NamedTuple

import sqlalchemy
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, func, select
from sqlmodel.sql.expression import SelectOfScalar

from benchside.analysis import audit, checks
from benchside.analysis.hardness import with_their_sets
from benchside.analysis.items import CHOICE_TASK
from benchside.core.errors import ConflictError, InputError, NotFoundError
from benchside.core.model_names import public_id
from benchside.core.text import normalise
from benchside.core.wording import applicable, counted
from benchside.db import fetch, insert, lock_row
from benchside.db.tables import (
    Account,
    Item,
    ItemState,
    Project,
    Recording,
    Release,
    ReleasedRecording,
    ReleasedRevision,
    Revision,
    new_id,
)
from benchside.projects import activity, bins
from benchside.questions import contrast_sets, excluded_items, findings, staleness
from benchside.questions import service as questions
from benchside.questions.audit import report_on
from benchside.questions.service import ItemRevision
from benchside.recordings import fields
from benchside.recordings.service import Selection, goal_documents, tidy_name
from benchside.releases import card, folder, item_files, later_exclusions, omissions
from benchside.releases.archives import zipped
from benchside.releases.figures import ReleaseFigures
from benchside.releases.item_files import FIELDS
from benchside.releases.public import neutral_name

DELETED_MEANWHILE = "A recording was deleted while the release was being made. Freeze again."


class HardSubset(NamedTuple):
    """The revisions that one model has missed blind."""

    model: str
    revision_ids: set[str]

    def among(self, items: Sequence[ItemRevision]) -> list[ItemRevision]:
        """A contrast set is taken whole if any of its items was missed."""
        set_of = {
            each.id: (item.recording_id, each.contrast_set) for item, each in items if each.contrast_set
        }
        ids = with_their_sets(self.revision_ids, set_of)
        if hard := contrast_sets.split_whole(each for each in items if each.revision.id in ids)[0]:
            return hard
        raise InputError(
            f"{self.model} has missed none of these items blind, as they read now, so none counts as hard. "
            "Find hard items with it first."
        )


def freeze(
    db: Session,
    actor: Account | None,
    selection: Selection,
    name: str = "",
    *,
    hard: HardSubset | None = None,
    field_names: Collection[str] = (),
    release_id: str | None = None,
    report_progress: Callable[[str, float | None], None] = lambda _message, _fraction: None,
) -> Release:
    """Nothing is written until the end, so others can go on working. Reporting may raise, to stop it."""
    project_id, recording_ids = selection.project.id, [each.id for each in selection.recordings]
    present = _recording_ids(db, project_id)
    items, left_out = item_files.exportable(db, recording_ids), omissions.left_out(db, recording_ids).message
    if not items:
        raise InputError(left_out or "There are no accepted items to release. Accept some in Review first.")
    if hard:
        items = hard.among(items)
    field_names = fields.known_names(selection.recordings, field_names)
    notes = applicable(
        hard
        and f"They are those that {public_id(hard.model)} missed blind, "
        "so its blind score on them means nothing.",
        hard
        and any(revision.contrast_set for _, revision in items)
        and "A contrast set counts as missed if any of its items was.",
        field_names and f"{FIELDS} gives each recording's {', '.join(field_names)}.",
        left_out,
        stale_note(db, recording_ids, {item.id for item, _ in items}),
    )
    name = unused_name(db, project_id, name)
    release = Release(
        id=release_id or new_id(),
        project_id=project_id,
        name=name,
        author_id=actor.id if actor else None,
        hard_by=hard.model if hard else "",
        content_hash="",
        card="",
    )
    parts, faults, digest, done = [], [], sha256(), 0
    for recording_id, group in groupby(items, lambda each: each.item.recording_id):
        recording, its_items = fetch(db, Recording, recording_id), list(group)
        files = item_files.files_of(db, recording, its_items)
        digest.update(b"".join(files.values()))
        for goal in goal_documents(db, recording.id):
            digest.update(json.dumps([goal.name, goal.text]).encode())
        chosen = {name: recording.fields[name] for name in field_names if name in recording.fields}
        digest.update(json.dumps(chosen).encode() if chosen else b"")
        to_check = [findings.to_question(*each) for each in its_items]
        faults += checks.faults(to_check, findings.facts_of(db, recording))
        documents = folder.documents_in(folder.sources(db, recording))
        parts.append(
            ReleasedRecording(
                release_id=release.id,
                recording_id=recording.id,
                name=recording.name,
                neutral_name=neutral_name(recording),
                view_track_id=recording.view_track_id,
                fields=chosen,
                archive=zipped(files | documents),
            )
        )
        done += len(its_items)
        report_progress("Checking and packing the items", done / len(items))
    report_progress("Auditing", None)
    revisions = {revision.id: item.id for item, revision in items}
    asked = [findings.to_question(*each) for each in items]
    report = report_on(db, project_id, asked, revisions, faults, release.hard_by)
    release.content_hash, release.audit = digest.hexdigest(), audit.summary(report.groups)
    release.figures = ReleaseFigures.measure(db, selection, items).model_dump()
    release.card = card.write(db, release, items, report, " ".join(notes))
    report_progress("Storing the release", None)
    release.card_entries = next((each.card_entries for each in of_project(db, project_id)), {})
    try:
        _store(db, release, parts, revisions)
    except IntegrityError as error:
        db.rollback()
        _refuse_if_taken(db, project_id, name)
        raise ConflictError(DELETED_MEANWHILE) from error
    if present - _recording_ids(db, project_id):
        raise ConflictError(DELETED_MEANWHILE)
    activity.log(db, actor, project_id, "froze a release")
    return release


def _recording_ids(db: Session, project_id: str) -> set[str]:
    return set(db.exec(select(Recording.id).where(Recording.project_id == project_id)))


def unused_name(db: Session, project_id: str, typed: str) -> str:
    name = tidy_name(typed, "A release's name") if typed.strip() else next_name(db, project_id)
    _refuse_if_taken(db, project_id, name)
    return name


def _refuse_if_taken(db: Session, project_id: str, name: str) -> None:
    if any(each.name == name for each in of_project(db, project_id)):
        raise ConflictError(f"There is a release called “{name}” already. Choose another name.")


def _store(
    db: Session, release: Release, parts: Sequence[ReleasedRecording], revision_ids: Collection[str]
) -> None:
    """Others wait from the first insert on, so the rows are made beforehand, in the order of the indexes."""
    row_ids = sorted(new_id() for _ in revision_ids)
    rows = [
        {"id": row_id, "release_id": release.id, "revision_id": revision_id}
        for row_id, revision_id in zip(row_ids, sorted(revision_ids), strict=True)
    ]
    # This waits for a deletion that is under way, and holds back the next.
    lock_row(db, Project, release.project_id)
    insert(db, release)
    db.connection().execute(sqlalchemy.insert(ReleasedRevision), rows)
    db.add_all(parts)
    db.flush()


def stale_note(db: Session, recording_ids: Collection[str], item_ids: Collection[str] | None = None) -> str:
    """Says how many of these items are stale. By default they are all that a release would take."""
    accepted = col(Item.recording_id).in_(recording_ids) & (col(Item.state) == ItemState.ACCEPTED)
    stale = staleness.among(db, accepted & col(Revision.contrast_set).is_(None))  # a stale set stays out
    number = sum(item_ids is None or id_ in item_ids for id_ in stale)
    cause = "whose span was reworded or deleted after the item was written"
    return f"This includes {counted(number, 'stale item')}, {cause}." if number else ""


def items_left(db: Session, project_id: str) -> dict[str, int]:
    """How many items each release still holds, for those that a deletion or an exclusion has touched."""
    return {
        release.id: count_items(db, release)
        for release in of_project(db, project_id)
        if release.withdrawals or later_exclusions.lost_items(db, release.id)
    }


def count_items(db: Session, release: Release) -> int:
    held = db.exec(select(func.count()).where(ReleasedRevision.release_id == release.id)).one()
    return held - len(later_exclusions.lost_items(db, release.id))


def next_name(db: Session, project_id: str) -> str:
    deleted = of_project(db, bins.id_of(project_id))
    taken = {bins.own_name(each) for each in (*of_project(db, project_id), *deleted)}
    return next(f"v{number}" for number in count(len(taken) + 1) if f"v{number}" not in taken)


def of_project(db: Session, project_id: str) -> Sequence[Release]:
    """The latest release comes first."""
    query = select(Release).where(Release.project_id == project_id)
    return db.exec(query.order_by(col(Release.created_at).desc())).all()


def named(db: Session, project_id: str, name: str) -> Release:
    releases = {each.name: each for each in of_project(db, project_id)}
    if normalise(name) not in releases:
        freeze = "Freeze one on the Releases page, or with `benchside release`"
        remedy = f"Choose from {', '.join(releases)}" if releases else freeze
        raise NotFoundError(f"There is no release called “{name}”. {remedy}.")
    return releases[normalise(name)]


def parts_of(db: Session, release: Release) -> Sequence[ReleasedRecording]:
    query = select(ReleasedRecording).where(ReleasedRecording.release_id == release.id)
    return db.exec(query.order_by(col(ReleasedRecording.name))).all()


def items_of(db: Session, release: Release, among: Collection[str] | None = None) -> list[ItemRevision]:
    """Return the frozen items, but for those that touch a stretch that has been excluded since."""
    return excluded_items.outside(db, frozen_items(db, release, among))


def own_revision_ids(db: Session, release: Release) -> SelectOfScalar[str]:
    """Those of `items_of` that are no imported benchmark's, in an order that tells nothing of their times."""
    lost = [item.id for item in later_exclusions.lost_items(db, release.id)]
    query = select(ReleasedRevision.revision_id).join(Revision).join(Item)
    query = query.where(ReleasedRevision.release_id == release.id, Item.task == CHOICE_TASK)
    return query.where(col(Item.id).not_in(lost)).order_by(col(ReleasedRevision.revision_id))


def frozen_items(db: Session, release: Release, among: Collection[str] | None = None) -> list[ItemRevision]:
    """Return each item with the revision that was frozen, or only those `among` some revision ids."""
    query = (
        select(Item, Revision)
        .join(Revision, col(Revision.item_id) == Item.id)
        .join(ReleasedRevision, col(ReleasedRevision.revision_id) == Revision.id)
        .where(ReleasedRevision.release_id == release.id)
        .order_by(col(Item.recording_id), *questions.IN_ORDER)
    )
    query = query if among is None else query.where(col(Revision.id).in_(among))
    return [ItemRevision(*row) for row in db.exec(query)]
