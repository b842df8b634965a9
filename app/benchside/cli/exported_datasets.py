"""Bringing a published folder, or the JSON Lines export, and its videos into a project."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from benchside.cli.benchmarks import attach_videos, videos_of
from benchside.core.errors import InputError
from benchside.core.wording import counted, short_list
from benchside.db import transaction
from benchside.db.tables import Recording
from benchside.imports import benchmarks
from benchside.imports.exports import link_videos, project_for
from benchside.questions.service import ItemRevision
from benchside.recordings import service as recordings
from benchside.recordings.service import Selection
from benchside.tasks.exports import Export, refuse_pointer
from benchside.tasks.hub import PublishedRequest


def store_export(
    export: Export, video_dir: Path | None, *, with_media: bool
) -> tuple[Selection, dict[str, Path]]:
    """Store the questions, and return the videos that are there too."""
    videos = _videos_of(export, video_dir) if with_media else {}
    with transaction() as db:
        project = project_for(db, export.dataset.title, videos, published=export.task.is_published)
        benchmarks.store(db, project, export.dataset)
        return Selection(project, recordings.of_project(db, project.id)), videos


def link_published_videos(items: Sequence[ItemRevision], videos: Mapping[str, Path]) -> None:
    names = [(item.recording_id, PublishedRequest.of(revision.extra).video) for item, revision in items]
    _require({name for _, name in names}, videos)
    by_recording: dict[str, dict[str, Path]] = defaultdict(dict)
    for recording_id, name in names:
        by_recording[recording_id][name] = videos[name]
    with transaction() as db:
        link_videos(db, by_recording)


def prepare_exported_videos(asked: Sequence[Recording], videos: Mapping[str, Path]) -> None:
    """These are whole recordings with their sound, so they are prepared and cut like any other."""
    _require({each.name for each in asked}, videos)
    attach_videos(asked, videos)


def _videos_of(export: Export, video_dir: Path | None) -> dict[str, Path]:
    if not export.task.is_published:
        return videos_of({}, video_dir or export.folder)
    names = {PublishedRequest.of(each.extra).video for each in export.questions}
    paths = {name: (video_dir or export.folder) / name for name in names}
    return {name: path for name, path in paths.items() if path.is_file()}


def _require(names: Collection[str], videos: Mapping[str, Path]) -> None:
    if missing := sorted(name for name in names if name not in videos):
        raise InputError(
            f"Missing {len(missing):,} of {counted(len(names), 'video')}: {short_list(missing)}. Add them to "
            "the data set's folder, name another with --video-dir, or evaluate blind (--no-video --no-text)."
        )
    for name in sorted(names):
        refuse_pointer(videos[name])
