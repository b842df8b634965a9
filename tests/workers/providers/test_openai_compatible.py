import traceback

import pytest
from pydantic import BaseModel

from benchside.core.errors import BenchsideError
from benchside.core.settings import Settings
from benchside.prompts.request import MAX_FRAMES, Example, Request, Video
from benchside_workers.media import cuts
from benchside_workers.providers import hosted
from benchside_workers.providers.base import CallError, Failure, Reply
from benchside_workers.providers.openai_compatible import OpenAIProvider
from tests.standins.openai import OpenAIStandIn, completion, error

MODEL = "chat-test"
KEY = "stand-in-openai-key"

pytestmark = pytest.mark.usefixtures("loopback_only")


class Verdict(BaseModel):
    reason: str
    cue: str | None = None


@pytest.fixture
def server():
    with OpenAIStandIn() as server:
        yield server


def connect(server, **settings):
    return OpenAIProvider(MODEL, Settings(**{"openai_base_url": server.url} | settings))


def failure_of(provider):
    with pytest.raises(CallError) as caught:
        provider.generate(Request("Why?"))
    return caught.value


def test_it_asks_a_local_server_without_a_key(server):
    server.reply = lambda request: f"You asked: {request.text}"
    reply = connect(server).generate(Request("Why 40 °C?"))
    assert reply == Reply("You asked: Why 40 °C?", f"{MODEL}-001", 11, 7)
    assert server.requests[0].body["temperature"] == 0


def test_it_sends_the_key_system_text_examples_and_a_strict_schema(server):
    request = Request("Why?", system="Be brief.", examples=(Example("First?", "One."),), schema=Verdict)
    connect(server, openai_api_key=KEY).generate(request)

    [sent] = server.requests
    assert sent.headers["Authorization"] == f"Bearer {KEY}"
    turns = [(message["role"], message["content"]) for message in sent.body["messages"]]
    assert turns == [("system", "Be brief."), ("user", "First?"), ("assistant", "One."), ("user", "Why?")]
    assert (sent.schema["required"], sent.schema["additionalProperties"]) == (["reason", "cue"], False)


@pytest.mark.slow
def test_it_marks_each_frame_with_its_time_on_the_original_clock(server, media):
    video = Video(media, 20, 23)
    connect(server).generate(Request("Why?", video=video))

    [sent] = server.requests
    order = [part.get("text", "picture") for part in sent.parts]
    assert order == [
        "Frame at 20s:",
        "picture",
        "Frame at 21s:",
        "picture",
        "Frame at 22s:",
        "picture",
        "Why?",
    ]
    assert sent.images == [frame.jpeg for frame in cuts.frames(video, 3)]


def test_it_limits_the_frames_of_a_long_stretch(server, media):
    connect(server).generate(Request("Why?", video=Video(media, 0, 50)))
    assert len(server.requests[0].images) == MAX_FRAMES


def test_it_sends_no_pictures_to_a_model_without_vision(server, media):
    provider = connect(server, openai_vision=False)
    provider.generate(Request("Why?", video=Video(media, 0, 5)))
    assert not provider.sees_video
    assert server.requests[0].body["messages"] == [{"role": "user", "content": "Why?"}]


def test_it_stops_sending_a_temperature_to_a_model_that_refuses_one(server):
    message = "Unsupported value: 'temperature' does not support 0 with this model."
    refusal = error(400, message, code="unsupported_value", param="temperature")
    server.reply = lambda request: refusal if "temperature" in request.body else "B"
    provider = connect(server)

    assert [provider.generate(Request("Why?")).text for _ in range(2)] == ["B", "B"]
    assert ["temperature" in request.body for request in server.requests] == [True, False, False]


def test_it_reports_a_temperature_that_is_merely_out_of_range(server):
    server.fail_next(400, "Invalid 'temperature': above the maximum.", param="temperature")
    assert (failure_of(connect(server)).failure, len(server.requests)) == (Failure.REFUSED, 1)


def test_it_drops_thoughts_in_front_of_json(server):
    server.reply = lambda request: '<think>Is it {"a"}?</think>\n{"reason": "heat"}'
    assert connect(server).generate(Request("Why?", schema=Verdict)).text == '{"reason": "heat"}'


@pytest.mark.parametrize(
    ("status", "fields", "failure"),
    [
        (400, {"code": "context_length_exceeded"}, Failure.REFUSED),
        (400, {"code": "content_filter"}, Failure.BLOCKED),
        (400, {"code": "model_not_found"}, Failure.MISCONFIGURED),
        (401, {"code": "invalid_api_key"}, Failure.MISCONFIGURED),
        (429, {"type": "requests"}, Failure.RATE_LIMITED),
        (429, {"type": "insufficient_quota", "code": "credit_balance_exhausted"}, Failure.QUOTA_SPENT),
        (500, {}, Failure.UNAVAILABLE),
    ],
)
def test_it_classifies_an_error_after_one_attempt(server, status, fields, failure):
    server.fail_next(status, "The server's reason.", **fields)
    caught = failure_of(connect(server))
    assert (caught.failure, len(server.requests)) == (failure, 1)
    assert "The server's reason" in str(caught)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("200", 200), ("1.5", 1.5), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", None), ("nan", None)],
)
def test_it_passes_on_the_servers_delay(server, header, seconds):
    server.fail_next(429, headers={"Retry-After": header})
    assert failure_of(connect(server)).retry_after == seconds


def test_it_says_how_to_turn_pictures_off(server):
    server.fail_next(400, "Invalid content type. image_url is only supported by certain models.")
    assert "BENCHSIDE_OPENAI_VISION=false" in str(failure_of(connect(server)))


@pytest.mark.parametrize(
    ("body", "failure"),
    [
        (completion(None, refusal="I can't help with that."), Failure.BLOCKED),
        (completion("", "content_filter"), Failure.BLOCKED),
        (completion("The answer i", "length"), Failure.CUT_OFF),
        (completion(None), Failure.EMPTY),
        (completion("") | {"choices": []}, Failure.EMPTY),
    ],
)
def test_it_fails_an_unusable_reply_but_keeps_its_cost(server, body, failure):
    server.send_next(body)
    caught = failure_of(connect(server))
    assert (caught.failure, caught.reply.input_tokens) == (failure, 11)


@pytest.mark.parametrize("body", [b"<html>Welcome</html>", b"", {"choices": [{}]}, ["A"]])
def test_it_reports_a_body_that_is_no_reply(server, body):
    server.send_next(body)
    assert failure_of(connect(server)).failure == Failure.MALFORMED


def test_it_takes_a_reply_that_has_only_its_text(server):
    server.send_next({"choices": [{"message": {"content": "B"}}]})
    assert connect(server).generate(Request("Why?")) == Reply("B", MODEL)


def test_it_gives_up_on_a_silent_server_or_a_dropped_connection(server, monkeypatch):
    monkeypatch.setattr(hosted, "TIMEOUT_SECONDS", 0.2)
    provider = connect(server)
    server.delay_next(60)
    server.hang_up_next()
    assert [failure_of(provider).failure for _ in range(2)] == [Failure.TIMED_OUT, Failure.UNREACHABLE]


def test_it_points_at_an_address_that_lacks_its_version(server):
    caught = failure_of(connect(server, openai_base_url=server.origin))
    assert caught.failure == Failure.MISCONFIGURED
    assert "ends in /v1" in str(caught)


def test_it_never_repeats_the_key(server):
    server.fail_next(401, f"Incorrect API key provided: {KEY}.")
    caught = failure_of(connect(server, openai_api_key=KEY))
    assert "Incorrect API key" in str(caught)
    assert KEY not in "".join(traceback.format_exception(caught))


def test_it_refuses_bad_settings_at_once(server):
    with pytest.raises(BenchsideError, match="set OPENAI_API_KEY"):
        connect(server, openai_base_url=None)
    with pytest.raises(BenchsideError, match="OPENAI_BASE_URL is not a web address"):
        connect(server, openai_base_url=server.url.removeprefix("http://"))
    with pytest.raises(BenchsideError, match="Copy the key again"):
        connect(server, openai_api_key="two\nlines")
