import numpy as np
from playwright.sync_api import expect

from benchside.annotation.transcripts import service as transcripts
from benchside.db import fetch, transaction
from benchside.db.tables import Job, JobKind, Recording
from benchside.formats.transcript import TranscriptLine
from benchside_workers.runner.loop import work_on
from tests.support.tracks import LabSession, add_track
from tests.support.world import rows
from tests.workers.media.rooms import lapels
from tests.workers.media.samples import write_wav
from tests.workers.speech.sounds import lines_of, remarks


def test_details_offer_the_mix_of_named_microphones_and_find_the_speakers(page, site, world, tmp_path):
    recording = LabSession.build(world, tmp_path).recording
    voices = [remarks(10, {0: "rinse"}), remarks(10, {5: "label"})]
    sounds = lapels(voices, np.random.default_rng(0), bleed=10, gains=(1, 0.2))
    microphones = [
        add_track(recording, write_wav(tmp_path / f"{name}.wav", sound), speaker=name)
        for name, sound in zip(("Teacher", "Student"), sounds, strict=True)
    ]
    with transaction() as db:
        lines = [TranscriptLine(0, 3.5, "Now I rinse."), TranscriptLine(5, 9, "Is it labelled?")]
        transcripts.replace(db, fetch(db, Recording, recording.id), lines)
    page.on("dialog", lambda question: question.accept())
    page.goto(f"{site.url}/recordings/{recording.id}")
    page.get_by_role("button", name="Details").click()

    choice = page.get_by_label("The sound that is heard and transcribed")
    expect(choice.locator(":checked")).to_have_text("Everyone’s microphones")
    for label, stored in ("Main track", ""), ("Everyone’s microphones", microphones[0].id):
        choice.select_option(label=label)
        expect(choice).to_have_attribute("data-live", stored)
        expect(choice.locator(":checked")).to_have_text(label)

    page.get_by_role("button", name="Find speakers").dblclick()
    expect(page.locator("#transcripts .card")).to_have_count(1)
    (job,) = rows(Job, Job.kind == JobKind.TRANSCRIBE)
    work_on(job.id)
    assert [(line.text, line.speaker) for line in lines_of(recording)] == [
        ("Now I rinse.", "Teacher"),
        ("Is it labelled?", "Student"),
    ]
