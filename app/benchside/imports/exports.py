"""One of Benchside's own exports, as a project of its own."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

from sqlmodel import Session, select

from benchside.db.tables import MediaFile, Project, Recording
from benchside.formats import mp4
from benchside.projects import service as projects
from benchside.recordings import fingerprints, media


def project_for(db: Session, title: str, videos: Mapping[str, Path], *, published: bool) -> Project:
    """The title follows the rows. Where only the videos have changed, the project gets a number.

    Published videos go by their paths in the folder, and others by their recordings' names.
    """
    for number in count(1):
        project = projects.get_or_create(db, title + (f" ({number})" if number > 1 else ""))
        query = select(MediaFile.name if published else Recording.name, MediaFile.fingerprint)
        stored = db.exec(query.select_from(MediaFile).join(Recording).filter_by(project_id=project.id))
        if all(fingerprints.of_file(videos[name]) == old for name, old in stored if name in videos):
            break
    return project


def link_videos(db: Session, videos: Mapping[str, Mapping[str, Path]]) -> None:
    """Note where published files are, by recording id. Models get them as they are, so none is prepared."""
    rows = []
    for recording_id, paths in videos.items():
        stored = {each.name: each for each in media.originals(db, recording_id)}
        for name, path in paths.items():
            duration = mp4.duration_of(path)
            if name not in stored:
                file = media.NewFile.read(path, name)
                stored[name] = MediaFile(
                    **file.model_dump(exclude={"link"}),
                    recording_id=recording_id,
                    position=len(stored),
                    duration=duration,
                )
            rows.append((stored[name], path))
    # Others' saves wait from the first write on, so every file is read beforehand.
    for row, path in rows:
        row.path = str(path.absolute())  # Resolving a snapshot's link would lose the file's suffix.
        db.add(row)
