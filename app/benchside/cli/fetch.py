"""Getting PerceptionComp's videos."""

import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Annotated

from typer import Argument, Option

from benchside.cli.output import warn
from benchside.core.errors import BenchsideError, InputError
from benchside.core.wording import counted, short_list
from benchside.formats.files import read_file
from benchside.formats.perceptioncomp import read_questions
from benchside.tasks.detection import videos_in

HUB_ID = "hrinnnn/PerceptionComp"

Fetcher = Callable[[Path], Path]
"""Gets one video into a scratch folder, and says where it is."""


def fetch(
    questions: Annotated[Path, Argument(help="PerceptionComp's questions.")],
    video_dir: Annotated[Path, Option(file_okay=False, help="Where the videos go, as <video_id>.mp4.")],
    source: Annotated[
        str, Option(help="A data set on Hugging Face, or a folder that holds a copy.")
    ] = HUB_ID,
) -> None:
    """Download PerceptionComp's videos, and check them against its questions."""
    problems = read_questions(read_file(questions), str(questions))
    places = {each.video: video_dir / f"{each.video}.mp4" for each in problems}
    if astray := [name for name, path in places.items() if path.parent != video_dir]:
        raise InputError(f"{questions}: the video_id “{astray[0]}” is a path, not a name. Correct it.")
    wanted = [name for name, path in places.items() if not _has_content(path)]
    offered = _offered_by(source) if wanted else {}
    scratch = video_dir / ".fetching"
    try:
        scratch.mkdir(parents=True, exist_ok=True)
        for name in wanted:
            if name in offered:
                warn(f"Fetching {name}")
                offered[name](scratch).replace(places[name])
        shutil.rmtree(scratch)
    except OSError as error:
        raise BenchsideError(f"{error.filename or video_dir}: {error.strerror}.") from error
    missing = [name for name, path in places.items() if not _has_content(path)]
    print(
        f"{video_dir} has {len(places) - len(missing):,} of the questions' {counted(len(places), 'video')}."
    )
    if spare := sorted((offered.keys() | videos_in(video_dir).keys()) - places.keys()):
        warn(f"No question is about {short_list(spare)}.")
    if missing:
        orphans = counted(sum(each.video in missing for each in problems), "question")
        raise BenchsideError(f"{source} lacks the videos of {orphans}: {short_list(missing)}.")


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _offered_by(source: str) -> dict[str, Fetcher]:
    return _in_folder(Path(source)) if Path(source).is_dir() else _on_hub(source)


def _in_folder(folder: Path) -> dict[str, Fetcher]:
    def fetcher(path: Path) -> Fetcher:
        return lambda scratch: shutil.copyfile(path, scratch / path.name)

    return {name: fetcher(path) for name, path in videos_in(folder).items() if path.suffix.lower() == ".mp4"}


def _on_hub(hub_id: str) -> dict[str, Fetcher]:
    from huggingface_hub import HfApi, constants

    constants.HF_HUB_DISABLE_TELEMETRY = True
    hub = HfApi()

    def explained(error: Exception) -> BenchsideError:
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
                raise explained(error) from error

        return download

    try:
        names = [file.rfilename for file in hub.dataset_info(hub_id).siblings or []]
    except Exception as error:
        raise explained(error) from error
    return {PurePosixPath(name).stem: fetcher(name) for name in names if name.lower().endswith(".mp4")}
