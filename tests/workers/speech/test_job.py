from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts.options import TranscribeOptions
from benchside.core.errors import InputError
from benchside.db import fetch, transaction
from benchside.db.tables import GoalDocument, Job, JobState, Project, Recording
from benchside.formats.transcript import TranscriptLine
from benchside.jobs import service as jobs
from benchside_workers.runner.loop import work_on
from benchside_workers.speech.tasks import has_whisperx
from tests.support.processes import Server, eventually
from tests.support.world import rows
from tests.workers.speech.sounds import lines_of, needs_transcribing, recording_of, remarks, start, transcribe

pytestmark = pytest.mark.usefixtures("home")


def text_of(recording):
    return " ".join(line.text for line in lines_of(recording)).lower()


@pytest.mark.skipif(has_whisperx(), reason="needs the default engine")
def test_it_primes_whisper_and_finds_as_many_speakers_as_the_recording_has():
    recording = recording_of(remarks(24, {0: "rinse", 5: "label", 10: "goggles", 18: "drops"}), speakers=2)
    with transaction() as db:
        fetch(db, Project, recording.project_id).vocabulary = "burette"
        db.add(GoalDocument(recording_id=recording.id, name="protocol.txt", text="Add phenolphthalein."))
    assert needs_transcribing(recording)
    job = transcribe(recording)
    lines = lines_of(recording)
    assert job.message == f"Transcribed {len(lines)} lines by 2 speakers."
    assert "burette" in text_of(recording)
    assert "phenolphthalein" in text_of(recording)
    assert [line.speaker != lines[0].speaker for line in lines] == [4 < line.start < 9 for line in lines]
    assert {line.language for line in lines} == {"en"}
    assert not needs_transcribing(recording)


def test_a_job_killed_with_9_goes_on_at_its_chunk_with_no_line_lost_or_doubled():
    recording = recording_of(remarks(400, {5: "label", 150: "goggles", 240: "drops", 390: "rinse"}))
    start(recording, diarize=False)
    with Server(cold=True):
        eventually(lambda: lines_of(recording), seconds=300)
    before = [line.id for line in lines_of(recording)]
    assert "rinse" not in text_of(recording)
    with Server():
        eventually(lambda: rows(Job)[0].state == JobState.DONE, seconds=300)
    lines = lines_of(recording)
    assert [line.id for line in lines[: len(before)]] == before
    assert [text_of(recording).count(word) for word in ("label", "goggles", "drops", "rinse")] == [1] * 4
    assert [line.position for line in lines] == list(range(len(lines)))
    assert {line.speaker for line in lines} == {None}
    assert not needs_transcribing(recording)


def test_cancel_ends_the_model_and_a_retry_keeps_the_language_found_before():
    recording = recording_of(remarks(30, {21: "label"}), transcribed_until=20)
    with transaction() as db:
        transcripts.append(db, recording, [TranscriptLine(0, 1, "Helo.")], "ms")
    job, others = start(recording, diarize=False), set(psutil.Process().children())
    with ThreadPoolExecutor() as pool:
        pool.submit(work_on, job.id)
        (model,) = eventually(lambda: set(psutil.Process().children()) - others)
        with transaction() as db:
            jobs.cancel(db, job)
    assert not model.is_running()
    assert len(lines_of(recording)) == 1
    assert transcribe(recording, diarize=False).state == JobState.DONE
    assert [line.language for line in lines_of(recording)[:2]] == ["ms", "ms"]


def test_a_chunk_is_stored_once_when_two_jobs_transcribe_it():
    recording = recording_of(remarks(1, {}))
    with transaction() as db:
        assert [transcripts.advance(db, recording, 0, 1) for _ in range(2)] == [True, False]


def test_a_transcript_imported_meanwhile_is_left_as_it_is():
    recording = recording_of(remarks(5, {0: "drops"}), transcribed_until=2)
    with transaction() as db:
        transcripts.replace(db, fetch(db, Recording, recording.id), [TranscriptLine(0, 1, "Mine.")])
    assert transcribe(recording).message == "Transcribed 1 line."
    assert [(line.text, line.speaker) for line in lines_of(recording)] == [("Mine.", None)]


def test_options_outrank_the_recordings_count_of_speakers():
    def counts(**options):
        settled = TranscribeOptions(**options).with_default_speakers(3)
        return settled.min_speakers, settled.max_speakers

    assert (counts(), counts(max_speakers=2)) == ((3, 3), (None, 2))


@pytest.mark.parametrize("counts", [{"min_speakers": 0}, {"min_speakers": 3, "max_speakers": 2}])
def test_it_refuses_impossible_counts_of_speakers(counts):
    with pytest.raises(InputError, match="speakers"):
        TranscribeOptions(**counts)


def test_it_takes_a_language_as_people_write_it():
    assert [TranscribeOptions(language=each).language for each in (" en-GB", "pt_BR", "")] == [
        "en",
        "pt",
        None,
    ]
