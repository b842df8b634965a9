"""Evaluating 1,251 items against a loopback server that takes 1 s a call. The baseline is the bare SDK.

Run: python -m benchmarks.evaluation
"""

import resource
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import openai

from benchmarks import large_project
from benchmarks.browsing import BENCHSIDE
from benchmarks.speech_home import scratch_home
from benchside.db.tables import DEFAULT_IN_FLIGHT
from tests.standins.openai import OpenAIStandIn

ITEMS, LATENCY = 1251, 1.0


def slowly(_request: object) -> str:
    time.sleep(LATENCY)
    return "A"


def report(name: str, server: OpenAIStandIn) -> None:
    """From the first call's arrival to the last reply."""
    times = [request.at for request in server.requests]
    seconds = max(times) - min(times) + LATENCY
    share = len(times) * LATENCY / DEFAULT_IN_FLIGHT / seconds
    print(f"{name}: {len(times)} calls in {seconds:.1f} s, {share:.1%} of the ideal rate")
    server.requests.clear()


def main() -> None:
    with scratch_home(), tempfile.TemporaryDirectory() as folder, OpenAIStandIn(slowly) as server:
        project = large_project.build(recordings=11)
        flags = f"--no-video --drafts --limit {ITEMS} --model openai:m --base-url {server.url}"
        began = time.perf_counter()
        command = [*BENCHSIDE, "evaluate", "--dataset", project.name, "--output-dir", folder, *flags.split()]
        subprocess.run(command, check=True, capture_output=True)
        seconds, usage = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        messages = [request.body["messages"] for request in server.requests]
        report("Benchside", server)
        cpu = 1000 * (usage.ru_utime + usage.ru_stime) / ITEMS
        print(f"  the whole command: {seconds:.1f} s, and {cpu:.1f} ms of CPU an item in all its processes")

        client = openai.OpenAI(base_url=server.url, api_key="unused")
        with ThreadPoolExecutor(DEFAULT_IN_FLIGHT) as pool:
            list(pool.map(lambda each: client.chat.completions.create(model="m", messages=each), messages))
        report("the bare SDK, storing nothing", server)


if __name__ == "__main__":
    main()
