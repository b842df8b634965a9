"""Encode a performance as a small MP4."""

import subprocess
import tempfile
from functools import lru_cache
from pathlib import Path

from bench import Bench
from performance import Performance
from picture import HEIGHT, WIDTH, draw
from voices import SAMPLE_RATE

FPS = 10
ENCODING = (
    "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc bt709 "
    f"-c:v libx264 -preset slow -tune animation -crf 32 -g {10 * FPS} -pix_fmt yuv420p "
    "-c:a aac -b:a 30k -ar 16000 -movflags +faststart"
)


def film(performance: Performance, video: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sound = Path(scratch, "sound.raw")
        performance.soundtrack().tofile(sound)
        pictures = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {FPS} -i -"
        speech = [*f"-f f32le -ar {SAMPLE_RATE} -ac 1 -i".split(), sound]
        command = ["ffmpeg", "-y", "-v", "error", *pictures.split(), *speech, *ENCODING.split(), video]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as ffmpeg:
            for index in range(int(performance.seconds * FPS)):
                ffmpeg.stdin.write(frame(performance.bench_at(index / FPS)))
    if ffmpeg.returncode:
        raise SystemExit(f"ffmpeg could not write {video}; its reason is printed above.")


@lru_cache(FPS)
def frame(bench: Bench) -> bytes:
    return draw(bench).tobytes()
