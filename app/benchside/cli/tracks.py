"""`benchside import --track`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from sqlmodel import Session
from typer import Option

from benchside.cli.output import warn
from benchside.cli.progress import require_done, wait_for
from benchside.core.errors import BenchsideError, InputError, NotFoundError
from benchside.core.wording import counted, short_list
from benchside.db import transaction
from benchside.db.tables import Recording, Track
from benchside.imports.bundles import Bundle
from benchside.imports.sources import holds_document
from benchside.projects import service as projects
from benchside.recordings import chapters, media, new_tracks, tracks
from benchside.recordings import service as recordings

AUTOMATIC = "auto"

TrackFiles = Annotated[
    list[Path] | None,
    Option(
        "--track",
        metavar="FILE...",
        help="Further cameras or microphones of the one recording, which are lined up by their sound.",
    ),
]
JoinTrack = Annotated[
    bool, Option("--join-track", help="Make the files of --track one track, in the order given.")
]
Offsets = Annotated[
    list[str] | None,
    Option(
        "--offset",
        metavar="SECONDS",
        help="How much later than the recording a track began, which may be negative. "
        f"Give one for each track, in their order, with “{AUTOMATIC}” for any to be found by sound.",
    ),
]


@dataclass(frozen=True)
class GivenTrack:
    name: str
    paths: list[Path]
    offset: float | None


def read_tracks(paths: Sequence[Path], offsets: Sequence[str], *, join: bool) -> list[GivenTrack]:
    """Check what can be checked before anything is stored."""
    try:
        document = next(filter(holds_document, paths), None)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from error
    if document:
        raise InputError(f"{document} is no video or sound, so it cannot be a track. Name it before --track.")
    groups = chapters.group([str(path) for path in dict.fromkeys(paths)])
    if (offsets or join) and not groups:
        raise InputError(
            f"{'--offset' if offsets else '--join-track'} goes with --track, and no track is named."
        )
    if join:
        groups = [chapters.joined(groups)]
    if offsets and len(offsets) != len(groups):
        raise InputError(
            f"{counted(len(offsets), 'offset')} cannot go with {counted(len(groups), 'track')} "
            f"({short_list([group.name for group in groups])}). Give one --offset for each track, "
            f"with “{AUTOMATIC}” for any to be found by sound."
        )
    warn(*(text for group in groups for text in group.warnings))
    seconds = [*map(_seconds, offsets)] or [None] * len(groups)
    return [
        GivenTrack(group.name, [*map(Path, group.files)], offset)
        for group, offset in zip(groups, seconds, strict=True)
    ]


def _seconds(text: str) -> float | None:
    if text == AUTOMATIC:
        return None
    try:
        if math.isfinite(seconds := float(text)):
            return seconds
    except ValueError:
        pass
    raise InputError(f"--offset takes seconds, such as 12.5 or -3, or “{AUTOMATIC}”. “{text}” is neither.")


def recording_for(bundles: Sequence[Bundle], name: str | None) -> str:
    """The name of the one recording that the tracks are for."""
    names = [each.name for each in bundles if each.media] or [each.name for each in bundles]
    if len(names) > 1:
        raise InputError(f"--track adds to one recording, but these are {len(names)}: {short_list(names)}.")
    if not (target := names[0] if names else name):
        raise InputError("Name the recording's own video before --track, or the recording with --name.")
    return target


def import_tracks(given: Sequence[GivenTrack], project_name: str, name: str, *, link: bool) -> None:
    """A track that is refused does not hold up the others."""
    with transaction() as db:
        new_tracks.require_main_track(_recording(db, project_name, name))
    failures = []
    for track in given:
        try:
            _import_track(track, project_name, name, link)
        except BenchsideError as error:
            failures.append(str(error))
    if failures:
        raise BenchsideError("\n".join(failures))


def _import_track(given: GivenTrack, project_name: str, name: str, link: bool) -> None:
    if len(given.paths) > 1:
        warn(f"Joining as one track, in this order: {', '.join(path.name for path in given.paths)}")
    files = [media.NewFile.read(path, path.name, link=link) for path in given.paths]
    new = media.NewTrack(name=Path(files[0].name).stem, files=files, offset=given.offset)
    with transaction() as db:
        before = new_tracks.find_same(db, _recording(db, project_name, name), files)
    with transaction() as db:
        job = new_tracks.start_import(db, _recording(db, project_name, name), new, given.paths)
    if job:
        require_done(wait_for(job))
    with transaction() as db:
        recording = _recording(db, project_name, name)
        if track := new_tracks.find_same(db, recording, files):
            _report(recording, before, track)


def _recording(db: Session, project_name: str, name: str) -> Recording:
    project = projects.named(db, project_name)
    if recording := project and recordings.named(db, project.id, name):
        return recording
    raise NotFoundError(f"There is no recording called “{name}” in the project “{project_name}”.")


def _report(recording: Recording, before: Track | None, track: Track) -> None:
    if before is None:
        done = "added the track"
    elif (before.offset, before.aligned) != (track.offset, track.aligned):
        done = "lined up the track"
    else:
        done = "already has the track"
    print(f"{recording.name}: {done} “{track.name}”. {tracks.describe(recording, track)}")
    if not track.aligned:
        warn(
            f"Line “{track.name}” up in the recording's Details, or import it again with --offset SECONDS, "
            "which says how much later than the recording it began."
        )
    elif recording.sound_track_id == track.id and not (before and before.aligned):
        kept = " The transcript stays as it is until you transcribe again."
        warn(f"“{track.name}” is now the recording's sound.{kept if recording.transcript_version else ''}")
