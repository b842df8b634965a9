"""The review desk with 30,000 items. The baseline is the same desk with 20.

Run: python -m benchmarks.review
"""

import time
from collections.abc import Callable
from statistics import median

from playwright.sync_api import Page, expect

from benchmarks import large_project
from benchmarks.browsing import Browsing, browsing, open_page
from benchmarks.speech_home import scratch_home
from benchside.core.paths import MediaFolder
from benchside.db import transaction
from benchside.db.tables import Project
from benchside.recordings import service as recordings
from tests.support.desk_page import give_film

PRESSES, READING_MS = 18, 400
SHOWN = "#item[data-id]:not([hidden])"
# From each key press to the end of the first frame with another item, and to its video's picture.
TIMER = """() => {
  const [item, video] = ["item", "video"].map((id) => document.getElementById(id));
  let [pressed, showing, cueing] = [0, item.dataset.id, false];
  window.waits = { item: [], picture: [] };
  const note = (name) => requestAnimationFrame(() => scheduler.postTask(
    () => waits[name].push(performance.now() - pressed), { priority: "user-blocking" }));
  addEventListener("keydown", (event) => { pressed = event.timeStamp; }, true);
  new MutationObserver(() => {
    if (item.hidden || item.dataset.id === showing) return;
    [showing, cueing] = [item.dataset.id, true];
    note("item");
  }).observe(item, { attributes: true });
  video.addEventListener("seeked", () => { if (cueing) note("picture"); cueing = false; });
}"""


def add_films(projects: list[Project]) -> None:
    """Every recording gets the same hour of video, at an address of its own."""
    with transaction() as db:
        first, *others = (each for project in projects for each in recordings.of_project(db, project.id))
    give_film(first, large_project.SECONDS, "640x360")
    with transaction() as db:
        for recording in others:
            MediaFolder.of(recording.id).path.symlink_to(MediaFolder.of(first.id).path)
            recording.has_video = recording.media_ready = True
            db.add(recording)


def timed(page: Page, name: str, act: Callable[[], None]) -> None:
    page.evaluate("waits.item.length = waits.picture.length = 0")
    for number in range(PRESSES):
        page.wait_for_timeout(READING_MS)
        act()
        while page.evaluate("waits.item.length") <= number:
            page.wait_for_timeout(READING_MS)
    page.wait_for_timeout(READING_MS)
    items, pictures = page.evaluate("[waits.item, waits.picture]")
    print(
        f"  {name}: item {median(items):.0f} ms, at most {max(items):.0f}; "
        f"its video {median(pictures or [0]):.0f} ms ({len(pictures)} of {PRESSES} came before the next key)",
        flush=True,
    )


def measure(browser: Browsing, project: Project, count: int) -> None:
    address = f"/projects/{project.id}/review"
    with browser.tab(SHOWN) as page:
        print(f"{count:,} items: the desk opens in {open_page(page, address):.2f} s", flush=True)
        page.evaluate(TIMER)
        timed(page, "skip", lambda: page.keyboard.press("j"))

    with browser.tab(SHOWN) as page:
        open_page(page, address)
        page.evaluate(TIMER)
        page.route("**/card?*ahead=true", lambda route: route.abort())
        timed(page, "skip, with nothing fetched ahead", lambda: page.keyboard.press("j"))

    with browser.tab(SHOWN) as page:
        open_page(page, address)
        page.evaluate(TIMER)
        timed(page, "decide", lambda: decide(page))
        expect(page.get_by_role("status")).to_have_text("Saved")
        for name, keys, report in (("accept the rest", "b1", "Accepted"), ("undo that", "z", "Undid")):
            began = time.perf_counter()
            for key in keys:
                page.keyboard.press(key)
            expect(page.get_by_role("alert")).to_contain_text(report, timeout=120_000)
            print(f"  {name}: {time.perf_counter() - began:.1f} s ({page.get_by_role('alert').inner_text()})")


def decide(page: Page) -> None:
    """Reject an item with a hard fault, and accept any other."""
    if page.locator(".findings .bad").count():
        page.keyboard.press("r")
        page.wait_for_timeout(READING_MS)
        page.keyboard.press("1")
    else:
        page.keyboard.press("a")


def main() -> None:
    with scratch_home():
        projects = {20: large_project.build("small", 1, 20), 30_000: large_project.build("large", 300, 100)}
        add_films(list(projects.values()))
        with browsing() as browser:
            for count, project in projects.items():
                measure(browser, project, count)


if __name__ == "__main__":
    main()
