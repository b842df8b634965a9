import json
import os
import re
import shutil
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from benchside.core.errors import BenchsideError, InputError

MAX_NAME_BYTES, SHORTENED_BYTES = 255, 200
_ENDING = re.compile(r"((_transcript|_segments)?\.\w{1,8})?$", re.ASCII)


def warn(*messages: str) -> None:
    """Print to standard error, which takes everything except results."""
    for message in messages:
        print(message, file=sys.stderr)


def folders_for(folder: Path, recordings: Collection[str], file_name: str, *, flag: str) -> dict[str, Path]:
    """Choose a folder for each recording. Item keys are unique only within one, so several cannot share.

    `file_name` is the file to look at, to learn whether another recording's files are there already.
    `flag` is the one that names the folder.
    """
    alone = len(recordings) == 1
    existing = _recording_of(folder / file_name)
    if existing is not None and not (alone and existing in recordings):
        raise InputError(
            f"{folder / file_name} is about “{existing}”, and another recording’s files cannot go beside it. "
            f"Name another folder with {flag}, or move that file."
        )
    return {name: folder if alone else folder / name for name in recordings}


def write_files(folder: Path, files: Mapping[str, bytes | Path]) -> None:
    """A file given as a path is copied, but never over another: that may be the only copy of an original."""
    for name, content in files.items():
        path = Path(*map(_fitting, (folder / name).parts))
        if isinstance(content, Path) and path.exists():
            warn(f"{path} is there already, and was left as it is.")
            continue
        partial = path.with_name(f".{os.getpid()}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, partial)
            else:
                partial.write_bytes(content)
            print(partial.replace(path))
        except OSError as error:
            raise BenchsideError(f"{path} could not be written: {error.strerror}.") from error
        finally:
            with suppress(OSError):
                partial.unlink()


def _fitting(name: str) -> str:
    """File systems count bytes. A recording's files are shortened alike, so they still belong together."""
    if len(os.fsencode(name)) <= MAX_NAME_BYTES:
        return name
    stem = _ENDING.sub("", name, count=1)
    start = os.fsencode(stem)[:SHORTENED_BYTES].decode(errors="ignore")
    return f"{start}-{sha256(os.fsencode(stem)).hexdigest()[:8]}{name.removeprefix(stem)}"


def _recording_of(path: Path) -> str | None:
    try:
        content = json.loads(path.read_bytes())
        return str(content.get("dataset") or Path(content["video"]).stem)
    except (OSError, ValueError, LookupError, AttributeError, TypeError):
        return None
