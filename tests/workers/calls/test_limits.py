"""The owner's limits and budget, as the server sees them kept."""

import subprocess
import sys

import pytest

from benchside.core.errors import BenchsideError
from benchside.db import transaction
from benchside.jobs import limits, spending
from benchside.prompts.request import Request
from benchside_workers.calls import slots
from benchside_workers.calls.token_estimates import TokenEstimate
from benchside_workers.providers.base import CallError
from tests.standins.jobs import MINUTE, MODEL, ask_all, caller_for, new_job, reread, set_terms
from tests.standins.model_server import Response
from tests.standins.openai import completion
from tests.support.processes import eventually

OTHER_WORKER = """
from tests.standins.jobs import *
caller = caller_for(new_job())
print(flush=True)
assert not ask_all(caller, 15)
"""


def costing(input_tokens, output_tokens):
    usage = {"prompt_tokens": input_tokens, "completion_tokens": output_tokens}
    return lambda request: Response(completion("A") | {"usage": usage})


def set_budget(job, text):
    with transaction() as db:
        limits.set_budget(db, None, job.project_id, text)


def test_it_keeps_32_calls_in_flight_unless_told_otherwise(server, caller, background, held):
    asking = background(ask_all, caller, 40)
    eventually(lambda: len(server.requests) >= 32)
    held.set()
    assert (asking.result(), server.most_in_flight) == ([], 32)


def test_jobs_share_the_calls_in_flight_and_follow_a_raised_limit(server, job, background, held):
    set_terms(job, in_flight=3)
    asking = [background(ask_all, caller_for(each), 6) for each in (job, new_job())]
    eventually(lambda: len(server.requests) >= 3)
    set_terms(job, in_flight=8)
    eventually(lambda: len(server.requests) >= 8)
    held.set()
    assert ([each.result() for each in asking], server.most_in_flight) == ([[], []], 8)


@pytest.mark.slow
def test_two_processes_together_stay_within_the_calls_a_minute(server, job, caller, pytestconfig):
    set_terms(job, calls_a_minute=6)
    command = [sys.executable, "-c", OTHER_WORKER]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert ask_all(caller, 15) == []
    assert (other.returncode, len(server.requests)) == (0, 30)
    assert server.busiest(MINUTE) <= 6


def test_a_limit_is_used_to_the_full_and_the_wait_is_shown(server, job, background):
    set_terms(job, calls_a_minute=5)
    asking = background(ask_all, caller_for(job, minute=60), 8)
    eventually(lambda: reread(job).message == "Paused: at the limit of 5 calls a minute.")
    assert len(server.requests) == 5
    set_terms(job, calls_a_minute=None)
    assert asking.result() == []


def test_a_slow_call_stops_counting_a_minute_after_it_was_sent(server, job, background, held, monkeypatch):
    monkeypatch.setattr(slots, "TRANSIT_SECONDS", 0.1)
    set_terms(job, calls_a_minute=2)
    background(ask_all, caller_for(job), 4)
    eventually(lambda: server.most_in_flight == 4, 15)


def test_tokens_a_minute_hold_though_calls_take_far_more_than_estimated(server, job, background):
    server.reply = costing(900, 100)
    set_terms(job, tokens_a_minute=12_000)
    background(ask_all, caller_for(job, minute=60), 40)
    eventually(lambda: "12,000 tokens a minute" in reread(job).message)
    assert len(server.requests) in (11, 12)


def test_a_call_larger_than_the_tokens_a_minute_is_refused_unsent(server, job, caller):
    set_terms(job, tokens_a_minute=1000)
    with pytest.raises(CallError, match=r"about 2,500 tokens.* 1,000 a minute"):
        caller.ask("long", Request("word " * 2000))
    assert server.requests == []


def test_a_killed_workers_slot_comes_free(server, job, caller, monkeypatch):
    monkeypatch.setattr(slots, "LEASE_SECONDS", 0.3)
    set_terms(job, in_flight=1)
    abandoned = slots.SlotStore(job.project_id, MODEL, MINUTE).claim(
        TokenEstimate(1, 1, 1), estimate_pending=False
    )
    assert isinstance(abandoned, slots.SlotLease)
    assert ask_all(caller, 1) == []


def test_the_budget_stops_a_job_which_goes_on_once_it_is_raised(server, job, caller):
    server.reply = costing(900, 100)
    set_terms(job, input_price=100, output_price=100)
    set_budget(job, "1.05")
    with pytest.raises(BenchsideError, match=r"\$1.00 of \$1.05 is spent.* Raise the budget"):
        ask_all(caller, 20)
    assert len(server.requests) == 10

    set_budget(job, "5")
    assert ask_all(caller_for(job), 20) == []
    with transaction() as db:
        assert (len(server.requests), spending.spent(db, job.project_id)) == (20, pytest.approx(2))
