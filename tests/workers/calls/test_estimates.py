from pathlib import Path

import pytest

from benchside.core.model_names import ModelName
from benchside.core.paths import MediaFolder
from benchside.db import transaction
from benchside.jobs import limits
from benchside.jobs.estimates import CostEstimate, estimate
from benchside.prompts.request import Request, Video
from benchside.prompts.sampling import Focus
from benchside.prompts.view import View
from benchside_workers.calls.token_estimates import TokenEstimator
from tests.standins.jobs import MODEL, ask_all, caller_for, set_terms
from tests.support.profiles import define


def estimated(job, requests, model=MODEL):
    with transaction() as db:
        return estimate(db, job.project_id, ModelName.parse(model), iter(requests))


def test_it_reads_as_a_sentence():
    assert (
        str(CostEstimate(720, 1_000_000, 234_567, 0.84)) == "About 720 calls and 1.2 million tokens, $0.84."
    )
    assert str(CostEstimate(1, 1234, 300)) == "About 1 call and 1,500 tokens."


def test_it_counts_video_as_each_provider_is_sent_it(job):
    def tokens(model, **how):
        return estimated(
            job, [Request("", video=Video(View.plain(MediaFolder.of("a")), 0, 100, **how))], model
        ).input_tokens

    assert tokens("gemini:m") == 2 * tokens("gemini:m", whole=True) == 7500
    assert (tokens("gemini:m", as_frames=True), tokens("openai:m")) == (32 * 285, 32 * 90)
    assert tokens("builtin") == 0

    def focused(model, resolution=768, fps=2, **how):
        return tokens(model, focus=Focus(resolution=resolution, fps=fps), times=(1, 2, 3), **how)

    assert [focused("openai:m", side) for side in (480, 768, 1920)] == [3 * 90, 3 * 430, 3 * 1110]
    assert (focused("gemini:m"), focused("gemini:m", 480, 4)) == (200 * 290, 400 * 75)
    assert focused("gemini:m", whole=True) == 3750 + 3 * 1125


@pytest.mark.parametrize(
    ("profile", "how", "tokens"),
    [
        ({"max_images": 4}, {}, 4 * 90),
        ({"max_images": 4}, {"original": Path("a.mp4")}, 4 * 1100),
        ({"max_images": 2}, {"focus": Focus(resolution=768, fps=2), "times": (1, 2, 3)}, 2 * 430),
        ({"max_images": 0}, {}, 0),
        ({"video": "video_url", "max_images": 4}, {}, 100 * 90),
        ({"video": "video_url", "max_images": 4}, {"as_frames": True}, 4 * 90),
        ({"video": "video_url"}, {"whole": True}, 50 * 90),
        ({"video": "input_video"}, {"focus": Focus(resolution=768, fps=2), "times": (1, 2)}, 200 * 430),
        ({"model": "gemini:m", "base_url": "", "max_images": 4}, {"as_frames": True}, 4 * 285),
    ],
)
def test_it_counts_what_a_profile_is_sent(job, server, monkeypatch, profile, how, tokens):
    define(monkeypatch, "box", **{"model": "openai:m", "base_url": server.url} | profile)
    requests = [Request("", video=Video(View.plain(MediaFolder.of("a")), 0, 100, **how))]
    assert estimated(job, requests, "profile:box").input_tokens == tokens


def test_a_guess_at_a_servers_frames_is_named_and_refuses_no_call(job, server, monkeypatch):
    define(monkeypatch, "box", model="openai:m", base_url=server.url, video="video_url")
    request = Request("word", video=Video(View.plain(MediaFolder.of("a")), 0, 5400, whole=True))
    assert "the server may read fewer" in str(estimated(job, [request], "profile:box"))
    assert TokenEstimator(ModelName.parse("profile:box")).estimate(request).min_input == 1


def test_each_profile_has_its_own_length_of_reply(job, server, monkeypatch):
    define(monkeypatch, "quick", model="openai:m", base_url=server.url)
    define(monkeypatch, "deep", model="openai:m", base_url=server.url, thinking="high")
    ask_all(caller_for(job, "profile:quick"), 1)
    lengths = [
        estimated(job, [Request("")], name).output_tokens for name in ("profile:quick", "profile:deep")
    ]
    assert lengths == [7, 4300]


def test_it_says_when_the_budget_cannot_hold(job):
    with transaction() as db:
        limits.set_budget(db, None, job.project_id, "1")
    assert str(estimated(job, [Request("")])).endswith("so the budget does not limit it.")
    assert estimated(job, [Request("")], "builtin").notes == ()


def test_it_uses_the_prices_the_budget_and_the_length_of_past_replies(job, caller):
    requests = [Request("word" * 1000)] * 10
    assert estimated(job, requests) == CostEstimate(10, 10_000, 3000)

    ask_all(caller, 2)
    set_terms(job, input_price=100, output_price=1000)
    with transaction() as db:
        limits.set_budget(db, None, job.project_id, "1")
    assert str(estimated(job, requests)).endswith("10,000 tokens, $1.07. The budget has only $0.98 left.")


@pytest.mark.parametrize(
    ("model", "asked", "tokens"),
    [
        ("gemini:gemini-3.1-pro-preview", {}, 4300),
        ("gemini:gemini-3.1-pro-preview", {"thinking": "low"}, 1100),
        ("gemini:gemini-3.1-pro-preview", {"max_output_tokens": 500}, 500),
        ("gemini:gemini-3.8-flash", {}, 2300),
        ("gemini:gemini-3.5-flash-lite", {}, 300),
        ("openai:gpt-5", {}, 2300),
        ("openai:gpt-4o", {}, 300),
    ],
)
def test_a_first_estimate_allows_for_thinking(job, model, asked, tokens):
    first = estimated(job, [Request("Why?", **asked)], model)
    assert (first.output_tokens, "thinking is a guess" in str(first)) == (tokens, tokens > 300)


def test_it_warns_of_what_the_model_will_not_do_as_asked(job):
    def notes(hours, temperature=0):
        video = Video(View.plain(MediaFolder.of("a")), 0, hours * 3600, whole=True)
        requests = [Request("", video=video, temperature=temperature)] * 2
        return estimated(job, requests, "gemini:gemini-4-flash-lite").notes

    assert (notes(5), notes(5, 0.5)) == ((), ("This model ignores the temperature.",))
    [note] = notes(6)
    assert note.endswith("will be shown at a lower frame rate.")
