"""The studio on a nine-hour recording. The baseline is a bare page with one element for each word.

Run: python -m benchmarks.studio ../shared/data/spacewalk18/transcripts/03152022.csv
"""

import csv
import html
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, expect
from sqlmodel import delete

from benchmarks.browsing import BENCHSIDE, Browsing, browsing, heap_megabytes, open_page
from benchmarks.speech_home import scratch_home
from benchside.annotation.suggestions import store
from benchside.db import transaction
from benchside.db.tables import Span
from benchside.projects import service as projects
from benchside.recordings import service as recordings

RUNS, PRESSES, EDITS, PLAY_SECONDS = 7, 30, 500, 60
CASES = [(0, 0), (0, 5000), (1000, 0), (1000, 5000), (10_000, 0), (10_000, 5000)]  # spans, suggestions
LABELS = ["GOAL", "PLAN", "ACTION", "ASSESSMENT"]
SCRIPT_BYTES = """performance.getEntriesByType("resource")
  .filter((file) => file.name.endsWith(".js")).reduce((sum, file) => sum + file.encodedBodySize, 0)"""
FETCH_SECONDS = """performance.getEntriesByType("resource")
  .find((file) => file.name.includes("/suggestions?")).duration / 1000"""


def read_lines(path: Path) -> list[dict]:
    with path.open(encoding="cp1252", newline="") as file:
        rows = list(csv.DictReader(file))
    return [
        {
            "id": number,
            "speaker": f"SPEAKER_{number // 3 % 4:02}",
            "text": row["Sentence"],
            "start": float(row["Global start"]),
            "end": float(row["Global end"]),
        }
        for number, row in enumerate(rows)
    ]


def two_word_spans(lines: list[dict], count: int) -> list[dict]:
    pairs = [
        {"start": line["start"], "end": line["end"], "transcript_line_ids": [line["id"]]}
        | {"transcript_text": " ".join(words[first : first + 2])}
        for line in lines
        for words in [line["text"].split()]
        for first in range(0, len(words) - 1, 2)
    ]
    return [pairs[n * len(pairs) // count] | {"id": str(n), "category": LABELS[n % 4]} for n in range(count)]


def add_recording(folder: Path, lines: list[dict]) -> str:
    video, transcript = folder / "walk.mp4", folder / "walk_transcript.json"
    sources = "-f lavfi -i testsrc=s=160x90:r=1 -f lavfi -i anullsrc=r=8000:cl=mono"
    coding = "-c:v libx264 -preset ultrafast -crf 38 -g 30 -pix_fmt yuv420p -b:a 8k -movflags +faststart"
    length = ["-t", str(lines[-1]["end"] + 20)]
    subprocess.run(["ffmpeg", "-v", "error", *sources.split(), *length, *coding.split(), video], check=True)
    transcript.write_text(json.dumps(lines))
    subprocess.run(
        [*BENCHSIDE, "import", video, transcript, "--name", "walk"], check=True, capture_output=True
    )
    with transaction() as db:
        return f"/recordings/{recordings.named(db, projects.named(db, 'default').id, 'walk').id}"


def set_spans(folder: Path, lines: list[dict], count: int) -> None:
    with transaction() as db:
        db.exec(delete(Span))
    labels = folder / "label_annotations.json"
    labels.write_text(json.dumps({"annotations": two_word_spans(lines, count)}))
    subprocess.run([*BENCHSIDE, "import", labels, "--name", "walk"], check=True, capture_output=True)


def set_suggestions(lines: list[dict], count: int) -> None:
    """They fall between the spans, which would otherwise take them."""
    proposals = [
        store.Proposal(each["start"], each["end"], each["transcript_text"], [each["category"]], 0.5)
        for each in two_word_spans(lines, 4 * count)[1::4]
    ]
    with transaction() as db:
        recording = recordings.named(db, projects.named(db, "default").id, "walk")
        store.replace(db, recording, "benchmark", proposals)


def label_next_words(page: Page, key: str) -> None:
    for each in ("ArrowDown", "Shift+ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(each)
    page.wait_for_timeout(60)
    page.keyboard.press(key)
    page.wait_for_timeout(60)


def paint_milliseconds(page: Page) -> list[float]:
    waits = []
    for _ in range(PRESSES):
        label_next_words(page, "7")
        waits.append(page.evaluate("seen.keys.at(-1)"))
    if not page.evaluate("[...CSS.highlights.keys()].some((name) => name.startsWith('span-7'))"):
        raise SystemExit("No span was painted.")
    return waits


def decide_milliseconds(page: Page) -> list[float]:
    """From accepting or dismissing a suggestion until the next one is painted."""
    waits = []
    page.keyboard.press("d")
    for key in "ex" * (PRESSES // 2):
        page.wait_for_timeout(300)
        if not page.evaluate("CSS.highlights.has('suggestion-chosen')"):
            raise SystemExit("No suggestion was chosen.")
        page.keyboard.press(key)
        page.wait_for_timeout(60)
        waits.append(page.evaluate("seen.keys.at(-1)"))
    return waits


def play(page: Page) -> str:
    began = page.evaluate("[seen.tasks.length, video.currentTime]")
    for key in ("Escape", ">", ">", ">", "Space"):
        page.keyboard.press(key)
    page.wait_for_timeout(PLAY_SECONDS * 1000)
    page.keyboard.press("Space")
    tasks = page.evaluate("seen.tasks.map((task) => task.duration)")[began[0] :]
    played = page.evaluate("video.currentTime") - began[1]
    return f"played {played:.0f} s in {PLAY_SECONDS} s; tasks over 50 ms: {tasks or 'none'}"


def heap_over_edits(page: Page) -> str:
    sizes = [heap_megabytes(page)]
    for number in range(1, EDITS + 1):
        label_next_words(page, "6")
        if number % 100 == 0:
            expect(page.get_by_role("status")).to_have_text("Saved", timeout=60_000)
            sizes.append(heap_megabytes(page))
    return "heap every 100 new spans: " + ", ".join(f"{size:.1f}" for size in sizes) + " MB"


def measure_opening(browser: Browsing, name: str, address: str, body: str = "") -> None:
    seconds = []
    for _ in range(RUNS):
        with browser.tab("p span" if body else ".line p") as page:
            if body:
                page.route(address, lambda route: route.fulfill(body=body, content_type="text/html"))
            seconds.append(open_page(page, address))
    print(f"{name}: usable in {median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})", flush=True)


def word_elements(lines: list[dict]) -> str:
    words = ((f"<span>{html.escape(word)}</span>" for word in line["text"].split()) for line in lines)
    return "<!doctype html>" + "".join(f"<p>{' '.join(each)}</p>" for each in words)


def main() -> None:
    lines = read_lines(Path(sys.argv[1]))
    with scratch_home(), tempfile.TemporaryDirectory() as folder:
        address = add_recording(Path(folder), lines)
        with browsing() as browser:
            measure_opening(
                browser, "an element a word, no spans or video", "/baseline", word_elements(lines)
            )
            for count, suggestions in CASES:
                set_spans(Path(folder), lines, count)
                set_suggestions(lines, suggestions)
                measure_opening(browser, f"{count} spans, {suggestions} suggestions", address)
                with browser.tab(".line p") as page:
                    open_page(page, f"{address}#t=3600")
                    if suggestions:
                        expect(page.locator("#suggestion-summary")).to_be_visible(timeout=60_000)
                        print(f"  suggestions fetched in {page.evaluate(FETCH_SECONDS):.2f} s")
                        waits = decide_milliseconds(page)
                        print(f"  key to next suggestion {median(waits):.0f} ms, at most {max(waits):.0f}")
                    waits = paint_milliseconds(page)
                    print(f"  key to paint {median(waits):.0f} ms, at most {max(waits):.0f}")
                    print(f"  {play(page)}")
                    kilobytes = page.evaluate(SCRIPT_BYTES) / 1000
                    print(f"  scripts {kilobytes:.0f} KB, heap {heap_megabytes(page):.1f} MB")
                    if (count, suggestions) == (1000, 0):
                        print(f"  {heap_over_edits(page)}")


if __name__ == "__main__":
    main()
