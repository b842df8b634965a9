"""Every page of a project of 300 recordings, 50,000 spans and 30,000 items, as its server answers it.

The baseline is a project with a hundredth of the rows.
Run: python -m benchmarks.pages [--postgres] [--targets] [--only TEXT]
"""

import argparse
import gc
import os
import random
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from statistics import median
from typing import NamedTuple

import httpx2
from fastapi.testclient import TestClient
from sqlalchemy import delete, event, text, update
from sqlmodel import select

from benchmarks import large_project
from benchmarks.large_project import Row, row, store
from benchmarks.leaderboard import add_runs
from benchmarks.speech_home import scratch_home
from benchside.annotation import assignments
from benchside.db import engine, on_postgresql, transaction
from benchside.db.tables import (
    Activity,
    Item,
    ItemState,
    Line,
    Recording,
    Review,
    ReviewStep,
    Span,
    SpanOrigin,
    new_id,
)
from benchside.projects import accounts
from benchside.questions.findings import HARD_WEIGHT
from benchside.questions.review.changes import MAX_BULK
from benchside.questions.review.steps import stamp
from benchside.web.access import COOKIE
from benchside.web.app import create_app
from tests.support.postgres import Postgres
from tests.support.processes import Server
from tests.support.world import PASSWORD, assign, colleague, rows, token_for

# P is the project, R a recording with one layer, D one with two, and I an item.
PAGES = """/ P P/work P/assignments P/agreement P/people P/activity P/review P/queue P/audit P/audit/report
    P/queue/first P/queue/first?state=all P/queue/outline
    P/search?q=now P/search?q=marazu
    P/releases P/runs P/leaderboard P/jobs P/settings P/prompts/stage1 R R/contents R/details R/timeline
    R/timeline/entries R/questions D/agreement D/adjudication D/adjudication/contents I I/card"""
ACCEPTING = "accepting a third of the items"
# Milliseconds for the large project. Each name is ACCEPTING or one of PAGES.
TARGETS = {
    "P/search?q=now": 150,
    "P/search?q=marazu": 150,
    "P": 150,
    "P/audit/report": 1000,
    "P/queue/first": 300,
    "P/queue/first?state=all": 300,
    ACCEPTING: 2000,
}
TIMES = 5
ITEMS_EACH = 100

Action = Callable[[httpx2.Client], int]  # returns how many bytes it was sent


class Built(NamedTuple):
    id: str
    starts: dict[str, str]  # the address that each letter of PAGES stands for
    items: int


def build(name: str, recordings: int, spans: int) -> Built:
    """In the later half of its recordings, the items are drafts and the other spans are in two layers."""
    project, chance = large_project.build(name, recordings, ITEMS_EACH), random.Random(0)
    people = [colleague(f"{name} {n}", project, "annotator") for n in range(2)]
    own = sorted(rows(Recording, Recording.project_id == project.id), key=lambda each: each.name)
    later = own[recordings // 2 :]
    for number, recording in enumerate(own):
        doubled, count = people if recording in later else [], len(range(number, spans, recordings))
        assign(recording, *doubled)
        with transaction() as db:
            columns = select(Line.id, Line.recording_id, Line.start, Line.end, Line.text)
            lines = db.exec(columns.where(Line.recording_id == recording.id).order_by(Line.position)).all()
            chosen = enumerate(chance.choices(lines, k=count - ITEMS_EACH))
            store(db, (_span(line, doubled[n % 2].id if doubled else None, chance) for n, line in chosen))
            place = {"project_id": project.id, "recording_id": recording.id}
            store(db, (row(Activity, **place, action="added a span") for _ in range(count)))
            for person in doubled:
                assignments.set_done(db, recording, person, done=True)
    add_runs(project, models=2)
    with transaction() as db:
        db.exec(update(Item).where(Item.recording_id.in_([each.id for each in later])).values(state="draft"))
        if on_postgresql():  # as its autovacuum would within a minute
            db.exec(text("ANALYZE"))
    starts = {
        "P": f"/projects/{project.id}",
        "R": f"/recordings/{own[0].id}",
        "D": f"/recordings/{own[-1].id}",
        "I": f"/items/{rows(Item, Item.recording_id == own[0].id)[0].id}",
    }
    return Built(project.id, starts, recordings * ITEMS_EACH)


def _span(line: Line, layer: str | None, chance: random.Random) -> Row:
    own = {"recording_id": line.recording_id, "annotation_id": new_id(), "layer": layer}
    place = {"start_line_id": line.id, "end_line_id": line.id, "end_offset": len(line.text)}
    said = {"start": line.start, "end": line.end, "quote": line.text}
    labels = [chance.choice(["PLAN", "ACTION"])]
    return row(Span, **own, **place, **said, labels=labels, origin=SpanOrigin.MODEL)


def opening(page: str, project: Built) -> Action:
    address = project.starts.get(page[0], "/") + page[1:]
    return lambda client: len(client.get(address).raise_for_status().content)


def accepting(project: Built) -> Action:
    """Put back what the last try accepted, and send as many drafts at a time as the desk does."""
    with transaction() as db:
        db.exec(update(Item).where(Item.id.in_(select(ReviewStep.item_id))).values(state=ItemState.DRAFT))
        for table in (ReviewStep, Review):
            db.exec(delete(table))
        drafts = select(Item.id).join(Recording).where(Recording.project_id == project.id)
        drafts = drafts.where(Item.state == ItemState.DRAFT, Item.doubt < HARD_WEIGHT)
        ids = db.exec(drafts.order_by(Recording.name, Item.created_at).limit(project.items // 3)).all()
    assert len(ids) == project.items // 3

    def accept(client: httpx2.Client) -> int:
        replies = []
        for first in range(0, len(ids), MAX_BULK):
            stamps = dict.fromkeys(ids[first : first + MAX_BULK], stamp(1, None))
            change = {"kind": "decide", "decision": ItemState.ACCEPTED, "stamps": stamps}
            replies.append(client.put(f"{project.starts['P']}/decisions/{new_id()}", json=change))
        assert sum(len(each.raise_for_status().json()["done"]) for each in replies) == len(ids)
        return sum(len(each.content) for each in replies)

    return accept


def measure(server: httpx2.Client, local: TestClient, prepare: Callable[[], Action]) -> str:
    """Times come from the real server, and queries are counted in this process."""
    seconds, queries = [], []
    for _ in range(TIMES):
        action, began = prepare(), time.perf_counter()
        size = action(server)
        seconds.append(time.perf_counter() - began)

    def count(*_: object) -> None:
        queries.append(None)

    action = prepare()
    event.listen(engine(), "before_cursor_execute", count)
    action(local)
    event.remove(engine(), "before_cursor_execute", count)
    times = f"{1000 * median(seconds):6,.0f} ms (first {1000 * seconds[0]:5,.0f})"
    return f"{times} {len(queries):5,} queries {size / 1000:5,.0f} kB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--targets", action="store_true", help="measure only what has a target")
    parser.add_argument("--only", default="", metavar="TEXT", help="measure only what has TEXT in its name")
    arguments = parser.parse_args()
    measures = {page: partial(opening, page) for page in PAGES.split()} | {ACCEPTING: accepting}
    gc.set_threshold(100_000)
    with ExitStack() as stack:
        if arguments.postgres:
            os.environ["BENCHSIDE_DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        stack.enter_context(scratch_home())
        with transaction() as db:
            owner = accounts.create_account(db, "Owner", PASSWORD, is_owner=True)
        projects = [build("small", 3, 500), build("large", 300, 50_000)]
        cookies, url = {COOKIE: token_for(owner)}, stack.enter_context(Server("--queues", "none")).url
        session = {"cookies": cookies, "headers": {"Origin": url}}
        clients = httpx2.Client(base_url=url, timeout=60, **session), TestClient(create_app(), url, **session)
        print(f"{'':34}{'a hundredth':>46}{'the whole':>49}")
        for name, prepare in measures.items():
            if arguments.only in name and (name in TARGETS or not arguments.targets):
                figures = "   ".join(measure(*clients, partial(prepare, each)) for each in projects)
                target = f"   target {TARGETS[name]:,} ms" if name in TARGETS else ""
                print(f"{name:34}{figures}{target}", flush=True)


if __name__ == "__main__":
    main()
