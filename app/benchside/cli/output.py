from collections.abc import Mapping
from pathlib import Path

from benchside.errors import BenchsideError


def write_files(folder: Path, by_recording: Mapping[str, Mapping[str, bytes]]) -> list[Path]:
    """Item keys are unique only within a recording, so several recordings get a folder each."""
    written = []
    for recording, files in by_recording.items():
        for name, data in files.items():
            path = (folder / recording if len(by_recording) > 1 else folder) / name
            partial = path.with_name(f".{name}.part")
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                partial.write_bytes(data)
                written.append(partial.replace(path))
            except OSError as error:
                raise BenchsideError(f"{path} could not be written: {error.strerror}.") from error
    return written
