from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchside.annotation.spans import placement
from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts import versions
from benchside.db import fetch, transaction
from benchside.db.tables import JobState, Recording, Span
from benchside.formats.labels import LabelledSpan
from benchside.formats.transcript import TranscriptLine
from benchside.jobs import service as jobs
from benchside_workers.runner.loop import work_on
from benchside_workers.speech.audio import SAMPLE_RATE
from benchside_workers.speech.draft import TranscriptDraft
from tests.support.processes import eventually
from tests.support.world import rows
from tests.workers.speech.sounds import lines_of, recording_of, remarks, start, transcribe

pytestmark = pytest.mark.usefixtures("home")
OLD = [
    TranscriptLine(0, 4, "The label already says zero point one molar.", "S0", "Student"),
    TranscriptLine(5, 12, "Keep your googles on while I pour. Zebras juggle quickly.", "S1", "Teacher"),
]
SPANS = [
    LabelledSpan("kept", 5, 7, ("PLAN",), "Keep your googles on while", ()),
    LabelledSpan("lost", 10, 12, ("PLAN",), "Zebras juggle quickly.", ()),
]


def labelled(samples):
    with transaction() as db:
        recording = fetch(db, Recording, recording_of(samples).id)
        transcripts.replace(db, recording, OLD)
        placement.add_imported(db, recording, SPANS)
    return recording


def test_spans_and_speakers_carry_over_and_the_old_transcript_is_kept():
    recording = labelled(remarks(13, {0: "label", 5: "goggles"}))
    job = transcribe(recording, again=True)
    lines = {line.id: line for line in lines_of(recording)}
    assert job.message == f"Transcribed {len(lines)} lines; 1 span could not be placed."
    kept, lost = sorted(rows(Span), key=lambda span: span.start)
    assert kept.quote.lower().startswith("keep your goggles on")
    assert lines[kept.start_line_id].text[kept.start_offset :].startswith(kept.quote[:17])
    assert (lost.is_loose, lost.quote) == (True, SPANS[1].text)
    assert [line.speaker_label for line in lines.values()] == [
        "Student" if line.start < 4 else "Teacher" for line in lines.values()
    ]
    (file,) = versions.folder_of(recording.id).iterdir()
    assert "Zebras" in file.read_text()


def test_a_job_that_hears_nothing_changes_nothing():
    recording = labelled(np.zeros(5 * SAMPLE_RATE))
    before = lines_of(recording), rows(Span)
    job = transcribe(recording, again=True)
    assert (job.state, "as it was" in job.message) == (JobState.FAILED, True)
    assert (lines_of(recording), rows(Span)) == before


def test_a_job_cancelled_halfway_changes_nothing_and_goes_on_from_there():
    recording = labelled(remarks(280, {5: "label", 150: "drops", 270: "rinse"}))
    before, job = (lines_of(recording), rows(Span)), start(recording, again=True)
    with ThreadPoolExecutor() as pool:
        pool.submit(work_on, job.id)
        eventually(lambda: TranscriptDraft.of(job).lines, seconds=300)
        with transaction() as db:
            jobs.cancel(db, job)
    assert (lines_of(recording), rows(Span), versions.of_recording(recording)) == (*before, [])
    assert transcribe(recording, again=True).id == job.id
    text = " ".join(line.text for line in lines_of(recording)).lower()
    assert [text.count(word) for word in ("label", "drops", "rinse", "zebras")] == [1, 1, 1, 0]
