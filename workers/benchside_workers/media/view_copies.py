"""Whole copies of a view, made when they are first needed. A plain view's are the recording's own."""

import math
from pathlib import Path

from benchside.core.times import Period
from benchside.prompts.sampling import Focus
from benchside.prompts.view import Camera, View
from benchside_workers.media import encodings, ffmpeg, timed_pictures, views
from benchside_workers.media.atomic_files import write_once
from benchside_workers.media.ffmpeg import Filters, InputStream, Mixed, OnSeconds, Output
from benchside_workers.media.frame_counts import frame_count, require_frames
from benchside_workers.media.probe import probe
from benchside_workers.media.timed_pictures import Source


def length(view: View) -> int:
    """Of the picture, in whole seconds."""
    return max(math.ceil(view.duration), 1) if view.camera else frame_count(view.folder.small)


def small(view: View) -> Path:
    """The silent copy whose frame n is the picture at n seconds."""
    count = length(view)
    whole = _small_of_camera(view, view.camera) if view.camera else view.folder.small
    if not view.excluded:
        return whole

    def write(partial: Path) -> None:
        black = views.blackout(views.excluded(view), Period(0, count), 1)
        ffmpeg.convert(whole, [Output(partial, {0: black}, {**encodings.SMALL, "r": 1})])
        require_frames(count, partial)

    write_once(path := view.cuts / "small.mp4", write)
    return path


def _small_of_camera(view: View, camera: Camera) -> Path:
    """The track's own small copy would be up to a second off. This one is kept when exclusions change."""
    folder, count = view.folder.track(camera.track_id).cuts, length(view)

    def write(partial: Path) -> None:
        for outdated in folder.glob("small-*.mp4"):
            outdated.unlink(missing_ok=True)
        source = Source(views.source_of(view), camera, views.out_of_reach(view))
        focus = Focus(resolution=encodings.SMALL_WIDTH, fps=1)
        options = {**encodings.SMALL, "r": 1, "frames:v": count}
        timed_pictures.convert(source, focus, Period(0, count), partial, options)
        require_frames(count, partial)

    write_once(path := folder / f"small-{camera.key}.mp4", write)
    return path


def full(view: View, on_seconds: OnSeconds = lambda _: None) -> Path:
    """An MP4 at the camera's own rate, with the main track's sound, which is silent where it is excluded."""
    write_once(view.full_copy, lambda partial: _write_full(view, partial, on_seconds))
    return view.full_copy


def _write_full(view: View, path: Path, on_seconds: OnSeconds) -> None:
    main_file = views.source_of(View.plain(view.folder))
    main = probe(main_file, main_file.name)
    inputs, streams, sound = [], dict[int, Filters](), None
    options: dict[str, object] = {**encodings.MP4, "t": view.duration}
    if view.camera or main.video:
        source = Source.of(view)
        rate = encodings.constant_frame_rate(source.picture)
        start, timed = timed_pictures.timing(source, rate, Period(0, view.duration))
        inputs.append(InputStream(source.path, source.picture.index, {"ss": start, "reinit_filter:v": 0}))
        scaled = timed_pictures.scaled(encodings.MAX_SIDE)
        streams[0] = {**timed, **scaled, **encodings.tone_mapped(source.picture), "setpts": {"expr": "N"}}
        options |= {**encodings.BROWSER_PICTURE, "r": rate}
    if main.audio:
        gapless = encodings.gapless_audio(encodings.BROWSER_SAMPLE_RATE)
        sound = Mixed({len(inputs): gapless}, views.silence(view.excluded))
        inputs.append(InputStream(main_file, main.audio.index, {}))
        options |= encodings.BROWSER_SOUND
    ffmpeg.combine(inputs, [Output(path, streams, options, sound)], on_seconds)
