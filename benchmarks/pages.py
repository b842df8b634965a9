"""Every page of a project of 100 recordings, 50,000 spans and 12,000 items, as its server answers it.

The baseline is a project with a hundredth of the rows. Run: python -m benchmarks.pages [--postgres]
"""

import argparse
import os
import random
import time
from contextlib import ExitStack
from statistics import median

import httpx2
from fastapi.testclient import TestClient
from sqlalchemy import event, insert

from benchmarks import large_project
from benchmarks.leaderboard import add_runs
from benchmarks.speech_home import scratch_home
from benchside.annotation import assignments
from benchside.db import engine, transaction
from benchside.db.tables import Activity, Item, Line, Project, Recording, Span, SpanOrigin, new_id
from benchside.projects import accounts
from benchside.web.access import COOKIE
from benchside.web.app import create_app
from tests.support.postgres import Postgres
from tests.support.processes import Server
from tests.support.world import PASSWORD, assign, colleague, rows, token_for

# P is the project, R a recording with one layer, D one with two, and I an item.
PAGES = """/ P P/work P/assignments P/agreement P/people P/activity P/review P/queue P/audit P/audit/report
    P/releases P/runs P/leaderboard P/jobs P/settings P/prompts/stage1 R R/contents R/details R/timeline
    R/timeline/entries R/questions D/agreement D/adjudication D/adjudication/contents I I/card"""
TIMES = 5


def build(name: str, recordings: int, items_each: int, spans_each: int) -> dict[str, str]:
    """In the later half of its recordings, the spans without an item are in two annotators' layers."""
    project, chance = large_project.build(name, recordings, items_each), random.Random(0)
    people = [colleague(f"{name} {n}", project, "annotator") for n in range(2)]
    own = sorted(rows(Recording, Recording.project_id == project.id), key=lambda each: each.name)
    for number, recording in enumerate(own):
        doubled = people if 2 * number >= recordings else []
        assign(recording, *doubled)
        lines = chance.choices(rows(Line, Line.recording_id == recording.id), k=spans_each - items_each)
        spans = [
            dict(_span(line, doubled[n % 2].id if doubled else None, chance)) for n, line in enumerate(lines)
        ]
        with transaction() as db:
            db.exec(insert(Span), params=spans)
            db.exec(insert(Activity), params=[_activity(project, recording) for _ in range(spans_each)])
            for person in doubled:
                assignments.set_done(db, recording, person, done=True)
    add_runs(project, models=2)
    item = rows(Item, Item.recording_id == own[0].id)[0]
    return {
        "P": f"/projects/{project.id}",
        "R": f"/recordings/{own[0].id}",
        "D": f"/recordings/{own[-1].id}",
        "I": f"/items/{item.id}",
    }


def _span(line: Line, layer: str | None, chance: random.Random) -> Span:
    place = {"start_line_id": line.id, "end_line_id": line.id, "end_offset": len(line.text)}
    said = {
        "start": line.start,
        "end": line.end,
        "quote": line.text,
        "labels": [chance.choice(["PLAN", "ACTION"])],
    }
    return Span(
        recording_id=line.recording_id,
        annotation_id=new_id(),
        layer=layer,
        origin=SpanOrigin.MODEL,
        **place,
        **said,
    )


def _activity(project: Project, recording: Recording) -> dict[str, object]:
    return dict(Activity(project_id=project.id, recording_id=recording.id, action="added a span"))


def measure(server: httpx2.Client, local: TestClient, address: str, queries: list[None]) -> str:
    """Times come from the real server, and queries are counted in this process."""
    seconds = []
    for _ in range(TIMES):
        began = time.perf_counter()
        server.get(address).raise_for_status()
        seconds.append(time.perf_counter() - began)
    queries.clear()
    local.get(address).raise_for_status()
    return f"{1000 * median(seconds):6,.0f} ms (first {1000 * seconds[0]:5,.0f}) {len(queries):4} queries"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    with ExitStack() as stack:
        if parser.parse_args().postgres:
            os.environ["BENCHSIDE_DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        stack.enter_context(scratch_home())
        with transaction() as db:
            owner = accounts.create_account(db, "Owner", PASSWORD, is_owner=True)
        projects, queries = [build("small", 10, 12, 50), build("large", 100, 120, 500)], []
        event.listen(engine(), "before_cursor_execute", lambda *_: queries.append(None))
        cookies, url = {COOKIE: token_for(owner)}, stack.enter_context(Server("--queues", "none")).url
        clients = (
            httpx2.Client(base_url=url, cookies=cookies, timeout=60),
            TestClient(create_app(), url, cookies=cookies),
        )
        print(f"{'':26}{'a hundredth':>36}{'the whole':>39}")
        for page in PAGES.split():
            addresses = (starts.get(page[0], "/") + page[1:] for starts in projects)
            print(
                f"{page:26}" + "   ".join(measure(*clients, each, queries) for each in addresses), flush=True
            )


if __name__ == "__main__":
    main()
