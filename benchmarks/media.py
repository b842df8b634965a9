"""Preparing a 1080p video and cutting clips from it. Run: python -m benchmarks.media

The product imports the file by link, runs its job and cuts the clips from the small copy. The baseline makes
the same outputs with one ffmpeg run on the source for each, seeking straight to each clip.
"""

import argparse
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchside.core.paths import MediaFolder
from benchside.db import fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Job, JobState
from benchside.projects import service as projects
from benchside.prompts.request import Video
from benchside.prompts.view import View
from benchside.recordings import media
from benchside_workers.media import cuts
from benchside_workers.runner.loop import work_on

CLIPS_A_MINUTE = 4
CLIP_SECONDS = 30
PIECE_SECONDS = 2
SMALL = "-an -vf fps=1,scale=480:-2 -c:v libx264 -preset veryfast -pix_fmt yuv420p -movflags +faststart"


def ffmpeg(before: str, source: object, after: str, target: Path) -> None:
    command = ["ffmpeg", "-nostdin", "-v", "error", *before.split(), "-i", source, *after.split(), target]
    subprocess.run(list(map(str, command)), check=True)


def film(folder: Path, seconds: int) -> Path:
    """H.264 High at 30 frames and 10 Mbit a second, with AAC sound and its index last, as cameras write."""
    piece, source = folder / "piece.mp4", folder / "source.mp4"
    encoding = f"-t {PIECE_SECONDS} -c:v libx264 -preset veryfast -g 30 -bf 2 -b:v 10M"
    ffmpeg("-f lavfi", "testsrc2=s=1920x1080:r=30,noise=alls=6:allf=t", encoding, piece)
    ffmpeg(
        "-stream_loop -1", piece, f"-f lavfi -i sine=r=48000 -t {seconds} -c:v copy -c:a aac -ac 2", source
    )
    return source


def product(source: Path, starts: list[int]) -> None:
    with transaction() as db:
        job = media.start_import(db, projects.create(db, "Benchmark").id, "source", [source], link=True)
    work_on(job.id)
    with transaction() as db:
        job = fetch(db, Job, job.id)
    if job.state != JobState.DONE:
        raise SystemExit(job.message)
    for start in starts:
        cuts.clip(Video(View.plain(MediaFolder.of(job.recording_id)), start, start + CLIP_SECONDS))


def baseline(source: Path, starts: list[int], seconds: int) -> None:
    out = source.parent
    ffmpeg("", source, "-vn -ac 1 -ar 16000", out / "audio.wav")
    ffmpeg("", source, "-vn -ac 1 -ar 16000 -f s16le", out / "peaks.pcm")
    ffmpeg("", source, SMALL, out / "small.mp4")
    ffmpeg("", source, f"-vf fps={200 / seconds},scale=160:90,tile=20x10 -frames:v 1", out / "thumbnails.jpg")
    for start in starts:
        ffmpeg(f"-ss {start} -t {CLIP_SECONDS}", source, SMALL, out / f"clip-{start}.mp4")


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def timed(name: str, work: Callable[[], None]) -> tuple[float, float]:
    began, used = time.perf_counter(), cpu_seconds()
    work()
    wall, cpu = time.perf_counter() - began, cpu_seconds() - used
    print(f"{name:28} {wall:7.1f} s, {cpu:7.1f} CPU s, load {os.getloadavg()[0]:.1f}", flush=True)
    return wall, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    minutes = parser.parse_args().minutes
    seconds, clips = minutes * 60, minutes * CLIPS_A_MINUTE
    starts = [n * (seconds - CLIP_SECONDS) // (clips - 1) for n in range(clips)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BENCHSIDE_HOME"] = str(Path(folder, "home"))
        open_home()
        source = film(Path(folder), seconds)
        print(f"{minutes} minutes, {source.stat().st_size / 1e6:.0f} MB, {clips} clips of {CLIP_SECONDS} s")
        ours = timed("Benchside", lambda: product(source, starts))
        theirs = timed("one ffmpeg run an output", lambda: baseline(source, starts, seconds))
    print(f"{theirs[0] / ours[0]:.1f} times quicker; {theirs[1] / ours[1]:.1f} times by CPU (target: 3)")


if __name__ == "__main__":
    main()
