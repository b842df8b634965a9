"""Files on disk, sorted into the documents and videos that a bundle is read from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchside.core.errors import InputError
from benchside.formats.document_kinds import HEAD_BYTES, DocumentKind, is_document
from benchside.formats.files import read_file
from benchside.formats.item_metadata import read_item_metadata
from benchside.imports.bundles import METADATA_FILE, STANDARD_NAMES, Bundle, recording_name_from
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
    """Read each document. A media file maps to None."""
    return {
        path: read_document(read_file(path), str(path)) if holds_document(path) else None for path in paths
    }


def sources_of(files: dict[Path, Document | None], join: bool) -> list[ImportSource]:
    """Videos come first and transcripts next, since their names are the best ones for a recording."""
    groups = chapters.group([str(path) for path, document in files.items() if not document])
    if join and groups:
        groups = [chapters.joined(groups)]
    videos = [ImportSource(MEDIA, each.name, [*map(Path, each.files)], each.warnings) for each in groups]
    documents = [
        ImportSource(each.kind, _default_name(path), [path], [f"{path}: {note}" for note in each.notes], each)
        for path, each in files.items()
        if each
    ]
    return videos + sorted(documents, key=lambda source: source.kind != DocumentKind.TRANSCRIPT)


def read_into(bundle: Bundle, source: ImportSource) -> None:
    path = source.paths[0]
    bundle.warnings += source.warnings
    if source.document is None:
        bundle.media = source.paths
        return
    if not source.document.parts:
        raise InputError(f"{path}: these are evaluation results. Move them up, beside vqa.json.")
    bundle.add_document(source.document)
    metadata_path = path.with_name(METADATA_FILE)
    if source.kind == DocumentKind.VQA and not bundle.metadata and metadata_path.is_file():
        bundle.metadata = read_item_metadata(read_file(metadata_path), str(metadata_path))


def holds_document(path: Path) -> bool:
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty. Copy it again from where it was made.")
    return is_document(read_file(path, HEAD_BYTES))


def _default_name(path: Path) -> str:
    if path.name in STANDARD_NAMES:
        folder = path.resolve().parent
        return (folder.parent if folder.name == "annotations" else folder).name
    return recording_name_from(path)
