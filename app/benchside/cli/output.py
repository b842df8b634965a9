import json
import shutil
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from benchside.core.errors import BenchsideError, InputError


def warn(*messages: str) -> None:
    """To standard error, which is for all but results."""
    for message in messages:
        print(message, file=sys.stderr)


def folders_for(folder: Path, recordings: Collection[str], telltale: str) -> dict[str, Path]:
    """Where each recording's files go. Item keys are unique only within one, so several get a folder each.

    `telltale` is the file that would show another recording's files to be there already.
    """
    alone = len(recordings) == 1
    holder = _recording_of(folder / telltale)
    if holder is not None and not (alone and holder in recordings):
        raise InputError(
            f"{folder / telltale} holds “{holder}” by itself. Move it, or choose another folder."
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
