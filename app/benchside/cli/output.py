import json
import shutil
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from benchside.core.errors import BenchsideError, InputError


def warn(*messages: str) -> None:
    """Print to standard error, which takes everything except results."""
    for message in messages:
        print(message, file=sys.stderr)


def folders_for(folder: Path, recordings: Collection[str], file_name: str) -> dict[str, Path]:
    """Choose a folder for each recording. Item keys are unique only within one, so several cannot share.

    `file_name` is the file to look at, to learn whether another recording's files are there already.
    """
    alone = len(recordings) == 1
    existing = _recording_of(folder / file_name)
    if existing is not None and not (alone and existing in recordings):
        raise InputError(
            f"{folder / file_name} holds “{existing}” by itself. Move it, or choose another folder."
        )
    return {name: folder if alone else folder / name for name in recordings}


def write_files(folder: Path, files: Mapping[str, bytes | Path]) -> None:
    """A file given as a path is copied, but never over another: that may be the only copy of an original."""
    for name, content in files.items():
        path = folder / name
        if isinstance(content, Path) and path.exists():
            warn(f"{path} is there already, and was left as it is.")
            continue
        partial = path.with_name(f".{path.name}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, partial)
            else:
                partial.write_bytes(content)
            print(partial.replace(path))
        except OSError as error:
            raise BenchsideError(f"{path} could not be written: {error.strerror}.") from error


def _recording_of(path: Path) -> str | None:
    try:
        content = json.loads(path.read_bytes())
        return str(content.get("dataset") or Path(content["video"]).stem)
    except (OSError, ValueError, LookupError, AttributeError, TypeError):
        return None
