"""Erases the rows and files of recordings that were deleted for good. Every part can be repeated."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from sqlmodel import col, or_, select

from benchside.annotation.transcripts import versions
from benchside.core.errors import BenchsideError
from benchside.core.paths import MediaFolder, clear_incoming, incoming_file, incoming_folder
from benchside.db import archive, engine, search_index, transaction
from benchside.db.migrations import automatic_backups
from benchside.db.steps import delete_in_steps, table_of, update_in_steps
from benchside.db.tables import Item, Job, ModelCall, ModelResponse, Recording, ResultsFile, Revision, Run
from benchside.evaluation.leaderboard import packed_responses
from benchside.jobs.locks import lock
from benchside.operations.deletion import EraseOptions
from benchside.recordings import media, tracks

HEAD_BYTES = 2**20


def erase_rows(options: EraseOptions) -> None:
    _erase_from_runs(options.recording_ids)
    # These jobs' replies about other recordings are stored with the items, so only their counts are needed.
    has_text = or_(ModelCall.reply != "", ModelCall.message != "", ModelCall.request_hash != "")
    for job_id in options.shared_job_ids:
        of_job = col(ModelCall.job_id) == job_id
        update_in_steps(table_of(ModelCall), of_job & has_text, reply="", message="", request_hash="")
    delete_in_steps(table_of(Job), col(Job.id).in_(options.job_ids))
    delete_in_steps(table_of(Recording), col(Recording.id).in_(options.recording_ids))
    with engine().begin() as connection:
        search_index.purge(connection)


def _erase_from_runs(recording_ids: Collection[str]) -> None:
    revisions = select(Revision.id).join(Item).where(col(Item.recording_id).in_(recording_ids))
    is_erased = col(ModelResponse.revision_id).in_(revisions)
    with transaction() as db:
        run_ids = db.exec(select(ModelResponse.run_id).where(is_erased).distinct()).all()
    for run_id in run_ids:
        of_run = col(ModelResponse.run_id) == run_id
        with transaction() as db:
            kept = set(db.exec(select(ModelResponse.id).where(of_run, ~is_erased)))
            for file in db.exec(select(ResultsFile).where(ResultsFile.run_id == run_id)).all():
                file.name, file.extra = "", {}  # Nothing says which recordings these speak of.
                file.row_extra = {id_: extra for id_, extra in file.row_extra.items() if id_ in kept}
        if not kept:
            delete_in_steps(table_of(Run), col(Run.id) == run_id)
            continue
        delete_in_steps(table_of(ModelResponse), of_run & is_erased)
        with transaction() as db:
            packed_responses.refresh(db, db.get_one(Run, run_id))


def erase_files(options: EraseOptions) -> None:
    try:
        _erase_unfinished_uploads(options)
        _erase_automatic_backups(options.recording_ids)
        for job_id in options.job_ids:
            clear_incoming(job_id)
        for id_ in options.recording_ids:
            with lock(MediaFolder.of(id_).published_lock):  # An export may still be stopping.
                for folder in (MediaFolder.of(id_).path, versions.folder_of(id_)):
                    with suppress(FileNotFoundError):
                        shutil.rmtree(folder)
    except OSError as error:
        raise BenchsideError(f"{error.filename} could not be deleted: {error.strerror}.") from error


def _erase_automatic_backups(recording_ids: Collection[str]) -> None:
    """Nobody asked for these, so nobody would think of deleting them. A damaged one may hold anything."""
    for path in automatic_backups():
        with suppress(BadZipFile, KeyError), ZipFile(path) as backup:
            recordings = backup.read(archive.table_entry("recording")).decode()
            if not any(id_ in recordings for id_ in recording_ids):
                continue
        path.unlink()


def _erase_unfinished_uploads(options: EraseOptions) -> None:
    """A file that no job took has no name, so it is known by beginning as one of the recording's does."""
    with transaction() as db:
        files = [file for id_ in options.recording_ids for file in tracks.all_originals(db, id_)]
        unclaimed = [path for path in incoming_folder().glob("*") if not db.get(Job, path.stem)]
    heads = [_head(path) for path in (*map(media.original_path, files), *map(incoming_file, options.job_ids))]
    for path in unclaimed:
        if (begun := _head(path)) and any(head.startswith(begun) for head in heads):
            path.unlink(missing_ok=True)


def _head(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(HEAD_BYTES)
    return b""
