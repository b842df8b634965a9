"""Finds where a track lies on its recording's clock, through another track if the main sound is no help."""

from pathlib import Path

from benchside.core.paths import MediaFolder
from benchside.db import transaction
from benchside.db.tables import Track
from benchside.recordings import tracks
from benchside_workers.media.alignment import Alignment, align


def place(recording_id: str, sound: Path) -> Alignment:
    best = align(MediaFolder.of(recording_id).audio, sound)
    with transaction() as db:
        others = [each for each in tracks.of_recording(db, recording_id) if each.aligned and each.has_audio]
    for other in others:
        if best.verdict == "matched":
            break
        found = align(other.folder.audio, sound)
        if found.verdict == "matched" or (found.verdict == "doubtful" and best.verdict != "doubtful"):
            best = _through(other, found)
    return best


def _through(other: Track, found: Alignment) -> Alignment:
    offset, drift = other.to_recording_time(found.offset), (1 + found.drift) * (1 + other.drift) - 1
    message = f"{found.message} It was compared with “{other.name}”."
    return Alignment(offset, drift, found.verdict, message)
