"""How fully two worker processes use a shared limit on calls a minute, and whether they ever pass it.

The server is a loopback stand-in that takes a second over each call. The baseline is the same work with no
limit. Run: python -m benchmarks.rate_limit [--minute 20 --limit 200]
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

from benchside.core.settings import get_settings
from benchside.db.migrations import open_home
from benchside.prompts.request import Request
from benchside_workers.providers.openai_compatible import OpenAIProvider
from tests.standins.jobs import ask_all, caller_for, new_job, set_terms
from tests.standins.openai import OpenAIStandIn

WORKERS = 2
LATENCY = 1
MINUTES = 3
BARE_CALLS = 300


def slow_reply(request) -> str:
    time.sleep(LATENCY if request.body["model"] != "bare" else 0)
    return "A"


def work(model: str, calls: int, minute: float, start) -> float:
    """Returns the CPU seconds that the calls took."""
    caller = caller_for(new_job(), model, minute)
    start.wait()
    began = time.process_time()
    if failures := ask_all(caller, calls):
        raise RuntimeError(str(failures[0]))
    return time.process_time() - began


def bare_calls() -> float:
    """CPU seconds a call for the provider alone, without limits or call log."""
    provider = OpenAIProvider("bare", get_settings())
    provider.generate(Request("Warm up."))
    began = time.thread_time()
    for number in range(BARE_CALLS):
        provider.generate(Request(str(number)))
    return (time.thread_time() - began) / BARE_CALLS


def measure(server: OpenAIStandIn, limit: int | None, calls: int, minute: float) -> None:
    model, spawn = f"openai:limit-{limit}", multiprocessing.get_context("spawn")
    set_terms(new_job(), model, calls_a_minute=limit)
    server.requests.clear()
    server.most_in_flight = 0
    with spawn.Manager() as manager, ProcessPoolExecutor(WORKERS, spawn) as pool:
        start = manager.Barrier(WORKERS)
        shares = [pool.submit(work, model, calls // WORKERS, minute, start) for _ in range(WORKERS)]
        cpu = sum(share.result() for share in shares)
    times = sorted(request.at for request in server.requests)
    print(
        f"limit {limit}: {len(times)} calls in {times[-1] - times[0] + LATENCY:.1f} s, "
        f"{server.busiest(minute)} in the busiest {minute:g} s, at most {server.most_in_flight} in flight, "
        f"{1000 * cpu / len(times):.1f} ms of CPU a call"
    )
    if limit:
        # At the full rate, each call comes exactly one minute after the call `limit` places before it.
        gaps = [later - earlier for earlier, later in zip(times, times[limit:], strict=False)]
        print(f"  {minute * len(gaps) / sum(gaps):.1%} of the limit used")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=600, help="calls a minute")
    parser.add_argument("--minute", type=float, default=60, help="the window, in seconds")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, OpenAIStandIn(slow_reply) as server:
        os.environ.update(server.environment, BENCHSIDE_HOME=home, OPENAI_API_KEY="stand-in")
        os.environ["BENCHSIDE_DATABASE_URL"] = f"sqlite:///{home}/benchside.sqlite"
        open_home()
        print(f"the provider alone: {1000 * bare_calls():.1f} ms of CPU a call")
        for limit in (None, options.limit):
            measure(server, limit, MINUTES * options.limit, options.minute)


if __name__ == "__main__":
    main()
