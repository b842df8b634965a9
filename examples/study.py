"""Take a study from upload to leaderboard, through Benchside's API alone.

    export BENCHSIDE_TOKEN=$(benchside user token NAME)
    python examples/study.py http://127.0.0.1:8000 my-study --model openai:ID

The folder has NAME.mp4 and NAME.csv for each recording. The CSV lists its spans, in the columns start, end,
label and quote. A NAME.vtt, if there is one, replaces the transcript that Benchside makes.
"""

import argparse
import csv
import os
import sys
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

import httpx2

PART_BYTES = 8 * 2**20
BULK = 500  # the most items in one decision


class Api:
    def __init__(self, url: str, token: str) -> None:
        headers = {"Authorization": f"Bearer {token}"}
        self.client = httpx2.Client(base_url=f"{url.rstrip('/')}/api/v1", headers=headers, timeout=120)
        self.reported: set[str] = set()

    def call(self, method: str, path: str, **request: Any) -> Any:
        response = self.client.request(method, path, **request)
        if response.is_error:
            sys.exit(f"{method} {path}: {response.json()['message']}")
        return response.json() if response.content else None

    def entries(self, path: str, **filters: Any) -> Iterator[Any]:
        offset = 0
        while offset is not None:
            page = self.call("GET", path, params=filters | {"offset": offset})
            yield from page["items"]
            offset = page["next_offset"]

    def wait(self, project: str) -> None:
        """Wait for all of the project's jobs, since one step queues the next. A failure holds up no other."""
        while list(self.entries(f"{project}/jobs", state=["queued", "running"])):
            time.sleep(0.5)
        for job in self.entries(f"{project}/jobs", state="failed"):
            if job["id"] not in self.reported:
                self.reported.add(job["id"])
                print(f"{job['title']}: {job['message']}", file=sys.stderr)

    def start(self, path: str, work: dict[str, Any]) -> None:
        """A hosted model is called only after its estimate is agreed to."""
        plan = self.call("POST", f"{path}/plan", json=work)
        if plan["consent"] and input(f"{plan['summary']} Go on? [y/N] ").lower() != "y":
            sys.exit("Stopped.")
        self.call("POST", path, json=work | {"consent": plan["consent"]})


def upload(api: Api, project: str, video: Path) -> None:
    path, about = f"{project}/uploads/{uuid4()}", {"filename": video.name, "size": video.stat().st_size}
    with video.open("rb") as file:
        for offset in count(0, PART_BYTES):
            if api.call("PUT", path, params=about | {"offset": offset}, content=file.read(PART_BYTES))["job"]:
                return


def annotate(api: Api, recording: str, transcript: Path, spans: Path) -> None:
    if transcript.exists():
        about = {"filename": transcript.name}
        api.call("PUT", f"{recording}/transcript", params=about, content=transcript.read_bytes())
    for row in csv.DictReader(spans.read_text("utf-8-sig").splitlines()):
        span = {"start": float(row["start"]), "end": float(row["end"]), "quote": row["quote"]}
        api.call("POST", f"{recording}/spans", json=span | {"labels": [row["label"]]})


def accept_drafts(api: Api, project: str) -> None:
    """A real study has people review its drafts. Those that fail a hard check stay drafts even here."""
    drafts = list(api.entries(f"{project}/items", state="draft"))
    for first in range(0, len(drafts), BULK):
        versions = {item["id"]: item["version"] for item in drafts[first : first + BULK]}
        api.call("PUT", f"{project}/decisions/{uuid4()}", json={"decision": "accept", "versions": versions})


def run_study(api: Api, folder: Path, model: str, conditions: list[str]) -> None:
    project = "/projects/" + api.call("POST", "/projects", json={"name": folder.name})["id"]
    for video in sorted(folder.glob("*.mp4")):
        upload(api, project, video)
    api.wait(project)
    for recording in api.entries(f"{project}/recordings"):
        name = recording["name"]
        annotate(api, f"/recordings/{recording['id']}", folder / f"{name}.vtt", folder / f"{name}.csv")

    api.call("PUT", f"{project}/models/questions", json={"model": model})
    api.start(f"{project}/batches", {})
    api.wait(project)
    accept_drafts(api, project)
    release = {"release_id": api.call("POST", f"{project}/releases", json={})["release_id"]}
    api.wait(project)

    api.start(f"{project}/runs", release | {"model": model, "conditions": conditions})
    api.wait(project)
    if not (rows := api.call("GET", f"{project}/leaderboard", params=release)["rows"]):
        sys.exit("The model answered nothing.")
    for row in rows:
        score = "{accuracy:.1f}% ({low:.1f} to {high:.1f}, n = {n})".format(**row["overall"])
        print(f"{row['model']}, {row['condition']}: {score}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Take a study from upload to leaderboard.")
    parser.add_argument("url", help="the server's address")
    parser.add_argument("folder", type=Path, help="the recordings; the project is named after it")
    parser.add_argument("--model", default="builtin", help="writes the questions, and then answers them")
    parser.add_argument("--conditions", nargs="+", default=["blind"], help="such as blind video_only")
    given = parser.parse_args()
    run_study(
        Api(given.url, os.environ["BENCHSIDE_TOKEN"]), given.folder.resolve(), given.model, given.conditions
    )
