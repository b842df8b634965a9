"""What a job does when calls go wrong."""

import pytest

from benchside.core.errors import BenchsideError
from benchside.db import transaction
from benchside.db.tables import ModelCall
from benchside.jobs import service as jobs
from benchside.prompts.request import Request
from benchside_workers.engine.attempt import CancelledError
from benchside_workers.providers import hosted
from tests.standins.jobs import ask_all, caller_for, new_job, reread, set_terms
from tests.standins.model_server import Response
from tests.standins.openai import completion, error
from tests.support.processes import eventually
from tests.support.world import rows

NO_CREDIT = error(429, "Your balance is empty.", type="insufficient_quota")


def cancel(job):
    with transaction() as db:
        jobs.cancel(db, job)


def test_failures_have_names_spare_the_rest_and_alone_are_redone(server, job, caller):
    bad = {
        "1": Response(completion("", "content_filter")),
        "2": Response(completion("The answer i", "length")),
        "3": Response(completion("")),
        "4": error(400, "Too long."),
        "5": error(500, "Broken."),
        "6": None,
    }
    server.reply = lambda request: bad.get(request.text, "A")
    names = ["blocked", "cut_off", "empty", "refused", "unavailable", "unreachable"]
    assert [failure.failure for failure in ask_all(caller, 10)] == names
    assert {call.failure for call in rows(ModelCall)} == {None, *names}

    server.reply = lambda request: "A"
    server.requests.clear()
    assert ask_all(caller_for(job), 10) == []
    assert sorted(request.text for request in server.requests) == list(bad)


def test_a_call_that_times_out_is_made_again(server, job, monkeypatch):
    monkeypatch.setattr(hosted, "TIMEOUT_SECONDS", 1)
    server.delay_next(60)
    assert caller_for(job).ask("unit", Request("Why?")).text == "Why?"
    assert {call.failure for call in rows(ModelCall)} == {"timed_out", None}


def test_the_servers_delay_holds_back_other_threads_and_jobs(server, job, caller, background):
    other = caller_for(new_job())
    server.fail_next(429, headers={"Retry-After": "1"})
    asking = background(ask_all, caller, 1)
    eventually(lambda: rows(ModelCall))
    assert (ask_all(other, 5), asking.result()) == ([], [])
    refused, *later = server.requests
    assert min(request.at for request in later) >= refused.at + 1


def test_a_spent_quota_pauses_the_job_which_resumes_by_itself(server, job, caller, background):
    set_terms(job, in_flight=4)
    server.reply = lambda request: NO_CREDIT
    asking = background(ask_all, caller, 30)
    eventually(lambda: reread(job).paused_seconds > 0.5)
    assert reread(job).message.startswith("Paused: ")
    assert "Your balance is empty" in reread(job).message
    assert len(server.requests) < 10

    server.reply = lambda request: "A"
    assert asking.result() == []
    assert len(rows(ModelCall, ModelCall.reply == "A")) == 30


def test_cancel_ends_a_pause_even_outside_each(server, job, background):
    server.reply = lambda request: NO_CREDIT
    asking = background(caller_for(job, minute=60).ask, "unit", Request("Why?"))
    eventually(lambda: reread(job).message.startswith("Paused: "))
    cancel(job)
    assert isinstance(asking.exception(20), CancelledError)


def test_cancel_does_not_wait_for_a_slow_call_whose_reply_is_kept(server, job, caller, background, held):
    set_terms(job, in_flight=2)
    asking = background(ask_all, caller, 10)
    eventually(lambda: len(server.requests) == 2)
    cancel(job)
    assert isinstance(asking.exception(20), CancelledError)
    held.set()
    eventually(lambda: len(rows(ModelCall)) == 2)
    assert len(server.requests) == 2


def test_cancel_frees_a_hanging_calls_place_for_the_next_job(server, job, background, held):
    set_terms(job, in_flight=1)
    hanging = background(ask_all, caller_for(job), 1)
    eventually(lambda: server.requests)
    cancel(job)
    assert isinstance(hanging.exception(20), CancelledError)
    server.reply = lambda request: "A"
    assert background(ask_all, caller_for(new_job()), 1).result(20) == []
    held.set()


def test_a_silent_server_is_reported_until_it_answers(server, job, caller, background, held, monkeypatch):
    monkeypatch.setattr("benchside_workers.calls.caller.SLOW_SECONDS", 0.3)
    asking = background(ask_all, caller, 1)
    eventually(lambda: reread(job).message.startswith("No reply from m for over 0.3 seconds."))
    held.set()
    assert (asking.result(20), reread(job).message) == ([], "Asking")


def test_one_models_reply_is_not_reused_for_another(server, job):
    for model in ("openai:m", "openai:other", "openai:m"):
        ask_all(caller_for(job, model), 1)
    assert [request.body["model"] for request in server.requests] == ["m", "other"]


def test_a_bad_key_stops_the_job(server, caller):
    server.reply = lambda request: error(401, "Incorrect API key.")
    with pytest.raises(BenchsideError, match="OPENAI_API_KEY"):
        ask_all(caller, 500)
    assert len(server.requests) <= 32


def test_a_server_that_is_down_stops_the_job_after_a_few_units(server, job, caller):
    set_terms(job, in_flight=4)
    server.reply = lambda request: None
    with pytest.raises(BenchsideError, match=r"no calls are getting through.* could not be reached"):
        ask_all(caller, 500)
    assert len({request.text for request in server.requests}) < 15


def test_a_request_outlasts_rate_limits_while_others_get_through(server, job):
    set_terms(job, in_flight=2)
    refusals = []

    def reply(request):
        if request.text != "0" or len(refusals) == 12:
            return "A"
        refusals.append(request)
        caller.ask(f"other {len(refusals)}", Request("Other"))
        return Response(error(429, "Slow down.").body, 429, {"Retry-After": "0.01"})

    server.reply, caller = reply, caller_for(job)
    assert (ask_all(caller, 1), len(refusals)) == ([], 12)
