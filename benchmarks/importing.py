"""Importing Spacewalk-18's 9-hour transcript, laid end to end ten times, as a whole command in each format.

The baseline reads the same CSV with Python's csv module and inserts it with sqlite3, checking nothing.

Run: python -m benchmarks.importing [SPACEWALK_CSV]
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from benchside.formats.lines import evenly_timed_words
from benchside.formats.transcript import read_transcript
from benchside.formats.transcript_formats import TranscriptFormat, write_lines

SOURCE = Path(__file__).parents[2] / "shared" / "data" / "spacewalk18" / "transcripts" / "03152022.csv"
TIMES = 10
BENCHSIDE = [sys.executable, "-c", "from benchside.cli import main; main()"]
BASELINE = """
import csv, sqlite3, sys
with sqlite3.connect(sys.argv[2]) as db, open(sys.argv[1], encoding="utf-8-sig", newline="") as file:
    rows = csv.reader(file)
    db.execute(f"create table line ({', '.join(f'[{name}]' for name in next(rows))})")
    db.executemany("insert into line values (?, ?, ?, ?, ?, ?)", rows)
"""


def write_files(source: Path, folder: Path) -> int:
    from openpyxl import Workbook

    once = read_transcript(source.read_bytes(), source.name)
    lines = [
        replace(line, start=round(line.start + shift, 3), end=round(line.end + shift, 3))
        for shift in (turn * once[-1].end for turn in range(TIMES))
        for line in once
    ]
    for target in TranscriptFormat:
        (folder / f"plain.{target}").write_bytes(write_lines(lines, target))
    book = Workbook()
    sheet = book.active
    for row in [("start", "end", "text"), *((line.start, line.end, line.text) for line in lines)]:
        sheet.append(row)
    book.save(folder / "plain.xlsx")
    timed = [
        replace(line, words=tuple(evenly_timed_words(line.text, line.start, line.end))) for line in lines
    ]
    (folder / "with-word-times.json").write_bytes(write_lines(timed, TranscriptFormat.JSON))
    return len(lines)


def measure(name: str, command: list[str | Path], home: Path) -> None:
    began = time.perf_counter()
    environment = os.environ | {"BENCHSIDE_HOME": str(home), "BENCHSIDE_DATABASE_URL": ""}
    child = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{name} failed.")
    wall, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    print(f"{name}: {wall:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            count = pool.submit(write_files, Path(sys.argv[1]) if sys.argv[1:] else SOURCE, folder).result()
        files = sorted(folder.iterdir())
        print(f"{count:,} lines")
        measure("baseline", [sys.executable, "-c", BASELINE, folder / "plain.csv", folder / "db"], folder)
        (tiny := folder / "one.txt").write_text("[0:00:01.000] Hello")
        measure("one line", [*BENCHSIDE, "import", tiny], folder / "home")
        for file in files:
            home = folder / f"home-{file.name}"
            measure(f"{file.name} ({file.stat().st_size / 2**20:.0f} MB)", [*BENCHSIDE, "import", file], home)
            with closing(sqlite3.connect(home / "benchside.sqlite")) as db:
                if db.execute("select count(*) from line").fetchone() != (count,):
                    raise SystemExit(f"{file.name} lost lines.")


if __name__ == "__main__":
    main()
