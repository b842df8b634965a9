from collections.abc import Sequence
from hashlib import sha256
from itertools import count, groupby

from sqlmodel import Session, col, select

from benchside.analysis import audit, checks
from benchside.db import fetch, insert
from benchside.errors import ConflictError, InputError, NotFoundError
from benchside.evaluation import hardness
from benchside.formats.text import normalise
from benchside.model_names import bare_id
from benchside.questions import checking
from benchside.questions import service as questions
from benchside.questions.models import Item, Revision
from benchside.questions.service import Current
from benchside.recordings.models import Recording
from benchside.recordings.service import Selection, tidy_name
from benchside.releases import card, export, folder
from benchside.releases.archives import zipped
from benchside.releases.models import Release, ReleasedRecording, ReleasedRevision
from benchside.releases.public import neutral_name


def freeze(
    db: Session,
    selection: Selection,
    name: str = "",
    *,
    author_id: str | None = None,
    hard_by: str | None = None,
) -> Release:
    """Nothing is written until the end, so others can go on working."""
    project_id, note = selection.project.id, ""
    items = export.exportable(db, [each.id for each in selection.recordings])
    if not items:
        raise InputError("There are no accepted items to release. Accept some in Review first.")
    if hard_by:
        items = hardness.only_hard(db, project_id, hard_by, items)
        note = (
            f"They are those that {bare_id(hard_by)} missed blind, so its blind score on them means nothing."
        )
    name = tidy_name(name, "A release's name") if name.strip() else next_name(db, project_id)
    if any(each.name == name for each in of_project(db, project_id)):
        raise ConflictError(f"There is a release called “{name}” already. Choose another name.")
    release = Release(
        project_id=project_id,
        name=name,
        author_id=author_id,
        hard_by=bare_id(hard_by or ""),
        content_hash="",
        card="",
    )
    parts, faults, digest = [], [], sha256()
    for recording_id, group in groupby(items, lambda each: each.item.recording_id):
        recording, own = fetch(db, Recording, recording_id), list(group)
        files = export.files_of(db, recording, own)
        digest.update(b"".join(files.values()))
        faults += checks.faults([checking.plain(*each) for each in own], checking.ground_of(db, recording))
        texts = folder.documents_in(folder.sources(db, recording))
        parts.append(
            ReleasedRecording(
                release_id=release.id,
                recording_id=recording.id,
                name=recording.name,
                neutral_name=neutral_name(recording),
                archive=zipped(files | texts),
            )
        )
    groups = audit.audit(checking.plain(*each) for each in items)
    release.content_hash, release.audit = digest.hexdigest(), audit.summary(groups)
    release.card = card.write(db, release, items, groups, faults, note)
    insert(db, release)
    db.add_all([*parts, *(ReleasedRevision(release_id=release.id, revision_id=each.id) for _, each in items)])
    return release


def next_name(db: Session, project_id: str) -> str:
    taken = {each.name for each in of_project(db, project_id)}
    return next(f"v{number}" for number in count(len(taken) + 1) if f"v{number}" not in taken)


def of_project(db: Session, project_id: str) -> Sequence[Release]:
    """The latest first."""
    query = select(Release).where(Release.project_id == project_id)
    return db.exec(query.order_by(col(Release.created_at).desc())).all()


def named(db: Session, project_id: str, name: str) -> Release:
    releases = {each.name: each for each in of_project(db, project_id)}
    if normalise(name) not in releases:
        remedy = f"Choose from {', '.join(releases)}" if releases else "Make one with `benchside release`"
        raise NotFoundError(f"There is no release called “{name}”. {remedy}.")
    return releases[normalise(name)]


def parts_of(db: Session, release: Release) -> Sequence[ReleasedRecording]:
    query = select(ReleasedRecording).where(ReleasedRecording.release_id == release.id)
    return db.exec(query.order_by(col(ReleasedRecording.name))).all()


def items_of(db: Session, release: Release) -> list[Current]:
    """Each item with the revision that was frozen."""
    query = (
        select(Item, Revision)
        .join(Revision, col(Revision.item_id) == Item.id)
        .join(ReleasedRevision, col(ReleasedRevision.revision_id) == Revision.id)
        .where(ReleasedRevision.release_id == release.id)
    )
    return [Current(*row) for row in db.exec(query.order_by(col(Item.recording_id), *questions.IN_ORDER))]
