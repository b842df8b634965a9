"""Takes in the files of one track, be it a recording's main one or a further one."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

from benchside.core.paths import MediaFolder, incoming_file
from benchside.recordings import media
from benchside.recordings.service import tidy_name
from benchside_workers.engine.progress import Progress
from benchside_workers.media.atomic_files import translate_disk_errors
from benchside_workers.media.multi_file import prepare_chapters
from benchside_workers.media.probe import MediaInfo, probe
from benchside_workers.media.single_file import prepare_file

Source = tuple[Path, MediaInfo]


def check(job_id: str, files: Sequence[media.NewFile], report: Progress) -> list[Source]:
    """Say what each file holds, or refuse it."""
    sources = []
    for position, file in enumerate(files):
        report(f"Checking {file.name}", None)
        path = Path(file.link or incoming_file(job_id, position))
        if file.link and not path.exists():
            raise media.moved_error(file.name, file.link)
        sources.append((path, probe(path, file.name)))
    return sources


def sources_of(files: Sequence[media.Original]) -> list[Source]:
    return [(path := media.require_original(file), probe(path, file.name)) for file in files]


def contents(sources: Sequence[Source]) -> dict[str, Any]:
    """The columns that a `Recording` and a `Track` both have."""
    return {
        "duration": round(sum(info.duration for _, info in sources), 3),
        "has_video": any(info.has_video for _, info in sources),
        "has_audio": any(info.has_audio for _, info in sources),
    }


def file_columns(files: Sequence[media.NewFile], sources: Sequence[Source]) -> Iterator[dict[str, Any]]:
    for position, (file, (_, info)) in enumerate(zip(files, sources, strict=True)):
        yield {
            "position": position,
            "name": file.name,
            "path": _stored_path(file),
            "size": file.size,
            "fingerprint": file.fingerprint,
            "duration": info.duration,
            "browser_type": info.browser_type,
        }


def replace_missing(originals: Sequence[media.Original], files: Sequence[media.NewFile]) -> None:
    """The same files have come again, and stand in for any that have gone."""
    for old, new in zip(originals, files, strict=True):
        if not media.is_in_place(old):
            old.path = _stored_path(new)


def _stored_path(file: media.NewFile) -> str:
    return file.link or tidy_name(file.fingerprint[:16] + PurePath(file.name).suffix[:10])


def move_to_originals(job_id: str, files: Sequence[media.Original]) -> None:
    with translate_disk_errors():
        for file in files:
            incoming = incoming_file(job_id, file.position)
            if incoming.exists() and not file.linked:
                media.original_path(file).parent.mkdir(parents=True, exist_ok=True)
                incoming.replace(media.original_path(file))


def convert(sources: Sequence[Source], folder: MediaFolder, report: Progress) -> None:
    if len(sources) == 1:
        prepare_file(*sources[0], folder, report)
    else:
        prepare_chapters(sources, folder, report)


def once_there_is_sound(folder: MediaFolder, report: Progress, act: Callable[[], object]) -> Progress:
    """Wrap `report` so that it acts as soon as the sound is extracted, since the picture takes far longer."""
    has_audio = False

    def progress(message: str, fraction: float | None) -> None:
        nonlocal has_audio
        report(message, fraction)
        if not has_audio and (has_audio := folder.audio.exists()):
            act()

    return progress
