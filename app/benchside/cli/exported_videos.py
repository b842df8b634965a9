"""The videos of `export --full`. One that is not the recording's own file is made by a job."""

import filecmp
from collections.abc import Mapping
from pathlib import Path

from benchside.cli.output import write_files
from benchside.cli.progress import require_done, wait_for
from benchside.core.errors import ConflictError, InputError
from benchside.db import transaction
from benchside.prompts.view import View
from benchside.recordings import views


def write_with_videos(folder: Path, files: Mapping[str, bytes], videos: Mapping[str, Path | View]) -> None:
    paths = {
        name: video if isinstance(video, Path) else _copy_of(video, folder / name)
        for name, video in videos.items()
    }
    write_files(folder, {**files, **paths})


def _copy_of(view: View, target: Path) -> Path:
    if not view.full_copy.exists():
        with transaction() as db:
            job = views.start_copy(db, view)
        require_done(wait_for(job))
    with transaction() as db:
        if not views.is_current(db, view):
            raise ConflictError(
                f"The excluded stretches or the camera of {target.stem} changed. Export again."
            )
    # A video is never written over another, which may be the only copy of an original.
    for earlier in target.parent.glob("*"):
        if earlier.stem == target.stem and not filecmp.cmp(earlier, view.full_copy, shallow=False):
            raise InputError(
                f"{earlier} is there already, and may show an excluded stretch or another camera. "
                "Move it out of the folder, or choose another."
            )
    return view.full_copy
