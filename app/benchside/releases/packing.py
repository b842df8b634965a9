"""What an export holds, whether it is of a release or of the items as they read now."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlmodel import Session

from benchside.recordings.models import Recording
from benchside.releases import export, folder, public
from benchside.releases import service as releases
from benchside.releases.archives import unzipped
from benchside.releases.models import Release


@dataclass(frozen=True)
class Part:
    """One recording's share."""

    recording: Recording | None
    name: str
    neutral_name: str
    files: dict[str, bytes]
    media: dict[str, Path] = field(default_factory=dict)


def present(
    db: Session,
    recordings: Iterable[Recording],
    *,
    drafts: bool = False,
    full: bool = False,
    with_items: bool = True,
) -> list[Part]:
    parts = []
    for recording in recordings:
        items = export.exportable(db, [recording.id], drafts=drafts) if with_items else []
        files = export.files_of(db, recording, items) if items else {}
        sources = folder.sources(db, recording) if full else {}
        if files or sources:
            files |= folder.documents_in(sources)
            media = folder.media_in(sources)
            parts.append(Part(recording, recording.name, public.neutral_name(recording), files, media))
    return parts


def frozen(db: Session, release: Release, *, full: bool = False) -> list[Part]:
    parts = []
    for part in releases.parts_of(db, release):
        files = unzipped(part.archive)
        recording = db.get(Recording, part.recording_id) if part.recording_id else None
        sources = folder.sources(db, recording) if full and recording else {}
        media = folder.media_in(sources)
        kept = files if full else {name: files[name] for name in (export.VQA, export.METADATA)}
        parts.append(Part(recording, part.name, part.neutral_name, kept, media))
    return parts


def for_the_public(parts: Iterable[Part]) -> list[Part]:
    """In an order that does not follow their own names."""
    return [
        replace(part, name=part.neutral_name, files=public.scrubbed(part.files, part.neutral_name), media={})
        for part in sorted(parts, key=lambda part: part.neutral_name)
    ]


def leaks(db: Session, parts: Iterable[Part]) -> list[public.Leak]:
    return [
        leak
        for each in parts
        if each.recording
        for leak in public.leaks(db, each.recording, each.files[export.VQA])
    ]
