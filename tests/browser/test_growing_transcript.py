from playwright.sync_api import expect

from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts import speakers
from benchside.db import fetch, transaction
from benchside.db.tables import JobKind, Recording
from benchside.formats.rttm import Turn
from benchside.formats.transcript import TranscriptLine, Word
from tests.operations.test_overview import job_of, store
from tests.support.pointer import drag, painted
from tests.workers.speech.sounds import recording_of, remarks


def add_chunk(recording, start, text):
    """Store a line whose words, of three letters each, last a second each."""
    words = tuple(Word(4 * n, 4 * n + 3, start + n, start + n + 1) for n in range(len(text.split())))
    with transaction() as db:
        transcripts.advance(db, recording, start, start + 10)
        transcripts.append(db, recording, [TranscriptLine(start, words[-1].end, text, words=words)])


def test_lines_and_then_speakers_arrive_without_disturbing_the_labelling(page, site):
    recording = recording_of(remarks(1, {}))
    page.goto(f"{site.url}/recordings/{recording.id}")
    expect(page.get_by_text("is not being transcribed")).to_be_visible()
    expect(page.get_by_text("Lines appear here")).to_be_hidden()
    store(job_of(recording, JobKind.TRANSCRIBE, state="running"))
    texts = page.locator(".line p")
    add_chunk(recording, 0, "Add the dye now")
    expect(texts).to_have_text(["Add the dye now"])
    drag(page, (0, 5), (0, 10))
    add_chunk(recording, 10, "Why not Too hot")
    expect(texts).to_have_count(2)
    with page.expect_response("**/edits/*"):
        page.keyboard.press("7")
    expect(page.get_by_text("The transcript is not complete")).to_be_visible()
    expect(page.get_by_text("is not being transcribed")).to_be_hidden()

    with transaction() as db:
        recording = fetch(db, Recording, recording.id)
        speakers.assign(db, recording, [Turn(0, 4, "Ann"), Turn(10, 12, "Bo"), Turn(12, 14, "Ann")])
        recording.transcript_version, recording.transcribed_until = 1, 0
    expect(texts).to_have_text(["Add the dye now", "Why not", "Too hot"])
    expect(page.locator(".speaker")).to_have_text(["Ann", "Bo", "Ann"])
    expect(page.get_by_text("The transcript is not complete")).to_be_hidden()
    assert painted(page, "span-7") == ["the dye"]
