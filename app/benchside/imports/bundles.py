"""Reading what the user points at. Everything is read and checked before anything is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchside.errors import InputError
from benchside.formats.item_metadata import ItemMetadata, read_item_metadata
from benchside.formats.jsonfile import MAX_BYTES
from benchside.formats.kinds import Kind, is_text, kind_of
from benchside.formats.labels import LabelledSpan, read_labels
from benchside.formats.text import decode
from benchside.formats.transcript import TranscriptLine, read_transcript
from benchside.formats.vqa import VqaItem, read_vqa
from benchside.recordings.service import tidy_name

MEDIA = "media"
METADATA_FILE = "item_metadata.json"
FOLDER_CONTENTS = ("videos/*", "transcripts/*", "annotations/label_annotations.json", "vqa.json")


@dataclass
class Bundle:
    """All that was found for one recording."""

    name: str
    media: Path | None = None
    transcript: list[TranscriptLine] | None = None
    spans: list[LabelledSpan] | None = None
    items: list[VqaItem] | None = None
    metadata: ItemMetadata | None = None
    goals: dict[str, str] = field(default_factory=dict)
    skipped: list[Path] = field(default_factory=list)


def read_bundles(paths: Sequence[Path], name: str | None = None) -> list[Bundle]:
    try:
        folders = [folder for path in paths if path.is_dir() for folder in _recording_folders(path)]
        bundles = [_read_folder(folder, name) for folder in folders]
        bundles += _read_loose([path for path in paths if not path.is_dir()], name)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from error
    if name and len(bundles) > 1:
        raise InputError(f"These are {len(bundles)} recordings, and --name can name only one.")
    return bundles


def _recording_folders(path: Path) -> list[Path]:
    if any(_files(path, *FOLDER_CONTENTS)):
        return [path]
    if inside := [child for child in sorted(path.iterdir()) if any(_files(child, *FOLDER_CONTENTS))]:
        return inside
    raise InputError(f"{path}: not a recording folder, as it holds none of {', '.join(FOLDER_CONTENTS)}.")


def _read_folder(folder: Path, name: str | None) -> Bundle:
    own_name = folder.resolve().name
    bundle = Bundle(tidy_name(name or own_name))
    for pattern in FOLDER_CONTENTS:
        if chosen := _own_file(list(_files(folder, pattern)), own_name):
            _read_into(bundle, chosen, _kind(chosen))
        bundle.skipped += [path for path in _files(folder, pattern) if path != chosen]
    for path in _files(folder, "goal/*"):
        if _is_media(path):
            bundle.skipped.append(path)
        else:
            bundle.goals[path.name] = decode(_read(path), str(path))
    bundle.skipped += [
        path for path in _files(folder, "annotations/*") if path.name != "label_annotations.json"
    ]
    return bundle


def _own_file(files: list[Path], name: str) -> Path | None:
    """A folder may also hold an interview's video and transcript. Its own are named after it."""
    own = files if len(files) < 2 else [path for path in files if _default_name(path) == name]
    if files and not own:
        raise InputError(f"{files[0].parent}: holds several files, and none is named after “{name}”.")
    return own[0] if own else None


def _read_loose(paths: list[Path], name: str | None) -> list[Bundle]:
    """Files of different kinds make one recording. Several of a kind are matched up by name."""
    kinds = {path: _kind(path) for path in paths}
    ordered = sorted(kinds, key=lambda path: (kinds[path] != MEDIA, kinds[path] != Kind.TRANSCRIPT))
    together = len(set(kinds.values())) == len(kinds)
    bundles: dict[str, Bundle] = {}
    seen: dict[tuple[str, str], Path] = {}
    for path in ordered:
        target = tidy_name(name or _default_name(ordered[0] if together else path))
        if (other := seen.setdefault((target, kinds[path]), path)) != path:
            raise InputError(f"{other} and {path} cannot both belong to “{target}”. Import them separately.")
        _read_into(bundles.setdefault(target, Bundle(target)), path, kinds[path])
    return list(bundles.values())


def _read_into(bundle: Bundle, path: Path, kind: str) -> None:
    if kind == MEDIA:
        bundle.media = path
    elif kind == Kind.TRANSCRIPT:
        bundle.transcript = read_transcript(_read(path), str(path))
    elif kind == Kind.LABELS:
        bundle.spans = read_labels(_read(path), str(path))
    elif kind == Kind.ITEM_METADATA:
        bundle.metadata = read_item_metadata(_read(path), str(path))
    elif kind == Kind.VQA:
        bundle.items = read_vqa(_read(path), str(path))
        if not bundle.metadata and (beside := path.with_name(METADATA_FILE)).is_file():
            _read_into(bundle, beside, Kind.ITEM_METADATA)
    else:
        raise InputError(f"{path}: these are evaluation results. Read them with `benchside score`.")


def _default_name(path: Path) -> str:
    if path.name in ("vqa.json", METADATA_FILE, "label_annotations.json"):
        folder = path.resolve().parent
        return (folder.parent if folder.name == "annotations" else folder).name
    return path.stem.removesuffix("_transcript")


def _kind(path: Path) -> str:
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty. Copy it again from where it was made.")
    return MEDIA if _is_media(path) else kind_of(_read(path), str(path))


def _is_media(path: Path) -> bool:
    with path.open("rb") as file:
        return not is_text(file.read(4096))


def _read(path: Path) -> bytes:
    """Just enough for a reader to refuse a file that is over the limit."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def _files(folder: Path, *patterns: str) -> Iterator[Path]:
    for pattern in patterns:
        for path in sorted(folder.glob(pattern)):
            if (
                path.is_file()
                and not path.name.startswith(".")
                and path.name not in ("Thumbs.db", "desktop.ini")
            ):
                yield path
