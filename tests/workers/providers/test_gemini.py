import json
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from benchside.core.errors import BenchsideError
from benchside.core.settings import Settings
from benchside.prompts.request import Example, Request, Video
from benchside_workers.media import cuts
from benchside_workers.providers import hosted
from benchside_workers.providers.base import CallError, Failure, Reply
from benchside_workers.providers.gemini.model import GeminiProvider
from tests.standins.gemini import API_KEY, PROJECT, GeminiStandIn, generated

MODEL = "gemini-test"
RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "58s"}
DAILY_QUOTA = {
    "@type": "type.googleapis.com/google.rpc.QuotaFailure",
    "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
}

pytestmark = pytest.mark.usefixtures("loopback_only")


class Verdict(BaseModel):
    reason: str


@pytest.fixture
def server():
    with GeminiStandIn() as server:
        yield server


@pytest.fixture
def key_file(server, tmp_path):
    return server.write_key_file(tmp_path / "key.json")


@pytest.fixture(params=["api_key", "vertex"])
def gemini(request, server, key_file):
    if request.param == "vertex":
        return connect(server, vertex_key_file=key_file)
    return connect(server, gemini_api_key=API_KEY)


def connect(server, **settings):
    return GeminiProvider(MODEL, Settings(gemini_base_url=server.url, vertex_base_url=server.url, **settings))


def failure_of(gemini, request=None):
    with pytest.raises(CallError) as caught:
        gemini.generate(request or Request("Why?"))
    return caught.value


def test_it_returns_the_reply_and_counts_thinking_as_output(server, gemini):
    server.reply = lambda request: f"You asked: {request.text}"
    assert gemini.generate(Request("Why 40 °C?")) == Reply("You asked: Why 40 °C?", f"{MODEL}-001", 11, 7)
    assert server.requests[0].body["generationConfig"] == {"temperature": 0}


def test_it_sends_the_system_text_examples_and_schema(server, gemini):
    examples = (Example("First?", "One."),)
    gemini.generate(Request("Why?", system="Be brief.", examples=examples, schema=Verdict, temperature=0.2))

    body = server.requests[0].body
    turns = [(turn["role"], turn["parts"][0]["text"]) for turn in body["contents"]]
    assert turns == [("user", "First?"), ("model", "One."), ("user", "Why?")]
    assert body["systemInstruction"]["parts"] == [{"text": "Be brief."}]
    assert body["generationConfig"] == {
        "temperature": 0.2,
        "responseMimeType": "application/json",
        "responseJsonSchema": Verdict.model_json_schema(),
    }


@pytest.mark.slow
def test_it_sends_the_clip_inline_at_low_resolution_before_the_question(server, gemini, media):
    video = Video(media, 10, 40)
    gemini.generate(Request("Why?", video=video))

    [sent] = server.requests
    assert sent.videos == [cuts.clip(video).read_bytes()]
    assert "inlineData" in sent.body["contents"][0]["parts"][0]
    assert sent.text == "This clip begins 10s into the recording.\nWhy?"
    assert sent.body["generationConfig"]["mediaResolution"] == "MEDIA_RESOLUTION_LOW"


def test_it_sends_stills_marked_with_their_times_when_asked_to(server, gemini, media):
    video = Video(media, 9, 11, as_frames=True)
    gemini.generate(Request("Why?", video=video))

    [sent] = server.requests
    assert sent.text == "Frame at 9s:\nFrame at 10s:\nWhy?"
    assert sent.images == [frame.jpeg for frame in cuts.frames(video, 2)]


def test_it_answers_many_threads_at_once(server, gemini):
    server.reply = lambda request: request.text
    texts = [f"Question {number}" for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert [reply.text for reply in pool.map(gemini.generate, map(Request, texts))] == texts


def test_it_signs_in_once_and_uses_the_key_files_project(server, key_file, monkeypatch):
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "another-project")
    monkeypatch.setenv("GOOGLE_API_KEY", API_KEY)
    gemini = connect(server, vertex_key_file=key_file, vertex_location="europe-west4")
    assert server.sign_ins == []

    gemini.generate(Request("Why?"))
    gemini.generate(Request("How?"))

    assert [claims["scope"] for claims in server.sign_ins] == [
        "https://www.googleapis.com/auth/cloud-platform"
    ]
    assert server.requests[1].path.startswith(f"/v1beta1/projects/{PROJECT}/locations/europe-west4/")


def test_it_keeps_to_the_api_key_when_the_environment_asks_for_vertex(server, monkeypatch):
    for name, value in (server.environment | {"GOOGLE_GENAI_USE_ENTERPRISE": "true"}).items():
        monkeypatch.setenv(name, value)
    GeminiProvider(MODEL, Settings()).generate(Request("Why?"))
    assert server.requests[0].path == f"/v1beta/models/{MODEL}:generateContent"


@pytest.mark.parametrize(
    ("code", "status", "details", "failure", "retry_after"),
    [
        (400, "INVALID_ARGUMENT", [], Failure.REFUSED, None),
        (400, "FAILED_PRECONDITION", [], Failure.MISCONFIGURED, None),
        (403, "PERMISSION_DENIED", [], Failure.MISCONFIGURED, None),
        (404, "NOT_FOUND", [], Failure.MISCONFIGURED, None),
        (429, "RESOURCE_EXHAUSTED", [RETRY_INFO], Failure.RATE_LIMITED, 58),
        (429, "RESOURCE_EXHAUSTED", [DAILY_QUOTA, RETRY_INFO], Failure.QUOTA_SPENT, None),
        (503, "UNAVAILABLE", [], Failure.UNAVAILABLE, None),
    ],
)
def test_it_classifies_an_error_after_one_attempt(
    server, gemini, code, status, details, failure, retry_after
):
    server.fail_next(code, "The server's reason.", status, details)
    error = failure_of(gemini)
    assert (error.failure, error.retry_after, len(server.requests)) == (failure, retry_after, 1)
    assert "The server's reason" in str(error)


@pytest.mark.parametrize(
    ("body", "failure"),
    [
        (generated("") | {"candidates": None, "promptFeedback": {"blockReason": "SAFETY"}}, Failure.BLOCKED),
        (generated("", "PROHIBITED_CONTENT"), Failure.BLOCKED),
        (generated("The answer i", "MAX_TOKENS"), Failure.CUT_OFF),
        (generated("", "MAX_TOKENS"), Failure.CUT_OFF),
        (generated("B", "OTHER"), Failure.MALFORMED),
        (generated(" \n"), Failure.EMPTY),
        (generated("") | {"candidates": []}, Failure.EMPTY),
    ],
)
def test_it_fails_an_unusable_reply_but_keeps_its_cost(server, body, failure):
    server.send_next(body)
    error = failure_of(connect(server, gemini_api_key=API_KEY))
    assert (error.failure, error.reply.input_tokens) == (failure, 11)


def test_it_does_not_pay_for_a_continuation(server, gemini):
    body = generated("The answer i", "CONTINUATION")
    body["candidates"][0]["continuationToken"] = "bW9yZQ=="
    server.send_next(body)
    assert (failure_of(gemini).failure, len(server.requests)) == (Failure.CUT_OFF, 1)


@pytest.mark.parametrize("body", [b"<html>Sign in to the network</html>", {"candidates": 7}])
def test_it_reports_a_body_that_is_no_reply(server, gemini, body):
    server.send_next(body)
    assert failure_of(gemini).failure == Failure.MALFORMED


def test_it_reads_a_gateways_page_and_delay(server, gemini):
    server.send_next(b"<html>" + b"Bad gateway " * 500, 502, {"Retry-After": "7"})
    error = failure_of(gemini)
    assert (error.failure, error.retry_after) == (Failure.UNAVAILABLE, 7)
    assert len(str(error)) < 500


def test_it_recovers_after_a_dropped_connection(server, gemini):
    server.hang_up_next()
    assert failure_of(gemini).failure == Failure.UNREACHABLE
    assert gemini.generate(Request("Why?")).text == "A"


def test_it_gives_up_on_a_silent_server(server, monkeypatch):
    monkeypatch.setattr(hosted, "TIMEOUT_SECONDS", 0.2)
    server.delay_next(60)
    error = failure_of(connect(server, gemini_api_key=API_KEY))
    assert error.failure == Failure.TIMED_OUT
    assert "in time" in str(error)


def test_it_names_the_setting_to_mend_for_a_wrong_key(server):
    error = failure_of(connect(server, gemini_api_key="mistyped"))
    assert error.failure == Failure.MISCONFIGURED
    assert "GEMINI_API_KEY" in str(error)


def test_it_never_repeats_the_key(server):
    server.fail_next(403, f"Consumer 'api_key:{API_KEY}' has been suspended.")
    error = failure_of(connect(server, gemini_api_key=f" {API_KEY}\n"))
    assert "suspended" in str(error)
    assert API_KEY not in "".join(traceback.format_exception(error))


def test_it_reports_a_disabled_service_account(server, key_file):
    server.account_disabled = True
    error = failure_of(connect(server, vertex_key_file=key_file))
    assert error.failure == Failure.MISCONFIGURED
    assert "account is disabled" in str(error)


def test_it_asks_for_a_missing_or_garbled_key(server):
    with pytest.raises(BenchsideError, match="set GEMINI_API_KEY"):
        connect(server)
    with pytest.raises(BenchsideError, match="Copy the key again"):
        connect(server, gemini_api_key="“quoted”")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda account: json.dumps(account)[:300], "is damaged"),
        (lambda account: "[]", "not a service account"),
        (lambda account: json.dumps({"type": "authorized_user"}), "not a service account"),
        (lambda account: json.dumps(account | {"private_key": "lost"}), "is damaged"),
        (lambda account: json.dumps(account | {"project_id": None}), "has no project_id"),
    ],
)
def test_it_refuses_a_bad_key_file_at_once(server, key_file, spoil, cause):
    key_file.write_text(spoil(json.loads(key_file.read_text())))
    with pytest.raises(BenchsideError, match=rf"key\.json .*{cause}"):
        connect(server, vertex_key_file=key_file)


def test_it_names_a_key_file_that_is_not_there(server):
    with pytest.raises(BenchsideError, match=r"gone\.json .* cannot be read"):
        connect(server, vertex_key_file="gone.json")


def test_it_reads_a_key_file_saved_on_windows(server, key_file):
    key_file.write_text(key_file.read_text(), encoding="utf-16")
    assert connect(server, vertex_key_file=key_file).generate(Request("Why?")).text == "A"
