"""The studio in a browser, and what the database holds of the work done there."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchside.db.tables import Line, Recording, Span, SpanOrigin
from tests.support.pointer import letter
from tests.support.world import load, rows, write_transcript

KNOWLEDGE_KEY, KNOWLEDGE_PAINT = "7", "span-7"


def open_studio(page, server, recording, fragment=""):
    page.goto(f"{server.url}/recordings/{recording.id}{fragment}")
    return ready(page)


def ready(page):
    expect(page.locator("#span-count")).not_to_have_text("Spans")
    page.locator(".line").first.wait_for()
    return page


def recording_that_says(lines, folder, name="talk"):
    load(write_transcript(folder / f"{name}_transcript.json", lines), name=name)
    return rows(Recording, Recording.name == name)[0]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.get_by_role("status")).to_have_text("Saved")


def save(page, *keys):
    press(page, *keys)
    saved(page)


def click_word(page, line, offset=1):
    page.mouse.click(*letter(page, line, offset))


def retype(page, line, text, *keys):
    """Correct a line, and end with `keys`, or else with Enter."""
    click_word(page, line)
    press(page, "Enter")
    page.get_by_label("This line’s words").fill(text)
    press(page, *keys or ["Enter"])


def spans_made():
    made = rows(Span, Span.origin == SpanOrigin.PERSON, Span.deleted_at.is_(None))
    return sorted(made, key=lambda span: (span.start, -span.end))


def made_here():
    return [(span.quote, span.labels) for span in spans_made()]


def imported(name):
    return rows(Span, Span.annotation_id == name)[0]


def stored_lines(recording):
    return sorted(rows(Line, Line.recording_id == recording.id), key=lambda line: line.position)


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [
        (each["id"], [node["html"] for node in each["nodes"]])
        for each in violations
        if each["impact"] in ("serious", "critical")
    ]
