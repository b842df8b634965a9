"""Fetching PerceptionComp's videos. This imports no database, so `benchside fetch` starts quickly."""

import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from benchside.core.errors import BenchsideError, InputError
from benchside.core.settings import get_settings
from benchside.formats.files import read_file
from benchside.formats.perceptioncomp import read_questions
from benchside.tasks.detection import videos_in

Fetcher = Callable[[Path], Path]
"""Gets one video into a scratch folder, and returns its path."""


class FetchReport(NamedTuple):
    needed: int
    missing: list[str]
    unused: list[str]  # no question is about these videos
    questions_without_video: int


def fetch_videos(file: Path, video_dir: Path, source: str, report: Callable[[str], None]) -> FetchReport:
    """Fetch the videos that the file's questions are about, unless they are in `video_dir` already."""
    questions = read_questions(read_file(file), str(file))
    targets = {each.video: video_dir / f"{each.video}.mp4" for each in questions}
    if outside := [name for name, path in targets.items() if path.parent != video_dir]:
        raise InputError(f"{file}: the video_id “{outside[0]}” is a path, not a name. Correct it.")
    wanted = [name for name, path in targets.items() if not _has_content(path)]
    fetchers = {}
    if wanted:
        fetchers = _folder_fetchers(Path(source)) if Path(source).is_dir() else _hub_fetchers(source)
    scratch = video_dir / ".fetching"
    try:
        scratch.mkdir(parents=True, exist_ok=True)
        for name in wanted:
            if name in fetchers:
                report(f"Fetching {name}")
                fetchers[name](scratch).replace(targets[name])
        shutil.rmtree(scratch)
    except OSError as error:
        raise BenchsideError(f"{error.filename or video_dir}: {error.strerror}.") from error
    missing = [name for name, path in targets.items() if not _has_content(path)]
    unused = sorted((fetchers.keys() | videos_in(video_dir).keys()) - targets.keys())
    return FetchReport(len(targets), missing, unused, sum(each.video in missing for each in questions))


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _folder_fetchers(folder: Path) -> dict[str, Fetcher]:
    def fetcher(path: Path) -> Fetcher:
        return lambda scratch: shutil.copyfile(path, scratch / path.name)

    return {name: fetcher(path) for name, path in videos_in(folder).items() if path.suffix.lower() == ".mp4"}


def _hub_fetchers(hub_id: str) -> dict[str, Fetcher]:
    from huggingface_hub import HfApi, constants

    constants.HF_HUB_DISABLE_TELEMETRY = True
    hub = HfApi(token=get_settings().hub_token)

    def fetch_error(error: Exception) -> BenchsideError:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        return BenchsideError(
            f"{hub_id} could not be fetched ({cause}). Check the network and the name, or set HF_TOKEN. "
            "The same command goes on from here."
        )

    def fetcher(name: str) -> Fetcher:
        def download(scratch: Path) -> Path:
            try:
                return Path(str(hub.hf_hub_download(hub_id, name, repo_type="dataset", local_dir=scratch)))
            except Exception as error:  # Its errors are those of whichever HTTP library its version uses.
                raise fetch_error(error) from error

        return download

    try:
        names = [file.rfilename for file in hub.dataset_info(hub_id).siblings or []]
    except Exception as error:
        raise fetch_error(error) from error
    return {PurePosixPath(name).stem: fetcher(name) for name in names if name.lower().endswith(".mp4")}
