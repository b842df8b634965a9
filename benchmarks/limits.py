"""What a workbook, ELAN file or TextGrid past a limit costs `benchside convert`, as a whole command.

The baselines are ordinary files of 15,000 and 60,000 lines, which also show how the cost grows.

Run: python -m benchmarks.limits [WORD]     only the cases with that word in their names
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from io import BytesIO
from pathlib import Path
from random import Random
from zipfile import ZIP_DEFLATED, ZipFile

BENCHSIDE = [sys.executable, "-c", "from benchside.cli import main; main()"]
SHEET = "xl/worksheets/sheet1.xml"


def rows(count: int) -> list[tuple[float, float, str]]:
    return [(n * 4.5, n * 4.5 + 4, f"Now we add {n} drops of the acid, and stir.") for n in range(count)]


def workbook(count: int) -> bytes:
    from tests.support import talks

    return talks.workbook(Lines=[("start", "end", "text"), *rows(count)])


def elan(count: int) -> bytes:
    from benchside.formats.eaf_writer import write_eaf_lines
    from benchside.formats.lines import TranscriptLine

    return write_eaf_lines(TranscriptLine(*row) for row in rows(count))


def praat(count: int) -> bytes:
    from tests.support.tiers import textgrid

    return textgrid({"speech": rows(count)}).encode()


def in_workbook(part: str, before: bytes, markup: bytes) -> bytes:
    """A megabyte that does not compress keeps the workbook within the limit on compression."""
    out = BytesIO()
    with ZipFile(BytesIO(workbook(1))) as source, ZipFile(out, "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, content.replace(before, markup + before, 1) if name == part else content)
        target.writestr("xl/media/image1.png", Random(0).randbytes(2**20))
    return out.getvalue()


def in_elan(markup: bytes, count: int = 1) -> bytes:
    return elan(count).replace(b"</ANNOTATION_DOCUMENT>", markup + b"</ANNOTATION_DOCUMENT>")


def nested(depth: int) -> bytes:
    return b"<a>" * depth + b"</a>" * depth


def attributes(count: int) -> bytes:
    return b"<a" + b"".join(b' a%d=""' % n for n in range(count)) + b"/>"


CASES: dict[str, Callable[[], bytes]] = {
    "ELAN, one line": partial(elan, 1),
    **{
        f"{name}, {count:,} lines": partial(write, count)
        for name, write in (("Workbook", workbook), ("ELAN", elan), ("Praat", praat))
        for count in (15_000, 60_000)
    },
    "Workbook, 4.5 million cells in a row": lambda: in_workbook(SHEET, b"</row>", b"<c/>" * 4_500_000),
    "Workbook, nested 2 million deep": lambda: in_workbook(SHEET, b"</row>", nested(2_000_000)),
    "Workbook, 2 million styles": lambda: in_workbook("xl/styles.xml", b"</cellXfs>", b"<xf/>" * 2_000_000),
    "Workbook, 21 million tags": lambda: in_workbook(
        SHEET, b"</sheetData>", (b"<row>" + b"<c/>" * 1000 + b"</row>") * 21_000
    ),
    "Workbook, deep after 19 million tags": lambda: in_workbook(
        SHEET, b"</sheetData>", (b"<row>" + b"<c/>" * 1000 + b"</row>") * 19_000 + nested(300)
    ),
    "ELAN, 3 million attributes": lambda: in_elan(attributes(3_000_000)),
    "ELAN, 4.9 million tags": lambda: in_elan(b"<a/>" * 4_900_000),
    "ELAN, deep after 60,000 lines": lambda: in_elan(nested(300), 60_000),
    "Praat, 700,000 intervals": partial(praat, 700_000),
}


def write(case: str, path: Path) -> None:
    path.write_bytes(CASES[case]())


def measure(case: str, path: Path) -> None:
    command = [*BENCHSIDE, "convert", str(path), "--to", "csv"]
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        errors.seek(0)
        outcome = errors.read().decode().strip().replace(str(path), "FILE") if status else "read"
    cost = f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"
    print(f"{case} ({path.stat().st_size / 2**20:.1f} MB): {cost}; {outcome}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "file"
        for case in (case for case in CASES if "".join(sys.argv[1:]) in case):
            # In a process of its own, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write, case, path).result()
            measure(case, path)


if __name__ == "__main__":
    main()
