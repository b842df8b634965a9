"""Takes deleted recordings out of releases, each of which keeps a marker."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from zipfile import ZipFile

from sqlmodel import Session, col, delete, select

from benchside.analysis import vqa_sets
from benchside.core.wording import counted
from benchside.db.tables import Item, Recording, Release, ReleasedRecording, ReleasedRevision, Revision, now
from benchside.formats.item_metadata import read_item_metadata, write_item_metadata
from benchside.formats.vqa import read_vqa, write_vqa
from benchside.projects import bins
from benchside.releases import folder
from benchside.releases.archives import unzipped, zipped
from benchside.releases.item_files import METADATA, VQA


@dataclass
class Affected:
    """One recording's part of a release, and the interviews' transcripts that it must lose."""

    part_id: str
    transcripts: set[str]


def find(db: Session, recordings: Sequence[Recording], experiment_ids: Collection[str]) -> list[Affected]:
    """Every part is looked into, since an interview may once have been about another experiment."""
    project_id, ids = recordings[0].project_id, {*experiment_ids, *(each.id for each in recordings)}
    query = select(ReleasedRecording, Release.created_at).join(Release)
    query = query.where(col(Release.project_id).in_([project_id, bins.id_of(project_id)]))
    found = []
    for part, frozen_at in db.exec(query.execution_options(yield_per=20)):
        names = {name for each in recordings if each.created_at <= frozen_at for name in each.names}
        with ZipFile(BytesIO(part.archive)) as archive:
            transcripts = {*map(folder.transcript_path, names - {part.name})} & {*archive.namelist()}
        if transcripts or part.recording_id in ids:
            found.append(Affected(part.id, transcripts))
    return found


def withdraw(db: Session, affected: Sequence[Affected], ids: Collection[str], items: Sequence[Item]) -> None:
    """`items` were made from the recordings' spans, and an interview's are released with its experiment."""
    for each in affected:
        if (part := db.get(ReleasedRecording, each.part_id, populate_existing=True)) is None:
            continue
        release = db.get_one(Release, part.release_id)
        if part.recording_id in ids:
            _note(release, part.neutral_name, len(read_vqa(unzipped(part.archive)[VQA], VQA)))
            db.delete(part)
        else:
            keys = {item.key for item in items if item.recording_id == part.recording_id}
            _remove_interview(db, release, part, each.transcripts, keys)
    revisions = select(Revision.id).join(Item).where(col(Item.recording_id).in_(ids))
    db.exec(delete(ReleasedRevision).where(col(ReleasedRevision.revision_id).in_(revisions)))


def _remove_interview(
    db: Session, release: Release, part: ReleasedRecording, transcripts: set[str], keys: set[str]
) -> None:
    before = unzipped(part.archive)
    files = {path: content for path, content in before.items() if path not in transcripts}
    own_transcript = folder.transcript_path(part.name)
    if not any(path.startswith("transcripts/") and path != own_transcript for path in files):
        files.pop(folder.PASSAGES, None)
    items, metadata = read_vqa(files[VQA], VQA), read_item_metadata(files[METADATA], METADATA)
    kept = [each for each in items if each.key not in keys]
    stranded = vqa_sets.broken_keys(kept)  # the rest of a contrast set goes with the item that it lost
    kept = [each for each in kept if each.key not in stranded]
    if (files, kept) == (before, items):
        return
    _remove_items(db, part, stranded)
    kept_ids = {each.annotation_id for each in kept}
    queries = {name: each for name, each in metadata.interview_queries.items() if name in kept_ids}
    rewritten = {
        VQA: write_vqa(kept),
        METADATA: write_item_metadata(replace(metadata, interview_queries=queries)),
    }
    part.archive = zipped(files | rewritten)
    if not kept:
        db.delete(part)
    _note(release, f"An interview about {part.neutral_name}", len(items) - len(kept))


def _remove_items(db: Session, part: ReleasedRecording, keys: set[str]) -> None:
    query = select(ReleasedRevision, Item).select_from(ReleasedRevision).join(Revision).join(Item)
    for row, item in db.exec(
        query.where(ReleasedRevision.release_id == part.release_id, Item.recording_id == part.recording_id)
    ).all():
        if item.key in keys:
            db.delete(row)


def _note(release: Release, what: str, items: int) -> None:
    note = f"{what} was withdrawn on {now():%Y-%m-%d}, with {counted(items, 'item')}."
    if not release.withdrawals:
        release.card += "\n## Withdrawn\n\nThe figures and the hash above are from before this.\n\n"
    release.card += f"- {note}\n"
    release.withdrawals = [*release.withdrawals, note]
