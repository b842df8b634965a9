"""From the owner's link to the leaderboard, with real ffmpeg, Whisper and a language model."""

import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from benchside.core.paths import bundled
from benchside.db.tables import Item, Job, Line, Project, Span
from tests.questions.bench import change
from tests.support.pointer import drag, letter, painted
from tests.support.processes import PATIENCE, Server, eventually
from tests.support.world import PASSWORD, rows
from tests.workers.media.samples import make

SLOW = {"timeout": PATIENCE * 1000}


def test_a_video_becomes_a_reviewed_benchmark_and_a_leaderboard(home, page, tmp_path):
    demo = bundled("demo") / "titration" / "videos" / "titration.mp4"
    video = make(tmp_path / "bench.avi", "-s 320x180", ["-t", "40", "-i", demo])  # no browser plays this
    with Server(cold=True) as server:
        make_account(page, server.link)
        upload(page, video)
        follow_and_seek(page, "sodium")
        label_three_spans(page)
        count = generate(page)
        review(page, count)
        export(page, video, count)
        evaluate(page, count)


def test_real_footage_is_transcribed_followed_and_labelled(shared, home, page):
    with Server() as server:
        make_account(page, server.link)
        upload(page, shared / "media" / "apollo15_hammer_feather.webm")
        follow_and_seek(page, "hammer")
        label_three_spans(page)


def make_account(page, link):
    page.goto(link)
    page.get_by_label("Name").fill("Owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Make account").click()


def upload(page, video):
    page.get_by_role("link", name="default").click()
    page.get_by_label("Upload a recording").set_input_files(video)
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_role("progressbar", name=f"Transcribe {video.stem}")).to_be_visible(**SLOW)
    expect(page.get_by_text("Ready", exact=True)).to_be_visible(**SLOW)
    page.get_by_role("link", name="Label", exact=True).click()
    # The speakers' names come last, and push the lines down.
    expect(page.locator(".line .speaker").first).not_to_be_empty(**SLOW)


def follow_and_seek(page, word):
    line = min((line for line in rows(Line) if word in line.text.lower()), key=lambda line: line.position)
    offset = line.text.lower().index(word)
    spoken_at = next(start for begin, stop, start, _ in line.words if begin <= offset < stop)
    page.mouse.click(*letter(page, line.position, offset + 2))
    assert page.locator("video").evaluate("video => video.currentTime") == pytest.approx(spoken_at, abs=0.01)
    assert word in painted(page, "spoken")[0].lower()

    page.keyboard.press("Space")
    expect(page.locator(".line").nth(line.position + 1)).to_contain_class("current")
    page.keyboard.press("Space")


def label_three_spans(page):
    lines = sorted(rows(Line), key=lambda line: -len(line.text))[:3]
    for line, key in zip(lines, "245", strict=True):
        drag(page, (line.position, 0), (line.position, len(line.text) - 2))
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_have_text("Saved")
    assert [span.labels for span in eventually(lambda: rows(Span))] == [
        ["PLAN"],
        ["ASSESSMENT"],
        ["INTENT_REASONING"],
    ]
    page.get_by_role("link", name="Done").click()


def generate(page):
    """Return how many stage1 items were written, since the tiny model may have some remarks declined."""
    [project] = rows(Project, Project.name == "default")
    change(project, distractors="written", protocol={"question_temperature": 0})
    page.get_by_role("button", name="Generate").click()
    expect(page.get_by_text(re.compile(r"[234] written"))).to_be_visible(**SLOW)
    eventually(lambda: not any(job.unfinished for job in rows(Job, Job.project_id == project.id)))
    return len(rows(Item, Item.group == "stage1", Item.model.startswith("builtin")))


def review(page, count):
    page.get_by_role("main").get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Show each item with its answer").click()
    page.get_by_role("combobox", name="Stage").select_option("stage1")
    expect(page.get_by_text(f"Item 1 of {count}")).to_be_visible()
    expect(page.get_by_text("SmolLM2-135M-Instruct, which did not see the video")).to_be_visible()
    assert page.locator("blockquote").inner_text() in [span.quote for span in rows(Span)]
    for number in range(1, count + 1):
        expect(page.get_by_text(f"Item {number} of {count}")).to_be_visible()
        for field in ("Question", "Correct answer", "Option 2", "Option 3"):
            page.get_by_role("textbox", name=field).fill(f"{field} for {number}")
        page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("These items are decided")).to_be_visible()
    eventually(lambda: len(rows(Item, Item.state == "accepted")) == count)


def export(page, video, count):
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    archive = zipfile.ZipFile(download.value.path())
    items = json.loads(archive.read(f"{video.stem}/vqa.json"))
    assert sorted((item["question"], item["incorrect_answer2"]) for item in items) == [
        (f"Question for {number}", f"Option 3 for {number}") for number in range(1, count + 1)
    ]
    metadata = json.loads(archive.read(f"{video.stem}/item_metadata.json"))
    assert list(metadata["queries"]) == [item["annotation_id"] for item in items]


def evaluate(page, count):
    page.get_by_role("link", name="Evaluate").click()
    page.get_by_role("button", name="Evaluate").click()
    expect(page.get_by_role("region", name="Runs")).to_be_visible()
    page.get_by_role("link", name="Leaderboard", exact=True).click()
    overall = page.get_by_role("row").filter(has_text="Wrote items").get_by_role("link").last
    expect(overall).to_contain_text(f"n {count}", **SLOW)
    expect(page.get_by_role("columnheader", name="Why")).to_be_visible()
    expect(page.get_by_role("row", name="Chance")).to_contain_text("33.3")
    overall.click()
    page.get_by_text("Question for 1").click()
    expect(page.get_by_label("The clip")).to_have_js_property("readyState", 4)
