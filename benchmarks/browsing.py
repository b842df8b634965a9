"""A signed-in browser on a scratch server, and what it can time."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.startup import first_page, free_port
from benchside.db import transaction
from benchside.projects import accounts, invitations
from benchside.web.access import COOKIE
from tests.support import chromium

BENCHSIDE = [sys.executable, "-c", "from benchside.cli import main; main()"]
# Notes long tasks, the frame in which `selector` first matches, and the wait from each key to the next frame.
WATCH = """(selector) => {
  window.seen = { tasks: [], keys: [] };
  const painted = (then) =>
    requestAnimationFrame(() => scheduler.postTask(then, { priority: "user-blocking" }));
  new PerformanceObserver((list) => seen.tasks.push(...list.getEntries())).observe({ type: "longtask" });
  new MutationObserver((_, observer) => {
    if (!document.querySelector(selector)) return;
    observer.disconnect();
    painted(() => { seen.first = performance.now(); });
  }).observe(document, { childList: true, subtree: true });
  const timeKey = (key) => painted(() => seen.keys.push(performance.now() - key.timeStamp));
  addEventListener("keydown", timeKey, true);
}"""
USABLE = """() => new Promise((done) => setInterval(() => {
  const ends = seen.tasks.map((task) => task.startTime + task.duration);
  const busy = Math.max(seen.first ?? Infinity, ...ends);
  if (performance.now() > busy + 1000) done(busy / 1000);
}, 100))"""


class Browsing:
    def __init__(self, browser: Browser, url: str, token: str) -> None:
        self.browser, self.url, self.token = browser, url, token

    @contextmanager
    def tab(self, selector: str) -> Iterator[Page]:
        """With an empty cache."""
        with self.browser.new_context(viewport={"width": 1920, "height": 1080}, base_url=self.url) as context:
            context.add_cookies([{"name": COOKIE, "value": self.token, "url": self.url}])
            context.add_init_script(f"({WATCH})({selector!r})")
            # The review desk asks a new browser whether to show the answers.
            context.add_init_script("onload = () => document.querySelector('#mode[open] button')?.click()")
            page = context.new_page()
            page.wait_for_timeout(2000)  # Chromium spends a second of CPU on each new window
            yield page


def open_page(page: Page, address: str) -> float:
    """Seconds until it shows its content and has had its last long task before a second without one."""
    page.goto(address, wait_until="commit")
    return page.evaluate(USABLE)


def heap_megabytes(page: Page) -> float:
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.collectGarbage")
    return session.send("Runtime.getHeapUsage")["usedSize"] / 1e6


@contextmanager
def browsing() -> Iterator[Browsing]:
    """Serves the present home."""
    with transaction() as db:
        owner = invitations.accept(db, invitations.for_owner(db), "Owner", "only for this benchmark")
        token = accounts.sign_in(db, owner)
    port = free_port()
    url, command = f"http://127.0.0.1:{port}", [*BENCHSIDE, "serve", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server, sync_playwright() as playwright:
        try:
            first_page(httpx2.Client(base_url=url, cookies={COOKIE: token}, follow_redirects=True))
            yield Browsing(playwright.chromium.launch(executable_path=chromium.find(playwright)), url, token)
        finally:
            server.terminate()
