"""Where a view's pictures come from, and which of them must be black."""

import math
import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from benchside.core.errors import BenchsideError
from benchside.core.times import Period, merged
from benchside.db import fetch, transaction
from benchside.db.tables import Recording, Track
from benchside.prompts.view import MARGIN, Camera, View
from benchside.recordings import tracks, views
from benchside.recordings.media import originals, require_original
from benchside_workers.media import ffmpeg
from benchside_workers.media.ffmpeg import Filters
from benchside_workers.media.frame_counts import frame_count
from benchside_workers.media.probe import probe
from benchside_workers.media.streams import Stream

SEARCH_SECONDS = 10  # on each side of a time, for the frames around it
ROUNDING = 0.01  # seconds by which a frame's time may be off after filtering
# Unlike drawbox, this keeps the ten bits of HDR.
_BLACK = {"y": "minval", "u": "(minval+maxval+1)/2", "v": "(minval+maxval+1)/2"}

_search_lock = threading.Lock()


def require_current(view: View) -> None:
    """Stop a job whose view is out of date, and have whatever it made meanwhile deleted."""
    with transaction() as db:
        if views.is_current(db, view):
            return
        name = fetch(db, Recording, view.recording_id).name
        views.discard_outdated(db, view)
    raise BenchsideError(
        f"Stopped, because the excluded stretches or the camera of {name} changed. Try again to go on."
    )


def source_of(view: View) -> Path:
    """The file of the view's track, on that track's own clock and with nothing hidden."""
    if not view.camera and view.folder.playable.exists():
        return view.folder.playable
    with transaction() as db:
        if view.camera:
            return tracks.playable(db, fetch(db, Track, view.camera.track_id))[0]
        files = originals(db, view.recording_id)
    return require_original(files[0]) if files else view.folder.small


def picture_of(source: Path) -> Stream:
    return _cached_picture(source, source.stat().st_mtime_ns)


@lru_cache(maxsize=256)
def _cached_picture(source: Path, _modified: int) -> Stream:
    if not (picture := probe(source, source.name).video):
        raise BenchsideError(f"“{source.name}” has no picture to show.")
    return picture


def hidden(view: View) -> list[Period]:
    """All that is black, on the recording's clock."""
    return merged([*out_of_reach(view), *excluded(view)])


def out_of_reach(view: View) -> list[Period]:
    if not (camera := view.camera):
        return []
    end = min(camera.duration, frame_count(view.folder.track(camera.track_id).small))
    return [Period(-math.inf, camera.offset), Period(camera.to_recording(end), math.inf)]


def excluded(view: View) -> list[Period]:
    """The excluded stretches, widened to all the time that any of their frames is on screen."""
    if not view.excluded:
        return []
    source = source_of(view)
    with _search_lock:  # Without it, each of many threads would start its own ffprobe.
        return [_widened(source, source.stat().st_mtime_ns, view.camera, each) for each in view.excluded]


@lru_cache(maxsize=4096)
def _widened(source: Path, _modified: int, camera: Camera | None, period: Period) -> Period:
    to_track, to_recording = (camera.to_track, camera.to_recording) if camera else (float, float)
    start = to_recording(_frames_around(source, to_track(period.start - MARGIN)).start)
    end = to_recording(_frames_around(source, to_track(period.end + MARGIN)).end)
    return Period(min(start, math.floor(period.start)), end + ROUNDING)


def _frames_around(source: Path, time: float) -> Period:
    """The times of the frame that is on screen then, and of the next. Where there is none, it is infinite."""
    index = picture_of(source).index
    first, last = time - SEARCH_SECONDS, time + SEARCH_SECONDS
    times = ffmpeg.frame_times(source, index, first, last)
    if first > 0 and not any(each <= time for each in times):
        times += ffmpeg.frame_times(source, index, 0, last)
    if not any(each > time for each in times):
        times += ffmpeg.frame_times(source, index, first, None)
    return Period(
        max((each for each in times if each <= time), default=-math.inf),
        min((each for each in times if each > time), default=math.inf),
    )


def blackout(periods: Iterable[Period], shown: Period, fps: float) -> Filters:
    """Blacken these periods, in frames that come at this rate from the start of `shown`."""
    filters = {}
    for number, period in enumerate(merged(periods)):
        start, end = max(period.start, shown.start), min(period.end, shown.end + 1)
        if start < end:
            first, stop = (math.ceil((time - shown.start) * fps) for time in (start, end))
            filters[f"lutyuv@{number}"] = {**_BLACK, "enable": f"gte(n,{first})*lt(n,{stop})"}
    return filters


def silence(periods: Sequence[Period]) -> Filters:
    """The volume changes only between packets of sound, so they are made much shorter than the margin."""
    quiet = {
        f"volume@{number}": {"volume": 0, "enable": f"between(t,{start - MARGIN},{end + MARGIN})"}
        for number, (start, end) in enumerate(periods)
    }
    return {"asetnsamples": {"n": 480, "p": 0}, **quiet}
