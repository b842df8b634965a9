"""Exporting a data set from 1080p video, at two lengths. Run: python -m benchmarks.publishing

The product is the whole command, with its worker, rows, card and folder. The baseline is one ffmpeg run that
decodes the video once and writes the same whole video and clips. Memory is the peak over all processes.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.media import CLIP_SECONDS, CLIPS_A_MINUTE, film
from tests.support.processes import benchside, command_line
from tests.support.published import item
from tests.support.world import save

INTRO = 10
ENCODING = "-an -c:v libx264 -preset veryfast -pix_fmt yuv420p -movflags +faststart"


def release(folder: Path, source: Path, starts: Sequence[int], seconds: int) -> None:
    items = [item(f"s{n}", "stage1", f"For {n}", "For speed", "For safety") for n in range(len(starts))]
    items.append(item("s0", "stage3", "10s-20s", "25s-35s", "40s-50s"))
    queries = {
        f"s{n}": {
            "reference_start": start + 10,
            "reference_end": start + 20,
            "video_window": {"start": start, "end": start + CLIP_SECONDS},
        }
        for n, start in enumerate(starts)
    }
    metadata = {"video": source.name, "video_duration_seconds": seconds, "intro_seconds": INTRO}
    save(folder / "vqa.json", items)
    save(folder / "item_metadata.json", metadata | {"queries": queries})
    benchside("import", source, folder / "vqa.json", folder / "item_metadata.json", "--link", "--name", "lab")
    benchside("release", "lab")


def baseline(source: Path, starts: Sequence[int]) -> list[str]:
    copies = "".join(f"[c{n}]" for n in range(len(starts)))
    black = f"drawbox=c=black:t=fill:enable='lt(t,{INTRO})'"
    graph = [f"fps=2,scale=768:-2,{black},split={len(starts) + 1}[all]{copies}"]
    graph += [f"[c{n}]trim={at}:{at + CLIP_SECONDS},setpts=PTS-STARTPTS[{n}v]" for n, at in enumerate(starts)]
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", str(source), "-filter_complex", ";".join(graph)]
    for label in ("all", *(f"{n}v" for n in range(len(starts)))):
        command += ["-map", f"[{label}]", "-r", "2", *ENCODING.split(), str(source.with_name(f"{label}.mp4"))]
    return command


def measured(name: str, command: Sequence[str]) -> tuple[float, float]:
    began, before, peak = time.perf_counter(), os.times(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)
        if process.returncode:
            raise SystemExit(process.stderr.read())
    wall, after = time.perf_counter() - began, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(
        f"{name:16} {wall:6.1f} s, {cpu:6.1f} CPU s, {peak / 1e6:5.0f} MB, load {os.getloadavg()[0]:.1f}",
        flush=True,
    )
    return wall, cpu


def compare(folder: Path, minutes: int) -> None:
    os.environ["BENCHSIDE_HOME"] = str(folder / "home")
    seconds, clips = minutes * 60, minutes * CLIPS_A_MINUTE
    starts = [INTRO + n * (seconds - INTRO - CLIP_SECONDS) // (clips - 1) for n in range(clips)]
    source = film(folder, seconds)
    release(folder, source, starts, seconds)
    print(f"{minutes} minutes, {clips} clips of {CLIP_SECONDS} s")
    export = command_line(["export", "lab", "--release", "v1", "--format", "hub", "--out", folder / "out"])
    ours, theirs = measured("Benchside", export), measured("bare ffmpeg", baseline(source, starts))
    measured("Benchside again", export)
    print(f"{ours[0] / theirs[0]:.2f} times as long; {ours[1] / theirs[1]:.2f} times by CPU (target: 1.3)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, nargs="+", default=[3, 10])
    for minutes in parser.parse_args().minutes:
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), minutes)


if __name__ == "__main__":
    main()
