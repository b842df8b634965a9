"""A recording with a second camera and a microphone. The copies are real, and the offsets are simply set."""

from dataclasses import dataclass

from benchside.db import fetch, insert, transaction
from benchside.db.tables import Recording, Track, TrackAlignment, TrackFile
from benchside.recordings import media, tracks
from benchside_workers.media.probe import probe
from benchside_workers.media.single_file import prepare_file
from tests.recordings.importing import finished, start
from tests.workers.media.samples import H264, ignore_progress, make, picture, sound

SECONDS, BEEP_AT = 10, 5
CAMERA_OFFSET, MICROPHONE_OFFSET = 2, -1


def add_track(recording, path, *, alignment=TrackAlignment.MATCHED, **fields):
    """Link any media file as a track. `fields` are those of `Track`, such as offset, drift or speaker."""
    info, file = probe(path, path.name), media.NewFile.read(path, path.name, link=True)
    held = {"duration": info.duration, "has_video": info.has_video, "has_audio": info.has_audio}
    with transaction() as db:
        given = {"name": path.stem, "position": len(tracks.of_recording(db, recording.id)) + 1} | fields
        track = insert(db, Track(recording_id=recording.id, alignment=alignment, **held, **given))
        stored = {"path": file.link, "duration": info.duration, "browser_type": info.browser_type}
        db.add(TrackFile(recording_id=recording.id, track_id=track.id, **file.model_dump(), **stored))
        tracks.use_by_default(db, fetch(db, Recording, recording.id), track)
    prepare_file(path, info, track.folder, ignore_progress)
    return track


@dataclass
class LabSession:
    """Ten seconds. Each picture's brightness tells its own track's time, and all hear one beep at 5 s.

    The camera runs from 2 s to 8 s. The microphone runs from -1 s to 11 s, and is the recording's sound.
    """

    recording: Recording
    camera: Track
    microphone: Track

    @classmethod
    def build(cls, world, folder, name="session"):
        """With the name of a recording that has no media, such as `world.recording`, that one gets them."""
        head = make(folder / "head.mp4", H264, picture(SECONDS) + sound(SECONDS, BEEP_AT))
        bench = make(folder / "bench.mp4", H264, picture(6, "48x48") + sound(6, BEEP_AT - CAMERA_OFFSET))
        lapel = make(folder / "lapel.wav", inputs=sound(12, BEEP_AT - MICROPHONE_OFFSET))
        recording = reread(finished(start(world, head, name=name)).recording_id)
        camera = add_track(recording, bench, offset=CAMERA_OFFSET)
        microphone = add_track(recording, lapel, offset=MICROPHONE_OFFSET)
        return cls(reread(recording.id), camera, microphone)


def reread(recording_id):
    with transaction() as db:
        return fetch(db, Recording, recording_id)
