"""Fifty annotators, two to a recording, each saving a span a second while questions are being written.

The baseline is the same saves with no job. Then web and worker are killed at random moments.
With --large, they save in a project of 300 recordings: with no job, while it is frozen, is rechecked and
loses a recording, and while questions are being written.
Run: python -m benchmarks.lab_load [--postgres] [--large [RECORDINGS]]
"""

import argparse
import os
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from statistics import quantiles
from threading import Event

import httpx2
from sqlmodel import update

from benchmarks import large_project
from benchmarks.speech_home import scratch_home
from benchmarks.startup import free_port
from benchside.db import transaction
from benchside.db.tables import (
    Account,
    Item,
    ItemState,
    Job,
    JobState,
    ModelCall,
    Project,
    Recording,
    Revision,
    Span,
    new_id,
)
from benchside.questions import generation
from benchside.web.access import COOKIE
from tests.standins.openai import OpenAIStandIn
from tests.support.postgres import Postgres
from tests.support.processes import Running, Server, eventually
from tests.support.studio import Studio
from tests.support.world import assign, colleague, rows, token_for, written_reply

ANNOTATORS, SECONDS, KILLS = 50, 30, 20
LATENCY = (1.5, 4.5)  # seconds for each of the job's calls, of which 32 are in flight
WRITTEN_FOR = 6  # recordings


@dataclass
class Saves:
    confirmed: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)

    def report(self, name: str) -> None:
        marks = [1000 * each for each in quantiles(self.seconds, n=100, method="inclusive")]
        lost = set(self.confirmed) - {span.id for span in rows(Span)}
        print(
            f"{name}: {len(self.confirmed):,} saves, {len(lost)} lost, errors {dict(self.errors) or 'none'}; "
            f"median {marks[49]:.0f} ms, 95% under {marks[94]:.0f} ms, 99% under {marks[98]:,.0f} ms, "
            f"longest {1000 * max(self.seconds):,.0f} ms",
            flush=True,
        )


def annotate(studio: Studio, saves: Saves, enough: Event, chance: random.Random) -> None:
    """As the studio's outbox does, it sends each edit until it is confirmed."""
    due = time.perf_counter() + chance.random()
    while not enough.wait(max(0, due - time.perf_counter())):
        line = chance.randrange(len(studio.lines))
        span, edit_id, began = studio.new_span((line, 0), (line, 3)), new_id(), time.perf_counter()
        while True:
            with suppress(httpx2.TransportError):
                if (response := studio.send(edit_id, spans=[span])).is_success:
                    break
                saves.errors[str(response.status_code)] += 1
            time.sleep(1)
        saves.seconds.append(time.perf_counter() - began)
        saves.confirmed.append(span["id"])
        due = max(due + 1, time.perf_counter())


@contextmanager
def annotating(studios: list[Studio], name: str) -> Iterator[None]:
    saves, enough = Saves(), Event()
    with ThreadPoolExecutor(len(studios)) as pool:
        people = [
            pool.submit(annotate, each, saves, enough, random.Random(n)) for n, each in enumerate(studios)
        ]
        try:
            yield
        finally:
            enough.set()
    for person in people:
        person.result()
    saves.report(name)


def slowly(request: object) -> str:
    time.sleep(random.uniform(*LATENCY))
    return written_reply(request)


def start_jobs(recordings: list[Recording]) -> int:
    """Returns how many items they are to write."""
    options = generation.GenerateOptions(model="openai:m", stage="stage1")
    with transaction() as db:
        for recording in recordings:
            generation.start(db, recording, options)
        return sum(len(generation.wanted_slots(db, recording, options)) for recording in recordings)


def kill_at_random(running: dict[str, Running], starters: dict[str, Callable[[], Running]]) -> None:
    chance = random.Random(0)
    for name in chance.sample([*running] * (KILLS // 2), KILLS):
        time.sleep(chance.uniform(0.5, 5))
        running[name].kill()
        running[name] = starters[name]()
    print(
        f"{KILLS} kills, with {sum(job.unfinished for job in rows(Job))} jobs still to finish after the last"
    )


def browser_of(web: Running, person: Account) -> httpx2.Client:
    same_site = {"Sec-Fetch-Site": "same-origin"}
    return httpx2.Client(base_url=web.url, cookies={COOKIE: token_for(person)}, headers=same_site, timeout=60)


def open_studios(web: Running, project: Project, recordings: list[Recording]) -> list[Studio]:
    studios = []
    for number in range(min(ANNOTATORS, 2 * len(recordings))):
        assign(recordings[number // 2], person := colleague(f"Annotator {number}", project, "annotator"))
        studios.append(Studio(browser_of(web, person), recordings[number // 2]))
    return [studio.reload() for studio in studios]


def wait_for_jobs() -> None:
    eventually(lambda: time.sleep(1) or not any(job.unfinished for job in rows(Job)), 900)


def measure_large(running: dict[str, Running], size: int) -> None:
    project = large_project.build(recordings=size, items_each=120)
    with transaction() as db:
        db.exec(update(Item).values(state=ItemState.ACCEPTED))
    running.update(web=Server("--queues", "none"), worker=Running("worker"))
    *kept, withdrawn = rows(Recording)
    studios = open_studios(running["web"], project, kept)
    owner = browser_of(running["web"], colleague("Owner", project, "owner"))
    with annotating(studios, "with no job"):
        time.sleep(SECONDS)
    for name, method, path, form in (
        ("a freeze", "POST", "releases", {}),
        ("a protocol change", "PUT", "protocol/gap_seconds", {"value": "150"}),
        ("a deletion", "POST", "withdrawals", {"name": withdrawn.name}),
    ):
        with annotating(studios, f"during {name}"):
            time.sleep(2)
            began = time.perf_counter()
            response = owner.request(method, f"/projects/{project.id}/{path}", data=form, timeout=None)
            response.raise_for_status()
            wait_for_jobs()
        took = time.perf_counter() - began
        print(f"  it took {took:.0f} s, and its request {response.elapsed.total_seconds():.1f} s")
    assert all(job.state == JobState.DONE for job in rows(Job))
    measure_writing(studios, kept)


def measure_writing(studios: list[Studio], recordings: list[Recording]) -> int:
    """Returns how many items the jobs are to write. The saves go on for SECONDS after the first reply."""
    before, wanted = len(rows(Item)), start_jobs(recordings[:WRITTEN_FOR])
    with annotating(studios, "while jobs run"):
        eventually(lambda: time.sleep(1) or rows(ModelCall), 300)
        time.sleep(SECONDS)
    print(f"  meanwhile {len(rows(Item)) - before} items were written")
    return wanted


def measure(running: dict[str, Running]) -> None:
    project, port = large_project.build(recordings=ANNOTATORS // 2, items_each=120), free_port()
    starters = {"web": lambda: Server("--queues", "none", port=port), "worker": lambda: Running("worker")}
    running.update((name, start()) for name, start in starters.items())
    recordings = rows(Recording)
    studios = open_studios(running["web"], project, recordings)

    with annotating(studios, "with no job"):
        time.sleep(SECONDS)
    before = len(rows(Item))
    wanted = measure_writing(studios, recordings)
    with annotating(studios, "through the kills"):
        kill_at_random(running, starters)
    wait_for_jobs()
    print(f"jobs: {dict(Counter(str(job.state) for job in rows(Job)))}")
    print(
        f"{wanted} items wanted; {len(rows(Item)) - before} items, {len(rows(Revision)) - before} revisions"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--large", type=int, nargs="?", const=300, metavar="RECORDINGS")
    options = parser.parse_args()
    with ExitStack() as stack:
        if options.postgres:
            os.environ["BENCHSIDE_DATABASE_URL"] = stack.enter_context(Postgres(durable=True)).new_database()
        os.environ["OPENAI_BASE_URL"] = stack.enter_context(OpenAIStandIn(slowly)).url
        stack.enter_context(scratch_home())
        running: dict[str, Running] = {}
        stack.callback(lambda: [each.kill() for each in running.values()])
        if options.large:
            measure_large(running, options.large)
        else:
            measure(running)


if __name__ == "__main__":
    main()
