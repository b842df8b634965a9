"""Takes in a recording's media files, and finds them again.

New files wait in `incoming/` under their job's id. They get a recording once a worker has checked them.
"""

import os
import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat
from sqlmodel import Session, col, delete, select

from benchside.core.errors import InputError, NotFoundError
from benchside.core.paths import MediaFolder, clear_incoming, incoming_file
from benchside.core.wording import MAX_NAME
from benchside.db import tables
from benchside.db.tables import Job, JobKind, MediaFile, Recording, Track, TrackFile, new_id
from benchside.jobs import service as jobs
from benchside.jobs.options import JobOptions
from benchside.recordings import disk, fingerprints
from benchside.recordings import service as recordings

Original = MediaFile | TrackFile


class NewFile(BaseModel):
    name: str
    size: int
    fingerprint: str
    link: str | None = None  # where it stays, if it is used in place

    @classmethod
    def read(cls, path: Path, name: str, *, link: bool = False) -> "NewFile":
        try:
            size, digest = path.stat().st_size, fingerprints.of_file(path)
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}.") from error
        name = os.fsencode(name).decode(errors="replace")  # A file's name need not be UTF-8.
        return cls(name=name, size=size, fingerprint=digest, link=str(path.resolve()) if link else None)


class NewMedia(BaseModel):
    name: str
    files: list[NewFile]  # in playing order

    @property
    def label(self) -> str:
        return self.files[0].name + (f" and {len(self.files) - 1} more" if self.files[1:] else "")


class NewTrack(NewMedia):
    offset: FiniteFloat | None = None  # given by hand, so that the sound is not matched
    uploaded: bool = False  # if its sound matches nothing, its files are kept for a retry


class PrepareOptions(JobOptions, NewMedia):
    kind = JobKind.PREPARE

    speakers: int | None = None
    uploaded: bool = False  # an upload runs the later steps by itself, and is renamed if its name is taken
    # Their files wait under the same job, and their positions go on from those of `files`.
    tracks: list[NewTrack] = Field(default=[], exclude_if=lambda tracks: not tracks)


def start_import(
    db: Session, project_id: str, name: str, paths: Sequence[Path], *, link: bool = False
) -> Job | None:
    """Copy or link one recording's files and queue their preparation, unless it has them already."""
    options = PrepareOptions(name=name, files=[NewFile.read(path, path.name, link=link) for path in paths])
    recording = recordings.named(db, project_id, name_for(db, project_id, options))
    if recording and _is_whole(db, recording):
        return None
    job_id = new_id()
    copy_in(db, job_id, options, paths)
    return start_preparing(db, job_id, project_id, options)


def _is_whole(db: Session, recording: Recording) -> bool:
    in_place = all(map(is_in_place, originals(db, recording.id)))
    return recording.media_ready and in_place and not lacks_copies(db, recording)


def copy_in(db: Session, job_id: str, new: NewMedia, paths: Sequence[Path]) -> None:
    """Copy files to where a job looks for them, unless they are linked."""
    if all(file.link for file in new.files):
        return
    with disk.disk_errors(new.label):
        disk.ensure_space(db, new.label, sum(file.size for file in new.files), can_link=True)
        try:
            for position, path in enumerate(paths):
                shutil.copyfile(path, incoming_file(job_id, position))
        except BaseException:
            clear_incoming(job_id)
            raise


def start_preparing(db: Session, job_id: str, project_id: str, options: PrepareOptions) -> Job:
    """Queue the files that wait under `job_id`."""
    job = jobs.add(db, project_id, f"Prepare {options.label}", options, job_id=job_id)
    job.auto_continue = options.uploaded
    if job.id != job_id:
        clear_incoming(job_id)  # An earlier job for the same files goes on, with its own copies.
    return job


def originals(db: Session, recording_id: str) -> Sequence[MediaFile]:
    query = select(MediaFile).where(MediaFile.recording_id == recording_id)
    return db.exec(query.order_by(col(MediaFile.position))).all()


def original_path(file: Original) -> Path:
    return file.folder.originals / file.path


def is_in_place(file: Original) -> bool:
    return original_path(file).is_file() and original_path(file).stat().st_size == file.size


def require_original(file: Original) -> Path:
    """Where an original is, or an error if it has gone."""
    if is_in_place(file):
        return original_path(file)
    if file.linked:
        raise moved_error(file.name, file.path)
    raise NotFoundError(f"“{file.name}” is missing from Benchside’s home folder. Add it again.")


def moved_error(name: str, link: str) -> NotFoundError:
    return NotFoundError(
        f"“{name}” was linked at {link}, and has since moved or changed. "
        "Put it back, or import it again from where it is now."
    )


def name_for(db: Session, project_id: str, options: PrepareOptions) -> str:
    """The name of a recording that has no files yet, or has these very files."""
    name = options.name
    for number in count(2):
        recording = recordings.named(db, project_id, name)
        existing = originals(db, recording.id) if recording else []
        if not existing or (
            len(existing) == len(options.files) and all(map(is_same, existing, options.files))
        ):
            break
        if not options.uploaded:
            names = ", ".join(file.name for file in existing)
            same_names = names == ", ".join(file.name for file in options.files)
            held = f"{names}, with other content" if same_names else names
            raise InputError(f"{options.label}: “{name}” already holds {held}. Choose another name.")
        name = f"{options.name[: MAX_NAME - 10]}-{number}"
    return name


def is_same(old: Original, new: NewFile) -> bool:
    if not fingerprints.are_same(old.fingerprint, new.fingerprint):
        return False
    if fingerprints.is_whole(old.fingerprint) or not is_in_place(old):
        return True
    return fingerprints.are_same(NewFile.read(original_path(old), old.name).fingerprint, new.fingerprint)


def playable(db: Session, recording: Recording) -> tuple[Path, str]:
    """The file that browsers are given, and its type. It is there before the rest is prepared."""
    return playable_file(originals(db, recording.id), MediaFolder.of(recording.id), recording.name)


def playable_file(files: Sequence[Original], folder: MediaFolder, name: str) -> tuple[Path, str]:
    if len(files) == 1 and files[0].browser_type:
        return require_original(files[0]), files[0].browser_type
    if folder.playable.is_file():
        return folder.playable, "video/mp4"
    raise NotFoundError(f"{name} has nothing to play{' yet' if files else ''}.")


def lacks_copies(db: Session, recording: Recording) -> bool:
    """Whether anything that was made from the originals has gone."""
    return lacks_copies_in(MediaFolder.of(recording.id), originals(db, recording.id), recording)


def lacks_copies_in(folder: MediaFolder, files: Sequence[Original], source: Recording | Track) -> bool:
    copies = [folder.audio, folder.peaks] if source.has_audio else []
    copies += [folder.small, folder.thumbnails] if source.has_video else []
    copies += [] if len(files) == 1 and files[0].browser_type else [folder.playable]
    return bool(files) and not all(path.is_file() for path in copies)


def why_unplayable(db: Session, recording: Recording) -> str | None:
    try:
        playable(db, recording)
    except NotFoundError as error:
        return str(error)
    return None


def detach(db: Session, recording: Recording) -> None:
    """Forget a recording's media, and the recording too if that was all it had."""
    db.exec(delete(MediaFile).where(col(MediaFile.recording_id) == recording.id))
    recording.has_video = recording.has_audio = False
    annotations = tables.Line, tables.Span, tables.GoalDocument, tables.Item
    contents = *annotations, tables.Scene, tables.ClipState, tables.TimelineEntry
    rows = (db.exec(select(table).where(table.recording_id == recording.id)).first() for table in contents)
    if not any(rows):
        db.delete(recording)
