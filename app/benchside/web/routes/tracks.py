from typing import Annotated

from fastapi import APIRouter, Body, Request, Response

from benchside.db import fetch
from benchside.db.tables import Project, Recording, Track
from benchside.recordings import track_edits, tracks
from benchside.recordings.locks import lock_recording
from benchside.recordings.track_edits import Alignment, require_unchanged
from benchside.web.access import Db, Me, OwnerRecording
from benchside.web.forms import FormText
from benchside.web.pages import changed, render

TRACK = "/recordings/{recording_id}/tracks/{track_id}"

router = APIRouter()


class DescribedAlignment(Alignment):
    words: str


@router.get(f"{TRACK}/line-up")
def line_up_page(request: Request, recording: OwnerRecording, track_id: str, db: Db) -> Response:
    track = tracks.get(db, recording, track_id)
    return render(
        request,
        "tracks/line_up.html",
        project=fetch(db, Project, recording.project_id),
        recording=recording,
        track=track,
        alignment=_described(recording, track),
    )


@router.get(f"{TRACK}/alignment")
def track_alignment(recording: OwnerRecording, track_id: str, db: Db) -> DescribedAlignment:
    return _described(recording, tracks.get(db, recording, track_id))


@router.put(f"{TRACK}/alignment")
def line_up_track(
    recording: OwnerRecording,
    track_id: str,
    seen: Annotated[Alignment, Body()],
    wanted: Annotated[Alignment, Body()],
    db: Db,
    me: Me,
) -> DescribedAlignment:
    return _described(recording, track_edits.set_alignment(db, me, recording, track_id, seen, wanted))


@router.put(f"{TRACK}/name")
def rename_track(
    recording: OwnerRecording, track_id: str, db: Db, me: Me, name: FormText = "", seen: FormText = ""
) -> Response:
    track = track_edits.locked(db, recording, track_id)
    require_unchanged("this track’s name", track.name, seen, name)
    tracks.rename(db, me, track, name)
    return changed()


@router.put(f"{TRACK}/speaker")
def set_track_speaker(
    recording: OwnerRecording, track_id: str, db: Db, me: Me, speaker: FormText = "", seen: FormText = ""
) -> Response:
    track = track_edits.locked(db, recording, track_id)
    require_unchanged("whose microphone this is", track.speaker, seen, speaker)
    tracks.set_speaker(db, me, track, speaker)
    return changed()


@router.delete(TRACK)
def remove_track(recording: OwnerRecording, track_id: str, db: Db, me: Me) -> Response:
    tracks.remove(db, me, tracks.get(db, recording, track_id))
    return changed()


@router.put("/recordings/{recording_id}/sound")
def choose_sound(
    recording: OwnerRecording, db: Db, me: Me, track: FormText = "", seen: FormText = ""
) -> Response:
    lock_recording(db, recording)
    require_unchanged("the sound", recording.sound_track_id, seen, track)
    tracks.choose_sound(db, me, recording, track or None)
    return changed()


@router.put("/recordings/{recording_id}/view")
def choose_view(
    recording: OwnerRecording, db: Db, me: Me, track: FormText = "", seen: FormText = ""
) -> Response:
    lock_recording(db, recording)
    require_unchanged("the view", recording.view_track_id, seen, track)
    tracks.choose_view(db, me, recording, track or None)
    return changed()


def _described(recording: Recording, track: Track) -> DescribedAlignment:
    words = tracks.describe(recording, track, in_words=True)
    return DescribedAlignment(**Alignment.of(track).model_dump(), words=words)
