"""Files on disk, sorted into the documents and videos that a bundle is read from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchside.core.errors import InputError
from benchside.formats.document_kinds import HEAD_BYTES, DocumentKind, is_document
from benchside.formats.files import read_file
from benchside.formats.item_metadata import read_item_metadata
from benchside.imports.bundles import (
    METADATA_FILE,
    NAMELESS,
    Bundle,
    named_after,
)
from benchside.imports.documents import Document, read_document
from benchside.recordings import chapters

MEDIA = "media"


@dataclass(frozen=True)
class ImportSource:
    """One thing to import: a document, or the files of one video."""

    kind: str
    name: str
    paths: list[Path]
    warnings: Sequence[str] = ()
    document: Document | None = None


def documents_at(paths: list[Path]) -> dict[Path, Document | None]:
    """None stands for media."""
    return {
        path: read_document(read_file(path), str(path)) if holds_document(path) else None for path in paths
    }


def sources_of(files: dict[Path, Document | None], join: bool) -> list[ImportSource]:
    """Videos first and transcripts next, since those have the names that are worth keeping."""
    groups = chapters.group([str(path) for path, document in files.items() if not document])
    videos = [ImportSource(MEDIA, each.name, [*map(Path, each.files)], each.warnings) for each in groups]
    if join and videos:
        paths = [path for video in videos for path in video.paths]
        videos = [
            ImportSource(MEDIA, videos[0].name, paths, [text for video in videos for text in video.warnings])
        ]
    documents = [
        ImportSource(each.kind, _default_name(path), [path], [f"{path}: {note}" for note in each.notes], each)
        for path, each in files.items()
        if each
    ]
    return videos + sorted(documents, key=lambda source: source.kind != DocumentKind.TRANSCRIPT)


def by_kind(sources: list[ImportSource]) -> dict[str, list[ImportSource]]:
    kinds: dict[str, list[ImportSource]] = {}
    for source in sources:
        kinds.setdefault(source.kind, []).append(source)
    return kinds


def read_into(bundle: Bundle, source: ImportSource) -> None:
    path = source.paths[0]
    bundle.warnings += source.warnings
    if source.document is None:
        bundle.media = source.paths
        return
    if not source.document.parts:
        raise InputError(f"{path}: these are evaluation results. Move them up, beside vqa.json.")
    bundle.take(source.document)
    beside = path.with_name(METADATA_FILE)
    if source.kind == DocumentKind.VQA and not bundle.metadata and beside.is_file():
        bundle.metadata = read_item_metadata(read_file(beside), str(beside))


def holds_document(path: Path) -> bool:
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty. Copy it again from where it was made.")
    return is_document(read_file(path, HEAD_BYTES))


def _default_name(path: Path) -> str:
    if path.name in NAMELESS:
        folder = path.resolve().parent
        return (folder.parent if folder.name == "annotations" else folder).name
    return named_after(path)
