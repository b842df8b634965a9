"""Takes the manual's pictures of the demo, in a temporary home: python -m tests.manual.pictures"""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

from benchside.db.tables import Job, Recording
from tests.support import chromium
from tests.support.processes import PATIENCE, Server, eventually
from tests.support.studio_page import ready
from tests.support.world import PASSWORD, rows

FOLDER = Path(__file__).parents[2] / "docs" / "pictures"
WINDOW = {"width": 1280, "height": 800}
# A palette makes a picture a third of the size.
TO_PALETTE = (
    "split[a][b];[a]palettegen=reserve_transparent=0:stats_mode=single[p];[b][p]paletteuse=dither=none"
)
VIDEOS_ARE_SHOWN = """() => [...document.querySelectorAll("video")]
    .filter((video) => video.checkVisibility()).every((video) => video.readyState >= 2 && !video.seeking)"""


def project(page, recording):
    page.set_viewport_size(WINDOW | {"height": 620})
    page.goto(f"/projects/{recording.project_id}")


def studio(page, recording):
    page.goto(f"/recordings/{recording.id}#t=415")
    ready(page)


def timeline(page, recording):
    page.goto(f"/recordings/{recording.id}/timeline")
    page.get_by_role("button", name="Opens the tap twice").click()


def desk(page, recording):
    page.goto(f"/projects/{recording.project_id}/review?distractors=contrast")
    page.get_by_role("button", name="Show each item with its answer").click()
    expect(page.get_by_role("button", name="Accept")).to_be_enabled()


def leaderboard(page, recording):
    page.goto(f"/projects/{recording.project_id}/leaderboard")


def publish(page, recording):
    page.goto(f"/projects/{recording.project_id}/releases")
    page.get_by_role("link", name="Publish a data set").click()


def save(page, path):
    page.wait_for_function(VIDEOS_ARE_SHOWN)
    page.mouse.move(0, 0)
    page.wait_for_timeout(2000)  # for thumbnails, which canvases draw with no event to wait on
    command = ["ffmpeg", "-loglevel", "error", "-y", "-i", "-", "-filter_complex", TO_PALETTE, path]
    subprocess.run(command, input=page.screenshot(animations="disabled"), check=True)
    print(f"{path.name}: {path.stat().st_size // 1000} kB")


def take_all(server, page):
    page.goto(server.link)
    page.get_by_label("Name").fill("Owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Make account").click()
    page.get_by_role("link", name="Demo").wait_for()
    eventually(lambda: not any(job.unfinished for job in rows(Job)), PATIENCE)
    [recording] = rows(Recording, Recording.name == "titration")
    for show in project, studio, timeline, desk, leaderboard, publish:
        page.set_viewport_size(WINDOW)
        show(page, recording)
        save(page, FOLDER / f"{show.__name__}.png")


def main():
    FOLDER.mkdir(exist_ok=True)
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ.update(BENCHSIDE_HOME=home, BENCHSIDE_DATABASE_URL="")
        with Server("--demo") as server:
            browser = chromium.launch(playwright)
            take_all(server, browser.new_page(base_url=server.url, viewport=WINDOW, bypass_csp=True))


if __name__ == "__main__":
    main()
