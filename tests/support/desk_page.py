"""The review desk in a browser."""

import subprocess

from playwright.sync_api import expect

from benchside.core.paths import MediaFolder
from benchside.db import fetch, transaction
from benchside.db.tables import Recording


def open_desk(page, site, world, question):
    page.goto(f"{site.url}/projects/{world.project.id}/review")
    show_answers(page)
    showing(page, question)


def show_answers(page):
    """Answer what the desk asks on a first visit."""
    page.get_by_role("button", name="Show each item with its answer").click()


def showing(page, question):
    expect(page.get_by_role("textbox", name="Question")).to_have_value(question)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def give_film(recording, seconds, size="160x90", rate=1):
    """A test card with a running clock, and its thumbnails, where a worker would have put them."""
    folder = MediaFolder.of(recording.id)
    folder.path.mkdir(parents=True)
    source = f"-f lavfi -i testsrc=s={size}:r={rate}:d={seconds}"
    coding = f"-c:v libx264 -preset ultrafast -g {4 * rate} -pix_fmt yuv420p -movflags +faststart"
    sheet = f"-vf fps=200/{seconds},scale=160:90,tile=20x10 -frames:v 1"
    outputs = [*coding.split(), folder.playable, *sheet.split(), folder.thumbnails]
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", *source.split(), *outputs], check=True)
    with transaction() as db:
        stored = fetch(db, Recording, recording.id)
        stored.duration, stored.has_video, stored.media_ready = seconds, True, True
