"""What a release loses to stretches that were excluded after it was frozen. Its rows do not change."""

from dataclasses import replace

from sqlmodel import Session, col, func, select

from benchside.analysis.items import INTERVIEW
from benchside.core.wording import counted
from benchside.db.tables import (
    Exclusion,
    Item,
    Recording,
    Release,
    ReleasedRecording,
    ReleasedRevision,
    Revision,
)
from benchside.formats.item_metadata import read_item_metadata, write_item_metadata
from benchside.formats.vqa import read_vqa, write_vqa
from benchside.questions import excluded_items
from benchside.releases import folder
from benchside.releases.archives import unzipped
from benchside.releases.item_files import METADATA, VQA


def lost_items(db: Session, release_id: str, recording_id: str | None = None) -> list[Item]:
    held = [recording_id] if recording_id else _recording_ids(db, release_id)
    if not (excluded := excluded_items.reasons(db, held)):
        return []
    query = select(Revision.id, Item).join(Item).join(ReleasedRevision)
    query = query.where(ReleasedRevision.release_id == release_id, col(Item.recording_id).in_(held))
    return [item for revision_id, item in db.exec(query) if revision_id in excluded]


def files_of(db: Session, part: ReleasedRecording) -> dict[str, bytes]:
    """The part's frozen files, less whatever is excluded now."""
    files = unzipped(part.archive)
    if part.recording_id is None:
        return files
    if lost := lost_items(db, part.release_id, part.recording_id):
        files |= _without_items(files, lost)
    # An interview may have been renamed since, or be about another experiment now.
    project_id = select(Recording.project_id).where(Recording.id == part.recording_id).scalar_subquery()
    others = (
        db.exec(
            select(Recording).where(Recording.project_id == project_id, Recording.id != part.recording_id)
        )
        if folder.PASSAGES in files
        else ()
    )
    named = [(name, each.id) for each in others for name in each.names if name != part.name]
    interviews: list[tuple[str, str | None]] = [
        each for each in named if folder.transcript_path(each[0]) in files
    ]
    for name, interview_id in interviews or [("", None)]:
        files = folder.without_excluded_passages(db, files, name, interview_id, part.recording_id)
    return folder.without_excluded(db, files, part.name, part.recording_id)


def note(db: Session, release: Release) -> str:
    """It tells neither where the stretches are nor why, since it goes out with the release."""
    held = _recording_ids(db, release.id)
    later = select(func.count()).select_from(Exclusion).join(Recording)
    later = later.where(col(Recording.id).in_(held) | col(Recording.interview_of_id).in_(held))
    lost = len(lost_items(db, release.id))
    if not (lost or db.exec(later.where(Exclusion.created_at > release.created_at)).one()):
        return ""
    return (
        "Parts of the recordings were excluded as private after this release was frozen. "
        f"What is said or described in them is left out, with {counted(lost, 'item')}."
    )


def card_of(db: Session, release: Release) -> str:
    if not (said := note(db, release)):
        return release.card
    return f"{release.card}\n## Excluded\n\n{said} The figures and the hash above are from before this.\n"


def _recording_ids(db: Session, release_id: str) -> list[str]:
    query = select(ReleasedRecording.recording_id).where(ReleasedRecording.release_id == release_id)
    return [each for each in db.exec(query) if each]


def _without_items(files: dict[str, bytes], lost: list[Item]) -> dict[str, bytes]:
    keys, metadata = {item.key for item in lost}, read_item_metadata(files[METADATA], METADATA)
    kept = [each for each in read_vqa(files[VQA], VQA) if each.key not in keys]
    asked = {(each.annotation_id, each.stage == INTERVIEW) for each in kept}
    metadata = replace(
        metadata,
        queries={name: each for name, each in metadata.queries.items() if (name, False) in asked},
        interview_queries={
            name: each for name, each in metadata.interview_queries.items() if (name, True) in asked
        },
    )
    return {VQA: write_vqa(kept), METADATA: write_item_metadata(metadata)}
