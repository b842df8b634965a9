"""WhisperX's speakers. The published model is gated, so a loopback hub refuses and an untrained one runs."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from benchside.annotation.transcripts import service as transcripts
from benchside.db import transaction
from benchside.db.tables import JobState
from benchside.formats.transcript import TranscriptLine
from tests.workers.speech.sounds import (
    lines_of,
    needs_transcribing,
    needs_whisperx,
    recording_of,
    remarks,
    transcribe,
)
from tests.workers.speech.untrained_pyannote import save_untrained_pipeline

pytestmark = needs_whisperx
KNOWN_TOKEN = "hf_known_to_the_hub"


class GatedHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(403 if self.headers["Authorization"] == f"Bearer {KNOWN_TOKEN}" else 401)
        self.send_header("X-Error-Code", "GatedRepo")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def recording(home, tmp_path, monkeypatch):
    """One whose job got as far as the speakers."""
    recording = recording_of(remarks(20, {0: "goggles", 12: "label"}), transcribed_until=20, speakers=2)
    with transaction() as db:
        transcripts.append(
            db, recording, [TranscriptLine(0, 6, "Goggles on."), TranscriptLine(12, 16, "Why?")]
        )
    with ThreadingHTTPServer(("127.0.0.1", 0), GatedHub) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_TOKEN", raising=False)
        yield recording
        hub.shutdown()


@pytest.mark.parametrize(
    ("token", "advice"), [("hf_revoked", "refused the token"), (KNOWN_TOKEN, "with the token’s account")]
)
def test_it_says_what_is_wrong_with_a_token_without_showing_it(recording, monkeypatch, capfd, token, advice):
    monkeypatch.setenv("HF_TOKEN", token)
    job = transcribe(recording)
    assert advice in job.message
    assert token not in repr(vars(job)) + "".join(capfd.readouterr())


def test_it_uses_a_stored_login(recording, tmp_path):
    (tmp_path / "hub").mkdir()
    (tmp_path / "hub" / "token").write_text(KNOWN_TOKEN + "\n")
    assert "with the token’s account" in transcribe(recording).message


def test_without_a_token_it_keeps_the_transcript_and_a_retry_only_finds_speakers(
    recording, tmp_path, monkeypatch
):
    before = [line.id for line in lines_of(recording)]
    job = transcribe(recording)
    assert (job.state, job.can_retry) == (JobState.FAILED, True)
    assert "needs a Hugging Face token" in job.message
    assert needs_transcribing(recording)

    monkeypatch.setenv("BENCHSIDE_PYANNOTE_MODEL", str(save_untrained_pipeline(tmp_path / "pipeline")))
    again = transcribe(recording)
    assert (again.id, again.state) == (job.id, JobState.DONE), again.message
    assert [line.id for line in lines_of(recording) if line.speaker] == before
    assert not needs_transcribing(recording)
