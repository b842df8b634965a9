"""Whether a job stops, pauses or goes on when Gemini refuses a call."""

import pytest

from benchside.core.errors import BenchsideError
from benchside.core.settings import get_settings
from benchside.db.tables import ModelLimits
from benchside.prompts.request import Applied, Request
from tests.standins.gemini import GeminiStandIn
from tests.standins.jobs import ask_all, caller_for, new_job, reread, set_terms
from tests.standins.model_server import Response
from tests.support.processes import eventually
from tests.support.world import rows

MODEL = "gemini:gemini-3.8-flash"


@pytest.fixture
def server(home, monkeypatch):
    with GeminiStandIn() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        get_settings.cache_clear()
        yield server


def refusing(message, code=429):
    return lambda request: Response(
        {"error": {"code": code, "message": message}}, code, {"Retry-After": "58"}
    )


def holds():
    return {limits.held_until for limits in rows(ModelLimits)}


def test_a_model_without_a_free_tier_stops_the_job_at_once(server, job):
    set_terms(job, MODEL, in_flight=1)
    server.reply = refusing("Quota exceeded for metric: generate_content_free_tier_requests, limit: 0")
    with pytest.raises(BenchsideError, match="has no free tier"):
        ask_all(caller_for(job, MODEL), 20)
    assert (len(server.requests), holds()) == (1, {0})


@pytest.mark.parametrize(
    ("message", "advice"),
    [
        ("It exceeded its monthly spending cap.", "Raise the cap"),
        ("Prepayment credits are depleted.", "Add credit"),
    ],
)
def test_a_lack_of_money_pauses_only_that_job_until_there_is_more(server, job, background, message, advice):
    set_terms(job, MODEL, in_flight=2)
    server.reply = refusing(message)
    asking = background(ask_all, caller_for(job, MODEL), 6)
    eventually(lambda: reread(job).message.startswith("Paused: ") and advice in reread(job).message)
    assert holds() == {0}
    server.reply = lambda request: "A"
    assert asking.result(60) == []


def test_a_request_that_can_never_pass_is_sent_once_and_holds_nobody_back(server, job):
    server.reply = refusing("The input token count exceeds the maximum.", 400)
    assert [each.failure for each in ask_all(caller_for(job, MODEL), 1)] == ["refused"]
    assert (len(server.requests), holds()) == (1, {0})


def test_a_reused_reply_still_says_what_was_applied(server):
    job, request = new_job(), Request("Why?", temperature=0.5, thinking="low")
    replies = [caller_for(job, MODEL).ask("unit", request) for _ in range(2)]
    assert ([each.applied for each in replies], len(server.requests)) == ([Applied(None, "low")] * 2, 1)
