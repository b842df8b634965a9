import json
import re
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from benchside.core.errors import BenchsideError
from benchside.core.settings import Settings
from benchside.prompts.request import Applied, Example, Request, Video
from benchside.prompts.view import View
from benchside_workers.media import cuts
from benchside_workers.providers import hosted
from benchside_workers.providers.base import CallError, Failure, Reply
from benchside_workers.providers.gemini.model import GeminiProvider
from tests.standins.gemini import API_KEY, PROJECT, GeminiStandIn, generated
from tests.standins.gemini_store import quota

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


def connect(server, model=MODEL, **settings):
    return GeminiProvider(model, Settings(gemini_base_url=server.url, vertex_base_url=server.url, **settings))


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
    video = Video(View.plain(media), 10, 40)
    gemini.generate(Request("Why?", video=video))

    [sent] = server.requests
    assert sent.videos == [cuts.clip(video).read_bytes()]
    assert "inlineData" in sent.body["contents"][0]["parts"][0]
    assert sent.text == "This clip begins 10s into the recording.\nWhy?"
    assert sent.body["generationConfig"]["mediaResolution"] == "MEDIA_RESOLUTION_LOW"


def test_it_sends_stills_marked_with_their_times_when_asked_to(server, gemini, media):
    video = Video(View.plain(media), 9, 11, as_frames=True)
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
        (generated("B", "MODEL_ARMOR"), Failure.BLOCKED),
        (generated("B", "ESCALATION"), Failure.BLOCKED),
        (generated("", "IMAGE_SAFETY"), Failure.BLOCKED),
        (generated("", "PUP_LIMITED_DISABLED"), Failure.MISCONFIGURED),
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


def over_quota(*limits):
    """Laid out as Google writes it, with the cause after 300 characters of advice."""
    metric = "generativelanguage.googleapis.com/generate_content"
    return (
        "You exceeded your current quota, please check your plan and billing details. For more information "
        "on this error, head to: https://ai.google.dev/gemini-api/docs/rate-limits. To monitor your current "
        "usage, head to: https://ai.dev/usage?tab=rate-limit. "
        + "".join(f"\n* Quota exceeded for metric: {metric}_{each}, model: gemini-3.1-pro" for each in limits)
        + "\nPlease retry in 58.82s."
    )


@pytest.mark.parametrize(
    ("message", "details", "failure", "said"),
    [
        (
            over_quota("free_tier_requests, limit: 0"),
            [DAILY_QUOTA],
            Failure.MISCONFIGURED,
            "no free tier.*limit: 0.*billing",
        ),
        (over_quota("free_tier_input_token_count, limit: 0"), [], Failure.MISCONFIGURED, "no free tier"),
        ("Exhausted.", [quota("RequestsPerDay", quotaValue="0")], Failure.MISCONFIGURED, "no quota in this"),
        (over_quota("free_tier_requests, limit: 20"), [DAILY_QUOTA], Failure.QUOTA_SPENT, "daily.*limit: 20"),
        ("Your project has exceeded its monthly spending cap.", [], Failure.QUOTA_SPENT, "Raise the cap"),
        ("Your prepayment credits are depleted.", [], Failure.QUOTA_SPENT, "Add credit"),
        (
            over_quota("free_tier_input_token_count, limit: 500"),
            [],
            Failure.REFUSED,
            "500 tokens.*about 1,000",
        ),
        (over_quota("free_tier_input_token_count, limit: 5000"), [], Failure.RATE_LIMITED, "limit: 5000"),
        (
            over_quota("requests, limit: 10"),
            [quota("PerMinute", quotaValue="10")],
            Failure.RATE_LIMITED,
            "limit: 10",
        ),
    ],
)
def test_each_429_gets_its_cause_and_only_one_that_passes_gets_a_delay(
    server, message, details, failure, said
):
    server.fail_next(429, message, "RESOURCE_EXHAUSTED", [*details, RETRY_INFO])
    error = failure_of(connect(server, gemini_api_key=API_KEY), Request("word" * 1000))
    assert (error.failure, error.retry_after) == (failure, 58 if failure is Failure.RATE_LIMITED else None)
    assert re.search(said, str(error))
    assert "retry in" not in str(error)


def test_a_long_message_keeps_its_start_and_its_end(server, gemini):
    server.fail_next(400, f"Invalid request. {'More detail. ' * 500}The field is unknown.")
    message = str(failure_of(gemini))
    assert re.search(r"Invalid request\..*The field is unknown", message)
    assert len(message) < 1000


@pytest.mark.filterwarnings("ignore:NEW_REASON is not a valid")
def test_text_that_ends_for_an_unknown_reason_is_not_an_answer(server, gemini):
    server.send_next(generated("B", "NEW_REASON"))
    error = failure_of(gemini)
    assert (error.failure, "NEW_REASON" in str(error)) == (Failure.MALFORMED, True)


@pytest.mark.parametrize(
    ("model", "level", "sent"),
    [
        ("gemini-3.1-pro-preview", "low", {"thinking_level": "LOW"}),
        ("gemini-2.5-flash", "low", {"thinking_budget": 1024}),
        ("gemini-2.5-flash", "none", {"thinking_budget": 0}),
    ],
)
def test_it_sends_the_output_cap_and_the_thinking_level(server, model, level, sent):
    gemini = connect(server, model, gemini_api_key=API_KEY)
    reply = gemini.generate(Request("Why?", max_output_tokens=900, thinking=level))
    config = server.requests[0].body["generationConfig"]
    assert config == {"temperature": 0, "maxOutputTokens": 900, "thinkingConfig": sent}
    assert reply.applied == Applied(0, level, 900)


def test_a_thinking_level_that_the_model_lacks_stops_the_job(server, gemini):
    server.fail_next(400, "Thinking level MINIMAL is not supported for this model.", "INVALID_ARGUMENT")
    error = failure_of(gemini, Request("Why?", thinking="minimal"))
    assert (error.failure, "Change the model’s thinking level" in str(error)) == (Failure.MISCONFIGURED, True)


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"max_output_tokens": 50}, "cap of 50 tokens"),
        ({}, "may loop"),
        ({"temperature": 1}, "longer replies"),
    ],
)
def test_a_reply_that_is_cut_off_names_the_likely_cause(server, gemini, asked, said):
    server.send_next(generated("", "MAX_TOKENS", "gemini-3.1-pro-preview"))
    assert said in str(failure_of(gemini, Request("Why?", **asked)))


@pytest.mark.parametrize(
    ("model", "used"),
    [
        ("gemini-3.5-flash-lite", 0.7),
        ("gemini-3.6-flash", None),
        ("gemini-3.10-pro", None),
        ("models/gemini-4-neon", None),
    ],
)
def test_a_model_that_ignores_the_temperature_is_sent_none(server, model, used):
    reply = connect(server, model, gemini_api_key=API_KEY).generate(Request("Why?", temperature=0.7))
    assert server.requests[0].body.get("generationConfig", {}).get("temperature") == used
    assert reply.applied.temperature == used


def test_an_alias_is_judged_by_the_model_that_answers(server, gemini):
    server.send_next(generated("A", model="gemini-3.8-flash"))
    assert gemini.generate(Request("Why?", temperature=0.7)).applied.temperature is None


def test_a_refused_temperature_is_dropped_and_the_reply_says_so(server, gemini):
    server.fail_next(400, "The temperature parameter is not supported by this model.", "INVALID_ARGUMENT")
    assert [gemini.generate(Request("Why?")).applied.temperature for _ in range(2)] == [None, None]
    sent = ["temperature" in each.body.get("generationConfig", {}) for each in server.requests]
    assert sent == [True, False, False]
