from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from benchside.cli.encoding import Encoding
from benchside.cli.output import warn
from benchside.core.errors import BenchsideError
from benchside.core.wording import counted, short_list
from benchside.imports.video_downloads import fetch_videos

HUB_ID = "hrinnnn/PerceptionComp"


def fetch(
    questions: Annotated[Path, Argument(help="PerceptionComp's questions.")],
    video_dir: Annotated[Path, Option(file_okay=False, help="Where the videos go, as <video_id>.mp4.")],
    source: Annotated[
        str, Option(help="A data set on Hugging Face, or a folder that holds a copy.")
    ] = HUB_ID,
    encoding: Encoding = None,
) -> None:
    """Download PerceptionComp's videos, and check them against its questions."""
    needed, missing, unused, questions_without_video = fetch_videos(questions, video_dir, source, warn)
    print(f"{video_dir} has {needed - len(missing):,} of the questions' {counted(needed, 'video')}.")
    if unused:
        warn(f"No question is about {short_list(unused)}.")
    if missing:
        affected = counted(questions_without_video, "question")
        raise BenchsideError(f"{source} lacks the videos of {affected}: {short_list(missing)}.")
