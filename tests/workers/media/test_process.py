import os
import subprocess
import sys
import time

import psutil
import pytest

from benchside.core.errors import BenchsideError, InputError
from benchside_workers.media import ffmpeg, process
from benchside_workers.media.probe import probe
from tests.workers.media.samples import make

ENDLESS = [
    "ffmpeg",
    "-v",
    "error",
    "-progress",
    "pipe:1",
    "-re",
    "-f",
    "lavfi",
    "-i",
    "sine",
    "-f",
    "null",
    "-",
]


def children():
    return set(psutil.Process().children())


def alive(program):
    try:
        return program.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_it_ends_the_program_when_the_watcher_raises():
    def cancel(output):
        if output:
            raise KeyboardInterrupt

    before = children()
    with pytest.raises(KeyboardInterrupt):
        process.run(ENDLESS, cancel)
    assert children() <= before


def test_it_ends_a_program_that_stalls(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "STALL_SECONDS", 0.5)
    os.mkfifo(tmp_path / "never")
    before = children()
    with pytest.raises(BenchsideError, match="ffmpeg made no progress"):
        ffmpeg.measure_duration(tmp_path / "never", [0])
    assert children() <= before


def test_it_waits_for_a_program_that_advances(monkeypatch):
    monkeypatch.setattr(process, "STALL_SECONDS", 1)
    assert process.run(["sh", "-c", "for n in $(seq 15); do echo; sleep 0.1; done"], len).stdout == b"\n" * 15


def test_it_takes_the_program_down_with_a_killed_worker():
    script = (
        "from benchside_workers.media.process import run\n"
        f"run({ENDLESS}, lambda output: output and print(flush=True))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        programs = psutil.Process(worker.pid).children()
        names = [program.name() for program in programs]
        worker.kill()
    deadline = time.monotonic() + 20
    while any(map(alive, programs)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert "ffmpeg" in names
    assert not any(map(alive, programs))


def test_it_says_how_to_install_ffmpeg(tmp_path, monkeypatch):
    source = make(tmp_path / "a.wav")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BenchsideError, match="Install ffmpeg") as raised:
        probe(source, source.name)
    assert not isinstance(raised.value, InputError)
