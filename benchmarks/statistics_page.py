"""The statistics page of a project of 300 recordings and 36,000 items, and of its release.

The baseline only reads the lines' text and the items' rows. Run: python -m benchmarks.statistics_page
"""

import argparse
import time
from collections.abc import Callable
from statistics import median

from fastapi.testclient import TestClient
from sqlalchemy import event
from sqlmodel import select, update

from benchmarks import large_project
from benchmarks.speech_home import scratch_home
from benchside.db import engine, transaction
from benchside.db.tables import Item, ItemState, Line
from benchside.projects import accounts
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from benchside.web.access import COOKIE
from benchside.web.app import create_app
from tests.support.world import PASSWORD, token_for


def measure(name: str, work: Callable[[], object]) -> None:
    seconds, queries = [], list[None]()
    event.listen(engine(), "before_cursor_execute", lambda *_: queries.append(None))
    for _ in range(5):
        queries.clear()
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
    print(f"{name:20}{median(seconds):6.2f} s of CPU (first {seconds[0]:.2f}) {len(queries):4} queries")


def read_rows() -> None:
    with transaction() as db:
        db.exec(select(Line.text)).all()
        db.exec(select(Item)).all()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recordings", type=int, default=300)
    with scratch_home():
        with transaction() as db:
            owner = accounts.create_account(db, "Owner", PASSWORD, is_owner=True)
        project = large_project.build(recordings=parser.parse_args().recordings)
        with transaction() as db:
            db.exec(update(Item).values(state=ItemState.ACCEPTED))
        with transaction() as db:
            selection = recordings.Selection(project, recordings.of_project(db, project.id))
            release = releases.freeze(db, owner, selection)
        client = TestClient(create_app(), "http://localhost", cookies={COOKIE: token_for(owner)})
        client.get("/").raise_for_status()
        url = f"/projects/{project.id}/statistics"
        measure("Only reading rows", read_rows)
        measure("The project", lambda: client.get(url).raise_for_status())
        measure("Its release", lambda: client.get(url, params={"release": release.id}).raise_for_status())
        measure("Spans as SVG", lambda: client.get(f"{url}/labels?format=svg").raise_for_status())


if __name__ == "__main__":
    main()
