"""What the video pane can play of a recording."""

from typing import TypedDict

from sqlmodel import Session

from benchside.db.tables import Recording
from benchside.recordings import sound, tracks
from benchside.recordings.media import why_unplayable
from benchside.web.urls import url_for

MAIN_NAME = "Main track"


class PlayableTrack(TypedDict):
    name: str
    url: str
    offset: float
    drift: float
    duration: float
    pictured: bool
    heard: bool


class Media(TypedDict):
    tracks: list[PlayableTrack]  # the main one first, or none if it is unplayable
    unplayable: str | None
    modelView: str | None  # the url of the track that models see


def media_of(db: Session, recording: Recording) -> Media:
    """What is heard is what is transcribed."""
    if problem := why_unplayable(db, recording):
        return Media(tracks=[], unplayable=problem, modelView=None)
    aligned = [track for track in tracks.of_recording(db, recording.id) if track.aligned]
    heard: set[str | None] = {track.id for track in sound.chosen_tracks(db, recording)} or {None}
    by_id: dict[str | None, PlayableTrack] = {
        None: PlayableTrack(
            name=MAIN_NAME,
            url=url_for("recording_media", recording_id=recording.id),
            offset=0,
            drift=0,
            duration=recording.duration or 0,
            pictured=recording.has_video,
            heard=None in heard,
        )
    }
    for track in aligned:
        by_id[track.id] = PlayableTrack(
            name=track.name,
            url=url_for("track_media", recording_id=recording.id, track_id=track.id),
            offset=track.offset,
            drift=track.drift,
            duration=track.duration,
            pictured=track.has_video,
            heard=track.id in heard,
        )
    view = by_id.get(recording.view_track_id)
    return Media(
        tracks=list(by_id.values()),
        unplayable=None,
        modelView=view["url"] if view and view["pictured"] else None,
    )
