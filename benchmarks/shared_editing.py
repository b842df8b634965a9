"""Two people in the studio of a nine-hour recording with 10,000 spans.

Run: python -m benchmarks.shared_editing ../shared/data/spacewalk18/transcripts/03152022.csv
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page
from sqlmodel import select

from benchmarks.browsing import BENCHSIDE, browsing, open_page
from benchmarks.speech_home import scratch_home
from benchmarks.studio import label_next_words, read_lines, set_spans
from benchside.db import transaction
from benchside.db.tables import Recording

RUNS, OFFLINE_EDITS = 7, 100
STATUS = "document.querySelector('[role=status]').textContent"
# Notes when the page last acted, and when its spans were last drawn anew.
WATCH = """() => {
  const note = () => { window.actedAt = Date.now(); };
  for (const name of ["keydown", "mouseup", "online"]) addEventListener(name, note, true);
  const list = document.getElementById("span-count");
  new MutationObserver(() => { window.shownAt = Date.now(); }).observe(list, { childList: true });
}"""


def add_transcript(folder: Path, lines: list[dict]) -> str:
    transcript = folder / "walk_transcript.json"
    transcript.write_text(json.dumps(lines))
    subprocess.run(
        [*BENCHSIDE, "import", transcript, "--name", "walk"], check=True, stdout=subprocess.DEVNULL
    )
    with transaction() as db:
        return f"/recordings/{db.exec(select(Recording.id)).one()}"


def correct_next_line(page: Page) -> None:
    for key in ("Escape", "ArrowDown", "Enter", "End", "x", "Enter"):
        page.keyboard.press(key)


def add_span(page: Page) -> None:
    label_next_words(page, "7")


def wait_until_saved(page: Page) -> None:
    page.wait_for_function(f"() => !{STATUS}.includes('ing')", timeout=120_000)
    if (status := page.evaluate(STATUS)) != "Saved":
        raise SystemExit(f"The studio says: {status}")


def longest_task(page: Page) -> str:
    """Since this was last asked."""
    longest = page.evaluate("Math.max(0, ...seen.tasks.splice(0).map((task) => task.duration))")
    return f"{longest:.0f} ms" if longest else "under 50 ms"


def measure(
    name: str, author: Page, colleague: Page, action: Callable[[Page], object], runs: int = 1
) -> None:
    saved, shown = [], []
    for page in (author, colleague):
        longest_task(page)
    for _ in range(runs):
        action(author)
        wait_until_saved(author)
        saved_at, began = time.time(), author.evaluate("actedAt") / 1000
        author.wait_for_timeout(3300)
        saved.append(saved_at - began)
        shown.append(colleague.evaluate("shownAt") / 1000 - began)
    print(
        f"{name}: saved in {median(saved):.2f} s, shown in {median(shown):.2f} s (at most {max(shown):.2f});"
        f" longest task {longest_task(author)}, the colleague's {longest_task(colleague)}",
        flush=True,
    )


def replace_all(page: Page, word: str) -> None:
    page.keyboard.press("/")
    page.locator("#query").fill(word)
    page.locator("#replacement").fill(f"{word} there")
    print(f"“{word}”: {page.locator('#match-count').inner_text()}")
    page.locator("#replace-all").click()


def undo(page: Page) -> None:
    page.locator("#undo").click()


def reconnect(page: Page) -> None:
    page.context.set_offline(False)


def main() -> None:
    lines = read_lines(Path(sys.argv[1]))
    with scratch_home(), tempfile.TemporaryDirectory() as folder:
        address = add_transcript(Path(folder), lines)
        set_spans(Path(folder), lines, 10_000)
        with browsing() as browser, browser.tab(".line p") as author, browser.tab(".line p") as colleague:
            for page in (author, colleague):
                open_page(page, f"{address}#t=3600")
                page.evaluate(WATCH)
            measure("A span", author, colleague, add_span, RUNS)
            measure("A correction", author, colleague, correct_next_line, RUNS)
            measure("Replace all", author, colleague, partial(replace_all, word="copy"))
            measure("Undoing it", author, colleague, undo)
            author.locator("#close-search").click()
            for page in (author, colleague):
                page.goto("about:blank")
                open_page(page, f"{address}#t=7200")
                page.evaluate(WATCH)
            author.context.set_offline(True)
            for _ in range(OFFLINE_EDITS):
                correct_next_line(author)
            for key in ("ArrowDown", "Enter", "Home", "y", "Space", "Enter"):
                colleague.keyboard.press(key)
            measure(f"{OFFLINE_EDITS} offline corrections", author, colleague, reconnect)


if __name__ == "__main__":
    main()
