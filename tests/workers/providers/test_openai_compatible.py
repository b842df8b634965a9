import traceback

import pytest
from pydantic import BaseModel

from benchside.core.errors import BenchsideError
from benchside.core.settings import Settings
from benchside.prompts.request import MAX_FRAMES, Applied, Example, Request, Video
from benchside.prompts.view import View
from benchside_workers.media import cuts
from benchside_workers.providers import hosted
from benchside_workers.providers.base import CallError, Failure, Reply
from benchside_workers.providers.openai_compatible import OpenAIProvider
from tests.standins.local_servers import LlamaCppStandIn, OllamaStandIn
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


def failure_of(provider, text="Why?", **fields):
    with pytest.raises(CallError) as caught:
        provider.generate(Request(text, **fields))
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
    video = Video(View.plain(media), 20, 23)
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
    connect(server).generate(Request("Why?", video=Video(View.plain(media), 0, 50)))
    assert len(server.requests[0].images) == MAX_FRAMES


def test_it_sends_no_pictures_to_a_model_without_vision(server, media):
    provider = connect(server, openai_vision=False)
    provider.generate(Request("Why?", video=Video(View.plain(media), 0, 5)))
    assert not provider.sees_video
    assert server.requests[0].body["messages"] == [{"role": "user", "content": "Why?"}]


def test_it_stops_sending_a_temperature_to_a_model_that_refuses_one(server):
    message = "Unsupported value: 'temperature' does not support 0 with this model."
    refusal = error(400, message, code="unsupported_value", param="temperature")
    server.reply = lambda request: refusal if "temperature" in request.body else "B"
    provider = connect(server)

    replies = [provider.generate(Request("Why?")) for _ in range(2)]
    assert [(reply.text, reply.applied) for reply in replies] == [("B", Applied(temperature=None))] * 2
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


@pytest.mark.parametrize(
    "message",
    [
        "Invalid content type. image_url is only supported by certain models.",
        "At most 0 image(s) may be provided in one prompt.",
        "qwen3-8b is not a multimodal model",
    ],
)
def test_it_says_how_to_turn_pictures_off(server, media, message):
    server.fail_next(400, message)
    caught = failure_of(connect(server), video=Video(View.plain(media), 0, 5))
    assert caught.failure == Failure.MISCONFIGURED
    assert "BENCHSIDE_OPENAI_VISION=false" in str(caught)


@pytest.mark.parametrize(
    "message",
    [
        "Too many images provided. This model supports up to 3 images",
        "Exceeded maximum number of images (50) allowed in the request.",
        "At most 1 image(s) may be provided in one prompt.",
        "This model only supports one image while more than one image requested",
        "The number of images exceeds what this model supports.",
    ],
)
def test_too_many_pictures_is_not_a_lack_of_vision(server, media, message):
    server.fail_next(400, message)
    caught = failure_of(connect(server), video=Video(View.plain(media), 0, 5))
    assert caught.failure == Failure.REFUSED
    assert "takes fewer than 5 pictures" in str(caught)
    assert "VISION" not in str(caught)


def test_a_picture_that_is_refused_is_not_a_lack_of_vision(server, media):
    server.fail_next(400, "You uploaded an unsupported image. Please make sure your image is valid.")
    assert failure_of(connect(server), video=Video(View.plain(media), 0, 5)).failure == Failure.REFUSED


@pytest.mark.parametrize(
    ("status", "message", "failure"),
    [
        (429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000.", Failure.REFUSED),
        (413, "Request too large for model `llama` on tokens per minute (TPM).", Failure.REFUSED),
        (429, "Rate limit reached for gpt-4o on tokens per min (TPM): Limit 30000.", Failure.RATE_LIMITED),
        (429, "You exceeded your current quota. Limit: 10. Please retry in 8s.", Failure.RATE_LIMITED),
        (429, "Rate limit reached for model `llama` on tokens per day (TPD).", Failure.QUOTA_SPENT),
        (429, "Rate limit exceeded: free-models-per-day.", Failure.QUOTA_SPENT),
        (429, "You exceeded your current quota, please check your plan.", Failure.QUOTA_SPENT),
        (400, "Billing hard limit has been reached", Failure.QUOTA_SPENT),
        (400, "Your credit balance is too low to access the API.", Failure.QUOTA_SPENT),
        (402, "Insufficient Balance", Failure.QUOTA_SPENT),
    ],
)
def test_only_a_limit_that_passes_soon_asks_for_a_short_wait(server, status, message, failure):
    server.fail_next(status, message, {"Retry-After": "20"}, code="rate_limit_exceeded")
    caught = failure_of(connect(server))
    assert (caught.failure, caught.retry_after) == (failure, 20 if failure == Failure.RATE_LIMITED else None)


def test_it_records_the_cap_and_thinking_level_under_the_names_that_a_model_takes(server):
    def reasoning_model(request):
        for name in {"temperature", "max_tokens"} & set(request.body):
            return error(400, f"Unsupported parameter: '{name}' is not supported with this model.")
        return "B"

    server.reply = reasoning_model
    reply = connect(server).generate(Request("Why?", max_output_tokens=900, thinking="low"))
    first, _, last = (request.body for request in server.requests)
    assert (first["max_tokens"], last["max_completion_tokens"]) == (900, 900)
    assert (last["reasoning_effort"], reply.applied) == ("low", Applied(None, "low", 900))


def test_it_joins_the_text_of_a_reply_in_parts_and_leaves_out_thoughts(server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Not A."}]}
    parts = [
        thought,
        {"type": "reasoning", "text": "C?"},
        *({"type": "text", "text": x} for x in ("It is ", "B")),
    ]
    server.send_next(completion(parts))
    assert connect(server).generate(Request("Why?")).text == "It is B"


@pytest.mark.parametrize(
    ("setting", "failure", "advice"),
    [
        ({"key": KEY}, Failure.MISCONFIGURED, "OPENAI_API_KEY"),
        ({"has_projector": False}, Failure.MISCONFIGURED, "takes no pictures"),
        ({"context": 200}, Failure.REFUSED, "start the server with a larger context"),
        ({"is_loading": True}, Failure.UNAVAILABLE, "still loading its model"),
    ],
)
def test_it_names_the_causes_of_llama_cpps_errors(media, setting, failure, advice):
    with LlamaCppStandIn() as server:
        vars(server).update(setting)
        caught = failure_of(connect(server), video=Video(View.plain(media), 0, 5))
    assert caught.failure == failure
    assert advice in str(caught)


@pytest.mark.parametrize(
    ("frames", "words", "setting"),
    [
        (32, 10, {}),
        (6, 10, {"picture_tokens": 729}),
        (0, 4200, {}),
        (0, 5200, {"context": 5000}),
        (32, 10, {"fingerprint": None}),
        (0, 4200, {"fingerprint": None}),
    ],
)
def test_it_refuses_a_reply_to_a_prompt_that_was_silently_cut(media, frames, words, setting):
    with OllamaStandIn() as server:
        vars(server).update(setting)
        video = Video(View.plain(media), 0, frames) if frames else None
        caught = failure_of(connect(server), "why " * words, video=video)
    assert caught.failure == Failure.REFUSED
    assert "OLLAMA_CONTEXT_LENGTH" in str(caught)
    assert caught.reply.input_tokens > 0


def test_cheap_pictures_are_not_taken_for_a_cut_and_are_checked_once(media):
    with OllamaStandIn() as server:
        server.context, server.picture_tokens = 32768, 15
        provider = connect(server)
        replies = [
            provider.generate(Request("Why?", video=Video(View.plain(media), 0, 32))) for _ in range(3)
        ]
    assert [reply.text for reply in replies] == ["A"] * 3
    assert [request.body.get("max_tokens") for request in server.requests] == [None, 1, None, None]
    assert [reply.input_tokens for reply in replies] == [577 + 583, 577, 577]


def test_a_larger_prompt_is_checked_although_a_smaller_one_was_read_whole(media):
    with OllamaStandIn() as server:
        provider = connect(server)
        assert provider.generate(Request("Why?", video=Video(View.plain(media), 0, 4))).text == "A"
        assert failure_of(provider, video=Video(View.plain(media), 0, 8)).failure == Failure.REFUSED


@pytest.mark.parametrize(
    ("body", "failure"),
    [
        (completion(None, refusal="I can't help with that."), Failure.BLOCKED),
        (completion("", "content_filter"), Failure.BLOCKED),
        (completion("The answer i", "length"), Failure.CUT_OFF),
        (completion("A", "abort"), Failure.UNAVAILABLE),
        (completion("A", "error"), Failure.UNAVAILABLE),
        (completion([{"type": "refusal", "refusal": "No."}]), Failure.BLOCKED),
        (completion([]), Failure.EMPTY),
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
