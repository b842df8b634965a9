"""How soon a second worker on PostgreSQL takes up the job of one that is lost.

The baseline is how soon it takes up a new job. Run: python -m benchmarks.takeover
"""

import os
import tempfile
import time
from pathlib import Path
from threading import Event

from benchmarks.speech_home import scratch_home
from benchside.db import transaction
from benchside.db.tables import Job, JobState, Recording
from benchside.jobs import live_workers
from benchside.questions import generation
from tests.standins.openai import OpenAIStandIn
from tests.support.postgres import Postgres
from tests.support.processes import Running, eventually
from tests.support.world import load, rows, write_folder, written_reply


def measure(fate: str, folder: Path) -> None:
    load(write_folder(folder / fate))
    go_on = Event()
    with OpenAIStandIn(lambda request: go_on.wait() and written_reply(request)) as model:
        os.environ["OPENAI_BASE_URL"] = model.url
        with Running("worker") as first:
            time.sleep(10)
            began = time.perf_counter()
            with transaction() as db:
                recording = rows(Recording, Recording.name == fate)[0]
                job = generation.start(db, recording, generation.GenerateOptions(model="openai:m"))
            eventually(lambda: model.requests)
            print(f"a new job is taken up in {time.perf_counter() - began:.1f} s")
            with Running("worker"):
                eventually(lambda: len(live_workers.list_all()) == 2)
                time.sleep(10)
                began = time.perf_counter()
                (first.kill if fate == "killed" else first.children[0].suspend)()
                go_on.set()
                eventually(lambda: rows(Job, Job.id == job.id)[0].state == JobState.DONE, 300)
                print(f"the job of a {fate} worker is finished {time.perf_counter() - began:.1f} s later")


def main() -> None:
    with Postgres() as postgres, tempfile.TemporaryDirectory() as folder:
        os.environ["BENCHSIDE_DATABASE_URL"] = postgres.new_database()
        with scratch_home():
            for fate in ("killed", "frozen"):
                measure(fate, Path(folder))


if __name__ == "__main__":
    main()
